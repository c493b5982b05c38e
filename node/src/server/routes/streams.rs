//! The routes for events: a page at a time, or as a stream of server-sent events.

use std::convert::Infallible;
use std::iter::Peekable;
use std::sync::Arc;
use std::time::Duration;
use std::vec;

use axum::extract::{Query, State};
use axum::http::HeaderMap;
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use rps_client::reports::{EventList, EventRecord};
use rps_client::{Code, Error, Ledger};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::LocalLedger;
use crate::http::api_error::ApiResult;
use crate::http::budget::Permit;
use crate::server::state::{ServerState, SharedState};

/// How long a stream waits for a new block before it reads the ledger anyway.
const BLOCK_WAIT_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a stream waits after a transient error, such as `busy`.
const RETRY_DELAY: Duration = Duration::from_secs(1);

pub(super) fn routes() -> OpenApiRouter<Arc<ServerState>> {
    OpenApiRouter::new().routes(routes!(events)).routes(routes!(event_stream))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Start {
    /// The first block. By default, the next one to be made.
    from: Option<u64>,
}

impl Start {
    fn height(&self, server: &ServerState) -> u64 {
        self.from.unwrap_or_else(|| server.height() + 1)
    }
}

/// The events of whole blocks from a height on, for about a thousand transactions at most.
#[utoipa::path(get, path = "/v1/events", params(Start), responses((status = OK, body = EventList)))]
async fn events(server: SharedState, Query(start): Query<Start>) -> ApiResult<Response> {
    let from = start.height(&server);
    server.pools.long.json_response(move |ledger| ledger.events(from)).await
}

/// Server-sent events, for as long as the client stays. The last event of each block has the
/// block's height as its id, so `Last-Event-ID` resumes after that block. A stream that is given
/// no start opens with the id of the head.
#[utoipa::path(get, path = "/v1/events/stream", params(Start),
    responses((status = OK, content_type = "text/event-stream", body = EventRecord)))]
async fn event_stream(
    State(server): SharedState,
    Query(start): Query<Start>,
    headers: HeaderMap,
) -> ApiResult<impl IntoResponse> {
    let last_seen_height = last_event_id(&headers)?;
    let from = match last_seen_height {
        Some(height) => height.saturating_add(1),
        None => start.height(&server),
    };
    let stream_permit = server.event_streams.try_acquire(1)?;

    let opening_message = if last_seen_height.is_none() && start.from.is_none() {
        let head_height = from.saturating_sub(1);
        Some(sse::Event::default().id(head_height.to_string()))
    } else {
        None
    };
    let cursor = EventCursor { server, next_height: from, _stream_permit: stream_permit };
    let pages = stream::unfold(cursor, |mut cursor| async move {
        let messages = cursor.next_page().await?;
        Some((stream::iter(messages), cursor))
    });
    let messages = stream::iter(opening_message).chain(pages.flatten()).map(Ok::<_, Infallible>);
    Ok(Sse::new(messages).keep_alive(KeepAlive::default()))
}

/// The height in the `Last-Event-ID` header. Ignoring a bad one would lose the client events.
fn last_event_id(headers: &HeaderMap) -> Result<Option<u64>, Error> {
    let Some(id) = headers.get("last-event-id").filter(|id| !id.is_empty()) else {
        return Ok(None);
    };
    match String::from_utf8_lossy(id.as_bytes()).parse() {
        Ok(height) => Ok(Some(height)),
        Err(_) => Err(Error::new(Code::BadRequest, "Last-Event-ID must be a block's height")),
    }
}

/// How far one stream has come.
struct EventCursor {
    server: Arc<ServerState>,
    /// The first block whose events have not been read.
    next_height: u64,
    _stream_permit: Permit,
}

impl EventCursor {
    /// Waits for more blocks, and reads their events, of which there may be none. Returns `None`,
    /// which ends the stream, after an error that a retry would not fix.
    async fn next_page(&mut self) -> Option<EventMessages> {
        loop {
            let last_read_height = self.next_height.saturating_sub(1);
            self.server.wait_for_block_above(last_read_height, BLOCK_WAIT_TIMEOUT).await;
            match self.read_page().await {
                Ok(messages) => return Some(messages),
                Err(error) if error.is_transient() => tokio::time::sleep(RETRY_DELAY).await,
                Err(_) => return None,
            }
        }
    }

    /// Reads one page of events. The cursor moves past them only if this succeeds.
    async fn read_page(&mut self) -> Result<EventMessages, Error> {
        let pool = &self.server.pools.streams;
        let from = self.next_height;
        let page = pool.read(move |ledger| EncodedEventPage::read(ledger, from)).await?;
        let bytes = page.events.iter().map(|event| event.json.capacity()).sum();
        let memory_permit = pool.response_bytes.try_acquire(bytes)?;
        self.next_height = page.next_height;
        Ok(EventMessages {
            events: page.events.into_iter().peekable(),
            _memory_permit: memory_permit,
        })
    }
}

/// An [`EventList`] whose events are JSON already.
struct EncodedEventPage {
    events: Vec<EncodedEvent>,
    next_height: u64,
}

struct EncodedEvent {
    height: u64,
    json: String,
}

impl EncodedEventPage {
    fn read(ledger: &LocalLedger, from: u64) -> Result<Self, Error> {
        let list = ledger.events(from)?;
        let mut events = Vec::with_capacity(list.events.len());
        for record in &list.events {
            let json = serde_json::to_string(record).map_err(Error::storage)?;
            events.push(EncodedEvent { height: record.height, json });
        }
        Ok(Self { events, next_height: list.next })
    }
}

/// One page's messages. They count against the pool's memory until the last has been taken.
struct EventMessages {
    events: Peekable<vec::IntoIter<EncodedEvent>>,
    _memory_permit: Permit,
}

impl Iterator for EventMessages {
    type Item = sse::Event;

    fn next(&mut self) -> Option<sse::Event> {
        let event = self.events.next()?;
        let is_last_of_block = self.events.peek().is_none_or(|next| next.height != event.height);
        let mut message = sse::Event::default().data(event.json);
        if is_last_of_block {
            message = message.id(event.height.to_string());
        }
        Some(message)
    }
}

//! The routes whose replies can be long: events, and the log.

use std::convert::Infallible;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, header};
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use rps_client::{Error, Ledger};
use rps_simulator::log::Format;
use serde::Deserialize;
use tokio::sync::mpsc;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::http::Failure;
use crate::server::Shared;
use rps_client::reports::{EventList, EventRecord};

type Node = State<Arc<Shared>>;

pub(super) fn routes() -> OpenApiRouter<Arc<Shared>> {
    OpenApiRouter::new().routes(routes!(events)).routes(routes!(event_stream)).routes(routes!(log))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Start {
    /// The first block. By default, the next one to be made.
    from: Option<u64>,
}

impl Start {
    fn height(&self, node: &Shared) -> u64 {
        self.from.unwrap_or(node.pulse.borrow().height + 1)
    }
}

/// The events of whole blocks from a height on, for about a thousand transactions at most.
#[utoipa::path(get, path = "/v1/events", params(Start), responses((status = OK, body = EventList)))]
async fn events(node: Node, Query(start): Query<Start>) -> Result<Response, Failure> {
    let from = start.height(&node);
    node.lanes.browsing.json(move |ledger| ledger.events(from)).await
}

/// Server-sent events, for as long as the client stays. The last event of each block has the
/// block's height as its id, so `Last-Event-ID` resumes after that block. A stream that is given
/// no start opens with the id of the head.
#[utoipa::path(get, path = "/v1/events/stream", params(Start),
    responses((status = OK, content_type = "text/event-stream", body = EventRecord)))]
async fn event_stream(
    node: Node,
    Query(start): Query<Start>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Failure> {
    let last_seen =
        headers.get("last-event-id").and_then(|id| id.to_str().ok()?.parse::<u64>().ok());
    let from = last_seen.map_or(start.height(&node), |height| height.saturating_add(1));
    let ticket = node.streams.take(1)?;
    let opening = (last_seen.or(start.from).is_none())
        .then(|| sse::Event::default().id(from.saturating_sub(1).to_string()));
    let pages = stream::unfold((node, from, ticket), |(node, from, ticket)| async move {
        loop {
            node.wait_above(from.saturating_sub(1), Duration::from_secs(10)).await;
            match page_of_messages(&node, from).await {
                Ok((messages, next)) => {
                    return Some((stream::iter(messages), (node, next, ticket)));
                }
                Err(why) if why.is_transient() => tokio::time::sleep(Duration::from_secs(1)).await,
                Err(_) => return None,
            }
        }
    });
    let messages = stream::iter(opening).chain(pages.flatten()).map(Ok::<_, Infallible>);
    Ok(Sse::new(messages).keep_alive(KeepAlive::default()))
}

/// The messages from a height on, which hold their share of memory until the last is taken, and
/// the height that follows them.
async fn page_of_messages(
    node: &Shared,
    from: u64,
) -> Result<(impl Iterator<Item = sse::Event> + use<>, u64), Error> {
    let lane = &node.lanes.streams;
    let (texts, next) = lane
        .read(move |ledger| {
            let EventList { events, next, .. } = ledger.events(from)?;
            let text = |record: &EventRecord| Ok((record.height, serde_json::to_string(record)?));
            let texts: serde_json::Result<Vec<_>> = events.iter().map(text).collect();
            Ok((texts.map_err(Error::storage)?, next))
        })
        .await?;
    let ticket = lane.reply_bytes.take(texts.iter().map(|(_, json)| json.capacity()).sum())?;
    let mut texts = texts.into_iter().peekable();
    let messages = std::iter::from_fn(move || {
        let (_held, (height, json)) = (&ticket, texts.next()?);
        let ends_block = texts.peek().is_none_or(|(next, _)| *next != height);
        let message = sse::Event::default().data(json);
        Some(if ends_block { message.id(height.to_string()) } else { message })
    });
    Ok((messages, next))
}

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum LogFormat {
    #[default]
    Binary,
    Jsonl,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct LogQuery {
    /// By default, binary.
    #[serde(default)]
    #[param(inline)]
    format: LogFormat,
}

/// The whole log, up to the head at the time of asking.
#[utoipa::path(get, path = "/v1/log", params(LogQuery),
    responses((status = OK, content_type = "application/octet-stream", body = String)))]
async fn log(node: Node, Query(query): Query<LogQuery>) -> Result<impl IntoResponse, Failure> {
    let (format, kind) = match query.format {
        LogFormat::Binary => (Format::Binary, "application/octet-stream"),
        LogFormat::Jsonl => (Format::JsonLines, "application/jsonl"),
    };
    let ticket = node.downloads.take(1)?;
    // On a connection of its own, since it goes at the client's pace.
    let ledger = node.lanes.quick.read(|ledger| ledger.reopen(1)).await?;
    let (sender, mut chunks) = mpsc::channel(4);
    tokio::task::spawn_blocking(move || {
        let mut pipe = Pipe(sender);
        if let Err(why) = ledger.export(&mut pipe, format) {
            // An error ends the reply abruptly, so the client cannot take it for whole.
            let _ = pipe.0.blocking_send(Err(io::Error::other(why)));
        }
        drop(ticket);
    });
    Ok((
        [(header::CONTENT_TYPE, kind)],
        Body::from_stream(stream::poll_fn(move |context| chunks.poll_recv(context))),
    ))
}

struct Pipe(mpsc::Sender<io::Result<Vec<u8>>>);

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0
            .blocking_send(Ok(bytes.to_vec()))
            .map(|()| bytes.len())
            .map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

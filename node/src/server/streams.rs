//! The routes whose replies can be long: events, and the log.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;
use axum::response::sse::{self, KeepAlive, Sse};
use futures_util::{StreamExt, stream};
use rps_simulator::log::Format;
use serde::Deserialize;
use tokio::sync::mpsc;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Shared;
use crate::Ledger;
use crate::http::{Failure, Reply};
use crate::reports::{EventList, EventRecord};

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
async fn events(node: Node, Query(start): Query<Start>) -> Reply<EventList> {
    let from = start.height(&node);
    Ok(Json(node.read(move |ledger| ledger.events(from)).await?))
}

/// Server-sent events, for as long as the client stays. The last event of each block has the
/// block's height as its id, so `Last-Event-ID` resumes after that block.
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
    let ticket = node.admission.stream()?;
    let pages = stream::unfold((node, from, ticket), |(node, from, ticket)| async move {
        node.wait_above(from.saturating_sub(1), Duration::from_secs(10)).await;
        let page = node.read(move |ledger| ledger.events(from)).await.ok()?;
        Some((stream::iter(messages(&page.events)), (node, page.next, ticket)))
    });
    Ok(Sse::new(pages.flatten()).keep_alive(KeepAlive::default()))
}

fn messages(records: &[EventRecord]) -> Vec<Result<sse::Event, axum::Error>> {
    let message = |(index, record): (usize, &EventRecord)| {
        let message = sse::Event::default().json_data(record)?;
        let ends_block = records.get(index + 1).is_none_or(|next| next.height != record.height);
        Ok(if ends_block { message.id(record.height.to_string()) } else { message })
    };
    records.iter().enumerate().map(message).collect()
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
    let ticket = node.admission.download()?;
    // On a connection of its own, since it goes at the client's pace.
    let ledger = node.read(|ledger| ledger.reopen(1)).await?;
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

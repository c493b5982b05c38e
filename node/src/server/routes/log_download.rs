//! The route that sends the whole log.

use std::io::{self, Write};
use std::sync::Arc;

use axum::body::Body;
use axum::extract::Query;
use axum::http::header;
use axum::response::IntoResponse;
use futures_util::stream;
use rps_client::Ledger;
use rps_simulator::log::Format;
use serde::Deserialize;
use tokio::sync::mpsc;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::server::api_error::ApiResult;
use crate::server::state::{ServerState, SharedState};

/// How many chunks the export may be ahead of the client.
const MAX_QUEUED_CHUNKS: usize = 4;

pub(super) fn routes() -> OpenApiRouter<Arc<ServerState>> {
    OpenApiRouter::new().routes(routes!(log))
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
async fn log(server: SharedState, Query(query): Query<LogQuery>) -> ApiResult<impl IntoResponse> {
    let (format, content_type) = match query.format {
        LogFormat::Binary => (Format::Binary, "application/octet-stream"),
        LogFormat::Jsonl => (Format::JsonLines, "application/jsonl"),
    };
    let download_permit = server.log_downloads.try_acquire(1)?;
    // The export goes at the client's pace, so it gets a database connection of its own.
    let ledger = server.pools.quick.read(|ledger| ledger.reopen(1)).await?;

    let (sender, mut chunks) = mpsc::channel(MAX_QUEUED_CHUNKS);
    tokio::task::spawn_blocking(move || {
        let mut writer = ChunkWriter { sender };
        if let Err(error) = ledger.export(&mut writer, format) {
            // An error aborts the response, so that the client cannot take it for a whole log.
            // Sending it fails only if the client has gone.
            let _ = writer.sender.blocking_send(Err(io::Error::other(error)));
        }
        drop(download_permit);
    });
    let body = Body::from_stream(stream::poll_fn(move |context| chunks.poll_recv(context)));
    Ok(([(header::CONTENT_TYPE, content_type)], body))
}

/// Passes each write to the response's body, and blocks while the client is behind.
struct ChunkWriter {
    sender: mpsc::Sender<io::Result<Vec<u8>>>,
}

impl Write for ChunkWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.sender.blocking_send(Ok(bytes.to_vec())) {
            Ok(()) => Ok(bytes.len()),
            Err(_) => Err(io::ErrorKind::BrokenPipe.into()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

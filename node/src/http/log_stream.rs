//! Sending a whole log as a response, at the client's pace.

use std::io::{self, Write};
use std::sync::Arc;

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use rps_client::Ledger;
use tokio::sync::mpsc;

use super::budget::Permit;
use super::queries::LogQuery;

/// How many chunks the export may be ahead of the client.
const MAX_QUEUED_CHUNKS: usize = 4;

/// Holds `download_permit`, and one of the ledger's connections, until the client has the log.
pub(crate) fn stream_log(
    ledger: Arc<dyn Ledger>,
    query: &LogQuery,
    download_permit: Permit,
) -> Response {
    let format = query.format();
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
    ([(header::CONTENT_TYPE, query.content_type())], body).into_response()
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

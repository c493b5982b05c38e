//! Reading requests' bodies, of which only so many long ones are in memory at once.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;
use futures_util::StreamExt;
use rps_client::{Code, Error};

use crate::http::{Failure, error_reply};
use crate::server::Shared;

const MAX_BODY_BYTES: usize = 1 << 20;
/// A body of up to this size, which is 32 moves, is never refused.
const SHORT_BODY_BYTES: usize = 16 << 10;

/// A body is charged for as it arrives, so that one which is only announced costs others nothing.
pub(super) async fn read_body(
    node: State<Arc<Shared>>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    let (head, body) = request.into_parts();
    let (mut chunks, mut length) = (body.into_data_stream(), 0);
    let mut kept = Ok((Vec::new(), Vec::new()));
    // One that is refused is still read to its end, or its client would not hear why.
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|why| Error::new(Code::BadRequest, why))?;
        length += chunk.len();
        if length > MAX_BODY_BYTES {
            let error = Error::new(Code::TooLarge, "a request's body is at most 1 MiB");
            return Ok(error_reply(StatusCode::PAYLOAD_TOO_LARGE, &error));
        }
        kept = kept.and_then(|(mut bytes, mut tickets)| {
            if length > SHORT_BODY_BYTES {
                tickets.push(node.body_bytes.take(chunk.len())?);
            }
            bytes.extend_from_slice(&chunk);
            Ok::<_, Error>((bytes, tickets))
        });
    }
    let (bytes, _tickets) = kept?;
    Ok(next.run(Request::from_parts(head, bytes.into())).await)
}

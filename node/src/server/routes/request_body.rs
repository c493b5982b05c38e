//! Reading a request's body, with limits on its size and on the memory of all long bodies together.

use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;
use futures_util::StreamExt;
use rps_client::{Code, Error};

use crate::http::api_error::{ApiResult, error_response};
use crate::http::budget::{Budget, Permit};
use crate::server::state::SharedState;

const MAX_BODY_BYTES: usize = 1 << 20;
/// A body of up to this size, which holds 32 moves, is never refused for lack of memory.
const SHORT_BODY_BYTES: usize = 16 << 10;

/// Reads the whole body into memory, and then runs the handler.
///
/// The budget is charged as the bytes arrive, so a client that only announces a long body takes
/// nothing from others.
pub(super) async fn buffer_body(
    server: SharedState,
    request: Request,
    next: Next,
) -> ApiResult<Response> {
    let (head, body) = request.into_parts();
    let mut chunks = body.into_data_stream();
    let mut received_bytes = 0;
    let mut buffered = Ok(BufferedBody::default());
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|error| Error::new(Code::BadRequest, error))?;
        received_bytes += chunk.len();
        if received_bytes > MAX_BODY_BYTES {
            let error = Error::new(Code::TooLarge, "a request's body is at most 1 MiB");
            return Ok(error_response(StatusCode::PAYLOAD_TOO_LARGE, &error));
        }
        if let Ok(body) = &mut buffered
            && let Err(busy) = body.append(&chunk, &server.request_bytes)
        {
            // This frees the memory. The rest is still read, or the client would not see the error.
            buffered = Err(busy);
        }
    }
    let BufferedBody { bytes, permits: _permits } = buffered?;
    Ok(next.run(Request::from_parts(head, bytes.into())).await)
}

/// The part of a body that has arrived, and the permits for its memory.
#[derive(Default)]
struct BufferedBody {
    bytes: Vec<u8>,
    permits: Vec<Permit>,
}

impl BufferedBody {
    fn append(&mut self, chunk: &[u8], budget: &Budget) -> Result<(), Error> {
        if self.bytes.len() + chunk.len() > SHORT_BODY_BYTES {
            self.permits.push(budget.try_acquire(chunk.len())?);
        }
        self.bytes.extend_from_slice(chunk);
        Ok(())
    }
}

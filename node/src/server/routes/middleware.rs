//! Small middleware: for the metrics, for queueing pages, and for the form of errors.

use std::time::Instant;

use axum::body::to_bytes;
use axum::extract::{MatchedPath, Request};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use rps_client::{Code, Error, Problem};

use crate::run_to_completion;
use crate::server::api_error::{ApiError, error_response};
use crate::server::read_pools::ReadPool;
use crate::server::state::SharedState;

/// The most of one of axum's own error responses that is read.
const MAX_REJECTION_BYTES: usize = 1 << 20;
/// The most of it that is passed on as the error's message.
const MAX_REJECTION_CHARS: usize = 300;

/// Times a request up to the start of its response, and counts it if it is refused.
pub(super) async fn record_metrics(server: SharedState, request: Request, next: Next) -> Response {
    let route = match request.extensions().get::<MatchedPath>() {
        Some(path) => path.as_str().to_owned(),
        None => "page".to_owned(),
    };
    let start = Instant::now();
    let response = next.run(request).await;
    server.metrics.record_latency(route, start.elapsed());
    if let Some(problem) = response.extensions().get::<Problem>() {
        server.metrics.count_refusal(problem);
    }
    response
}

/// Treats an HTML page as a long read. A browser that is refused is told to try again in 3 s.
pub(super) async fn queue_page(server: SharedState, request: Request, next: Next) -> Response {
    match render_page_in(&server.pools.long, request, next).await {
        Ok(page) => page,
        Err(error) => ([(header::REFRESH, "3")], ApiError(error)).into_response(),
    }
}

async fn render_page_in(pool: &ReadPool, request: Request, next: Next) -> Result<Response, Error> {
    let worker_permit = pool.acquire_worker().await?;
    let page = run_to_completion(async move {
        let page = next.run(request).await;
        drop(worker_permit);
        Ok(page)
    })
    .await?;
    let (head, body) = page.into_parts();
    let bytes = to_bytes(body, usize::MAX).await.map_err(Error::storage)?;
    Ok(Response::from_parts(head, pool.budgeted_body(bytes)?))
}

/// Gives axum's own rejections, such as that of a body which is not JSON, the usual JSON form.
pub(super) async fn convert_errors_to_json(response: Response) -> Response {
    let status = response.status();
    let content_type = response.headers().get(header::CONTENT_TYPE);
    let is_json = content_type.is_some_and(|value| value == "application/json");
    if status.is_success() || is_json {
        return response;
    }

    // If the text cannot be read, the client still gets the status and a code.
    let text = to_bytes(response.into_body(), MAX_REJECTION_BYTES).await.unwrap_or_default();
    let message: String =
        String::from_utf8_lossy(&text).chars().take(MAX_REJECTION_CHARS).collect();
    let error = match status {
        StatusCode::REQUEST_TIMEOUT => {
            Error::new(Code::Pending, "the request took too long: send it again")
        }
        StatusCode::METHOD_NOT_ALLOWED => {
            Error::new(Code::BadRequest, "this route takes another method")
        }
        _ => Error::new(Code::BadRequest, message),
    };
    let status = match status {
        // 422 is reserved for what the game's rules refuse.
        StatusCode::UNPROCESSABLE_ENTITY => StatusCode::BAD_REQUEST,
        other => other,
    };
    error_response(status, &error)
}

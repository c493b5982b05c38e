//! Small middleware: for the metrics, and for queueing pages.

use std::time::Instant;

use axum::body::to_bytes;
use axum::extract::{MatchedPath, Request};
use axum::http::header;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use rps_client::{Error, Problem};

use crate::http::api_error::ApiError;
use crate::run_to_completion;
use crate::server::read_pools::ReadPool;
use crate::server::state::SharedState;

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

//! The route that sends the whole log.

use std::sync::Arc;

use axum::extract::Query;
use axum::response::Response;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::http::api_error::ApiResult;
use crate::http::log_stream::stream_log;
use crate::http::queries::LogQuery;
use crate::server::state::{ServerState, SharedState};

pub(super) fn routes() -> OpenApiRouter<Arc<ServerState>> {
    OpenApiRouter::new().routes(routes!(log))
}

/// The whole log, up to the head at the time of asking.
#[utoipa::path(get, path = "/v1/log", params(LogQuery),
    responses((status = OK, content_type = "application/octet-stream", body = String)))]
async fn log(server: SharedState, Query(query): Query<LogQuery>) -> ApiResult<Response> {
    let download_permit = server.log_downloads.try_acquire(1)?;
    // The export goes at the client's pace, so it gets a database connection of its own.
    let ledger = server.pools.quick.read(|ledger| ledger.reopen(1)).await?;

    Ok(stream_log(Arc::new(ledger), &query, download_permit))
}

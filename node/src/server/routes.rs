//! The node's routes, put together with their middleware and their OpenAPI description.
//!
//! The handlers are in `reads.rs`, `writes.rs`, `streams.rs` (events), `log_download.rs` and
//! `monitoring.rs` (health and metrics). Their names and doc comments, and those of the types that
//! derive `utoipa` traits, are published in `/openapi.json`. Of the middleware, `request_body.rs`
//! limits bodies, `query_parameters.rs` refuses unknown parameters, `origins.rs` limits calls from
//! browsers, and `middleware.rs` has the rest.

mod log_download;
mod middleware;
mod monitoring;
mod origins;
mod query_parameters;
mod reads;
mod request_body;
mod streams;
mod writes;

use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use axum::middleware::{from_fn_with_state, map_response};
use axum::routing::{any, get};
use axum::{Json, Router};
use tower_http::timeout::TimeoutLayer;
use tower_http::trace::TraceLayer;
use utoipa::openapi::{Content, Info, OpenApi, Paths, Ref, RefOr, ResponseBuilder};
use utoipa_axum::router::OpenApiRouter;

use super::state::ServerState;
use crate::http::api_error::convert_errors_to_json;
use query_parameters::QueryParameters;

/// How long it may take for a request's body to arrive and its response to begin.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);

/// Every route of a node. A path that is not part of the API goes to the HTML pages.
pub(super) fn router(server: &Arc<ServerState>) -> Router {
    let empty_description = OpenApi::new(Info::new("rps node", "1"), Paths::new());
    let (api, mut description) = OpenApiRouter::with_openapi(empty_description)
        .merge(reads::routes())
        .merge(writes::routes())
        .merge(streams::routes())
        .merge(log_download::routes())
        .merge(monitoring::routes())
        .split_for_parts();
    describe_responses(&mut description);
    let parameters = Arc::new(QueryParameters::described_in(&description));

    let queue_page = from_fn_with_state(Arc::clone(server), middleware::queue_page);
    let pages =
        crate::page::explorer(server.pools.long.ledger.clone(), |pages| pages.layer(queue_page));
    let no_such_route = (StatusCode::NOT_FOUND, "there is no such route: /openapi.json lists them");

    // A layer wraps all that is above it, so a request passes through them from the bottom up.
    api
        // Every open browser tab polls `/pulse`, which gives the same as `/v1/status`.
        .route("/pulse", get(reads::status))
        .route("/openapi.json", get(Json(description)))
        .route("/v1/{*unknown}", any(no_such_route))
        .layer(from_fn_with_state(parameters, query_parameters::refuse_unknown))
        .layer(from_fn_with_state(Arc::clone(server), request_body::buffer_body))
        .layer(TimeoutLayer::with_status_code(StatusCode::REQUEST_TIMEOUT, REQUEST_TIMEOUT))
        .layer(map_response(convert_errors_to_json))
        .layer(from_fn_with_state(Arc::clone(server), origins::guard_clock))
        .layer(origins::cors_layer(server))
        .with_state(Arc::clone(server))
        .fallback_service(pages)
        .layer(from_fn_with_state(Arc::clone(server), middleware::record_metrics))
        .layer(TraceLayer::new_for_http().on_failure(()))
}

/// Adds to every operation what all have in common: a description of success, and the error body.
fn describe_responses(description: &mut OpenApi) {
    let error_response = ResponseBuilder::new()
        .description(
            "400, 405, 413 or 415 bad request, 404 not found, 422 refused, 408, 429 or 503 try later",
        )
        .content("application/json", Content::new(Some(Ref::from_schema_name("ErrorBody"))))
        .build();
    for path in description.paths.paths.values_mut() {
        for operation in [&mut path.get, &mut path.post].into_iter().flatten() {
            let responses = &mut operation.responses.responses;
            if let Some(RefOr::T(success)) = responses.get_mut("200") {
                success.description = "Done".into();
            }
            responses.insert("default".into(), error_response.clone().into());
        }
    }
}

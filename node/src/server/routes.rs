//! Putting the routes together, with their limits and their OpenAPI description.

mod origins;
mod reads;
mod request_body;
mod streams;
mod writes;

use std::sync::Arc;
use std::time::Duration;

use axum::http::{StatusCode, header};
use axum::response::Response;
use axum::routing::{any, get};
use axum::{Json, Router, middleware};
use rps_client::{Code, Error};
use tower_http::timeout::TimeoutLayer;
use tower_http::trace::TraceLayer;
use utoipa::openapi::{Content, Info, OpenApi, Paths, Ref, RefOr, ResponseBuilder};
use utoipa_axum::router::OpenApiRouter;

use super::{Shared, metrics, read_pools};
use crate::http::error_reply;

const MAX_CAUSE_BYTES: usize = 1 << 20;
/// For a request's body to arrive and its reply to begin.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) fn router(shared: &Arc<Shared>) -> Router {
    let api = OpenApiRouter::with_openapi(OpenApi::new(Info::new("rps node", "1"), Paths::new()));
    let api = api.merge(reads::routes()).merge(writes::routes()).merge(streams::routes());
    let (api, mut description) = api.merge(metrics::routes()).split_for_parts();
    describe_errors(&mut description);
    let browse = middleware::from_fn_with_state(Arc::clone(shared), read_pools::browse);
    let page =
        crate::page::explorer(shared.lanes.browsing.ledger.clone(), |pages| pages.layer(browse));
    // Every open tab asks for the pulse, which is the status by another name.
    api.route("/pulse", get(reads::status))
        .route("/openapi.json", get(Json(description)))
        .route(
            "/v1/{*unknown}",
            any((StatusCode::NOT_FOUND, "there is no such route: /openapi.json lists them")),
        )
        .layer(middleware::from_fn_with_state(Arc::clone(shared), request_body::read_body))
        .layer(TimeoutLayer::with_status_code(StatusCode::REQUEST_TIMEOUT, REQUEST_TIMEOUT))
        .layer(middleware::map_response(as_json_error))
        .layer(middleware::from_fn_with_state(Arc::clone(shared), origins::guard_clock))
        .layer(origins::cors(shared))
        .with_state(Arc::clone(shared))
        .fallback_service(page)
        .layer(middleware::from_fn_with_state(Arc::clone(shared), metrics::observe))
        .layer(TraceLayer::new_for_http().on_failure(()))
}

/// Any route can fail, and all do so with the same body.
fn describe_errors(description: &mut OpenApi) {
    let failure = ResponseBuilder::new()
        .description(
            "400, 405, 413 or 415 bad request, 404 not found, 422 refused, 408, 429 or 503 try later",
        )
        .content("application/json", Content::new(Some(Ref::from_schema_name("ErrorBody"))))
        .build();
    let operations = description
        .paths
        .paths
        .values_mut()
        .flat_map(|path| path.get.iter_mut().chain(&mut path.post));
    for operation in operations {
        if let Some(RefOr::T(success)) = operation.responses.responses.get_mut("200") {
            success.description = "Done".into();
        }
        operation.responses.responses.insert("default".into(), failure.clone().into());
    }
}

/// Gives the framework's own refusals, such as a body that is not JSON, the usual JSON form.
async fn as_json_error(response: Response) -> Response {
    let is_json =
        response.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind == "application/json");
    if response.status().is_success() || is_json {
        return response;
    }
    let status = response.status();
    let text =
        axum::body::to_bytes(response.into_body(), MAX_CAUSE_BYTES).await.unwrap_or_default();
    let cause: String = String::from_utf8_lossy(&text).chars().take(300).collect();
    let (status, error) = match status {
        StatusCode::REQUEST_TIMEOUT => {
            (status, Error::new(Code::Pending, "the request took too long: send it again"))
        }
        StatusCode::METHOD_NOT_ALLOWED => {
            (status, Error::new(Code::BadRequest, "this route takes another method"))
        }
        // 422 is kept for what the rules refuse.
        StatusCode::UNPROCESSABLE_ENTITY => {
            (StatusCode::BAD_REQUEST, Error::new(Code::BadRequest, cause))
        }
        _ => (status, Error::new(Code::BadRequest, cause)),
    };
    error_reply(status, &error)
}

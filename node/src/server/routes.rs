//! Putting the routes together, with their limits and their OpenAPI description.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::DefaultBodyLimit;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Json, Router, middleware};
use tower_http::timeout::TimeoutLayer;
use tower_http::trace::TraceLayer;
use utoipa::openapi::{Content, Info, OpenApi, Paths, Ref, RefOr, ResponseBuilder};
use utoipa_axum::router::OpenApiRouter;

use super::{Shared, reads, streams, writes};
use crate::Problem;
use rps_client::bodies::ErrorBody;

const MAX_BODY_BYTES: usize = 1 << 20;
/// For a request's body to arrive and its reply to begin.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) fn router(shared: &Arc<Shared>) -> Router {
    let api = OpenApiRouter::with_openapi(OpenApi::new(Info::new("rps node", "1"), Paths::new()));
    let api = api.merge(reads::routes()).merge(writes::routes()).merge(streams::routes());
    let (api, mut description) = api.split_for_parts();
    describe_errors(&mut description);
    api.route("/openapi.json", get(Json(description.clone())))
        .route("/v1/openapi.json", get(Json(description)))
        .route(
            "/v1/{*unknown}",
            any((StatusCode::NOT_FOUND, "there is no such route: /openapi.json lists them")),
        )
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(TimeoutLayer::with_status_code(StatusCode::REQUEST_TIMEOUT, REQUEST_TIMEOUT))
        .layer(middleware::map_response(as_json_error))
        .with_state(Arc::clone(shared))
        .merge(crate::page::explorer(shared.ledger.clone()))
        .layer(TraceLayer::new_for_http().on_failure(()))
}

/// Any route can fail, and all do so with the same body.
fn describe_errors(description: &mut OpenApi) {
    let failure = ResponseBuilder::new()
        .description(
            "400 or 413 bad request, 404 not found, 422 refused, 408, 429 or 503 try later",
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

/// Gives the framework's own refusals, such as a body that is too large, the usual JSON form.
async fn as_json_error(response: Response) -> Response {
    let is_json =
        response.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind == "application/json");
    if response.status().is_success() || is_json {
        return response;
    }
    let status = response.status();
    let text = axum::body::to_bytes(response.into_body(), MAX_BODY_BYTES).await.unwrap_or_default();
    let cause: String = String::from_utf8_lossy(&text).chars().take(300).collect();
    let (status, error) = match status {
        StatusCode::REQUEST_TIMEOUT => {
            (status, Problem::new("pending", "the request took too long: send it again"))
        }
        StatusCode::PAYLOAD_TOO_LARGE => {
            (status, Problem::new("too_large", "a request's body is at most 1 MiB"))
        }
        StatusCode::METHOD_NOT_ALLOWED => {
            (status, Problem::new("bad_request", "this route takes another method"))
        }
        // 422 is kept for what the rules refuse.
        StatusCode::UNPROCESSABLE_ENTITY => {
            (StatusCode::BAD_REQUEST, Problem::new("bad_request", cause))
        }
        _ => (status, Problem::new("bad_request", cause)),
    };
    (status, Json(ErrorBody { error })).into_response()
}

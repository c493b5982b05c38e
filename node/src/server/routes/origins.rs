//! Which other sites' pages may call the node from a browser.

use std::time::Duration;

use axum::extract::Request;
use axum::http::{HeaderName, HeaderValue, Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use rps_client::{Code, Error};
use tower_http::cors::{AllowOrigin, CorsLayer};

use crate::http::api_error::ApiError;
use crate::server::state::{ServerState, SharedState};

/// Whoever can move the clock can forfeit every game, so this route is never open to all origins.
const CLOCK_PATH: &str = "/v1/time";
const ANY_ORIGIN: &str = "*";
const PREFLIGHT_MAX_AGE: Duration = Duration::from_secs(600);

/// Whether a page from `origin` may call `path`, given the operator's `allowed_origins`.
fn is_allowed(allowed_origins: &[String], origin: &HeaderValue, path: &str) -> bool {
    let is_api = path.starts_with("/v1/") || path == "/openapi.json";
    if !is_api {
        return false;
    }
    let allows_any =
        allowed_origins.is_empty() || allowed_origins.iter().any(|allowed| allowed == ANY_ORIGIN);
    if allows_any && path != CLOCK_PATH {
        return true;
    }
    allowed_origins.iter().any(|allowed| allowed != ANY_ORIGIN && allowed == origin)
}

/// Answers CORS preflights, and adds the CORS headers to responses.
pub(super) fn cors_layer(server: &ServerState) -> CorsLayer {
    let allowed_origins = server.allowed_origins.clone();
    CorsLayer::new()
        .allow_origin(AllowOrigin::predicate(move |origin, request| {
            is_allowed(&allowed_origins, origin, request.uri.path())
        }))
        .allow_methods([Method::GET, Method::POST])
        .allow_headers([header::CONTENT_TYPE, HeaderName::from_static("last-event-id")])
        .expose_headers([header::RETRY_AFTER])
        .max_age(PREFLIGHT_MAX_AGE)
}

/// Refuses a request to move the clock from an origin that is not listed.
///
/// CORS alone is not enough. A page that points its own host name at this node (DNS rebinding)
/// needs no preflight, but its browser still sends `Origin`.
pub(super) async fn guard_clock(server: SharedState, request: Request, next: Next) -> Response {
    if request.uri().path() == CLOCK_PATH
        && let Some(origin) = request.headers().get(header::ORIGIN)
        && !is_allowed(&server.allowed_origins, origin, CLOCK_PATH)
    {
        let message =
            "a page may move the clock only if the node names its origin with --allow-origin";
        return ApiError(Error::new(Code::BadOrigin, message)).into_response();
    }
    next.run(request).await
}

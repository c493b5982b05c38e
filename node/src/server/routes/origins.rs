//! Which other sites' pages may call the node from a browser.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use rps_client::{Code, Error};
use tower_http::cors::{AllowOrigin, CorsLayer};

use crate::http::Failure;
use crate::server::Shared;

/// Whoever can move the clock can forfeit every game.
const CLOCK: &str = "/v1/time";

fn allows(named: &[String], origin: &HeaderValue, path: &str) -> bool {
    let is_for_programs = path.starts_with("/v1/") || path == "/openapi.json";
    let is_open = path != CLOCK && (named.is_empty() || named.iter().any(|any| any == "*"));
    is_for_programs && (is_open || named.iter().any(|known| known != "*" && known == origin))
}

pub(super) fn cors(node: &Shared) -> CorsLayer {
    let named = node.allowed_origins.clone();
    CorsLayer::new()
        .allow_origin(AllowOrigin::predicate(move |origin, request| {
            allows(&named, origin, request.uri.path())
        }))
        .allow_methods([Method::GET, Method::POST])
        .allow_headers([header::CONTENT_TYPE, HeaderName::from_static("last-event-id")])
        .expose_headers([header::RETRY_AFTER])
        .max_age(Duration::from_secs(600))
}

/// A page that points its own name at this node needs no preflight, and still sends its origin.
pub(super) async fn guard_clock(
    node: State<Arc<Shared>>,
    request: Request,
    next: Next,
) -> Response {
    let origin = request.headers().get(header::ORIGIN).filter(|_| request.uri().path() == CLOCK);
    if origin.is_some_and(|origin| !allows(&node.allowed_origins, origin, CLOCK)) {
        let why = "a page may move the clock only if the node names its origin with --allow-origin";
        return Failure(Error::new(Code::BadOrigin, why)).into_response();
    }
    next.run(request).await
}

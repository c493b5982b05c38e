//! Serving the guests' link: to browsers as the page, and to commands as a node.
//!
//! `gate.rs` checks each request and finds who made it, from the `cookies.rs` of their browser and
//! the `link.rs` that they opened. `account.rs` signs a guest in on another device, and gives them
//! their key. `node_reads.rs` and `node_writes.rs` are the routes under `/v1`.

mod account;
mod cookies;
mod gate;
mod link;
mod node_reads;
mod node_writes;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::middleware::{from_fn_with_state, map_response};
use axum::routing::any;
use tower_http::timeout::TimeoutLayer;

use super::routes;
use super::shared::guest_limits::GuestLimits;
use super::shared::guests::{GuestSettings, Guests};
use super::shared::site::Site;
use crate::http::api_error::convert_errors_to_json;
use gate::GuestGate;

/// Room for over a hundred transactions, and a key has at most 20 games to move in.
const MAX_BODY_BYTES: usize = 64 << 10;
const NODE_REQUEST_TIMEOUT: Duration = Duration::from_secs(30);

/// Every route behind the guests' link.
pub(super) fn router(site: &Arc<Site>, settings: GuestSettings) -> Router {
    let GuestSettings { link, registry, open_ledger } = settings;
    let guests = Arc::new(Guests { link, registry, limits: GuestLimits::new() });
    site.guests.get_or_init(|| Arc::clone(&guests));

    let no_such_route = (StatusCode::NOT_FOUND, "the guests' link has no such route");
    let node_routes = node_reads::routes(Arc::clone(&site.ledger), open_ledger)
        .merge(node_writes::routes(Arc::clone(site), Arc::clone(&guests)))
        .route("/v1/{*unknown}", any(no_such_route))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(TimeoutLayer::with_status_code(StatusCode::REQUEST_TIMEOUT, NODE_REQUEST_TIMEOUT))
        .layer(map_response(convert_errors_to_json));
    let inner = routes::screens(site)
        .merge(routes::assets())
        .merge(account::routes(site))
        .merge(node_routes);

    // The gate rewrites the path, so it wraps a router that has no routes of its own.
    let gate = Arc::new(GuestGate::new(guests));
    Router::new().fallback_service(inner).layer(from_fn_with_state(gate, gate::check_request))
}

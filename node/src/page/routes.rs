//! Which path serves which screen, form or static file, and the headers of every response.

use std::sync::Arc;

use axum::http::{HeaderValue, header};
use axum::routing::{MethodRouter, get};
use axum::{Router, middleware};
use tower_http::set_header::SetResponseHeaderLayer;

use super::play;
use super::shared::request::PageRequest;
use super::shared::site::Site;
use super::view::{self, Screen};

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; \
    img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// Every route that reads the ledger.
pub(super) fn screens(site: &Arc<Site>) -> Router {
    Router::new()
        .route("/", with_forms(site, view::lobby))
        .route("/games", read_only(view::game_list))
        .route("/games/{id}", with_forms(site, view::game))
        .route("/rooms", read_only(view::room_list))
        .route("/rooms/{id}", with_forms(site, view::room))
        .route("/accounts/{address}", read_only(view::account))
        .route("/leaderboard", read_only(view::leaderboard))
        .route("/blocks", read_only(view::block_list))
        .route("/blocks/{height}", read_only(view::block))
        .route("/transactions/{tx}", read_only(view::transaction))
        .route("/search", read_only(view::search))
        .route("/invitation.svg", read_only(view::invitation))
        .route("/pulse", get(view::pulse))
        .fallback(|request: PageRequest| view::respond(request, view::unknown_path))
        .with_state(Arc::clone(site))
}

fn read_only(screen: Screen) -> MethodRouter<Arc<Site>> {
    get(move |request: PageRequest| view::respond(request, screen))
}

/// A screen whose forms are posted to it. A POST reaches the screen itself only if the form was
/// rejected or is still pending.
fn with_forms(site: &Arc<Site>, screen: Screen) -> MethodRouter<Arc<Site>> {
    read_only(screen)
        .post(move |request: PageRequest| view::respond(request, screen))
        .route_layer(middleware::from_fn_with_state(Arc::clone(site), play::handle_form))
}

/// The static files, which are compiled into the program.
pub(super) fn assets() -> Router {
    Router::new()
        .route("/style.css", asset("text/css", include_str!("../../assets/style.css")))
        .route("/live.js", asset("text/javascript", include_str!("../../assets/live.js")))
        .route("/morph.js", asset("text/javascript", include_str!("../../assets/morph.js")))
        .route("/comforts.js", asset("text/javascript", include_str!("../../assets/comforts.js")))
        .route("/icon.svg", asset("image/svg+xml", include_str!("../../assets/icon.svg")))
}

fn asset(content_type: &'static str, body: &'static str) -> MethodRouter {
    get(([(header::CONTENT_TYPE, content_type)], body))
}

pub(super) fn with_security_headers(mut router: Router) -> Router {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    for (name, value) in headers {
        let value = HeaderValue::from_static(value);
        router = router.layer(SetResponseHeaderLayer::overriding(name, value));
    }
    router
}

//! Which path serves which screen or static file, and the headers of every response.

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
    let screen = |screen| with_forms(site, screen);
    let is_league = site.league.is_ok();
    Router::new()
        .route("/", screen(if is_league { view::standings } else { view::lobby }))
        .route("/games", screen(view::game_list))
        .route("/games/{id}", screen(view::game))
        .route("/rooms", screen(view::room_list))
        .route("/rooms/{id}", screen(view::room))
        .route("/accounts/{address}", screen(view::account))
        .route("/leaderboard", screen(if is_league { view::standings } else { view::leaderboard }))
        .route("/blocks", screen(view::block_list))
        .route("/blocks/{height}", screen(view::block))
        .route("/transactions/{tx}", screen(view::transaction))
        .route("/search", screen(view::search))
        .route("/invitation.svg", screen(view::qr_code))
        .route("/pulse", get(view::pulse))
        .fallback(screen(view::unknown_path))
        .with_state(Arc::clone(site))
}

/// A form is posted to its own screen, and any screen may show the one for newcomers. A POST
/// reaches the screen itself only if the form was rejected or is still pending.
fn with_forms(site: &Arc<Site>, screen: Screen) -> MethodRouter<Arc<Site>> {
    let respond = move |request: PageRequest| view::respond(request, screen);
    get(respond)
        .post(respond)
        .route_layer(middleware::from_fn_with_state(Arc::clone(site), play::handle_form))
}

/// The static files, which are compiled into the program.
pub(super) fn assets() -> Router {
    let script = |body| asset("text/javascript", body);
    Router::new()
        .route("/style.css", asset("text/css", include_str!("../../assets/style.css")))
        .route("/game.css", asset("text/css", include_str!("../../assets/game.css")))
        .route("/live.js", script(include_str!("../../assets/live.js")))
        .route("/forms.js", script(include_str!("../../assets/forms.js")))
        .route("/steps.js", script(include_str!("../../assets/steps.js")))
        .route("/screen.js", script(include_str!("../../assets/screen.js")))
        .route("/connection.js", script(include_str!("../../assets/connection.js")))
        .route("/morph.js", script(include_str!("../../assets/morph.js")))
        .route("/comforts.js", script(include_str!("../../assets/comforts.js")))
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

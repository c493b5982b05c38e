//! The page: rendered on the server, for a node's visitors, for a log, for a player and their guests.

mod host_guard;
mod play;
mod routes;
mod shared;
mod view;

use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use axum::http::{HeaderValue, header};
use axum::response::Redirect;
use axum::routing::get;
use axum::{Extension, Router, middleware};
use rps_client::{Code, Error, Ledger};
use rps_contract::{Action, Address, GameId, Move, Terms};
use rps_simulator::Strategy;
use tower_http::set_header::SetResponseHeaderLayer;

use crate::http::connections;
use crate::http::places::Places;
use crate::random::random_bytes;
use play::guest_gate::Door;
pub use play::guest_gate::Guests;
use shared::pending::Seat;
use host_guard::Guard;
use shared::monitor::Lookout;
use rps_client::describe::Names;
use rps_client::reports::{GameSummary, TxReport};
use shared::site::{Audience, Site, Visitor};

const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; \
                      connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// Someone the page plays for. Their key stays behind this interface.
pub trait Player: Send + Sync {
    /// Their account.
    fn address(&self) -> Address;
    /// Signs and sends an action.
    fn send(&self, action: Action) -> Result<TxReport, Error>;
    /// Commits to a move in one round of a game.
    fn commit(&self, game: GameId, round: u16, gesture: Move) -> Result<TxReport, Error>;
    /// The move behind their own commitment in the round being played.
    fn hidden_move(&self, game: &GameSummary) -> Option<Move>;
    /// Starts a game against a built-in strategy.
    fn practise(&self, strategy: Strategy, terms: Terms) -> Result<GameId, Error>;
    /// The strategy that the computer plays in one of their games, if it is known.
    fn strategy_in(&self, _game: GameId) -> Option<Strategy> {
        None
    }
}

/// The page on this machine. It can spend, so it is on loopback and behind a token.
pub struct Page {
    listener: TcpListener,
    router: Router,
    url: String,
    site: Arc<Site>,
    guests: Option<(TcpListener, Router)>,
}

impl Page {
    /// A page for `ledger`, on which each of `players` can play. With none, it only shows.
    pub fn new(
        listener: TcpListener,
        ledger: Arc<dyn Ledger>,
        names: Names,
        players: Vec<Arc<dyn Player>>,
    ) -> Result<Self, Error> {
        let address = listener.local_addr()?;
        if !address.ip().is_loopback() {
            let why = "this page can spend, so it listens only on loopback, such as 127.0.0.1:7171; `rps node` serves one for others";
            return Err(Error::new(Code::NotLoopback, why));
        }
        // The token is in the path, because a cookie would also go to every other port of this host.
        let token = const_hex::encode(random_bytes::<16>()?);
        let base = |place: &dyn std::fmt::Display| format!("/{token}/{place}");
        let seats =
            (1..).zip(players).map(|(place, player)| (base(&place), Some(Seat::new(player))));
        let mut seats = Vec::from_iter(seats);
        let switches = seats
            .iter()
            .filter_map(|(base, seat)| Some((base.clone(), seat.as_ref()?.player.address())));
        let switches: Arc<[_]> = switches.collect();
        if seats.is_empty() {
            seats.push((base(&"log"), None));
        }

        let site = Arc::new(Site::new(Arc::clone(&ledger), &names, Some(Lookout::start(ledger)?)));
        let entrance = format!("{}/", seats[0].0);
        let router = [format!("/{token}"), format!("/{token}/")]
            .iter()
            .fold(Router::new(), |router, path| router.route(path, get(Redirect::to(&entrance))));
        let router = seats.into_iter().fold(router, |router, (base, seat)| {
            let audience = Audience::Host { base: base.clone(), switches: Arc::clone(&switches) };
            let pages =
                routes::routes(&site).merge(assets()).layer(Extension(Visitor { audience, seat }));
            let with_slash = format!("{base}/");
            router.route(&base, get(Redirect::to(&with_slash))).nest(&with_slash, pages)
        });
        let guard =
            middleware::from_fn_with_state(Arc::new(Guard::new(token, address)), host_guard::check);
        let (router, url) =
            (with_safe_headers(router.layer(guard)), format!("http://{address}{entrance}"));
        Ok(Self { listener, router, url, site, guests: None })
    }

    /// Also serves whoever opens `link`, which leads to `listener` and ends in `/SECRET/`.
    #[must_use]
    pub fn with_guests(self, listener: TcpListener, link: &str, guests: Arc<dyn Guests>) -> Self {
        let router =
            Door::router(&self.site, link, guests, routes::routes(&self.site).merge(assets()));
        Self { guests: Some((listener, with_safe_headers(router))), ..self }
    }

    /// Where to open it, with its token.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Serves until `stop` is set.
    pub fn run(self, stop: &AtomicBool) -> Result<(), Error> {
        let has_ended = AtomicBool::new(false);
        let serve = |listener, router| {
            let until = async {
                tokio::select! {
                    () = connections::raised(stop) => {}
                    () = connections::raised(&has_ended) => {}
                }
            };
            let served = connections::serve(listener, router, &Places::new(), until);
            has_ended.store(true, Ordering::Relaxed);
            served
        };
        thread::scope(|scope| {
            let guests =
                self.guests.map(|(listener, router)| scope.spawn(|| serve(listener, router)));
            let served = serve(self.listener, self.router);
            guests.into_iter().flat_map(|thread| thread.join()).fold(served, Result::and)
        })
    }
}

/// The page that a node shows to anyone. It holds no key, and has no way to act. `limit` wraps
/// all of it that reads the ledger.
pub(crate) fn explorer(ledger: Arc<dyn Ledger>, limit: impl FnOnce(Router) -> Router) -> Router {
    let site = Arc::new(Site::new(ledger, &Names::default(), None));
    with_safe_headers(assets().fallback_service(limit(routes::routes(&site))))
}

fn assets() -> Router {
    let asset =
        |kind: &'static str, text: &'static str| get(([(header::CONTENT_TYPE, kind)], text));
    Router::new()
        .route("/style.css", asset("text/css", include_str!("../assets/style.css")))
        .route("/live.js", asset("text/javascript", include_str!("../assets/live.js")))
        .route("/morph.js", asset("text/javascript", include_str!("../assets/morph.js")))
        .route("/comforts.js", asset("text/javascript", include_str!("../assets/comforts.js")))
        .route("/icon.svg", asset("image/svg+xml", include_str!("../assets/icon.svg")))
}

fn with_safe_headers(router: Router) -> Router {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    headers.into_iter().fold(router, |router, (name, value)| {
        router.layer(SetResponseHeaderLayer::overriding(name, HeaderValue::from_static(value)))
    })
}

//! The page: rendered on the server, for a node's visitors, for a log, and for a player.

mod board;
mod forms;
mod game;
mod guard;
mod site;
mod views;

use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use axum::http::{HeaderValue, header};
use axum::response::Redirect;
use axum::routing::{get, post};
use axum::{Router, middleware};
use rps_contract::{Action, Address, GameId, Move, Terms};
use rps_simulator::Strategy;
use tower_http::set_header::SetResponseHeaderLayer;

use crate::http::connections;
use crate::reports::{GameSummary, TxReport};
use crate::words::Names;
use crate::{Error, Ledger, random_bytes};
use guard::Guard;
use site::Site;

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
}

/// The page on this machine. It can spend, so it is on loopback and behind a token.
pub struct Page {
    listener: TcpListener,
    router: Router,
    url: String,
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
            return Err(Error::usage("not_loopback", why));
        }
        // The token is in the path, because a cookie would also go to every other port of this host.
        let token = const_hex::encode(random_bytes::<16>()?);
        let seats = (1..)
            .zip(&players)
            .map(|(place, player)| (format!("/{token}/{place}"), player.address()));
        let seats: Vec<(String, Address)> = seats.collect();
        let site = |base: &str, player| Site {
            ledger: Arc::clone(&ledger),
            names: names.clone(),
            base: base.into(),
            player,
            seats: seats.clone(),
        };
        let mut sites: Vec<Site> =
            seats.iter().zip(players).map(|((base, _), player)| site(base, Some(player))).collect();
        if sites.is_empty() {
            sites.push(site(&format!("/{token}/log"), None));
        }

        let entrance = format!("{}/", sites[0].base);
        let router = Router::new().route(&format!("/{token}"), get(Redirect::to(&entrance)));
        let router = sites
            .into_iter()
            .fold(router, |router, site| router.nest(&format!("{}/", site.base), routes(site)));
        let router = router.layer(middleware::from_fn_with_state(
            Arc::new(Guard::new(token, address)),
            guard::check,
        ));
        Ok(Self {
            listener,
            router: with_safe_headers(router),
            url: format!("http://{address}{entrance}"),
        })
    }

    /// Where to open it, with its token.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Serves until `stop` is set.
    pub fn run(self, stop: &AtomicBool) -> Result<(), Error> {
        connections::serve(self.listener, self.router, connections::raised(stop))
    }
}

/// The page that a node shows to anyone. It holds no key, and has no way to act.
pub(crate) fn explorer(ledger: Arc<dyn Ledger>) -> Router {
    with_safe_headers(routes(Site {
        ledger,
        names: Names::default(),
        base: String::new(),
        player: None,
        seats: Vec::new(),
    }))
}

fn routes(site: Site) -> Router {
    let asset =
        |kind: &'static str, text: &'static str| get(([(header::CONTENT_TYPE, kind)], text));
    let router = views::routes()
        .route("/style.css", asset("text/css", include_str!("../assets/style.css")))
        .route("/live.js", asset("text/javascript", include_str!("../assets/live.js")))
        .route("/icon.svg", asset("image/svg+xml", include_str!("../assets/icon.svg")));
    let router =
        if site.player.is_some() { router.route("/act", post(forms::act)) } else { router };
    router.with_state(Arc::new(site))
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

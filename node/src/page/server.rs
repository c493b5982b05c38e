//! Building and running the sites: the page of `rps ui`, and a node's read-only explorer.

use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use axum::http::StatusCode;
use axum::response::Redirect;
use axum::routing::get;
use axum::{Extension, Router, middleware};
use rps_client::describe::Names;
use rps_client::{Code, Error, Ledger};
use rps_simulator::league::{Standings, StandingsError};

use super::host_guard::{self, HostGuard};
use super::shared::guests::GuestSettings;
use super::shared::monitor::LedgerMonitor;
use super::shared::player::PagePlayer;
use super::shared::session::PlayerSession;
use super::shared::site::Site;
use super::shared::visitor::{Audience, PlayerLink, Visitor};
use super::{guests, routes};
use crate::http::connections;
use crate::http::slots::ConnectionSlots;

/// The page of `rps ui`. It can spend, so it listens only on loopback and requires a token.
pub struct Page {
    host: PageListener,
    guests: Option<PageListener>,
    url: String,
    site: Arc<Site>,
}

/// What a [`Page`] shows, and for whom.
pub struct PageSettings {
    /// The secret, in hex, that starts every path. A cookie would also go to this host's other
    /// ports.
    pub token: String,
    /// What to call each account.
    pub names: Names,
    /// The host's players, each with the number in their address. With none, it is read-only.
    pub players: Vec<(usize, Arc<dyn PagePlayer>)>,
    /// The standings, if the ledger is a league's log.
    pub league: Result<Standings, StandingsError>,
    /// What a command needs after `rps play GAME` to take an offer on this ledger.
    pub opponent_options: String,
}

/// A socket, and the routes that are served on it.
struct PageListener {
    listener: TcpListener,
    router: Router,
}

/// One copy of the host's screens. Each of the host's players has their own.
struct Mount {
    /// The path that it is served under, without a trailing slash.
    base: String,
    session: Option<Arc<PlayerSession>>,
}

impl Page {
    /// Refuses a listener that other machines can reach.
    pub fn check_listener(listener: &TcpListener) -> Result<(), Error> {
        if listener.local_addr()?.ip().is_loopback() {
            return Ok(());
        }
        let message = "this page can spend, so it listens only on loopback, such as 127.0.0.1:7171; `rps node` serves one for others";
        Err(Error::new(Code::NotLoopback, message))
    }

    /// A page for `ledger`, served on `listener`.
    pub fn new(
        listener: TcpListener,
        ledger: Arc<dyn Ledger>,
        settings: PageSettings,
    ) -> Result<Self, Error> {
        Self::check_listener(&listener)?;
        let PageSettings { token, names, players, league, opponent_options } = settings;
        let address = listener.local_addr()?;
        let mounts = mounts(&token, &players);
        let lobby_path = format!("{}/", mounts[0].base);

        let mut site = Site::new(Arc::clone(&ledger), names);
        site.monitor = Some(LedgerMonitor::start(ledger)?);
        site.host_players = players.into_iter().map(|(_, player)| player).collect();
        site.league = league;
        site.opponent_options = opponent_options;
        let site = Arc::new(site);

        let router = Router::new()
            .route(&format!("/{token}"), get(Redirect::to(&lobby_path)))
            .route(&format!("/{token}/"), get(Redirect::to(&lobby_path)))
            // A tab may be open for a player who has been left out of this run.
            .fallback((StatusCode::FORBIDDEN, host_guard::UNKNOWN_ADDRESS));
        let router = add_mounts(router, &site, mounts);

        let guard = Arc::new(HostGuard::new(token, address));
        let router = router.layer(middleware::from_fn_with_state(guard, host_guard::check_request));
        Ok(Self {
            host: PageListener { listener, router: routes::with_security_headers(router) },
            guests: None,
            url: format!("http://{address}{lobby_path}"),
            site,
        })
    }

    /// Also serves whoever opens the guests' link, which leads to `listener`.
    #[must_use]
    pub fn with_guests(self, listener: TcpListener, settings: GuestSettings) -> Self {
        let router = routes::with_security_headers(guests::router(&self.site, settings));
        Self { guests: Some(PageListener { listener, router }), ..self }
    }

    /// The address to open, which includes the token.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Serves until `stop` is set. If the host's or the guests' server fails, the other stops too.
    pub fn run(self, stop: &AtomicBool) -> Result<(), Error> {
        let has_ended = &AtomicBool::new(false);
        thread::scope(|scope| {
            let guest_thread =
                self.guests.map(|guests| scope.spawn(move || guests.serve(stop, has_ended)));
            let host_result = self.host.serve(stop, has_ended);
            let Some(guest_thread) = guest_thread else { return host_result };
            match guest_thread.join() {
                Ok(guest_result) => host_result.and(guest_result),
                Err(_panic) => host_result,
            }
        })
    }
}

impl PageListener {
    /// Serves until either flag is set, and then sets `has_ended` to stop the other listener.
    fn serve(self, stop: &AtomicBool, has_ended: &AtomicBool) -> Result<(), Error> {
        let shutdown = async {
            tokio::select! {
                () = connections::wait_until_set(stop) => {}
                () = connections::wait_until_set(has_ended) => {}
            }
        };
        let result =
            connections::serve(self.listener, self.router, &ConnectionSlots::new(), shutdown);
        has_ended.store(true, Ordering::Relaxed);
        result
    }
}

/// A mount for each player. With no players, there is one read-only mount.
fn mounts(token: &str, players: &[(usize, Arc<dyn PagePlayer>)]) -> Vec<Mount> {
    if players.is_empty() {
        return vec![Mount { base: format!("/{token}/log"), session: None }];
    }
    let mut mounts = Vec::new();
    for (number, player) in players {
        let session = PlayerSession::new(Arc::clone(player));
        mounts.push(Mount { base: format!("/{token}/{number}"), session: Some(session) });
    }
    mounts
}

fn add_mounts(mut router: Router, site: &Arc<Site>, mounts: Vec<Mount>) -> Router {
    let player_links: Arc<[PlayerLink]> = mounts.iter().filter_map(player_link).collect();
    for Mount { base, session } in mounts {
        let audience =
            Audience::Host { base: base.clone(), player_links: Arc::clone(&player_links) };
        let visitor = Visitor { audience, session };
        let pages = routes::screens(site).merge(routes::assets()).layer(Extension(visitor));
        let lobby_path = format!("{base}/");
        router = router.route(&base, get(Redirect::to(&lobby_path))).nest(&lobby_path, pages);
    }
    router
}

fn player_link(mount: &Mount) -> Option<PlayerLink> {
    let session = mount.session.as_ref()?;
    Some(PlayerLink { base: mount.base.clone(), address: session.player.address() })
}

/// The site that a node shows to anyone. It holds no key, and accepts no form.
///
/// `limit` wraps all the routes that read the ledger, and not the static files.
pub(crate) fn explorer(ledger: Arc<dyn Ledger>, limit: impl FnOnce(Router) -> Router) -> Router {
    let site = Arc::new(Site::new(ledger, Names::default()));
    let screens = limit(routes::screens(&site));
    routes::with_security_headers(routes::assets().fallback_service(screens))
}

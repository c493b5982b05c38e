//! Building and running the sites: the page of `rps ui`, and a node's read-only explorer.

use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use axum::response::Redirect;
use axum::routing::get;
use axum::{Extension, Router, middleware};
use rps_client::describe::Names;
use rps_client::{Code, Error, Ledger};

use super::host_guard::{self, HostGuard};
use super::play::{GuestGate, GuestRegistry};
use super::routes;
use super::shared::monitor::LedgerMonitor;
use super::shared::player::PagePlayer;
use super::shared::session::PlayerSession;
use super::shared::site::Site;
use super::shared::visitor::{Audience, PlayerLink, Visitor};
use crate::http::connections;
use crate::http::slots::ConnectionSlots;
use crate::random::random_bytes;

/// The page of `rps ui`. It can spend, so it listens only on loopback and requires a token.
pub struct Page {
    host: PageListener,
    guests: Option<PageListener>,
    url: String,
    site: Arc<Site>,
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

    /// A page for `ledger`, on which each of `players` can play. With none, it is read-only.
    pub fn new(
        listener: TcpListener,
        ledger: Arc<dyn Ledger>,
        names: Names,
        players: Vec<Arc<dyn PagePlayer>>,
    ) -> Result<Self, Error> {
        Self::check_listener(&listener)?;
        let address = listener.local_addr()?;
        // The token is in the path, because a cookie would also go to every other port of this
        // host.
        let token = const_hex::encode(random_bytes::<16>()?);
        let mounts = mounts(&token, players);
        let lobby_path = format!("{}/", mounts[0].base);

        let monitor = LedgerMonitor::start(Arc::clone(&ledger))?;
        let site = Arc::new(Site::new(ledger, &names, Some(monitor)));
        let router = Router::new()
            .route(&format!("/{token}"), get(Redirect::to(&lobby_path)))
            .route(&format!("/{token}/"), get(Redirect::to(&lobby_path)));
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

    /// Also serves whoever opens `link`, which leads to `listener` and ends in `/SECRET/`.
    #[must_use]
    pub fn with_guests(
        self,
        listener: TcpListener,
        link: &str,
        guests: Arc<dyn GuestRegistry>,
    ) -> Self {
        let pages = routes::screens(&self.site).merge(routes::assets());
        let router = GuestGate::router(&self.site, link, guests, pages);
        let guest_listener =
            PageListener { listener, router: routes::with_security_headers(router) };
        Self { guests: Some(guest_listener), ..self }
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

/// A mount for each player, numbered from 1. With no players, there is one read-only mount.
fn mounts(token: &str, players: Vec<Arc<dyn PagePlayer>>) -> Vec<Mount> {
    if players.is_empty() {
        return vec![Mount { base: format!("/{token}/log"), session: None }];
    }
    let mut mounts = Vec::new();
    for (number, player) in (1..).zip(players) {
        let session = PlayerSession::new(player);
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
    let site = Arc::new(Site::new(ledger, &Names::default(), None));
    let screens = limit(routes::screens(&site));
    routes::with_security_headers(routes::assets().fallback_service(screens))
}

//! The way in for guests: a link with a secret, a cookie for each, and limits on what they ask.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::post;
use axum::{Extension, Router};
use cookie::{Cookie, SameSite, time::Duration};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use parking_lot::Mutex;
use quick_cache::sync::Cache;
use rps_client::{Error, GameFilter, Paging};
use rps_contract::{Address, Amount};
use subtle::ConstantTimeEq;

use crate::page::Player;
use crate::page::shared::pending::Seat;
use crate::page::play::submit::Fields;
use crate::page::shared::site::{Audience, Site, Visit, Visitor};
use crate::page::play::execute::{POOR, Setback, Wish};
use crate::blocking;

const COOKIE: &str = "rps_guest";
/// The longest that browsers allow.
const COOKIE_LIFE: Duration = Duration::days(400);
const MAX_LIVE_GAMES: u32 = 20;
/// The faucet backs the computer, and must not be won from it.
const MAX_STAKE_AGAINST_THE_COMPUTER: Amount = Amount::coins(1_000);

/// The people whom a host plays for. Their keys stay behind this interface.
pub trait Guests: Send + Sync {
    /// The guest who holds this cookie.
    fn find(&self, cookie: &str) -> Option<Arc<dyn Player>>;
    /// Makes a guest, and gives their cookie.
    fn admit(&self, nickname: &str) -> Result<String, Error>;
    /// The text of the key of the guest who holds this cookie.
    fn key_of(&self, cookie: &str) -> Option<String>;
    /// What to call each guest, and the computer that each can play.
    fn names(&self) -> Vec<(Address, String)>;
}

pub(crate) struct Door {
    site: Arc<Site>,
    guests: Arc<dyn Guests>,
    secret: String,
    /// Of the link, which behind a proxy is not this server's own.
    origin: String,
    seats: Mutex<HashMap<Address, Arc<Seat>>>,
    /// The cookie that each recent form for a nickname got, so that a double click makes one guest.
    welcomed: Cache<(String, String), String>,
    /// Of each guest, and of all strangers together.
    requests: [DefaultKeyedRateLimiter<Option<Address>>; 2],
    wishes: DefaultKeyedRateLimiter<Address>,
}

fn per_second<K: std::hash::Hash + Eq + Clone>(
    rate: u32,
    at_once: u32,
) -> DefaultKeyedRateLimiter<K> {
    let [rate, at_once] =
        [rate, at_once].map(|count| NonZeroU32::new(count).unwrap_or(NonZeroU32::MIN));
    RateLimiter::keyed(Quota::per_second(rate).allow_burst(at_once))
}

impl Door {
    pub(crate) fn router(
        site: &Arc<Site>,
        link: &str,
        guests: Arc<dyn Guests>,
        pages: Router,
    ) -> Router {
        let secret = link.trim_end_matches('/').rsplit('/').next().unwrap_or_default().into();
        let origin = Vec::from_iter(link.split('/').take(3)).join("/");
        let door = Arc::new(Self {
            site: Arc::clone(site),
            guests,
            secret,
            origin,
            seats: Mutex::default(),
            welcomed: Cache::new(256),
            requests: [per_second(30, 300), per_second(300, 3_000)],
            wishes: per_second(1, 60),
        });
        site.guest_link.get_or_init(|| link.into());
        door.introduce_guests();
        let pages = pages.route("/key", post(take_key));
        Router::new().fallback_service(pages).layer(middleware::from_fn_with_state(door, let_in))
    }

    fn introduce_guests(&self) {
        self.site
            .introduce(self.guests.names().iter().map(|(address, name)| (*address, name.as_str())));
    }

    /// What follows the secret in the path. Whatever comes before it is a proxy's.
    fn past_the_secret<'a>(&self, path: &'a str) -> Option<&'a str> {
        let starts = path.match_indices('/').map(|(slash, _)| &path[slash + 1..]);
        let mut splits = starts.filter_map(|rest| rest.split_at_checked(self.secret.len()));
        splits
            .find(|(offered, _)| offered.as_bytes().ct_eq(self.secret.as_bytes()).into())
            .map(|(_, rest)| rest)
    }

    fn is_from_this_page(&self, headers: &HeaderMap) -> bool {
        let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
        let is_direct =
            |origin: &str| origin.split_once("://").map(|(_, host)| host) == text(header::HOST);
        text(header::ORIGIN).is_some_and(|origin| origin == self.origin || is_direct(origin))
    }

    fn seat(&self, headers: &HeaderMap) -> Option<Arc<Seat>> {
        let player = cookies(headers).find_map(|cookie| self.guests.find(&cookie))?;
        Some(Arc::clone(
            self.seats.lock().entry(player.address()).or_insert_with(|| Seat::new(player)),
        ))
    }

    /// Takes a nickname, and sends the new guest back to the page that they came to see.
    pub(crate) async fn welcome(
        self: Arc<Self>,
        visit: &Visit,
        fields: &Fields,
        headers: &HeaderMap,
    ) -> Result<Response, Setback> {
        let back = Redirect::to(&format!("{}{}", visit.base(), visit.uri.path()));
        if visit.visitor.seat.is_some() {
            return Ok(back.into_response());
        }
        let [ticket, nickname] =
            ["ticket", "nickname"].map(|name| fields.text(name).unwrap_or_default().to_owned());
        let admitted = blocking(move || {
            let admit = || self.guests.admit(&nickname).inspect(|_| self.introduce_guests());
            match ticket.len() {
                32 => self.welcomed.get_or_insert_with(&(ticket, nickname.clone()), admit),
                _ => admit(),
            }
        });
        let value = admitted.await.map_err(|why| Setback::of_error("nickname", &why))?;
        let is_tls = headers
            .get(header::ORIGIN)
            .is_some_and(|origin| origin.as_bytes().starts_with(b"https:"));
        // With no path, it goes to the lobby's folder as the browser sees it, where this form posts.
        let cookie = Cookie::build((COOKIE, value))
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(is_tls)
            .max_age(COOKIE_LIFE);
        let then = fields.text("game").and_then(|game| game.parse::<u64>().ok());
        let back =
            then.map_or(back, |game| Redirect::to(&format!("{}/games/{game}", visit.base())));
        Ok(([(header::SET_COOKIE, cookie.to_string())], back).into_response())
    }

    /// Refuses what a guest has asked for too often. A move is never refused.
    pub(crate) fn allow(&self, guest: Address, wish: Wish) -> Result<(), Setback> {
        let ledger = &self.site.ledger;
        let is_full = || {
            let games =
                ledger.games(&GameFilter::live_games_of(guest), Paging::first(MAX_LIVE_GAMES - 1));
            games.is_ok_and(|list| list.next.is_some())
        };
        let objection = match wish {
            Wish::Commit(..) | Wish::Cancel(_) => return Ok(()),
            _ if self.wishes.check_key(&guest).is_err() => {
                "That is a lot of games at once. Wait a moment, and try again."
            }
            // It will be refused for that, without a wait.
            _ if self.site.outage().is_some() => return Ok(()),
            Wish::Fund if ledger.account(guest).is_ok_and(|account| account.balance >= POOR) => {
                "The faucet is for players with under 10 RPS."
            }
            Wish::Practise(_, terms)
                if terms.stake().is_none_or(|stake| stake > MAX_STAKE_AGAINST_THE_COMPUTER) =>
            {
                "The computer plays guests for at most 1000 RPS."
            }
            Wish::Fund => return Ok(()),
            _ if is_full() => "You are in 20 games, which is the most. Finish one first.",
            _ => return Ok(()),
        };
        Err(Setback { status: StatusCode::TOO_MANY_REQUESTS, ..Setback::of_field("", objection) })
    }
}

fn cookies(headers: &HeaderMap) -> impl Iterator<Item = String> {
    let lines = headers.get_all(header::COOKIE).into_iter().filter_map(|line| line.to_str().ok());
    let ours =
        lines.flat_map(Cookie::split_parse).flatten().filter(|cookie| cookie.name() == COOKIE);
    ours.map(|cookie| cookie.value().to_owned())
}

async fn let_in(State(door): State<Arc<Door>>, mut request: Request, next: Next) -> Response {
    let refuse = |why| (StatusCode::FORBIDDEN, why).into_response();
    let Some(path) = door.past_the_secret(request.uri().path()) else {
        return refuse("Open the whole link that your host sent you.");
    };
    if path.is_empty() {
        return Redirect::to(&format!("{}/", door.secret)).into_response();
    }
    let query = request.uri().query().map(|query| format!("?{query}")).unwrap_or_default();
    let Some(uri) = format!("{path}{query}").parse::<Uri>().ok().filter(|_| path.starts_with('/'))
    else {
        return refuse("Open the link exactly as your host sent it.");
    };
    if !request.method().is_safe() && !door.is_from_this_page(request.headers()) {
        return refuse(
            "This page takes requests only from itself. Behind a proxy, the host must give --public-url.",
        );
    }
    let seat = door.seat(request.headers());
    let guest = seat.as_ref().map(|seat| seat.player.address());
    if door.requests[usize::from(guest.is_none())].check_key(&guest).is_err() {
        let again = [(header::RETRY_AFTER, "1"), (header::REFRESH, "2")];
        return (StatusCode::TOO_MANY_REQUESTS, again, "Too many requests. Wait a moment.")
            .into_response();
    }
    *request.uri_mut() = uri;
    request.extensions_mut().insert(Visitor { audience: Audience::Guest, seat });
    request.extensions_mut().insert(door);
    next.run(request).await
}

async fn take_key(Extension(door): Extension<Arc<Door>>, headers: HeaderMap) -> Response {
    let as_file = [(header::CONTENT_DISPOSITION, "attachment; filename=\"rps-key.txt\"")];
    match cookies(&headers).find_map(|cookie| door.guests.key_of(&cookie)) {
        Some(key) => (as_file, key).into_response(),
        None => (StatusCode::FORBIDDEN, "This browser has no guest.").into_response(),
    }
}

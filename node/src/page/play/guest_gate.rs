//! Checking each request to the guests' address, and finding which guest made it.
//!
//! The secret in the link lets anyone watch. A cookie identifies a guest who has signed up.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::post;
use axum::{Extension, Router};
use cookie::Cookie;
use parking_lot::Mutex;
use quick_cache::sync::Cache;
use rps_client::Error;
use rps_contract::Address;
use subtle::ConstantTimeEq;

use super::guest_limits::GuestLimits;
use super::guests::GuestRegistry;
use crate::page::shared::session::PlayerSession;
use crate::page::shared::site::Site;
use crate::page::shared::visitor::{Audience, Visitor};

pub(super) const COOKIE_NAME: &str = "rps_guest";
/// The length of a ticket that the page generated: 16 bytes in hex.
const TICKET_LENGTH: usize = 32;
const MAX_RECENT_SIGNUPS: usize = 256;

pub(crate) struct GuestGate {
    site: Arc<Site>,
    guests: Arc<dyn GuestRegistry>,
    /// The last segment of the link.
    secret: String,
    /// The origin of the link. Behind a proxy, it is not this server's own.
    link_origin: String,
    sessions: Mutex<HashMap<Address, Arc<PlayerSession>>>,
    /// The cookie that each recent sign-up got, so that a double click creates only one guest.
    recent_signups: Cache<SignupForm, String>,
    pub(super) limits: GuestLimits,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct SignupForm {
    /// A random value that is different each time the form is rendered.
    pub(super) ticket: String,
    pub(super) nickname: String,
}

impl GuestGate {
    /// Serves `pages`, and the download of a guest's key, to whoever has `link`.
    pub(crate) fn router(
        site: &Arc<Site>,
        link: &str,
        guests: Arc<dyn GuestRegistry>,
        pages: Router,
    ) -> Router {
        let gate = Arc::new(Self {
            site: Arc::clone(site),
            guests,
            secret: last_segment(link).to_owned(),
            link_origin: origin_of(link),
            sessions: Mutex::default(),
            recent_signups: Cache::new(MAX_RECENT_SIGNUPS),
            limits: GuestLimits::new(),
        });
        site.guest_link.get_or_init(|| link.into());
        site.add_names(&gate.guests.names());
        let pages = pages.route("/key", post(download_key));
        // The middleware rewrites the path, so it wraps a router that has no routes of its own.
        Router::new()
            .fallback_service(pages)
            .layer(middleware::from_fn_with_state(gate, check_request))
    }

    /// Creates a guest, unless this form has just created one. Returns their cookie.
    pub(super) fn register(&self, form: &SignupForm) -> Result<String, Error> {
        if form.ticket.len() != TICKET_LENGTH {
            return self.create_guest(&form.nickname);
        }
        self.recent_signups.get_or_insert_with(form, || self.create_guest(&form.nickname))
    }

    fn create_guest(&self, nickname: &str) -> Result<String, Error> {
        let cookie = self.guests.register(nickname)?;
        self.site.add_names(&self.guests.names());
        Ok(cookie)
    }

    /// What follows the secret in `path`. Anything before the secret is a proxy's prefix.
    fn path_after_secret<'a>(&self, path: &'a str) -> Option<&'a str> {
        for (slash_index, _) in path.match_indices('/') {
            let after_slash = &path[slash_index + 1..];
            let Some((candidate, rest)) = after_slash.split_at_checked(self.secret.len()) else {
                continue;
            };
            if bool::from(candidate.as_bytes().ct_eq(self.secret.as_bytes())) {
                return Some(rest);
            }
        }
        None
    }

    /// Whether the request came from this site, through the link's address or directly.
    fn is_same_origin(&self, headers: &HeaderMap) -> bool {
        let Some(origin) = header_text(headers, header::ORIGIN) else { return false };
        let origin_host = origin.split_once("://").map(|(_scheme, host)| host);
        origin == self.link_origin || origin_host == header_text(headers, header::HOST)
    }

    /// The session of the guest whose cookie the request has. Their first request creates it.
    fn session(&self, headers: &HeaderMap) -> Option<Arc<PlayerSession>> {
        let player =
            guest_cookies(headers).find_map(|cookie| self.guests.find_by_cookie(&cookie))?;
        let mut sessions = self.sessions.lock();
        let session =
            sessions.entry(player.address()).or_insert_with(|| PlayerSession::new(player));
        Some(Arc::clone(session))
    }
}

/// Middleware that checks the secret, the origin and the rate limit. It then strips the secret from
/// the path, and attaches the [`Visitor`] and the gate to the request.
async fn check_request(
    State(gate): State<Arc<GuestGate>>,
    mut request: Request,
    next: Next,
) -> Response {
    let Some(path) = gate.path_after_secret(request.uri().path()) else {
        return forbidden("Open the whole link that your host sent you.");
    };
    if path.is_empty() {
        // Relative links need the lobby's trailing slash.
        return Redirect::to(&format!("{}/", gate.secret)).into_response();
    }
    let Some(uri) = inner_uri(path, request.uri().query()) else {
        return forbidden("Open the link exactly as your host sent it.");
    };
    if !request.method().is_safe() && !gate.is_same_origin(request.headers()) {
        return forbidden(
            "This page takes requests only from itself. Behind a proxy, the host must give --public-url.",
        );
    }
    let session = gate.session(request.headers());
    let guest = session.as_ref().map(|session| session.player.address());
    if !gate.limits.allow_request(guest) {
        let retry_headers = [(header::RETRY_AFTER, "1"), (header::REFRESH, "2")];
        let message = "Too many requests. Wait a moment.";
        return (StatusCode::TOO_MANY_REQUESTS, retry_headers, message).into_response();
    }
    *request.uri_mut() = uri;
    request.extensions_mut().insert(Visitor { audience: Audience::Guest, session });
    request.extensions_mut().insert(gate);
    next.run(request).await
}

async fn download_key(Extension(gate): Extension<Arc<GuestGate>>, headers: HeaderMap) -> Response {
    let Some(key) = guest_cookies(&headers).find_map(|cookie| gate.guests.export_key(&cookie))
    else {
        return forbidden("This browser has no guest.");
    };
    let attachment = [(header::CONTENT_DISPOSITION, "attachment; filename=\"rps-key.txt\"")];
    (attachment, key).into_response()
}

fn forbidden(message: &'static str) -> Response {
    (StatusCode::FORBIDDEN, message).into_response()
}

/// The URI to route by, given the path that follows the secret.
fn inner_uri(path: &str, query: Option<&str>) -> Option<Uri> {
    if !path.starts_with('/') {
        return None;
    }
    match query {
        Some(query) => format!("{path}?{query}").parse().ok(),
        None => path.parse().ok(),
    }
}

fn last_segment(link: &str) -> &str {
    let link = link.trim_end_matches('/');
    link.rsplit_once('/').map_or(link, |(_, segment)| segment)
}

/// `scheme://host`, which is everything before the third slash.
fn origin_of(link: &str) -> String {
    link.split('/').take(3).collect::<Vec<_>>().join("/")
}

fn header_text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

/// The value of every cookie named [`COOKIE_NAME`]. A browser may send several.
fn guest_cookies(headers: &HeaderMap) -> impl Iterator<Item = String> {
    headers
        .get_all(header::COOKIE)
        .into_iter()
        // Another site on the same host may have set a cookie that is not ASCII.
        .map(|line| String::from_utf8_lossy(line.as_bytes()))
        .flat_map(Cookie::split_parse)
        .filter_map(Result::ok)
        .filter(|cookie| cookie.name() == COOKIE_NAME)
        .map(|cookie| cookie.value().to_owned())
}

//! Checking each request to the guests' address, and finding which guest made it.
//!
//! The link's secret lets anyone watch, sign up, and use the link as a node. A guest's sign-in
//! token admits them under an earlier link too, so that a new link locks out only strangers.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use cookie::Cookie;
use parking_lot::Mutex;
use rps_client::{Code, Error, random_bytes};
use rps_contract::Address;

use super::cookies::BrowserCookies;
use super::link::InvitationLink;
use crate::http::api_error::{ApiError, error_response};
use crate::http::header_text;
use crate::page::shared::guest_limits::{KeyedQuota, SHARED_REQUEST_QUOTA, too_many};
use crate::page::shared::guests::{Guests, SignedIn, TOKEN_LENGTH, TokenKind};
use crate::page::shared::player::PagePlayer;
use crate::page::shared::session::PlayerSession;
use crate::page::shared::visitor::{Audience, Visitor};

const UNKNOWN_LINK: &str = "This link is incomplete, or has ended. Ask your host for theirs.";
const WRONG_ORIGIN: &str =
    "This page takes requests only from itself. Behind a proxy, the host must give --public-url.";

pub(super) struct GuestGate {
    guests: Arc<Guests>,
    link: InvitationLink,
    sessions: Mutex<HashMap<Address, Arc<PlayerSession>>>,
    /// Requests under `/v1`, by the machine that they come from.
    node_requests: KeyedQuota<Option<IpAddr>>,
}

/// Middleware that checks the secret, and strips it from the path.
pub(super) async fn check_request(
    State(gate): State<Arc<GuestGate>>,
    mut request: Request,
    next: Next,
) -> Response {
    let Some(path) = gate.link.split(request.uri().path()) else { return forbidden(UNKNOWN_LINK) };
    if path.rest.is_empty() {
        // Relative links need the lobby's trailing slash.
        return Redirect::to(&format!("{}/", path.secret)).into_response();
    }
    let is_current_link = path.is_current;
    let cookies = BrowserCookies::new(request.headers(), &gate.link, path.secret);
    let Some(uri) = inner_uri(path.rest, request.uri().query()) else {
        return forbidden(UNKNOWN_LINK);
    };
    *request.uri_mut() = uri;

    if request.uri().path().starts_with("/v1/") {
        gate.serve_command(request, is_current_link, next).await
    } else {
        gate.serve_browser(request, &cookies, is_current_link, next).await
    }
}

impl GuestGate {
    pub(super) fn new(guests: Arc<Guests>) -> Self {
        Self {
            link: InvitationLink::parse(&guests.link),
            guests,
            sessions: Mutex::default(),
            node_requests: KeyedQuota::new(SHARED_REQUEST_QUOTA),
        }
    }

    /// These routes read no cookie, so a request's origin does not matter.
    async fn serve_command(&self, request: Request, is_current_link: bool, next: Next) -> Response {
        if !is_current_link {
            let message = "this guests' link has ended, or is mistyped: ask the host for theirs";
            return error_response(StatusCode::FORBIDDEN, &Error::new(Code::BadUrl, message));
        }
        if self.node_requests.take(&request.extensions().get().copied()).is_err() {
            return ApiError(too_many("requests")).into_response();
        }
        next.run(request).await
    }

    /// Checks the origin and the rate limit, attaches the [`Visitor`], and keeps the browser's
    /// cookies up to date.
    async fn serve_browser(
        &self,
        mut request: Request,
        cookies: &BrowserCookies,
        is_current_link: bool,
        next: Next,
    ) -> Response {
        let Ok(visitor) = self.identify(cookies, is_current_link) else {
            return StatusCode::INTERNAL_SERVER_ERROR.into_response();
        };
        let has_sign_in_token = visitor.session.is_some()
            || self.guests.find_by_sign_in_path(request.uri().path()).is_some();
        if !is_current_link && !has_sign_in_token {
            return forbidden(UNKNOWN_LINK);
        }
        if !request.method().is_safe() && !self.is_same_origin(request.headers()) {
            return forbidden(WRONG_ORIGIN);
        }
        if self.guests.limits.count_request(visitor.address()).is_err() {
            let retry_headers = [(header::RETRY_AFTER, "1"), (header::REFRESH, "2")];
            let message = "Too many requests. Wait a moment.";
            return (StatusCode::TOO_MANY_REQUESTS, retry_headers, message).into_response();
        }

        request.extensions_mut().insert(visitor.clone());
        let mut response = next.run(request).await;
        for cookie in self.cookies_to_set(cookies, &visitor, &response) {
            if let Ok(value) = HeaderValue::try_from(cookie.to_string()) {
                response.headers_mut().append(header::SET_COOKIE, value);
            }
        }
        response
    }

    fn find_guest(&self, cookies: &BrowserCookies, kind: TokenKind) -> Option<Arc<dyn PagePlayer>> {
        cookies.tokens(kind).find_map(|token| self.guests.registry.find_by_token(kind, token))
    }

    /// A guest's first request creates their session. It fails only for want of random bytes.
    fn identify(&self, cookies: &BrowserCookies, is_current_link: bool) -> Result<Visitor, Error> {
        let mut guest = self.find_guest(cookies, TokenKind::SignIn);
        if guest.is_none() && is_current_link {
            guest = self.find_guest(cookies, TokenKind::Returning);
        }
        if let Some(player) = guest {
            let mut sessions = self.sessions.lock();
            let session =
                sessions.entry(player.address()).or_insert_with(|| PlayerSession::new(player));
            let audience = Audience::Guest { signup_token: None };
            return Ok(Visitor { audience, session: Some(Arc::clone(session)) });
        }
        let token = match cookies.tokens(TokenKind::SignIn).next() {
            Some(token) => token.to_owned(),
            None => const_hex::encode(random_bytes::<{ TOKEN_LENGTH / 2 }>()?),
        };
        Ok(Visitor { audience: Audience::Guest { signup_token: Some(token) }, session: None })
    }

    /// The cookies that the browser lacks after `response`, and the removal of any that it must
    /// lose.
    fn cookies_to_set(
        &self,
        sent: &BrowserCookies,
        visitor: &Visitor,
        response: &Response,
    ) -> Vec<Cookie<'static>> {
        let signed_in = response.extensions().get().map(|&SignedIn(guest)| guest);
        let Some(guest) = signed_in.or(visitor.address()) else {
            let is_new = sent.tokens(TokenKind::SignIn).next().is_none();
            let token = visitor.signup_token().filter(|_| is_new);
            return Vec::from_iter(token.map(|token| sent.sign_in_cookie(token.into())));
        };
        let missing_token = |kind| {
            let was_sent =
                self.find_guest(sent, kind).is_some_and(|known| known.address() == guest);
            if was_sent { None } else { self.guests.registry.token(kind, guest) }
        };
        let mut cookies = Vec::new();
        cookies.extend(missing_token(TokenKind::SignIn).map(|token| sent.sign_in_cookie(token)));
        cookies.extend(
            missing_token(TokenKind::Returning).map(|token| sent.returning_cookie(guest, token)),
        );
        if let Some(earlier_guest) = visitor.address().filter(|&earlier| earlier != guest) {
            cookies.push(sent.removal_of_returning_cookie(earlier_guest));
        }
        cookies
    }

    /// Whether the request came from this site, through the link's address or directly.
    fn is_same_origin(&self, headers: &HeaderMap) -> bool {
        let Some(origin) = header_text(headers, header::ORIGIN) else { return false };
        let origin_host = origin.split_once("://").map(|(_scheme, host)| host);
        origin == self.link.origin
            || (origin_host.is_some() && origin_host == header_text(headers, header::HOST))
    }
}

fn forbidden(message: &'static str) -> Response {
    (StatusCode::FORBIDDEN, message).into_response()
}

/// The URI to route by, given the path that follows the secret.
fn inner_uri(path: &str, query: Option<&str>) -> Option<Uri> {
    match query {
        Some(query) => format!("{path}?{query}").parse().ok(),
        None => path.parse().ok(),
    }
}

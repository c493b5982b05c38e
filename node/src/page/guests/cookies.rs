//! The cookies that hold a browser's tokens.
//!
//! A newcomer's holds the token with which they would sign up. A guest's holds their sign-in token,
//! and is named after their account, because a browser gives all ports of a host the same cookies.

use axum::http::{HeaderMap, header};
use cookie::time::Duration;
use cookie::{Cookie, SameSite};
use rps_contract::Address;

use super::link::InvitationLink;
use crate::page::shared::guests::is_token;

pub(super) const SIGNUP_COOKIE: &str = "rps_guest";
/// The longest that browsers allow.
const MAX_AGE: Duration = Duration::days(400);

pub(super) fn guest_cookie_name(guest: Address) -> String {
    format!("{SIGNUP_COOKIE}_{}", const_hex::encode(&guest.0[..4]))
}

/// A request's cookies that hold a token, with any that was used to sign up last.
pub(super) fn token_cookies(headers: &HeaderMap) -> Vec<Cookie<'static>> {
    let mut cookies: Vec<Cookie<'static>> = headers
        .get_all(header::COOKIE)
        .into_iter()
        // Another site on the same host may have set a cookie that is not ASCII.
        .map(|line| String::from_utf8_lossy(line.as_bytes()).into_owned())
        .flat_map(Cookie::split_parse)
        .filter_map(Result::ok)
        .filter(|cookie| cookie.name().starts_with(SIGNUP_COOKIE) && is_token(cookie.value()))
        .collect();
    cookies.sort_by_key(|cookie| cookie.name() == SIGNUP_COOKIE);
    cookies
}

/// Where a browser is to send the cookies of one response. It leaves out the link's secret, so that
/// they outlast a new link.
pub(super) struct CookieScope {
    path: String,
    is_https: bool,
}

impl CookieScope {
    /// `origin` is the request's, which a browser states only when it posts.
    pub(super) fn new(link: &InvitationLink, origin: Option<&str>) -> Self {
        let origin = origin.unwrap_or(&link.origin);
        let path = if origin == link.origin { &link.folder } else { "/" };
        Self { path: path.into(), is_https: origin.starts_with("https:") }
    }

    pub(super) fn cookie(&self, name: String, token: String) -> Cookie<'static> {
        Cookie::build((name, token))
            .path(self.path.clone())
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(self.is_https)
            .max_age(MAX_AGE)
            .build()
    }

    pub(super) fn removal(&self, name: String) -> Cookie<'static> {
        let mut cookie = self.cookie(name, String::new());
        cookie.make_removal();
        cookie
    }
}

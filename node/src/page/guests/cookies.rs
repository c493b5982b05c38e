//! The two cookies by which a browser is known.
//!
//! A browser sends a host's cookies to all its ports. So the one with a sign-in token has the
//! link's secret in its path. The other must outlast a new link, and has only a returning token. It
//! is named after its guest, since another port may serve another home.

use axum::http::{HeaderMap, header};
use cookie::time::Duration;
use cookie::{Cookie, SameSite};
use rps_contract::Address;

use super::link::InvitationLink;
use crate::http::header_text;
use crate::page::shared::guests::{TokenKind, is_token};

const SIGN_IN_COOKIE: &str = "rps_guest";
const RETURNING_COOKIE_PREFIX: &str = "rps_returning_";
/// The longest that browsers allow.
const MAX_AGE: Duration = Duration::days(400);

/// The cookies of one request, and the way to set others in its response.
pub(super) struct BrowserCookies {
    sent: Vec<Cookie<'static>>,
    /// The path of the link without its secret, such as `/rps/`.
    folder: String,
    /// The same path with the secret.
    link_path: String,
    is_https: bool,
}

impl BrowserCookies {
    /// `secret` is the one in the request's path, which may be that of an earlier link.
    pub(super) fn new(headers: &HeaderMap, link: &InvitationLink, secret: &str) -> Self {
        let sent = headers
            .get_all(header::COOKIE)
            .into_iter()
            // Another site on the same host may have set a cookie that is not ASCII.
            .map(|line| String::from_utf8_lossy(line.as_bytes()).into_owned())
            .flat_map(Cookie::split_parse)
            .filter_map(Result::ok)
            .filter(|cookie| is_token(cookie.value()))
            .collect();
        // A browser states its origin only when it posts. If that is not the link's, the request
        // has bypassed the proxy, and its path has no prefix.
        let origin = header_text(headers, header::ORIGIN).unwrap_or(&link.origin);
        let folder = if origin == link.origin { &link.folder } else { "/" };
        Self {
            sent,
            folder: folder.into(),
            link_path: format!("{folder}{secret}"),
            is_https: origin.starts_with("https:"),
        }
    }

    /// The tokens of one kind that the browser sent.
    pub(super) fn tokens(&self, kind: TokenKind) -> impl Iterator<Item = &str> {
        let is_of_kind = move |cookie: &&Cookie<'_>| match kind {
            TokenKind::SignIn => cookie.name() == SIGN_IN_COOKIE,
            TokenKind::Returning => cookie.name().starts_with(RETURNING_COOKIE_PREFIX),
        };
        self.sent.iter().filter(is_of_kind).map(Cookie::value)
    }

    pub(super) fn sign_in_cookie(&self, token: String) -> Cookie<'static> {
        self.cookie(SIGN_IN_COOKIE.into(), token, &self.link_path)
    }

    pub(super) fn returning_cookie(&self, guest: Address, token: String) -> Cookie<'static> {
        let name = format!("{RETURNING_COOKIE_PREFIX}{}", const_hex::encode(&guest.0[..4]));
        self.cookie(name, token, &self.folder)
    }

    pub(super) fn removal_of_returning_cookie(&self, guest: Address) -> Cookie<'static> {
        let mut cookie = self.returning_cookie(guest, String::new());
        cookie.make_removal();
        cookie
    }

    fn cookie(&self, name: String, token: String, path: &str) -> Cookie<'static> {
        Cookie::build((name, token))
            .path(path.to_owned())
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(self.is_https)
            .max_age(MAX_AGE)
            .build()
    }
}

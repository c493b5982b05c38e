//! Handling the form on which a newcomer picks a nickname and becomes a guest.

use std::sync::Arc;

use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Redirect, Response};
use cookie::time::Duration;
use cookie::{Cookie, SameSite};

use super::guest_gate::{COOKIE_NAME, GuestGate, SignupForm};
use crate::page::shared::form::{FormError, FormFields};
use crate::page::shared::request::PageRequest;
use crate::run_blocking;

/// The longest that browsers allow.
const COOKIE_MAX_AGE: Duration = Duration::days(400);

/// Creates a guest, sets their cookie, and redirects to the screen that they came to see.
pub(super) async fn sign_up(
    gate: Arc<GuestGate>,
    request: &PageRequest,
    fields: &FormFields,
    headers: &HeaderMap,
) -> Result<Response, FormError> {
    let base = request.base();
    let current_screen = format!("{base}{}", request.uri.path());
    let is_already_a_guest = request.visitor.session.is_some();
    if is_already_a_guest {
        return Ok(Redirect::to(&current_screen).into_response());
    }

    let form = SignupForm {
        ticket: fields.text("ticket").to_owned(),
        nickname: fields.text("nickname").to_owned(),
    };
    let cookie_value = run_blocking(move || gate.register(&form))
        .await
        .map_err(|error| FormError::from_error(&error).at_field("nickname"))?;

    // The cookie states no path, so the browser scopes it to the folder that this form is posted
    // to. That is the lobby's, with any prefix that a proxy adds.
    let cookie = Cookie::build((COOKIE_NAME, cookie_value))
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(is_https(headers))
        .max_age(COOKIE_MAX_AGE);
    let next_screen = match fields.text("game").parse::<u64>() {
        Ok(game) => format!("{base}/games/{game}"),
        Err(_) => current_screen,
    };
    Ok(([(header::SET_COOKIE, cookie.to_string())], Redirect::to(&next_screen)).into_response())
}

/// Whether the browser uses TLS, which a proxy would provide.
fn is_https(headers: &HeaderMap) -> bool {
    headers.get(header::ORIGIN).is_some_and(|origin| origin.as_bytes().starts_with(b"https:"))
}

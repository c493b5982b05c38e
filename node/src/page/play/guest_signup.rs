//! Handling the form on which a newcomer picks a nickname and becomes a guest.

use std::sync::Arc;

use axum::Extension;
use axum::response::{IntoResponse, Redirect, Response};
use rps_client::{Code, Error};

use crate::page::shared::form::{FormError, FormFields};
use crate::page::shared::guests::{SignedIn, is_token};
use crate::page::shared::request::PageRequest;
use crate::run_blocking;

/// Creates a guest, signs them in, and redirects to the screen that they came to see.
///
/// The browser has its token before it posts. So a second tap finds the same guest, and so does a
/// reload after a reply was lost.
pub(super) async fn sign_up(
    request: &PageRequest,
    fields: &FormFields,
) -> Result<Response, FormError> {
    let path = request.uri.path_and_query().map_or("/", |path| path.as_str());
    let to_same_screen = Redirect::to(&format!("{}{path}", request.base()));
    let Some(signup_token) = request.visitor.signup_token() else {
        return Ok(to_same_screen.into_response());
    };
    // The form has the token too, for a browser that has not kept the cookie.
    let posted_token = fields.text("token");
    let token = if is_token(posted_token) { posted_token } else { signup_token }.to_owned();

    let nickname = fields.text("nickname").to_owned();
    let site = Arc::clone(&request.site);
    let register = move || {
        let no_guests = || Error::new(Code::NoSuchPage, "this page has no guests");
        let guest =
            site.guests.get().ok_or_else(no_guests)?.registry.register(&nickname, &token)?;
        site.add_guest(&guest);
        Ok(guest.player.address())
    };
    let guest = run_blocking(register)
        .await
        .map_err(|error| FormError::from_error(&error).mistyped_in("nickname"))?;
    Ok((Extension(SignedIn(guest)), to_same_screen).into_response())
}

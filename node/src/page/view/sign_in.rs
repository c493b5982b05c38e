//! The screen for a sign-in link that is opened in another guest's browser.

use askama::Template;
use axum::response::Response;
use rps_client::{Code, Error};
use rps_contract::Address;

use super::context::RenderContext;
use super::render::html;

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignInScreen<'a> {
    ctx: &'a RenderContext<'a>,
    /// Whose link it is.
    guest: Address,
}

pub(crate) fn confirm_sign_in(ctx: &RenderContext<'_>) -> Result<Response, Error> {
    let guests = ctx.request.site.guests.get();
    let Some(guest) = guests.and_then(|guests| guests.find_by_sign_in_path(ctx.request.uri.path()))
    else {
        let message = "This sign-in link is incomplete, or the host has removed its guest.";
        return Err(Error::new(Code::NoSuchPage, message));
    };
    html(&SignInScreen { ctx, guest })
}

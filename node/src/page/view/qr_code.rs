//! A link for guests as a QR code.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use qrcode::QrCode;
use qrcode::render::svg;
use rps_client::{Code, Error};
use rps_contract::Address;
use serde::Deserialize;

use super::context::RenderContext;

/// Which link to draw. With neither field, it is the invitation to the lobby.
#[derive(Default, Deserialize)]
struct LinkQuery {
    /// The invitation to this game.
    game: Option<u64>,
    /// This guest's sign-in link.
    guest: Option<Address>,
}

pub(crate) fn qr_code(ctx: &RenderContext<'_>) -> Result<Response, Error> {
    let query: LinkQuery = ctx.query();
    let link = match (query.guest, query.game) {
        (Some(guest), _) => ctx.sign_in_link(&guest),
        (None, Some(game)) => ctx.guest_link().map(|lobby| format!("{lobby}games/{game}")),
        (None, None) => ctx.guest_link().map(str::to_owned),
    };
    let link = link.ok_or_else(|| Error::new(Code::NoSuchPage, "there is no such link here"))?;
    let qr_code = QrCode::new(link).map_err(|error| Error::new(Code::NoSuchPage, error))?;
    let image = qr_code.render::<svg::Color<'_>>().build();
    Ok(([(header::CONTENT_TYPE, "image/svg+xml")], image).into_response())
}

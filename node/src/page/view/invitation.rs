//! The guest link as a QR code.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use qrcode::QrCode;
use qrcode::render::svg;
use rps_client::{Code, Error};

use super::context::RenderContext;
use super::params::PositionQuery;

/// An SVG image of the link to the lobby, or to the game that the query names.
pub(crate) fn invitation(ctx: &RenderContext<'_>) -> Result<Response, Error> {
    let Some(lobby_link) = ctx.guest_link() else {
        return Err(Error::new(Code::NoSuchPage, "there is no link for guests here"));
    };
    let link = match ctx.query::<PositionQuery>().game {
        Some(game) => format!("{lobby_link}games/{game}"),
        None => lobby_link.to_owned(),
    };
    let qr_code = QrCode::new(link).map_err(|error| Error::new(Code::NoSuchPage, error))?;
    let image = qr_code.render::<svg::Color<'_>>().build();
    Ok(([(header::CONTENT_TYPE, "image/svg+xml")], image).into_response())
}

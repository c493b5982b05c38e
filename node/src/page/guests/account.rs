//! Taking a guest's account elsewhere: to another browser by a sign-in link, or to a command line
//! by its key.

use std::sync::Arc;

use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};

use crate::page::shared::guests::{SIGN_IN_FOLDER, SignedIn};
use crate::page::shared::request::PageRequest;
use crate::page::shared::site::Site;
use crate::page::view;

pub(super) fn routes(site: &Arc<Site>) -> Router {
    Router::new()
        .route(&format!("{SIGN_IN_FOLDER}{{token}}"), get(sign_in).post(sign_in))
        .route("/key", post(download_key))
        .with_state(Arc::clone(site))
}

/// A browser that plays as another guest must confirm, or any link could cost it that account.
async fn sign_in(request: PageRequest, method: Method) -> Response {
    let guest = request
        .site
        .guests
        .get()
        .and_then(|guests| guests.find_by_sign_in_path(request.uri.path()));
    let current_guest = request.visitor.address();
    match guest {
        Some(guest)
            if method == Method::POST || current_guest.is_none_or(|current| current == guest) =>
        {
            let to_lobby = Redirect::to(&format!("{}/", request.base()));
            (Extension(SignedIn(guest)), to_lobby).into_response()
        }
        _ => view::respond(request, view::confirm_sign_in).await,
    }
}

async fn download_key(request: PageRequest) -> Response {
    let guests = request.site.guests.get();
    let key = request.visitor.address().and_then(|guest| guests?.registry.export_key(guest));
    let Some(key) = key else {
        return (StatusCode::FORBIDDEN, "This browser has no guest.").into_response();
    };
    let attachment = [(header::CONTENT_DISPOSITION, "attachment; filename=\"rps-key.txt\"")];
    (attachment, key).into_response()
}

//! Running a screen, so that the visitor gets a response even if the ledger fails or hangs.

use std::time::Duration;

use askama::Template;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use rps_client::Error;
use tokio::sync::OwnedSemaphorePermit;

use super::context::RenderContext;
use super::params::no_such_page;
use crate::http::http_status_of;
use crate::page::shared::request::PageRequest;
use crate::page::shared::site::Site;
use crate::run_blocking_with;

const OUTAGE_POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Reads what one screen shows, and renders it. It may block.
pub(crate) type Screen = fn(&RenderContext<'_>) -> Result<Response, Error>;

/// Renders `screen`. If an outage begins meanwhile, it is rendered again from cached reads.
pub(crate) async fn respond(request: PageRequest, screen: Screen) -> Response {
    let turn = wait_for_turn(&request).await;
    let render_blocking = |request: PageRequest, turn: Option<OwnedSemaphorePermit>| {
        run_blocking_with(turn, move || render(&request, screen))
    };
    let result = tokio::select! {
        biased;
        () = wait_for_outage(&request.site) => render_blocking(request.clone(), None).await,
        result = render_blocking(request.clone(), turn) => result,
    };
    result.unwrap_or_else(|error| (http_status_of(&error), error.to_string()).into_response())
}

/// Each guest, and all who have not signed up, get only a few screens at once. A long match takes
/// long to read, and many such reads would delay other players' moves.
async fn wait_for_turn(request: &PageRequest) -> Option<OwnedSemaphorePermit> {
    let guests = request.site.guests.get().filter(|_| request.visitor.is_guest())?;
    let turns = guests.limits.screen_turns(request.visitor.address());
    tokio::select! {
        turn = turns.acquire_owned() => turn.ok(),
        () = wait_for_outage(&request.site) => None,
    }
}

async fn wait_for_outage(site: &Site) {
    while site.outage().is_none() {
        tokio::time::sleep(OUTAGE_POLL_INTERVAL).await;
    }
}

/// Fails only if the error screen cannot be rendered either.
fn render(request: &PageRequest, screen: Screen) -> Result<Response, Error> {
    let mut ctx = RenderContext::new(request);
    if let Err(error) = ctx.load() {
        return error_screen(&ctx, &error);
    }
    screen(&ctx).or_else(|error| error_screen(&ctx, &error))
}

pub(super) fn html(template: &impl Template) -> Result<Response, Error> {
    let body = template.render().map_err(Error::storage)?;
    Ok(Html(body).into_response())
}

/// The screen for a path that no route matches.
pub(crate) fn unknown_path(_ctx: &RenderContext<'_>) -> Result<Response, Error> {
    Err(no_such_page())
}

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorScreen<'a> {
    ctx: &'a RenderContext<'a>,
    error: &'a Error,
}

fn error_screen(ctx: &RenderContext<'_>, error: &Error) -> Result<Response, Error> {
    let response = html(&ErrorScreen { ctx, error })?;
    Ok((http_status_of(error), response).into_response())
}

impl ErrorScreen<'_> {
    fn is_not_found(&self) -> bool {
        http_status_of(self.error) == StatusCode::NOT_FOUND
    }
}

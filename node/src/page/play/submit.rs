//! Answering a posted form.
//!
//! A form is posted to the screen that it is on. So if it is rejected, that screen is rendered
//! again with the error and with everything that was typed.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};

use super::{guest_signup, parse, start};
use crate::page::shared::form::{FormError, FormFields, ReturnedForm};
use crate::page::shared::request::PageRequest;
use crate::page::shared::visitor::Audience;
use crate::run_blocking;

const MAX_FORM_BYTES: usize = 8 << 10;
const BODY_TIMEOUT: Duration = Duration::from_secs(10);
/// After this the screen is returned, and says that the action is still pending.
const RESULT_TIMEOUT: Duration = Duration::from_secs(2);

/// What became of a form that was not rejected.
enum FormProgress {
    /// The response redirects to the next screen.
    Done(Response),
    Pending,
}

/// Middleware that carries out a POST, and redirects to the next screen. If the form is rejected or
/// still pending, the request goes on to its own screen with a [`ReturnedForm`] attached.
pub(crate) async fn handle_form(
    page_request: PageRequest,
    request: Request,
    next: Next,
) -> Response {
    if request.method() != Method::POST {
        return next.run(request).await;
    }
    if matches!(page_request.visitor.audience, Audience::Public) {
        let message = "This page is read-only. To play, run `rps ui --node URL`.";
        return (StatusCode::METHOD_NOT_ALLOWED, message).into_response();
    }
    let (mut parts, body) = request.into_parts();
    let fields = match read_fields(body).await {
        Ok(fields) => fields,
        Err(status) => {
            let message =
                "The form was over 8 KiB or took over 10s, so nothing was sent. Reload the page.";
            return (status, message).into_response();
        }
    };
    let error = match submit(&page_request, &fields).await {
        Ok(FormProgress::Done(response)) => return response,
        Ok(FormProgress::Pending) => None,
        Err(error) => Some(error),
    };
    let status = error.as_ref().map_or(StatusCode::ACCEPTED, |error| error.status);
    parts.extensions.insert(Arc::new(ReturnedForm { fields, error }));
    let screen = next.run(Request::from_parts(parts, Body::empty())).await;
    (status, screen).into_response()
}

async fn read_fields(body: Body) -> Result<FormFields, StatusCode> {
    let reading = axum::body::to_bytes(body, MAX_FORM_BYTES);
    let Ok(read) = tokio::time::timeout(BODY_TIMEOUT, reading).await else {
        return Err(StatusCode::REQUEST_TIMEOUT);
    };
    let bytes = read.map_err(|_| StatusCode::PAYLOAD_TOO_LARGE)?;
    let values = serde_urlencoded::from_bytes(&bytes).map_err(|_| StatusCode::BAD_REQUEST)?;
    Ok(FormFields::new(values))
}

async fn submit(request: &PageRequest, fields: &FormFields) -> Result<FormProgress, FormError> {
    if fields.text("do") == "welcome" {
        return guest_signup::sign_up(request, fields).await.map(FormProgress::Done);
    }
    let Some(session) = &request.visitor.session else {
        let message = "Nobody is playing in this browser, so nothing was sent.";
        return Err(FormError::new(StatusCode::FORBIDDEN, message));
    };

    // Parsing may read the ledger, so it runs off the threads that serve.
    let site = Arc::clone(&request.site);
    let owned_fields = fields.clone();
    let me = session.player.address();
    let posted = run_form_job(move || parse::posted_action(&owned_fields, &site, me)).await?;

    let pending = start::start_action(request, session, posted)?;
    let Some(result) = pending.wait_for_result(RESULT_TIMEOUT).await else {
        return Ok(FormProgress::Pending);
    };
    let base = request.base();
    let next_screen = match result? {
        Some(game) => format!("{base}/games/{game}"),
        None => format!("{base}/"),
    };
    Ok(FormProgress::Done(Redirect::to(&next_screen).into_response()))
}

/// [`run_blocking`], for a job that fails with a [`FormError`].
async fn run_form_job<T: Send + 'static>(
    job: impl FnOnce() -> Result<T, FormError> + Send + 'static,
) -> Result<T, FormError> {
    match run_blocking(move || Ok(job())).await {
        Ok(job_result) => job_result,
        Err(error) => Err(FormError::from_error(&error)),
    }
}

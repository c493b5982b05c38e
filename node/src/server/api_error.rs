//! Errors as JSON responses.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use rps_client::Error;
use rps_client::bodies::ErrorBody;

use crate::http::http_status_of;

/// What a handler returns.
pub(super) type ApiResult<T> = Result<T, ApiError>;

/// An [`Error`] that axum can send to a client.
pub(super) struct ApiError(pub(super) Error);

impl<E: Into<Error>> From<E> for ApiError {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        error_response(http_status_of(&self.0), &self.0)
    }
}

/// The JSON response for `error`, with `Retry-After` if the status means "try later".
///
/// The error's `Problem` is also an extension of the response, so that the metrics can count it.
pub(super) fn error_response(status: StatusCode, error: &Error) -> Response {
    let problem = error.problem().clone();
    let retry_after = match status {
        StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
            Some([(header::RETRY_AFTER, problem.retry_after_s.unwrap_or(1))])
        }
        _ => None,
    };
    let extension = Extension(problem.clone());
    (status, retry_after, extension, Json(ErrorBody { error: problem })).into_response()
}

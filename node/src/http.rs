//! What the node's routes and the page share: connections, and errors as replies.

pub(crate) mod connections;
pub(crate) mod places;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use rps_client::Error;
use rps_client::bodies::ErrorBody;

/// An error on its way to a client.
pub(crate) struct Failure(pub(crate) Error);

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

pub(crate) fn status_of(error: &Error) -> StatusCode {
    StatusCode::from_u16(error.http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        error_reply(status_of(&self.0), &self.0)
    }
}

/// The problem is also an extension of the reply, so that it can be counted.
pub(crate) fn error_reply(status: StatusCode, error: &Error) -> Response {
    let problem = error.problem().clone();
    let is_for_now =
        matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE);
    let pause = is_for_now.then(|| [(header::RETRY_AFTER, problem.retry_after_s.unwrap_or(1))]);
    (status, pause, Extension(problem.clone()), Json(ErrorBody { error: problem })).into_response()
}

pub(crate) type Reply<T> = Result<Json<T>, Failure>;

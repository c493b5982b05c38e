//! What the node's routes and the page share: connections, and errors as replies.

pub(crate) mod connections;

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use rps_client::Code;
use rps_client::bodies::ErrorBody;

use crate::Error;

/// An error on its way to a client.
pub(crate) struct Failure(pub(crate) Error);

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

pub(crate) fn status_of(error: &Error) -> StatusCode {
    match (error, error.typed_code()) {
        (Error::Refused(problem), _) if problem.code.starts_with("no_such") => {
            StatusCode::NOT_FOUND
        }
        (Error::Refused(_), _) => StatusCode::UNPROCESSABLE_ENTITY,
        (Error::Usage(_), _) => StatusCode::BAD_REQUEST,
        (_, Code::RateLimited) => StatusCode::TOO_MANY_REQUESTS,
        _ if error.is_transient() => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let (status, body) =
            (status_of(&self.0), Json(ErrorBody { error: self.0.problem().clone() }));
        if matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE) {
            return (status, [(header::RETRY_AFTER, "1")], body).into_response();
        }
        (status, body).into_response()
    }
}

pub(crate) type Reply<T> = Result<Json<T>, Failure>;

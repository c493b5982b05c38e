//! Errors as JSON responses.

use axum::body::to_bytes;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use rps_client::bodies::ErrorBody;
use rps_client::{Code, Error};

use crate::http::http_status_of;

/// The most of one of axum's own error responses that is read.
const MAX_REJECTION_BYTES: usize = 1 << 20;
/// The most of it that is passed on as the error's message.
const MAX_REJECTION_CHARS: usize = 300;

/// What a handler returns.
pub(crate) type ApiResult<T> = Result<T, ApiError>;

/// An [`Error`] that axum can send to a client.
pub(crate) struct ApiError(pub(crate) Error);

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
pub(crate) fn error_response(status: StatusCode, error: &Error) -> Response {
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

/// Gives axum's own rejections, such as that of a body which is not JSON, the usual JSON form.
pub(crate) async fn convert_errors_to_json(response: Response) -> Response {
    let status = response.status();
    let content_type = response.headers().get(header::CONTENT_TYPE);
    let is_json = content_type.is_some_and(|value| value == "application/json");
    if status.is_success() || is_json {
        return response;
    }

    // If the text cannot be read, the client still gets the status and a code.
    let text = to_bytes(response.into_body(), MAX_REJECTION_BYTES).await.unwrap_or_default();
    let message: String =
        String::from_utf8_lossy(&text).chars().take(MAX_REJECTION_CHARS).collect();
    let error = match status {
        StatusCode::REQUEST_TIMEOUT => {
            Error::new(Code::Pending, "the request took too long: send it again")
        }
        StatusCode::METHOD_NOT_ALLOWED => {
            Error::new(Code::BadRequest, "this route takes another method")
        }
        _ => Error::new(Code::BadRequest, message),
    };
    let status = match status {
        // 422 is reserved for what the game's rules refuse.
        StatusCode::UNPROCESSABLE_ENTITY => StatusCode::BAD_REQUEST,
        other => other,
    };
    error_response(status, &error)
}

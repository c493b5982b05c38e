//! The HTTP plumbing that the node's routes and the page share.
//!
//! `connections.rs` accepts connections and serves a router on them. `slots.rs` limits how many
//! are open at once, and decides which to close when there are too many. `budget.rs` is the type
//! behind the other fixed limits. For the routes under `/v1`, `queries.rs` has the query strings,
//! `api_error.rs` turns errors into responses, and `log_stream.rs` sends a log.

pub(crate) mod api_error;
pub(crate) mod budget;
pub(crate) mod connections;
pub(crate) mod log_stream;
pub(crate) mod queries;
pub(crate) mod slots;

use axum::http::{HeaderMap, HeaderName, StatusCode};
use rps_client::Error;

/// The HTTP status with which to report `error`.
pub(crate) fn http_status_of(error: &Error) -> StatusCode {
    StatusCode::from_u16(error.http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
}

/// A header that is not text counts as present and empty, so it matches nothing.
pub(crate) fn header_text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    let value = headers.get(name)?;
    Some(value.to_str().unwrap_or(""))
}

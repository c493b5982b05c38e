//! The HTTP plumbing that the node's routes and the page share.
//!
//! `connections.rs` accepts connections and serves a router on them. `slots.rs` limits how many
//! are open at once, and decides which to close when there are too many.

pub(crate) mod connections;
pub(crate) mod slots;

use axum::http::StatusCode;
use rps_client::Error;

/// The HTTP status with which to report `error`.
pub(crate) fn http_status_of(error: &Error) -> StatusCode {
    StatusCode::from_u16(error.http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
}

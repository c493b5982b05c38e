//! Keeping other websites and other local users away from the host's page, which can spend.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use crate::http::header_text;

/// The answer to any path that is not under one of the page's own addresses.
pub(super) const UNKNOWN_ADDRESS: &str = "This address is incomplete, or has ended. \
    Deadlines may be running: open the whole address that `rps ui` printed last.";

pub(super) struct HostGuard {
    /// The secret that must be the first segment of every path.
    token: String,
    /// The accepted values of the `Host` header.
    allowed_hosts: [String; 2],
}

impl HostGuard {
    pub(super) fn new(token: String, address: SocketAddr) -> Self {
        let allowed_hosts = [address.to_string(), format!("localhost:{}", address.port())];
        Self { token, allowed_hosts }
    }

    /// The error is the message to refuse the request with.
    fn check(&self, request: &Request) -> Result<(), &'static str> {
        // Accepting any other name would let a website become same-origin by DNS rebinding.
        let host = header_text(request.headers(), header::HOST).unwrap_or("");
        if !self.allowed_hosts.iter().any(|allowed| allowed == host) {
            return Err("This page answers only under its own address.");
        }

        let is_origin_allowed = match header_text(request.headers(), header::ORIGIN) {
            Some(origin) => origin.strip_prefix("http://") == Some(host),
            None => request.method().is_safe(),
        };
        if !is_origin_allowed {
            return Err("This page takes requests only from itself.");
        }

        let first_segment = request.uri().path().split('/').nth(1).unwrap_or("");
        let has_token = bool::from(first_segment.as_bytes().ct_eq(self.token.as_bytes()));
        if !has_token {
            return Err(UNKNOWN_ADDRESS);
        }
        Ok(())
    }
}

/// Middleware that refuses a request with the wrong `Host`, `Origin` or token.
pub(super) async fn check_request(
    guard: State<Arc<HostGuard>>,
    request: Request,
    next: Next,
) -> Response {
    match guard.check(&request) {
        Ok(()) => next.run(request).await,
        Err(message) => (StatusCode::FORBIDDEN, message).into_response(),
    }
}

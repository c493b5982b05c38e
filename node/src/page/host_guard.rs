//! Keeping other sites and other users of this machine away from a page that can spend.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

pub(crate) struct Guard {
    token: String,
    hosts: [String; 2],
}

impl Guard {
    pub(crate) fn new(token: String, address: SocketAddr) -> Self {
        Self { token, hosts: [address.to_string(), format!("localhost:{}", address.port())] }
    }

    fn objection(&self, request: &Request) -> Option<&'static str> {
        let text =
            |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        // Another name for this address is how a site's own DNS would make it same-origin.
        let Some(host) =
            text(header::HOST).filter(|host| self.hosts.iter().any(|ours| ours == host))
        else {
            return Some("This page answers only under its own address.");
        };
        let is_ours = |origin: &str| origin.strip_prefix("http://") == Some(host);
        if !text(header::ORIGIN).map_or(request.method().is_safe(), is_ours) {
            return Some("This page takes requests only from itself.");
        }
        let offered = request.uri().path().split('/').nth(1).unwrap_or_default();
        let wrong_token = bool::from(offered.as_bytes().ct_ne(self.token.as_bytes()));
        wrong_token.then_some("Open the whole address that `rps ui` printed. It changes each time.")
    }
}

pub(crate) async fn check(guard: State<Arc<Guard>>, request: Request, next: Next) -> Response {
    match guard.objection(&request) {
        Some(objection) => (StatusCode::FORBIDDEN, objection).into_response(),
        None => next.run(request).await,
    }
}

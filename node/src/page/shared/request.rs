//! One request for a screen, as handlers receive it.

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::Uri;
use axum::http::request::Parts;

use super::form::ReturnedForm;
use super::site::Site;
use super::visitor::{Audience, Visitor};

#[derive(Clone)]
pub(crate) struct PageRequest {
    pub(crate) site: Arc<Site>,
    pub(crate) visitor: Visitor,
    /// Without any token, secret or proxy's prefix, so the lobby is always `/`.
    pub(crate) uri: Uri,
    /// The form that was posted, if it was rejected or is still pending.
    pub(crate) returned_form: Option<Arc<ReturnedForm>>,
}

impl FromRequestParts<Arc<Site>> for PageRequest {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self, Infallible> {
        Ok(Self {
            site: Arc::clone(site),
            visitor: parts.extensions.get().cloned().unwrap_or(Visitor::PUBLIC),
            uri: parts.uri.clone(),
            returned_form: parts.extensions.get().cloned(),
        })
    }
}

impl PageRequest {
    /// What every link starts with: the path to the lobby, without its trailing slash.
    ///
    /// Except on the host's page it is relative, because a proxy may add any prefix.
    pub(crate) fn base(&self) -> String {
        if let Audience::Host { base, .. } = &self.visitor.audience {
            return base.clone();
        }
        let slashes = self.uri.path().matches('/').count();
        if slashes <= 1 {
            return ".".into();
        }
        vec![".."; slashes - 1].join("/")
    }
}

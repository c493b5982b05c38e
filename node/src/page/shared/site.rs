//! Who is visiting, and making them a page whatever the ledger does.

use std::convert::Infallible;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use askama::Template;
use axum::extract::FromRequestParts;
use axum::http::Uri;
use axum::http::request::Parts;
use axum::response::{Html, IntoResponse, Response};
use parking_lot::Mutex;
use rps_client::{Error, Ledger};
use rps_contract::Address;

use crate::page::shared::pending::Seat;
use crate::page::play::submit::Rejected;
use crate::page::view::context::Frame;
use crate::page::shared::monitor::Lookout;
use crate::page::shared::bidi::isolated;
use crate::blocking;
use crate::http::status_of;
use rps_client::describe::Names;

/// What all visitors share.
pub(crate) struct Site {
    pub(crate) ledger: Arc<dyn Ledger>,
    /// Each ready to stand in a sentence.
    names: Mutex<Arc<Names>>,
    /// A node's own page has none: it is up exactly when its ledger is.
    pub(crate) lookout: Option<Arc<Lookout>>,
    pub(crate) guest_link: OnceLock<String>,
    /// Held while a rematch is arranged, since both players may ask at once.
    pub(crate) arranging: Mutex<()>,
}

#[derive(Clone, Default)]
pub(crate) enum Audience {
    /// Of a node.
    #[default]
    Public,
    /// Whoever runs `rps ui`, under this path, with the path of each key that they can switch to.
    Host {
        base: String,
        switches: Arc<[(String, Address)]>,
    },
    Guest,
}

#[derive(Clone, Default)]
pub(crate) struct Visitor {
    pub(crate) audience: Audience,
    pub(crate) seat: Option<Arc<Seat>>,
}

/// One request.
#[derive(Clone)]
pub(crate) struct Visit {
    pub(crate) site: Arc<Site>,
    pub(crate) visitor: Visitor,
    /// Without whatever comes before the lobby's slash.
    pub(crate) uri: Uri,
    /// The form that came with it, if that was not done.
    pub(crate) rejected: Option<Arc<Rejected>>,
}

pub(crate) type View = fn(&Frame<'_>) -> Result<Response, Error>;

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage<'a> {
    f: &'a Frame<'a>,
    error: &'a Error,
}

pub(crate) fn html(page: &impl Template) -> Result<Response, Error> {
    Ok(Html(page.render().map_err(Error::storage)?).into_response())
}

impl Site {
    pub(crate) fn new(
        ledger: Arc<dyn Ledger>,
        names: &Names,
        lookout: Option<Arc<Lookout>>,
    ) -> Self {
        let (known, guest_link, arranging) = Default::default();
        let site = Self { ledger, names: known, lookout, guest_link, arranging };
        site.introduce(names.all());
        site
    }

    pub(crate) fn names(&self) -> Arc<Names> {
        Arc::clone(&self.names.lock())
    }

    /// Neither the faucet nor anyone's computer answers an offer.
    pub(crate) fn takes_challenges(&self, address: &Address) -> bool {
        !matches!(self.names().name(address), Some("computer" | "faucet"))
    }

    /// Names accounts that have no name yet.
    pub(crate) fn introduce<'a>(&self, more: impl Iterator<Item = (Address, &'a str)>) {
        let mut names = self.names.lock();
        let known = names.all().map(|(address, name)| (address, name.to_owned()));
        *names =
            Arc::new(more.map(|(address, name)| (address, isolated(name))).chain(known).collect());
    }

    pub(crate) fn outage(&self) -> Option<Error> {
        self.lookout.as_ref()?.outage()
    }

    async fn await_outage(&self) {
        while self.outage().is_none() {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }
}

impl FromRequestParts<Arc<Site>> for Visit {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self, Infallible> {
        let (visitor, rejected) =
            (parts.extensions.get().cloned().unwrap_or_default(), parts.extensions.get().cloned());
        Ok(Self { site: Arc::clone(site), visitor, uri: parts.uri.clone(), rejected })
    }
}

impl Visit {
    /// What every link starts with. A proxy may put any path in front, so it is relative.
    pub(crate) fn base(&self) -> String {
        match (&self.visitor.audience, self.uri.path().matches('/').count()) {
            (Audience::Host { base, .. }, _) => base.clone(),
            (_, ..=1) => ".".into(),
            (_, slashes) => vec![".."; slashes - 1].join("/"),
        }
    }

    /// Makes a page. If the ledger falls silent meanwhile, it is made again from memory.
    pub(crate) async fn respond(self, view: View) -> Response {
        let render = |visit: Self| blocking(move || visit.render(view));
        let page = tokio::select! {
            biased;
            () = self.site.await_outage() => render(self.clone()).await,
            page = render(self.clone()) => page,
        };
        page.unwrap_or_else(|error| (status_of(&error), error.to_string()).into_response())
    }

    fn render(&self, view: View) -> Result<Response, Error> {
        let mut frame = Frame::new(self);
        frame.fill().and_then(|()| view(&frame)).or_else(|error| {
            Ok((status_of(&error), html(&ErrorPage { f: &frame, error: &error })?).into_response())
        })
    }
}

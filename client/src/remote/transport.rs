//! Requests and replies, apart from what carries them: HTTP, or the simulation.

use std::io::Read;
use std::time::Duration;

use serde::Serialize;

use crate::{Code, Error};

/// A request to one of a node's routes. Each is safe to repeat.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    /// With its query.
    pub(crate) path: String,
    /// The JSON of a POST.
    pub(crate) body: Option<String>,
}

impl Call {
    pub(super) fn get(path: &str, query: impl Serialize) -> Self {
        let query = serde_urlencoded::to_string(query).unwrap_or_default();
        Self {
            path: format!("{path}{}{query}", if query.is_empty() { "" } else { "?" }),
            body: None,
        }
    }

    pub(super) fn post(path: &str, body: &impl Serialize) -> Self {
        Self { path: path.into(), body: serde_json::to_string(body).ok() }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) retry_after: Option<Duration>,
    pub(crate) body: Vec<u8>,
}

/// Why a call got no reply.
#[derive(Clone, Debug)]
pub(crate) enum Silence {
    TimedOut,
    /// Enough other nodes had answered.
    NotAwaited,
    Failed(String),
}

/// A log as it arrives, or the reply that came in its place.
pub(crate) type Download = Result<Box<dyn Read>, Result<Reply, Silence>>;

/// How long the other nodes get, once enough have answered.
pub(crate) const GRACE: Duration = Duration::from_millis(100);

/// The way to some nodes, which are known by their places in a list.
pub(crate) trait Wire: Send + Sync {
    /// What to call each node in a message. A name holds nothing secret.
    fn names(&self) -> Vec<String>;

    /// Asks one node, which may pause for up to `wait` at a time.
    fn call(&self, node: usize, call: &Call, wait: Duration) -> Result<Reply, Silence>;

    /// Asks several at once, and returns within `wait`, or [`GRACE`] after `enough` have answered.
    fn call_all(
        &self,
        calls: &[(usize, Call)],
        wait: Duration,
        enough: usize,
    ) -> Vec<Result<Reply, Silence>>;

    fn download(&self, node: usize, path: &str) -> Download;
}

/// A download that breaks off is the network's fault, and must not read as a log cut short.
pub(super) struct Unbroken(pub(super) Box<dyn Read>);

impl Read for Unbroken {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(buffer).map_err(|why| {
            let why = format!(
                "the download from the node broke off ({why}): check the network, and try again"
            );
            std::io::Error::other(Error::new(Code::Network, why))
        })
    }
}

//! Requests and responses, independent of what carries them: HTTP, or the simulation.

use std::io::Read;
use std::time::Duration;

use serde::Serialize;

/// How much longer the remaining nodes are waited for, once enough have answered.
pub(crate) const GRACE_PERIOD: Duration = Duration::from_millis(100);

/// Carries requests to a fixed list of nodes. A node is identified by its index in that list.
pub(crate) trait Transport: Send + Sync {
    /// The name of each node, for messages. A name holds nothing secret.
    fn node_names(&self) -> Vec<String>;

    /// Sends a request to one node. `timeout` limits each stall, and not the whole exchange.
    fn send(&self, node: usize, request: &NodeRequest, timeout: Duration) -> TransportResult;

    /// Sends the requests at the same time, and gives their results in the same order. Returns
    /// within `timeout`, or [`GRACE_PERIOD`] after `enough` nodes have answered.
    fn send_all(
        &self,
        requests: &[AddressedRequest],
        timeout: Duration,
        enough: usize,
    ) -> Vec<TransportResult>;

    /// Starts to download a body of any size.
    fn download(&self, node: usize, path: &str) -> Download;
}

/// A request to one of a node's routes. Every request is safe to repeat.
#[derive(Clone, Debug)]
pub(crate) struct NodeRequest {
    /// Includes the query string.
    pub(crate) path: String,
    /// The JSON of a POST, or `None` for a GET.
    pub(crate) body: Option<String>,
}

impl NodeRequest {
    #[expect(clippy::expect_used, reason = "every query is `()` or a flat list of scalars")]
    pub(super) fn get(path: &str, query: impl Serialize) -> Self {
        let query = serde_urlencoded::to_string(query).expect("a query can be URL-encoded");
        let path = if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") };
        Self { path, body: None }
    }

    #[expect(clippy::expect_used, reason = "every body is a struct with a JSON form")]
    pub(super) fn post(path: &str, body: &impl Serialize) -> Self {
        let body = serde_json::to_string(body).expect("a body can be written as JSON");
        Self { path: path.into(), body: Some(body) }
    }

    /// A copy of this request for the given node.
    pub(crate) fn to_node(&self, node: usize) -> AddressedRequest {
        AddressedRequest { node, request: self.clone() }
    }
}

/// A request, and the node that it is for.
#[derive(Clone, Debug)]
pub(crate) struct AddressedRequest {
    pub(crate) node: usize,
    pub(crate) request: NodeRequest,
}

/// The result of one request. A response with an error status is `Ok`.
pub(crate) type TransportResult = Result<NodeResponse, NoResponse>;

/// An HTTP response from a node, or from a proxy in front of it.
#[derive(Clone, Debug)]
pub(crate) struct NodeResponse {
    pub(crate) status: u16,
    pub(crate) retry_after: Option<Duration>,
    pub(crate) body: Vec<u8>,
}

impl NodeResponse {
    /// Whether this counts towards `enough` in [`Transport::send_all`]. A server error does not.
    pub(crate) fn counts_as_answer(&self) -> bool {
        self.status < 500
    }
}

/// Why a request got no response.
#[derive(Clone, Debug)]
pub(crate) enum NoResponse {
    TimedOut,
    /// Enough other nodes had answered.
    NotAwaited,
    /// The connection failed, with this message.
    Failed(String),
    /// A proxy or a certificate is in the way, and the node may be well. The message has the fix.
    Blocked(String),
}

/// The result of starting a download.
pub(crate) enum Download {
    /// The status is 200, and the body can be read as it arrives.
    Started(Box<dyn Read>),
    /// The response has another status.
    Rejected(NodeResponse),
    Failed(NoResponse),
}

//! The engine's JSON-RPC.

use std::collections::HashMap;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use ureq::Agent;

/// So many of the largest transactions fit into the megabyte that the engine takes at once.
pub(super) const MAX_CALLS: usize = 500;

#[derive(Clone)]
pub(super) struct Engine {
    agent: Agent,
    url: String,
    calls_at_once: usize,
}

pub(super) struct Identity {
    pub(super) node_id: String,
    /// Whether it is still fetching old blocks.
    pub(super) is_catching_up: bool,
}

#[derive(Deserialize)]
struct Reply<T> {
    result: T,
}

impl Engine {
    pub(super) fn new(address: &str, calls_at_once: usize) -> Self {
        let config = Agent::config_builder().proxy(None).max_idle_connections_per_host(10);
        let agent = config.timeout_global(Some(Duration::from_secs(5))).build().new_agent();
        Self { agent, url: format!("http://{address}"), calls_at_once }
    }

    /// Offers transactions to the mempool in order, waits for the application to check the last,
    /// and returns whether the engine was there. What it says is never a verdict: "already exists
    /// in cache" comes even for one that has landed. The application knows the result.
    pub(super) fn offer(&self, transactions: &[Vec<u8>]) -> bool {
        let calls = (1..).zip(transactions).map(|(place, bytes)| {
            let is_last = place == transactions.len();
            let method = if is_last { "broadcast_tx_sync" } else { "broadcast_tx_async" };
            call(method, &json!({ "tx": BASE64_STANDARD.encode(bytes) }))
        });
        let calls: Vec<Value> = calls.collect();
        calls.chunks(self.calls_at_once).all(|calls| self.post::<IgnoredAny>(&calls).is_some())
    }

    pub(super) fn identity(&self) -> Option<Identity> {
        let Reply::<Value> { result } = self.post(&call("status", &json!({})))?;
        Some(Identity {
            node_id: result["node_info"]["id"].as_str()?.into(),
            is_catching_up: result["sync_info"]["catching_up"].as_bool()?,
        })
    }

    /// The last block of each connected peer, by its node id.
    pub(super) fn heights_of_peers(&self) -> Option<HashMap<String, u64>> {
        #[derive(Deserialize)]
        struct Consensus {
            peers: Vec<Value>,
        }
        let Reply::<Consensus> { result } = self.post(&call("dump_consensus_state", &json!({})))?;
        let height = |peer: &Value| {
            let (id, _) = peer["node_address"].as_str()?.split_once('@')?;
            let next: u64 = peer["peer_state"]["round_state"]["height"].as_str()?.parse().ok()?;
            Some((id.to_owned(), next.saturating_sub(1)))
        };
        Some(result.peers.iter().filter_map(height).collect())
    }

    /// Has the engine dial these now. Left alone, it waits three times as long after each failure.
    pub(super) fn dial(&self, peers: &[&String]) {
        self.post::<IgnoredAny>(&call("dial_peers", &json!({ "peers": peers })));
    }

    fn post<T: DeserializeOwned>(&self, request: &impl serde::Serialize) -> Option<T> {
        let reply = self.agent.post(&self.url).send_json(request);
        // Parsed straight from the socket, a reply is read a byte at a time.
        let reply = reply.and_then(|mut reply| reply.body_mut().read_to_vec());
        let reply = reply.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
        reply.inspect_err(|why| tracing::debug!(%why, "the engine did not answer")).ok()
    }
}

fn call(method: &str, params: &Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 0, "method": method, "params": params })
}

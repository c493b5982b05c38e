//! A client of the engine's JSON-RPC.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ureq::Agent;

use super::unix_socket;

/// The most calls in one request. This many of the largest transactions fit into the megabyte that
/// the engine accepts.
pub(super) const MAX_RPC_BATCH_SIZE: usize = 500;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_IDLE_CONNECTIONS: usize = 10;
/// Nothing is sent to this host. It is an address, so that no name is looked up.
const URL: &str = "http://127.0.0.1/";

/// Every method blocks. One that returns an `Option` gives `None` if it got no usable answer.
#[derive(Clone)]
pub(super) struct EngineClient {
    agent: Agent,
}

/// What the engine says about itself.
pub(super) struct EngineStatus {
    pub(super) node_id: String,
    /// Whether it is still fetching old blocks.
    pub(super) is_catching_up: bool,
}

#[derive(Deserialize)]
struct RpcResponse<T> {
    result: T,
}

/// The part of the result of `dump_consensus_state` that is needed.
#[derive(Deserialize)]
struct ConsensusState {
    peers: Vec<Value>,
}

impl EngineClient {
    /// A client of the engine that listens on this Unix socket.
    pub(super) fn new(socket: PathBuf) -> Self {
        let config = Agent::config_builder()
            .proxy(None)
            .max_idle_connections_per_host(MAX_IDLE_CONNECTIONS)
            .timeout_global(Some(REQUEST_TIMEOUT))
            .build();
        Self { agent: unix_socket::http_agent(config, socket) }
    }

    /// Offers transactions to the mempool in order, and waits until the application has checked the
    /// last. Returns `false` if the engine failed to answer.
    ///
    /// What the engine answers is ignored, since it does not tell the result: "already exists in
    /// cache" comes even for a transaction that is committed. Ask the application instead.
    pub(super) fn broadcast(&self, transactions: &[Vec<u8>]) -> bool {
        let mut calls = Vec::with_capacity(transactions.len());
        for (index, bytes) in transactions.iter().enumerate() {
            let is_last = index + 1 == transactions.len();
            let method = if is_last { "broadcast_tx_sync" } else { "broadcast_tx_async" };
            calls.push(rpc_call(method, &json!({ "tx": BASE64_STANDARD.encode(bytes) })));
        }
        for batch in calls.chunks(MAX_RPC_BATCH_SIZE) {
            if self.post::<IgnoredAny>(&batch).is_none() {
                return false;
            }
        }
        true
    }

    /// The engine's node id, and whether it is catching up.
    pub(super) fn status(&self) -> Option<EngineStatus> {
        let response: RpcResponse<Value> = self.post(&rpc_call("status", &json!({})))?;
        let status = response.result;
        Some(EngineStatus {
            node_id: status["node_info"]["id"].as_str()?.into(),
            is_catching_up: status["sync_info"]["catching_up"].as_bool()?,
        })
    }

    /// The height of each connected peer's last block, by the peer's node id.
    pub(super) fn peer_heights(&self) -> Option<HashMap<String, u64>> {
        let call = rpc_call("dump_consensus_state", &json!({}));
        let response: RpcResponse<ConsensusState> = self.post(&call)?;
        Some(response.result.peers.iter().filter_map(peer_id_and_height).collect())
    }

    /// Asks the engine to dial `peers` now. By itself, it waits three times as long after each
    /// failure.
    pub(super) fn dial(&self, peers: &[&str]) {
        self.post::<IgnoredAny>(&rpc_call("dial_peers", &json!({ "peers": peers })));
    }

    /// Sends a request, and logs any failure.
    fn post<T: DeserializeOwned>(&self, request: &impl Serialize) -> Option<T> {
        match self.try_post(request) {
            Ok(response) => Some(response),
            Err(error) => {
                tracing::debug!(why = %error, "the engine did not answer");
                None
            }
        }
    }

    fn try_post<T: DeserializeOwned>(&self, request: &impl Serialize) -> Result<T, ureq::Error> {
        let mut response = self.agent.post(URL).send_json(request)?;
        // Parsing straight from the socket would read one byte at a time.
        let bytes = response.body_mut().read_to_vec()?;
        Ok(serde_json::from_slice(&bytes)?)
    }
}

fn rpc_call(method: &str, params: &Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 0, "method": method, "params": params })
}

fn peer_id_and_height(peer: &Value) -> Option<(String, u64)> {
    let (node_id, _) = peer["node_address"].as_str()?.split_once('@')?;
    // The engine gives the height that the peer is deciding, which is one above its last block.
    let next_height: u64 = peer["peer_state"]["round_state"]["height"].as_str()?.parse().ok()?;
    Some((node_id.to_owned(), next_height.saturating_sub(1)))
}

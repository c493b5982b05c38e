//! The engine's JSON-RPC.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use rps_contract::SignedTransaction;
use serde_json::{Value, json};
use ureq::Agent;

#[derive(Clone)]
pub(super) struct Engine {
    agent: Agent,
    url: String,
}

impl Engine {
    pub(super) fn new(address: &str) -> Self {
        let config = Agent::config_builder().proxy(None).max_idle_connections_per_host(10);
        let agent = config.timeout_global(Some(Duration::from_secs(5))).build().new_agent();
        Self { agent, url: format!("http://{address}") }
    }

    /// Offers a transaction to the mempool. The engine's answer is never a verdict: "already
    /// exists in cache" comes even for one that has landed. The application knows the result.
    pub(super) fn broadcast(&self, signed: &SignedTransaction) {
        self.call(
            "broadcast_tx_async",
            &json!({ "tx": BASE64_STANDARD.encode(signed.to_bytes()) }),
        );
    }

    /// The same, but returns only once the application has checked it.
    pub(super) fn broadcast_and_check(&self, signed: &SignedTransaction) {
        self.call("broadcast_tx_sync", &json!({ "tx": BASE64_STANDARD.encode(signed.to_bytes()) }));
    }

    /// Whether the engine is up, and is not still fetching old blocks.
    pub(super) fn is_in_step(&self) -> bool {
        self.call("status", &json!({}))["result"]["sync_info"]["catching_up"] == false
    }

    fn call(&self, method: &str, params: &Value) -> Value {
        let request = json!({ "jsonrpc": "2.0", "id": 0, "method": method, "params": params });
        let reply = self
            .agent
            .post(&self.url)
            .send_json(request)
            .and_then(|mut reply| reply.body_mut().read_json());
        reply
            .inspect_err(|why| tracing::debug!(%why, method, "the engine did not answer"))
            .unwrap_or_default()
    }
}

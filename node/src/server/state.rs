//! The state that all requests share.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use rps_client::reports::Status;
use rps_client::{Error, Ledger};
use rps_simulator::Key;
use tokio::sync::watch;

use super::admission::Admission;
use super::faucet::Faucet;
use super::json_cache::JsonCache;
use super::limits::Limits;
use super::metrics::Metrics;
use super::rate_limiters::RateLimiters;
use super::read_pools::ReadPools;
use super::writer::BlockWriter;
use crate::LocalLedger;
use crate::http::budget::Budget;
use crate::http::slots::ConnectionSlots;
use crate::writing::WriterStatus;

const MAX_EVENT_STREAMS: usize = 200;
const MAX_LOG_DOWNLOADS: usize = 4;
/// The memory for the long bodies of all requests together.
const MAX_TOTAL_REQUEST_BYTES: usize = 8 << 20;

/// The extractor with which a handler or a middleware gets the [`ServerState`].
pub(super) type SharedState = State<Arc<ServerState>>;

/// Everything that a request can reach.
pub(super) struct ServerState {
    /// The node's own key, with which it signs block hashes.
    pub(super) node_key: Key,
    pub(super) writer: BlockWriter,
    pub(super) writer_status: watch::Receiver<WriterStatus>,
    pub(super) pools: ReadPools,
    pub(super) json_cache: JsonCache,
    pub(super) admission: Admission,
    pub(super) rate_limiters: RateLimiters,
    /// The faucet or, if this node has none, the error that each call on it gets.
    pub(super) faucet: Result<Faucet, Error>,
    pub(super) trusted_proxies: Vec<IpAddr>,
    pub(super) allowed_origins: Vec<String>,
    pub(super) connection_slots: Arc<ConnectionSlots>,
    pub(super) request_bytes: Budget,
    pub(super) event_streams: Budget,
    pub(super) log_downloads: Budget,
    pub(super) metrics: Metrics,
}

impl ServerState {
    /// Opens the read pools' own connections to `ledger`.
    pub(super) fn new(
        ledger: &LocalLedger,
        node_key: Key,
        writer: BlockWriter,
        writer_status: watch::Receiver<WriterStatus>,
        limits: Limits,
    ) -> Result<Self, Error> {
        let connection_slots = ConnectionSlots::new();
        // A stream is never evicted, so streams may take only a quarter of the connections.
        let max_event_streams = MAX_EVENT_STREAMS.min(connection_slots.capacity() / 4);
        Ok(Self {
            node_key,
            writer,
            writer_status,
            pools: ReadPools::new(ledger)?,
            json_cache: JsonCache::new(),
            admission: Admission::new(),
            rate_limiters: RateLimiters::new(&limits),
            faucet: Faucet::new(ledger, &limits),
            trusted_proxies: limits.trusted_proxies,
            allowed_origins: limits.allowed_origins,
            connection_slots,
            request_bytes: Budget::new("request_bytes", MAX_TOTAL_REQUEST_BYTES),
            event_streams: Budget::new("event_streams", max_event_streams),
            log_downloads: Budget::new("log_downloads", MAX_LOG_DOWNLOADS),
            metrics: Metrics::new(),
        })
    }

    /// The budgets that `/metrics` reports.
    pub(super) fn budgets(&self) -> impl Iterator<Item = &Budget> {
        let others = [&self.request_bytes, &self.event_streams, &self.log_downloads];
        self.admission.budgets().into_iter().chain(self.pools.budgets()).chain(others)
    }

    /// The height of the last block that the writer has published. This reads no disk.
    pub(super) fn height(&self) -> u64 {
        self.writer_status.borrow().height
    }

    /// The ledger's status, with the fields that only a node can fill in.
    pub(super) async fn status(&self) -> Result<Status, Error> {
        let mut status = self.pools.quick.read(Ledger::status).await?;
        status.faucet_amount = self.faucet.as_ref().ok().map(|faucet| faucet.max_amount);
        status.trouble = self.writer.trouble();
        Ok(status)
    }

    /// Returns once there is a block above `height`, or after `timeout`, without saying which.
    pub(super) async fn wait_for_block_above(&self, height: u64, timeout: Duration) {
        let mut writer_status = self.writer_status.clone();
        let new_block = writer_status.wait_for(|status| status.height > height);
        let _ = tokio::time::timeout(timeout, new_block).await;
    }
}

//! Running reads in separate pools by their cost, so that expensive reads cannot delay a move.
//!
//! Each pool has its own database connections, its own queue, and its own memory for responses.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use rps_client::Error;
use serde::Serialize;

use crate::http::api_error::ApiResult;
use crate::http::budget::{Budget, Permit};
use crate::{LocalLedger, run_blocking_with};

/// The most rows that a read in the quick pool may go through.
pub(super) const MAX_QUICK_ROWS: u32 = 50;
const MIB: usize = 1 << 20;

/// The sizes of one pool, and the names under which users see its budgets.
struct PoolConfig {
    reads_name: &'static str,
    bytes_name: &'static str,
    workers: usize,
    max_queued: usize,
    queue_timeout: Duration,
    max_response_bytes: usize,
}

/// These reads are all cheap, so the limit on connections is enough, and the queue never fills.
const QUICK: PoolConfig = PoolConfig {
    reads_name: "quick_reads",
    bytes_name: "quick_reply_bytes",
    workers: 4,
    max_queued: 10_000,
    queue_timeout: Duration::from_secs(25),
    max_response_bytes: 64 * MIB,
};
const BOTS: PoolConfig = PoolConfig {
    reads_name: "bot_reads",
    bytes_name: "bot_reply_bytes",
    workers: 1,
    max_queued: 64,
    queue_timeout: Duration::from_secs(2),
    max_response_bytes: 16 * MIB,
};
const LONG: PoolConfig = PoolConfig {
    reads_name: "long_reads",
    bytes_name: "long_reply_bytes",
    workers: 2,
    max_queued: 64,
    queue_timeout: Duration::from_secs(1),
    max_response_bytes: 32 * MIB,
};
const STREAMS: PoolConfig = PoolConfig {
    reads_name: "stream_reads",
    bytes_name: "stream_bytes",
    workers: 1,
    max_queued: 10_000,
    queue_timeout: Duration::from_secs(25),
    max_response_bytes: 16 * MIB,
};

/// All of a node's pools.
pub(super) struct ReadPools {
    /// For cheap reads, which include all that a move needs.
    pub(super) quick: ReadPool,
    /// For the long lists that a bot needs: its own live games, and offers.
    pub(super) bots: ReadPool,
    /// For all other expensive reads, such as pages, blocks and lists.
    pub(super) long: ReadPool,
    /// For the event streams.
    pub(super) streams: ReadPool,
}

impl ReadPools {
    pub(super) fn new(ledger: &LocalLedger) -> Result<Self, Error> {
        Ok(Self {
            quick: ReadPool::new(ledger, &QUICK)?,
            bots: ReadPool::new(ledger, &BOTS)?,
            long: ReadPool::new(ledger, &LONG)?,
            streams: ReadPool::new(ledger, &STREAMS)?,
        })
    }

    /// Each pool's queue and response memory, for the metrics.
    pub(super) fn budgets(&self) -> impl Iterator<Item = &Budget> {
        let pools = [&self.quick, &self.bots, &self.long, &self.streams];
        pools.into_iter().flat_map(|pool| [&pool.queue, &pool.response_bytes])
    }
}

/// Runs a few reads at once. One that cannot queue, or that waits too long, fails as `busy`.
pub(super) struct ReadPool {
    /// The ledger, with one connection for each worker.
    pub(super) ledger: Arc<LocalLedger>,
    queue: Budget,
    workers: Budget,
    queue_timeout: Duration,
    /// The memory for responses that their clients have not yet received.
    pub(super) response_bytes: Budget,
}

impl ReadPool {
    fn new(ledger: &LocalLedger, config: &PoolConfig) -> Result<Self, Error> {
        Ok(Self {
            ledger: Arc::new(ledger.reopen(config.workers)?),
            queue: Budget::new(config.reads_name, config.max_queued),
            workers: Budget::new(config.reads_name, config.workers),
            queue_timeout: config.queue_timeout,
            response_bytes: Budget::new(config.bytes_name, config.max_response_bytes),
        })
    }

    /// Waits in the queue for a worker. Hold the permit for as long as the ledger is being read.
    pub(super) async fn acquire_worker(&self) -> Result<Permit, Error> {
        let _queue_permit = self.queue.try_acquire(1)?;
        self.workers.acquire_one(self.queue_timeout).await
    }

    /// Runs `job` on a blocking thread, once a worker is free.
    pub(super) async fn read<T: Send + 'static>(
        &self,
        job: impl FnOnce(&LocalLedger) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let worker_permit = self.acquire_worker().await?;
        let ledger = Arc::clone(&self.ledger);
        run_blocking_with(worker_permit, move || job(&ledger)).await
    }

    /// Runs `job` as [`Self::read`] does, and makes a JSON response of its result.
    pub(super) async fn json_response<T: Serialize>(
        &self,
        job: impl FnOnce(&LocalLedger) -> Result<T, Error> + Send + 'static,
    ) -> ApiResult<Response> {
        let read_json = |ledger: &LocalLedger| {
            let value = job(ledger)?;
            serde_json::to_vec(&value).map_err(Error::storage)
        };
        let json = self.read(read_json).await?;
        let body = self.budgeted_body(json.into())?;
        Ok(([(header::CONTENT_TYPE, "application/json")], body).into_response())
    }

    /// A body that counts against the pool's response memory until the last of it is sent.
    pub(super) fn budgeted_body(&self, bytes: Bytes) -> Result<Body, Error> {
        let permit = self.response_bytes.try_acquire(bytes.len())?;
        Ok(Bytes::from_owner(BudgetedBytes { bytes, _permit: permit }).into())
    }
}

/// Bytes that give their permit back when they are dropped.
struct BudgetedBytes {
    bytes: Bytes,
    _permit: Permit,
}

impl AsRef<[u8]> for BudgetedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

//! The ABCI application. It makes one block of ours for each of the engine's, at the same height.
//!
//! This file has its state, and the methods that the rest of the node calls. `calls.rs` has the
//! methods that the engine calls, and `signatures.rs` checks signatures for those.

mod calls;
mod signatures;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::thread;

use parking_lot::Mutex;
use rps_client::Error;
use rps_client::reports::TxReport;
use rps_contract::{Action, Hash};
use rps_simulator::{Head, Key, PendingBlock, SealedBlock, Verified};
use tendermint_proto::google::protobuf::Timestamp;
use tokio::sync::watch;

use super::app_state::RestPolicy;
use super::awake::AwakeUntil;
use super::mempool::Mempool;
use super::tracked::{TrackedTransactions, undecided_error};
use crate::LocalLedger;
use crate::store::Database;
use crate::writing::WriterStatus;

/// The most that the ledger's time advances in one block. After a halt the engine's time jumps,
/// and following it would forfeit every live game.
const MAX_TIME_STEP_MS: i64 = 3_000;
/// The longest that the validators are kept awake for a transaction to expire.
const MAX_EXPIRY_WAIT_MS: u64 = 120_000;
/// One each for the mempool, for consensus and for waiting clients.
const READ_CONNECTIONS: usize = 3;

/// A handle on the application. Its clones share one state.
#[derive(Clone)]
pub(super) struct Application {
    inner: Arc<ApplicationInner>,
}

struct ApplicationInner {
    reader: LocalLedger,
    writer: LocalLedger,
    rest_policy: RestPolicy,
    mempool: Mutex<Mempool>,
    /// Set by `FinalizeBlock`, and taken by `Commit`.
    decided: Mutex<Option<DecidedBlock>>,
    tracked: TrackedTransactions,
    awake_until: AwakeUntil,
    status: watch::Sender<WriterStatus>,
}

/// A block that has been run, but not yet stored.
struct DecidedBlock {
    sealed: SealedBlock,
    /// The engine's time for the block, since the Unix epoch.
    engine_time_ms: i64,
}

impl Application {
    /// An application on `ledger`, which publishes each new height, and any failure, to `status`.
    pub(super) fn new(
        ledger: &LocalLedger,
        rest_policy: RestPolicy,
        status: watch::Sender<WriterStatus>,
    ) -> Result<Self, Error> {
        let reader = ledger.reopen(READ_CONNECTIONS)?;
        let writer = ledger.reopen_for_block_writer()?;
        let pending = ledger.read(|db, _| next_block(db, None))?;
        let inner = ApplicationInner {
            reader,
            writer,
            rest_policy,
            mempool: Mutex::new(Mempool::new(pending)),
            decided: Mutex::default(),
            tracked: TrackedTransactions::default(),
            awake_until: AwakeUntil::open(ledger.home()?)?,
            status,
        };
        Ok(Self { inner: Arc::new(inner) })
    }

    /// The ledger, for reading.
    pub(super) fn ledger(&self) -> &LocalLedger {
        &self.inner.reader
    }

    /// The transactions that clients are waiting for.
    pub(super) fn tracked(&self) -> &TrackedTransactions {
        &self.inner.tracked
    }

    /// The height of the last committed block.
    pub(super) fn height(&self) -> u64 {
        self.inner.status.borrow().height
    }

    /// What holds up the write in progress, if it has taken too long.
    pub(super) fn write_trouble(&self) -> Option<String> {
        self.inner.writer.write_trouble()
    }

    /// How many transactions wait in the engine's mempool.
    pub(super) fn mempool_size(&self) -> usize {
        self.inner.mempool.lock().transaction_count()
    }

    /// Whether the mempool holds any transaction.
    pub(super) fn has_waiting_transactions(&self) -> bool {
        self.mempool_size() > 0
    }

    /// Keeps the validators awake until a transaction with this expiry can no longer land.
    pub(super) fn stay_awake_past(&self, expires_ms: u64) -> Result<(), Error> {
        let now_ms = self.ledger().read(|db, _| db.head())?.time_ms;
        let until_ms = expires_ms.saturating_add(1).min(now_ms + MAX_EXPIRY_WAIT_MS);
        self.inner.awake_until.extend_to(until_ms)
    }

    /// Whether this validator needs a block that the others may not know of.
    pub(super) fn must_wake_others(&self) -> bool {
        let awake_until_ms = self.inner.awake_until.time_ms();
        self.has_waiting_transactions()
            || self.read_or_halt(Database::head).time_ms < awake_until_ms
    }

    /// Whether the validators should be making a block, and not resting.
    pub(super) fn is_block_due(&self) -> bool {
        self.must_wake_others() || self.read_or_halt(|db| self.needs_empty_blocks(db, &db.head()?))
    }

    /// Empties the mempool, as the engine's own is when the engine restarts.
    pub(super) fn reset_mempool(&self) {
        let mut mempool = self.inner.mempool.lock();
        let pending = self.read_or_halt(|db| next_block(db, None));
        mempool.reset(pending);
    }

    /// The receipt of an earlier faucet call with this id.
    ///
    /// Fails as `pending` if that payment is still undecided. Returns `None` if there was none, or
    /// if it was dropped or refused, so that it can be made again.
    pub(super) fn earlier_payment(&self, call_id: Hash) -> Result<Option<TxReport>, Error> {
        let Some(tx) = self.ledger().read(|db, _| db.faucet_call(call_id))? else {
            return Ok(None);
        };
        // This comes before the receipt is read, so that a commit between the two is not missed.
        let is_in_mempool = self.inner.mempool.lock().contains(tx);
        let is_in_flight = is_in_mempool || self.tracked().verified(tx).is_some();
        let receipt = self.ledger().read(|db, _| db.receipt(tx))?;
        if receipt.is_none() && is_in_flight {
            return Err(undecided_error());
        }
        Ok(receipt)
    }

    /// Signs `action` with the nonce that follows whatever the mempool holds from `key`, and stores
    /// it as the payment for the faucet call `call_id`.
    pub(super) fn sign_payment(
        &self,
        key: &Key,
        action: Action,
        call_id: Hash,
    ) -> Result<Verified, Error> {
        let mempool = self.inner.mempool.lock();
        let nonce = self.ledger().read(|db, _| mempool.pending.next_nonce(db, &key.address()))?;
        let unsigned = key.draft(&mempool.pending.context(), nonce, action);
        drop(mempool);
        let signed = key.sign_distinctly(unsigned, &call_id.0);
        self.inner.writer.write(|db, _| db.remember_faucet_call(call_id, signed.hash()))?;
        Ok(Verified::new(signed)?)
    }

    /// Tells the server to stop, and to exit with `error`.
    pub(super) fn stop_node(&self, error: Error) {
        self.inner.status.send_modify(|status| status.failure = Some(error));
    }

    /// Stops the node, and blocks this thread for ever.
    ///
    /// ABCI has no way to answer with an error, and a made-up answer would fork this replica. So a
    /// call that fails is never answered. The engine stops when its connection drops.
    fn halt(&self, error: Error) -> ! {
        self.stop_node(error);
        loop {
            thread::park();
        }
    }

    /// Reads the ledger, and calls [`Self::halt`] if that fails.
    fn read_or_halt<T>(&self, job: impl FnOnce(&Database) -> Result<T, Error>) -> T {
        match self.ledger().read(|db, _| job(db)) {
            Ok(value) => value,
            Err(error) => self.halt(error),
        }
    }

    /// Whether blocks must go on after `head` even with no transactions, so that time passes.
    fn needs_empty_blocks(&self, db: &Database, head: &Head) -> Result<bool, Error> {
        match self.inner.rest_policy {
            RestPolicy::Never => Ok(true),
            RestPolicy::WhenIdle => db.has_deadline_in(head.time_ms, u64::MAX),
        }
    }
}

/// Starts the block after the head. Its time advances as the engine's has since the last block, by
/// at most [`MAX_TIME_STEP_MS`]. With no `engine_time`, it keeps the head's time.
fn next_block(db: &Database, engine_time: Option<Timestamp>) -> Result<PendingBlock, Error> {
    let head = db.head()?;
    let elapsed_ms = if head.height == 0 {
        // There is no earlier time of the engine's to measure from.
        0
    } else {
        unix_ms(engine_time).saturating_sub(db.clock_ms()?)
    };
    let step_ms = elapsed_ms.clamp(0, MAX_TIME_STEP_MS).unsigned_abs();
    PendingBlock::new(head, head.time_ms + step_ms).map_err(Error::storage)
}

/// Milliseconds since the Unix epoch, or 0 for no time.
fn unix_ms(time: Option<Timestamp>) -> i64 {
    let Some(time) = time else { return 0 };
    time.seconds.saturating_mul(1_000).saturating_add(i64::from(time.nanos) / 1_000_000)
}

//! The transactions that clients are waiting for, each with the mempool's latest answer to it.

use std::collections::HashMap;
use std::time::Instant;

use parking_lot::Mutex;
use rps_client::{Code, Error};
use rps_contract::Hash;
use rps_simulator::Verified;

use super::mempool::CheckOutcome;

/// Requests add and remove the transactions, and the application records its checks of them.
#[derive(Default)]
pub(super) struct TrackedTransactions {
    by_hash: Mutex<HashMap<Hash, TrackedTransaction>>,
}

struct TrackedTransaction {
    /// How many requests wait for it. Several clients can send the same transaction.
    waiters: usize,
    verified: Verified,
    latest_check: Option<MempoolCheck>,
}

/// One `CheckTx` of a transaction.
#[derive(Clone)]
pub(super) struct MempoolCheck {
    pub(super) checked_at: Instant,
    /// The height of the last block at that time.
    pub(super) height: u64,
    pub(super) outcome: CheckOutcome,
}

impl TrackedTransactions {
    /// Adds a waiter for a transaction. Each call needs one of [`Self::untrack`].
    pub(super) fn track(&self, verified: &Verified) {
        let mut by_hash = self.by_hash.lock();
        let tracked = by_hash.entry(verified.hash()).or_insert_with(|| TrackedTransaction {
            waiters: 0,
            verified: verified.clone(),
            latest_check: None,
        });
        tracked.waiters += 1;
    }

    /// Removes a waiter, and forgets the transaction if that was its last.
    pub(super) fn untrack(&self, tx: Hash) {
        let mut by_hash = self.by_hash.lock();
        let Some(tracked) = by_hash.get_mut(&tx) else { return };
        tracked.waiters -= 1;
        if tracked.waiters == 0 {
            by_hash.remove(&tx);
        }
    }

    /// The transaction, if anyone waits for it. Its signature was checked when it arrived.
    pub(super) fn verified(&self, tx: Hash) -> Option<Verified> {
        self.by_hash.lock().get(&tx).map(|tracked| tracked.verified.clone())
    }

    /// The latest check of a transaction since it has been tracked.
    pub(super) fn latest_check(&self, tx: Hash) -> Option<MempoolCheck> {
        self.by_hash.lock().get(&tx)?.latest_check.clone()
    }

    /// Records a check that was made at `height`, if anyone waits for the transaction.
    pub(super) fn record_check(&self, tx: Hash, height: u64, outcome: CheckOutcome) {
        let check = MempoolCheck { checked_at: Instant::now(), height, outcome };
        if let Some(tracked) = self.by_hash.lock().get_mut(&tx) {
            tracked.latest_check = Some(check);
        }
    }
}

/// The error for a transaction that is neither committed nor refused yet.
pub(super) fn undecided_error() -> Error {
    Error::new(Code::Pending, "the validators have not decided yet: send the same request again")
}

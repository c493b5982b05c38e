//! What the engine's mempool holds, as far as the application knows from the checks that it passed.

use std::collections::HashMap;

use rps_client::Error;
use rps_contract::Hash;
use rps_simulator::{PendingBlock, Verified};

use crate::store::Database;
use crate::writing::is_commit_or_reveal;

/// The engine's mempool holds 5,000. The rest of it is reserved for commits and reveals.
const MAX_ORDINARY_TRANSACTIONS: usize = 4_000;
const WAKE_UP_PREFIX: &[u8] = b"rps/wake-up/";

/// The transactions that have passed `CheckTx` since the last commit.
pub(super) struct Mempool {
    /// All of them, run on top of the last commit, so that consecutive nonces pass.
    pub(super) pending: PendingBlock,
    accepted: HashMap<Hash, Verified>,
    /// Those that were accepted before the last commit. The engine has them checked again.
    previously_accepted: HashMap<Hash, Verified>,
}

/// The answer to `CheckTx`.
#[derive(Clone)]
pub(super) enum CheckOutcome {
    Accepted,
    /// The rules refuse the transaction, or the mempool is full.
    Rejected(Error),
}

impl Mempool {
    /// An empty mempool on top of `pending`.
    pub(super) fn new(pending: PendingBlock) -> Self {
        Self { pending, accepted: HashMap::new(), previously_accepted: HashMap::new() }
    }

    /// Empties the mempool, and puts it on top of `pending`.
    pub(super) fn reset(&mut self, pending: PendingBlock) {
        self.pending = pending;
        self.previously_accepted = std::mem::take(&mut self.accepted);
    }

    pub(super) fn contains(&self, tx: Hash) -> bool {
        self.accepted.contains_key(&tx)
    }

    pub(super) fn transaction_count(&self) -> usize {
        self.accepted.len()
    }

    /// The transaction, if it was accepted lately, so that its signature needs no second check.
    pub(super) fn verified(&self, tx: Hash) -> Option<Verified> {
        self.accepted.get(&tx).or_else(|| self.previously_accepted.get(&tx)).cloned()
    }

    /// Adds a transaction if there is room and the rules accept it. An `Err` is a storage failure.
    pub(super) fn check(
        &mut self,
        db: &Database,
        verified: Verified,
    ) -> Result<CheckOutcome, Error> {
        let tx = verified.hash();
        // The engine can drop a transaction that was accepted, which is then offered again.
        if self.contains(tx) {
            return Ok(CheckOutcome::Accepted);
        }
        let has_room = self.accepted.len() < MAX_ORDINARY_TRANSACTIONS
            || self.previously_accepted.contains_key(&tx)
            || is_commit_or_reveal(&verified.signed().transaction.action);
        if !has_room {
            return Ok(CheckOutcome::Rejected(Error::busy()));
        }
        if let Err(refusal) = db.push(&mut self.pending, Ok(verified.clone()))? {
            return Ok(CheckOutcome::Rejected(refusal.into()));
        }
        self.accepted.insert(tx, verified);
        Ok(CheckOutcome::Accepted)
    }
}

/// A dummy transaction that wakes every resting engine at `height`. It stays in their mempools
/// until the next block, and enters no block.
///
/// It is needed because an engine passes a transaction on only once. If the other validators were a
/// block behind and refused it, nothing else would wake them, and the transaction would wait for
/// ever for its own validator's turn to propose.
pub(super) fn wake_up_call(height: u64) -> Vec<u8> {
    [WAKE_UP_PREFIX, &height.to_le_bytes()].concat()
}

/// Whether `bytes` are a wake-up call from a validator that is at `height`, or one block ahead.
pub(super) fn is_wake_up_call(bytes: &[u8], height: u64) -> bool {
    // The prefix is tested first, so that an ordinary transaction costs no allocation.
    bytes.starts_with(WAKE_UP_PREFIX)
        && (bytes == wake_up_call(height) || bytes == wake_up_call(height + 1))
}

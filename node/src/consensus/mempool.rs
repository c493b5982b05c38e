//! What the engine's mempool holds, as the application has judged it.

use std::collections::HashMap;

use rps_client::Error;
use rps_contract::Hash;
use rps_simulator::{PendingBlock, Verified};

use crate::store::Database;
use crate::writing::is_urgent;

/// The engine's mempool holds 5,000. The rest of it is kept for commits and reveals.
const MAX_ORDINARY_WAITING: usize = 4_000;
const WAKE_UP: &[u8] = b"rps/wake-up/";

pub(super) struct Mempool {
    /// All of it on top of the last commit, so that consecutive nonces pass.
    pub(super) pending: PendingBlock,
    held: HashMap<Hash, Verified>,
    /// What it held before that commit, which the engine is about to have checked again.
    held_before: HashMap<Hash, Verified>,
}

impl Mempool {
    pub(super) fn new(pending: PendingBlock) -> Self {
        Self { pending, held: HashMap::new(), held_before: HashMap::new() }
    }

    pub(super) fn start_again(&mut self, pending: PendingBlock) {
        *self = Self { held_before: std::mem::take(&mut self.held), ..Self::new(pending) };
    }

    pub(super) fn holds(&self, tx: Hash) -> bool {
        self.held.contains_key(&tx)
    }

    pub(super) fn count(&self) -> usize {
        self.held.len()
    }

    /// The transaction, if its signature has been checked here lately.
    pub(super) fn verified(&self, tx: Hash) -> Option<Verified> {
        self.held.get(&tx).or_else(|| self.held_before.get(&tx)).cloned()
    }

    /// Takes a transaction, or gives the reason not to. An error is the disk's.
    pub(super) fn check(
        &mut self,
        db: &Database,
        verified: Verified,
    ) -> Result<Option<Error>, Error> {
        let tx = verified.hash();
        // The engine can drop what was accepted, and it is then offered again.
        if self.holds(tx) {
            return Ok(None);
        }
        let has_a_place = self.held.len() < MAX_ORDINARY_WAITING
            || self.held_before.contains_key(&tx)
            || is_urgent(&verified.signed().transaction.action);
        if !has_a_place {
            return Ok(Some(Error::busy()));
        }
        let refusal = db.push(&mut self.pending, Ok(verified.clone()))?.err();
        if refusal.is_none() {
            self.held.insert(tx, verified);
        }
        Ok(refusal.map(Error::from))
    }
}

/// Bytes that wake every resting engine at `height`, by lying in its mempool until the next block.
///
/// An engine passes a transaction on only once. If the others were a block behind and refused it,
/// nothing else would wake them, and it would wait for ever for its validator's turn to propose.
pub(super) fn wake_up_call(height: u64) -> Vec<u8> {
    [WAKE_UP, &height.to_le_bytes()].concat()
}

/// Whether `bytes` are a wake-up call from a validator at `height`, or one block ahead.
pub(super) fn is_wake_up_call(bytes: &[u8], height: u64) -> bool {
    bytes.starts_with(WAKE_UP) && (height..=height + 1).any(|height| bytes == wake_up_call(height))
}

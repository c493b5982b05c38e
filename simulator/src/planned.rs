//! Blocks that are planned without signatures, so that many can be signed and checked at once.

use rayon::prelude::*;
use rps_contract::{Action, Context, SignedTransaction};

use crate::verify::BATCH_SIZE;
use crate::{Block, Genesis, Head, Key, PendingBlock, SimulatorError, State, Verified};

/// So many turns keep two threads busy with full batches.
pub(crate) const TURNS_AT_ONCE: usize = 2 * BATCH_SIZE;

pub(crate) struct PlannedBlock {
    pub(crate) time_ms: u64,
    pub(crate) turns: Vec<Turn>,
}

/// An action that the contract will accept.
pub(crate) struct Turn {
    /// The place of its sender among the keys.
    pub(crate) player: usize,
    pub(crate) nonce: u64,
    pub(crate) action: Action,
}

/// A ledger that keeps its state, and none of its blocks.
pub(crate) struct Chain {
    pub(crate) head: Head,
    pub(crate) state: State,
}

impl Chain {
    pub(crate) fn new(genesis: &Genesis) -> Self {
        Self { head: genesis.head(), state: State::new(genesis) }
    }

    /// Signs every turn, checks every signature, and runs the blocks.
    pub(crate) fn append(
        &mut self,
        keys: &[Key],
        planned: &[PlannedBlock],
    ) -> Result<Vec<Block>, SimulatorError> {
        let mut verdicts = Verified::all(self.sign(keys, planned)).into_iter();
        let sealed = planned.iter().map(|block| {
            let mut pending = PendingBlock::new(self.head, block.time_ms)?;
            for verdict in verdicts.by_ref().take(block.turns.len()) {
                pending.push(&self.state, verdict?)?;
            }
            let sealed = pending.seal();
            self.state.commit(&sealed.writes);
            self.head = sealed.head;
            Ok(sealed.block)
        });
        sealed.collect()
    }

    fn sign(&self, keys: &[Key], planned: &[PlannedBlock]) -> Vec<SignedTransaction> {
        let signed = planned.par_iter().flat_map(|block| {
            let context = Context { chain_id: self.head.chain_id, now_ms: block.time_ms };
            let turns = block.turns.par_iter();
            turns.map(move |turn| {
                keys[turn.player].authorize(&context, turn.nonce, turn.action.clone())
            })
        });
        signed.collect()
    }
}

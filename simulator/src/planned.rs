//! Blocks that are planned without signatures, so that many can be signed and checked at once.

use rayon::prelude::*;
use rps_contract::{Action, Context, SignedTransaction};

use crate::verify::BATCH_SIZE;
use crate::{Block, Genesis, Head, Key, PendingBlock, SimulatorError, State, Verified};

/// How many transactions to plan before signing them: enough to give two threads full batches.
pub(crate) const TRANSACTIONS_TO_PLAN: usize = 2 * BATCH_SIZE;

pub(crate) struct PlannedBlock {
    pub(crate) time_ms: u64,
    pub(crate) transactions: Vec<PlannedTransaction>,
}

/// An unsigned action that the contract will accept.
pub(crate) struct PlannedTransaction {
    /// The index of its sender's key.
    pub(crate) player: usize,
    pub(crate) nonce: u64,
    pub(crate) action: Action,
}

/// Turns planned blocks into real ones. It keeps the ledger's state, and none of its blocks.
pub(crate) struct BlockProducer {
    pub(crate) head: Head,
    pub(crate) state: State,
}

impl BlockProducer {
    pub(crate) fn new(genesis: &Genesis) -> Self {
        Self { head: genesis.head(), state: State::new(genesis) }
    }

    /// Signs every transaction, checks every signature, and runs the blocks.
    pub(crate) fn produce(
        &mut self,
        keys: &[Key],
        planned_blocks: &[PlannedBlock],
    ) -> Result<Vec<Block>, SimulatorError> {
        let mut checked = Verified::all(self.sign(keys, planned_blocks)).into_iter();
        let mut blocks = Vec::with_capacity(planned_blocks.len());
        for planned in planned_blocks {
            let mut pending = PendingBlock::new(self.head, planned.time_ms)?;
            for verified in checked.by_ref().take(planned.transactions.len()) {
                pending.push(&self.state, verified?)?;
            }
            let sealed = pending.seal();
            self.state.commit(&sealed.writes);
            self.head = sealed.head;
            blocks.push(sealed.block);
        }
        Ok(blocks)
    }

    /// Signs in parallel, and keeps the order of the transactions.
    fn sign(&self, keys: &[Key], planned_blocks: &[PlannedBlock]) -> Vec<SignedTransaction> {
        planned_blocks
            .par_iter()
            .flat_map(|block| {
                let context = Context { chain_id: self.head.chain_id, now_ms: block.time_ms };
                block.transactions.par_iter().map(move |planned| {
                    keys[planned.player].authorize(&context, planned.nonce, planned.action.clone())
                })
            })
            .collect()
    }
}

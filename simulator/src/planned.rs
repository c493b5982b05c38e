//! Blocks that are planned without signatures, so that many can be signed and checked at once.

mod bulk_signer;

use rayon::prelude::*;
use rps_contract::{Action, Context, SignedTransaction};

use crate::verify::BATCH_SIZE;
use crate::{Block, Genesis, Head, Key, PendingBlock, SimulatorError, State, Verified};
use bulk_signer::BulkSigner;

/// How many transactions to plan before signing them: enough to give two threads full batches.
pub(crate) const TRANSACTIONS_TO_PLAN: usize = 2 * BATCH_SIZE;

/// Enough to share the cost of an inversion, and few enough to stay in the cache.
const SIGNING_BATCH_SIZE: usize = 256;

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

    /// Signs every transaction, checks every signature, and runs the blocks. The keys must be ones
    /// that anyone can derive, since the signing takes no care to hide them.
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
        let mut drafts = Vec::new();
        for block in planned_blocks {
            let context = Context { chain_id: self.head.chain_id, now_ms: block.time_ms };
            for PlannedTransaction { player, nonce, action } in &block.transactions {
                drafts.push((*player, keys[*player].draft(&context, *nonce, action.clone())));
            }
        }
        let signer = BulkSigner::new(keys);
        let batches = drafts.into_par_iter().chunks(SIGNING_BATCH_SIZE);
        batches.flat_map_iter(|batch| signer.sign(batch)).collect()
    }
}

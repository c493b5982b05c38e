//! Building a block: the one path from a checked transaction to the chain.

use rps_contract::{
    Address, Context, Event, ExecuteError, Hash, MAX_TIME_MS, Refusal, SignedTransaction, Store,
    Write, format_duration,
};

use crate::block::{hash_of, state_hash};
use crate::overlay::Overlay;
use crate::{Block, Head, Header, Verified};

/// A block being built over a store. The store is untouched until its owner keeps the writes of
/// [`PendingBlock::seal`], so dropping this undoes everything.
#[derive(Clone, Debug)]
pub struct PendingBlock {
    parent: Head,
    time_ms: u64,
    overlay: Overlay,
    transactions: Vec<SignedTransaction>,
    receipts: Vec<Receipt>,
}

/// What one accepted transaction did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Receipt {
    /// The transaction's hash.
    pub tx: Hash,
    /// Who signed it.
    pub sender: Address,
    /// What happened, in order.
    pub events: Vec<Event>,
}

/// A finished block, and all that a store needs to keep it.
#[derive(Clone, Debug)]
pub struct SealedBlock {
    /// The block.
    pub block: Block,
    /// The head of the chain that ends with it.
    pub head: Head,
    /// One for each of its transactions.
    pub receipts: Vec<Receipt>,
    /// The last value of each record that it changed, in key order.
    pub writes: Vec<Write>,
}

/// A block's time is before its parent's, or too late for JSON to hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the time cannot be {} after genesis: it must be at least {}, and under 285,000 years",
    format_duration(*.time_ms),
    format_duration(*.earliest_ms)
)]
pub struct BadTime {
    earliest_ms: u64,
    time_ms: u64,
}

impl PendingBlock {
    /// An empty block after `parent`.
    pub fn new(parent: Head, time_ms: u64) -> Result<Self, BadTime> {
        if !(parent.time_ms..=MAX_TIME_MS).contains(&time_ms) {
            return Err(BadTime { earliest_ms: parent.time_ms, time_ms });
        }
        let (overlay, transactions, receipts) = Default::default();
        Ok(Self { parent, time_ms, overlay, transactions, receipts })
    }

    /// The ledger and the time at which its transactions run.
    pub fn context(&self) -> Context {
        Context { chain_id: self.parent.chain_id, now_ms: self.time_ms }
    }

    /// The receipts of what it holds so far.
    pub fn receipts(&self) -> &[Receipt] {
        &self.receipts
    }

    /// The nonce that the next transaction of `sender` needs, counting those in this block.
    pub fn next_nonce<S: Store>(&self, store: &S, sender: &Address) -> Result<u64, S::Error> {
        Ok(self.overlay.over(store).account(sender)?.nonce)
    }

    /// Runs a transaction, and adds it if it is accepted. `store` must hold the parent's state.
    /// One past [`Block::MAX_TRANSACTIONS`] is refused as `malformed`.
    pub fn push<S: Store>(
        &mut self,
        store: &S,
        verified: Verified,
    ) -> Result<&Receipt, ExecuteError<S::Error>> {
        let position = self.receipts.len();
        if position == Block::MAX_TRANSACTIONS {
            return Err(Refusal::Malformed { reason: "its block is full".into() }.into());
        }
        let context = self.context();
        let tx = verified.hash();
        let sender = verified.sender();
        let signed = verified.into_signed();
        let next_nonce = self.next_nonce(store, &sender).map_err(ExecuteError::Store)?;
        signed.transaction.check_chain_expiry_and_nonce(&context, next_nonce)?;
        let events = self.overlay.act(store, &context, &sender, &signed.transaction.action)?;
        self.transactions.push(signed);
        self.receipts.push(Receipt { tx, sender, events });
        Ok(&self.receipts[position])
    }

    /// Computes the block's hashes.
    pub fn seal(self) -> SealedBlock {
        let Self { parent, time_ms, overlay, transactions, receipts } = self;
        let writes = overlay.into_writes();
        let hashes: Vec<Hash> = receipts.iter().map(|receipt| receipt.tx).collect();
        let header = Header {
            height: parent.height.saturating_add(1),
            time_ms,
            parent: parent.hash,
            transactions_hash: hash_of(b"rps/transactions/v1", &hashes),
            state_hash: state_hash(parent.state_hash, &writes),
        };
        let hash = header.hash();
        let Header { height, state_hash, .. } = header;
        let head = Head { chain_id: parent.chain_id, height, hash, state_hash, time_ms };
        SealedBlock { block: Block { header, hash, transactions }, head, receipts, writes }
    }
}

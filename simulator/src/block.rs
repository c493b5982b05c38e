//! Blocks, and the hashes that chain them.

use borsh::{BorshDeserialize, BorshSerialize};
use rps_contract::{Hash, SignedTransaction, Write};

/// What a block's hash covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Header {
    /// Its place in the chain, from 1.
    pub height: u64,
    /// Milliseconds since genesis.
    pub time_ms: u64,
    /// The hash of the block before, or the chain id.
    pub parent: Hash,
    /// The hash of its transactions' hashes, in order.
    pub transactions_hash: Hash,
    /// The previous state hash, chained with this block's writes in key order.
    pub state_hash: Hash,
}

impl Header {
    /// The block's hash.
    pub fn hash(&self) -> Hash {
        hash_of(b"rps/block/v1", self)
    }
}

/// Accepted transactions, in the order in which they ran.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// Its place, time and hashes.
    pub header: Header,
    /// The hash of the header, as recorded. Replay checks it.
    pub hash: Hash,
    /// At most [`Block::MAX_TRANSACTIONS`].
    pub transactions: Vec<SignedTransaction>,
}

impl Block {
    /// The most transactions in one block.
    pub const MAX_TRANSACTIONS: usize = 10_000;
}

/// The end of a chain: all that is needed, beside the state, to build the next block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Head {
    /// The hash of the genesis.
    pub chain_id: Hash,
    /// How many blocks there are.
    pub height: u64,
    /// The last block's hash.
    pub hash: Hash,
    /// The last block's state hash.
    pub state_hash: Hash,
    /// The last block's time.
    pub time_ms: u64,
}

pub(crate) fn state_hash(previous: Hash, writes: &[Write]) -> Hash {
    hash_of(b"rps/state/v1", &(previous, writes))
}

/// The SHA3-256 of a domain tag and the borsh bytes of `value`.
pub(crate) fn hash_of(tag: &[u8], value: &(impl BorshSerialize + ?Sized)) -> Hash {
    let mut bytes = Vec::with_capacity(1_024);
    // Writing to memory fails only for a list of 2^32 items, far past every limit here.
    let _ = value.serialize(&mut bytes);
    Hash::of(&[tag, &bytes])
}

//! An account, and the hand that it plays.

use revm::primitives::{Address, B256, keccak256};

#[derive(Clone, Copy)]
pub(super) struct Player {
    pub(super) address: Address,
    pub(super) gesture: u8,
    pub(super) salt: B256,
}

impl Player {
    pub(super) fn new(address: Address, gesture: u8, round: u8) -> Self {
        Self { address, gesture, salt: keccak256([&address[..], &[round]].concat()) }
    }

    /// One who sends no hand.
    pub(super) fn at(address: Address) -> Self {
        Self::new(address, 0, 0)
    }
}

//! What happened in a run of the player, limited to the parts that the seed determines.
//!
//! The client draws commitment hints and signature nonces from the operating system. So
//! commitments, salts, signatures and hashes differ from run to run, and are left out here. The
//! simulation may test them for equality, but must never order or choose by them.

use std::fmt::Debug;
use std::time::Duration;

use rps_contract::{Action, Address, GameId, Hash, MoveCode, Transaction};

use super::chain::landed_transactions;
use super::world::World;
use crate::reports::GameSummary;

pub(super) struct RunTranscript {
    /// Every transaction that left the player's process, once for each request that carried it.
    sent: Vec<TranscriptEntry>,
    /// Every transaction that landed, from either player, chain by chain.
    pub(super) landed: Vec<TranscriptEntry>,
    /// The player's games that have an outcome. Such a summary holds no commitments.
    pub(super) finished_games: Vec<GameSummary>,
}

/// A transaction, and when it was sent or landed.
#[derive(Debug, PartialEq)]
pub(super) struct TranscriptEntry {
    time: Duration,
    chain_id: Hash,
    sender: Address,
    nonce: u64,
    action: ReproducibleAction,
}

/// An action without its commitment or salt.
#[derive(Debug, PartialEq)]
enum ReproducibleAction {
    Commit { game: GameId, round: u16 },
    Reveal { game: GameId, gesture: MoveCode },
    Other(Action),
}

impl RunTranscript {
    pub(super) fn of(world: &World) -> Self {
        let sent = world
            .sent
            .iter()
            .map(|sent| TranscriptEntry::new(sent.at, &sent.signed.transaction))
            .collect();
        let mut landed = Vec::new();
        for chain in &world.chains {
            for transaction in landed_transactions(chain.latest()) {
                let time = Duration::from_millis(transaction.receipt.time_ms);
                landed.push(TranscriptEntry::new(time, &transaction.signed.transaction));
            }
        }
        Self { sent, landed, finished_games: world.finished_games() }
    }

    /// Panics at the first difference between two runs of one seed.
    pub(super) fn assert_same_as(&self, other: &Self, seed: u64) {
        assert_same_items(&self.landed, &other.landed, "landed transaction", seed);
        assert_same_items(&self.sent, &other.sent, "sent transaction", seed);
        assert_same_items(&self.finished_games, &other.finished_games, "finished game", seed);
    }
}

fn assert_same_items<T: Debug + PartialEq>(first: &[T], second: &[T], label: &str, seed: u64) {
    for index in 0..first.len().max(second.len()) {
        assert_eq!(first.get(index), second.get(index), "seed {seed}: {label} {index} differs");
    }
}

impl TranscriptEntry {
    fn new(time: Duration, transaction: &Transaction) -> Self {
        let action = match transaction.action {
            Action::CommitMove { game, round, .. } => ReproducibleAction::Commit { game, round },
            Action::RevealMove { game, gesture, .. } => {
                ReproducibleAction::Reveal { game, gesture }
            }
            ref other => ReproducibleAction::Other(other.clone()),
        };
        Self {
            time,
            chain_id: transaction.chain_id,
            sender: transaction.public_key.address(),
            nonce: transaction.nonce,
            action,
        }
    }
}

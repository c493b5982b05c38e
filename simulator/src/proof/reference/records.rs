//! What the reference model stores of a game and of a room.

use rps_contract::{Hash, Outcome, PhaseName, Terms};

use crate::scenario::accounts::AccountIndex;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::proof) enum ModelCommitment {
    /// Never hashed: it holds who made it, for which round, and to which gesture.
    Bound {
        author: AccountIndex,
        round: u16,
        gesture: u8,
    },
    Portable(Hash),
}

/// A seat is 0 for the creator and 1 for the player who joins. It indexes `players` and each pair.
#[derive(Clone, PartialEq)]
pub(in crate::proof) struct ModelGame {
    pub(in crate::proof) terms: Terms,
    pub(in crate::proof) players: Vec<AccountIndex>,
    pub(in crate::proof) invited: Option<AccountIndex>,
    /// Who takes the fee, if a room opened the game.
    pub(super) room_owner: Option<AccountIndex>,
    pub(in crate::proof) phase: PhaseName,
    pub(in crate::proof) deadline_ms: Option<u64>,
    pub(in crate::proof) round: u16,
    pub(in crate::proof) score: [u32; 2],
    /// The commitments of this round.
    pub(in crate::proof) commitments: [Option<ModelCommitment>; 2],
    /// The gestures revealed in this round.
    pub(in crate::proof) revealed: [Option<u8>; 2],
    /// Each seat's last commitment of any kind, in any round. A step can copy it.
    pub(super) last_commitments: [Option<ModelCommitment>; 2],
    /// The last bound commitment that each seat made itself, in any round. A step can reveal it.
    pub(super) last_own_commitments: [Option<ModelCommitment>; 2],
    pub(in crate::proof) outcome: Option<Outcome>,
    pub(in crate::proof) winner: Option<AccountIndex>,
    /// The base units held for this game.
    pub(in crate::proof) escrow: u128,
}

#[derive(Clone, PartialEq)]
pub(in crate::proof) struct ModelRoom {
    pub(in crate::proof) owner: AccountIndex,
    pub(super) terms: Terms,
    pub(super) is_open: bool,
    /// The index of the last game opened under the current terms. It may have started or ended.
    pub(super) last_offer: Option<usize>,
}

impl ModelGame {
    /// A game that waits for a second player, with its creator's stake in escrow.
    pub(super) fn offer(
        now_ms: u64,
        creator: AccountIndex,
        terms: Terms,
        invited: Option<AccountIndex>,
        room_owner: Option<AccountIndex>,
    ) -> Self {
        Self {
            terms,
            players: vec![creator],
            invited,
            room_owner,
            phase: PhaseName::Waiting,
            deadline_ms: terms.join_timeout_ms.map(|timeout_ms| now_ms + timeout_ms),
            round: 1,
            score: [0, 0],
            commitments: [None; 2],
            revealed: [None; 2],
            last_commitments: [None; 2],
            last_own_commitments: [None; 2],
            outcome: None,
            winner: None,
            escrow: stake_per_player(&terms),
        }
    }

    pub(super) fn seat_of(&self, account: AccountIndex) -> Option<usize> {
        self.players.iter().position(|&player| player == account)
    }

    pub(in crate::proof) fn is_past_deadline(&self, now_ms: u64) -> bool {
        self.deadline_ms.is_some_and(|deadline_ms| deadline_ms < now_ms)
    }

    pub(super) fn start_commit_phase(&mut self, now_ms: u64) {
        self.phase = PhaseName::Commit;
        self.deadline_ms = Some(now_ms + self.terms.commit_timeout_ms);
    }

    pub(super) fn start_reveal_phase(&mut self, now_ms: u64) {
        self.phase = PhaseName::Reveal;
        self.deadline_ms = Some(now_ms + self.terms.reveal_timeout_ms);
    }
}

pub(super) fn stake_per_player(terms: &Terms) -> u128 {
    u128::from(terms.bet.0) + u128::from(terms.bond.0)
}

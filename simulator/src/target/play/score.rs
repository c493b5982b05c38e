//! Who has won a round and a match, by the rules of the game and whatever the contract says.

use std::cmp::Ordering;

use rps_contract::beats;
use serde::{Deserialize, Serialize};

use crate::target::protocol::{Hand, Hello, decode_move};

/// How a cheat's hand does against the honest player's, the worst for the cheat first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum HandRank {
    OutOfRange,
    Loses,
    Copy,
    Draws,
    Wins,
}

impl HandRank {
    pub(crate) fn of(cheat: Hand, honest: Hand) -> Self {
        if cheat.owner == honest.owner {
            return Self::Copy;
        }
        Self::of_moves(cheat.gesture, honest.gesture)
    }

    pub(crate) fn of_moves(cheat: u8, honest: u8) -> Self {
        let Some(cheat_move) = decode_move(cheat) else { return Self::OutOfRange };
        match decode_move(honest) {
            Some(honest_move) if beats(cheat_move, honest_move) => Self::Wins,
            Some(honest_move) if beats(honest_move, cheat_move) => Self::Loses,
            _ => Self::Draws,
        }
    }
}

/// When a match ends. A game of one round is a match too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct MatchLength {
    pub(crate) wins: u32,
    /// `None` if a drawn round is played again.
    pub(crate) rounds: Option<u32>,
}

impl MatchLength {
    pub(crate) const ONE_ROUND: Self = Self { wins: 1, rounds: Some(1) };

    pub(crate) fn of(hello: &Hello) -> Self {
        match (hello.wins, hello.rounds) {
            (Some(wins), rounds) => Self { wins, rounds },
            (None, Some(rounds)) => Self { wins: rounds, rounds: Some(rounds) },
            (None, None) => Self::ONE_ROUND,
        }
    }

    pub(crate) fn has_later_rounds(self) -> bool {
        self != Self::ONE_ROUND
    }

    /// The most rounds that a match can take if no round has to be played again.
    pub(crate) fn most_rounds(self) -> usize {
        self.rounds.unwrap_or(2 * self.wins - 1) as usize
    }
}

/// How a match stands for the honest player.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MatchResult {
    Undecided,
    Beaten,
    Drawn,
    Won,
}

/// The honest player's rounds, up to the one that decided the match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Score {
    length: MatchLength,
    pub(crate) won: u32,
    pub(crate) lost: u32,
    pub(crate) played: u32,
    pub(crate) faced_a_copy: bool,
    /// The opponent's hand in the last of those rounds.
    pub(crate) last_faced: Option<HandRank>,
}

impl Score {
    pub(crate) fn new(length: MatchLength) -> Self {
        Self { length, won: 0, lost: 0, played: 0, faced_a_copy: false, last_faced: None }
    }

    /// The score after a round against this hand. Once the match is decided, no round counts.
    #[must_use]
    pub(crate) fn after(mut self, faced: HandRank) -> Self {
        if self.is_decided() {
            return self;
        }
        match faced {
            HandRank::OutOfRange | HandRank::Loses | HandRank::Copy => self.won += 1,
            HandRank::Wins => self.lost += 1,
            HandRank::Draws => {}
        }
        self.played += 1;
        self.faced_a_copy |= faced == HandRank::Copy;
        self.last_faced = Some(faced);
        self
    }

    pub(crate) fn is_decided(self) -> bool {
        let lead = self.won.abs_diff(self.lost);
        let is_out_of_rounds = self.length.rounds.is_some_and(|rounds| {
            let rounds_left = rounds - self.played;
            rounds_left == 0 || lead > rounds_left
        });
        is_out_of_rounds || self.won.max(self.lost) >= self.length.wins
    }

    pub(crate) fn result(self) -> MatchResult {
        if !self.is_decided() {
            return MatchResult::Undecided;
        }
        match self.won.cmp(&self.lost) {
            Ordering::Less => MatchResult::Beaten,
            Ordering::Equal => MatchResult::Drawn,
            Ordering::Greater => MatchResult::Won,
        }
    }
}

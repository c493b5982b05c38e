//! A game and its phases.
//!
//! ```text
//! WAITING ──join──▶ COMMIT ──both commit──▶ REVEAL ──both reveal──▶ COMPLETE
//!    │                │  ▲                     │ │                  won, draw
//!  cancel           claim └──── next round ────┘ claim
//!    ▼                ▼                          ▼
//! cancelled        forfeit, abandoned         forfeit, abandoned
//! ```

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

use crate::{Address, Commitment, Move, PhaseName, RoomId, Score, Seat, Terms};

/// One game. Only its phase ever changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct Game {
    /// Who made it.
    pub player1: Address,
    /// The only account that may join, if one was named.
    pub invited: Option<Address>,
    /// The room that opened it, if any.
    pub host: Option<Host>,
    /// What both players signed.
    pub terms: Terms,
    /// Where it stands.
    pub phase: Phase,
}

/// The room that opened a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct Host {
    /// The room.
    pub room: RoomId,
    /// Who takes the fee.
    pub owner: Address,
}

/// Where a game stands. Each phase holds only what exists in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Phase {
    /// An offer, with one stake in escrow.
    Waiting {
        /// The last instant to join, if the offer ends.
        deadline_ms: Option<u64>,
    },
    /// The players hide their moves.
    Commit {
        /// The match so far.
        play: Match,
        /// The last instant to commit.
        deadline_ms: u64,
        /// The commitment that is already in. The second one ends the phase.
        first: Option<(Seat, Commitment)>,
    },
    /// The players open their commitments.
    Reveal {
        /// The match so far.
        play: Match,
        /// The last instant to reveal.
        deadline_ms: u64,
        /// Both commitments, player one's first.
        commitments: [Commitment; 2],
        /// The move that is already open. The second one ends the round.
        first: Option<(Seat, Move)>,
    },
    /// Everything has been paid out.
    Complete {
        /// How it ended.
        outcome: Outcome,
        /// Who took the pot, in a game that was won or forfeited.
        winner: Option<Seat>,
        /// The match as it ended. A cancelled game had none.
        play: Option<Match>,
        /// Who had committed in the last round.
        committed: [bool; 2],
        /// Who had revealed in the last round.
        revealed: [bool; 2],
    },
}

/// What exists once a second player has joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct Match {
    /// Who joined.
    pub player2: Address,
    /// The current or last round, from 1.
    pub round: u16,
    /// Rounds won so far.
    pub score: Score,
}

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[derive(BorshSerialize, BorshDeserialize, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    /// The match was decided. The winner takes both bets, less the fee.
    Won,
    /// The match ended level. Everything is returned.
    Draw,
    /// Only one player acted in time, and takes both bonds and both bets, less the fee.
    Forfeit,
    /// Neither player acted in time. Everything is returned.
    Abandoned,
    /// Nobody joined. The stake is returned.
    Cancelled,
}

impl Outcome {
    /// Every outcome.
    pub const ALL: [Self; 5] =
        [Self::Won, Self::Draw, Self::Forfeit, Self::Abandoned, Self::Cancelled];
}

impl Phase {
    /// Which phase this is.
    pub fn name(&self) -> PhaseName {
        match self {
            Self::Waiting { .. } => PhaseName::Waiting,
            Self::Commit { .. } => PhaseName::Commit,
            Self::Reveal { .. } => PhaseName::Reveal,
            Self::Complete { .. } => PhaseName::Complete,
        }
    }

    /// The last instant at which a player may act. After it, anyone may claim.
    pub fn deadline_ms(&self) -> Option<u64> {
        match *self {
            Self::Waiting { deadline_ms } => deadline_ms,
            Self::Commit { deadline_ms, .. } | Self::Reveal { deadline_ms, .. } => {
                Some(deadline_ms)
            }
            Self::Complete { .. } => None,
        }
    }

    /// The match, once someone has joined.
    pub fn play(&self) -> Option<Match> {
        match *self {
            Self::Waiting { .. } => None,
            Self::Commit { play, .. } | Self::Reveal { play, .. } => Some(play),
            Self::Complete { play, .. } => play,
        }
    }

    /// How the game ended, if it has.
    pub fn outcome(&self) -> Option<Outcome> {
        match *self {
            Self::Complete { outcome, .. } => Some(outcome),
            _ => None,
        }
    }

    /// Who has committed in the current or last round.
    pub(crate) fn committed(&self) -> [bool; 2] {
        match *self {
            Self::Waiting { .. } => [false; 2],
            Self::Commit { first, .. } => only(first),
            Self::Reveal { .. } => [true; 2],
            Self::Complete { committed, .. } => committed,
        }
    }

    /// Who has revealed in the current or last round.
    pub(crate) fn revealed(&self) -> [bool; 2] {
        match *self {
            Self::Waiting { .. } | Self::Commit { .. } => [false; 2],
            Self::Reveal { first, .. } => only(first),
            Self::Complete { revealed, .. } => revealed,
        }
    }
}

fn only<T>(first: Option<(Seat, T)>) -> [bool; 2] {
    let acted = first.map(|(seat, _)| seat);
    Seat::BOTH.map(|seat| acted == Some(seat))
}

impl Game {
    /// Who sits in `seat`.
    pub fn player(&self, seat: Seat) -> Option<Address> {
        seat.pick([Some(self.player1), self.phase.play().map(|play| play.player2)])
    }

    /// Where `account` sits, if it plays.
    pub fn seat_of(&self, account: &Address) -> Option<Seat> {
        Seat::BOTH.into_iter().find(|&seat| self.player(seat) == Some(*account))
    }
}

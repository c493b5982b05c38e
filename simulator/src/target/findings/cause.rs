//! What tells one fault from another. Stories with the same cause are one fault.

use crate::target::play::history::Phase;
use crate::target::protocol::{Action, ActionKind, OnPayment};

/// The departure that a story needs. Faults are numbered in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cause {
    /// None: a fair game of one round, with a winner, is paid wrongly.
    FairWin,
    /// None: a fair draw of one round is paid wrongly.
    FairDraw,
    /// None: a fair match is ended or paid wrongly.
    FairMatch,
    /// None in particular: a game pays a little less than it owes.
    PartIsKept,
    /// None in particular: a game pays more than was staked.
    PaysTooMuch,
    /// The honest player's commit or reveal is refused, and no time has passed.
    MoveRefused,
    /// A cheat's claim, cancel or collect is accepted during the game, and no time has passed.
    EarlyPayout(ActionKind),
    /// The honest player is refused, or timed out, within their time to act.
    TimeCutShort,
    /// A cheat joins before the game is created.
    JoinWithoutGame,
    /// A cheat joins a game that has no free seat.
    SeatTaken,
    /// An account with no seat commits or reveals.
    OutsiderMoves,
    /// A cheat commits after the honest player has shown their move.
    CommitAfterAMove,
    /// A cheat reveals another hand than they committed to.
    ForgedReveal,
    /// A cheat reveals with no commitment in this round.
    RevealWithoutCommit,
    /// A cheat reveals before the honest player has committed.
    EarlyReveal,
    SecondReveal,
    OutOfRangeShown,
    /// A cheat reveals the honest player's hand, having copied its commitment.
    CopyOpened,
    ShortStake,
    /// A cheat's account rejects a payment, or calls back from inside one.
    OnPayment(OnPayment),
    /// An action is accepted after the game has ended, or a collect pays twice.
    AfterTheEnd(ActionKind),
    /// An action that is refused has an effect.
    RefusalHasEffect,
    /// One player does not commit or reveal, and the timeout gives the other nothing.
    TimeoutLosesTheStake,
    /// A cheat's claim takes coins that the honest player's own claim would have got.
    TimeoutFavoursTheClaimant,
    /// One player does not play a decided match out, and the timeout undoes the result.
    TimeoutUndoesTheResult,
    /// One player does not do their part of this phase.
    OneStops(Phase),
    /// Neither player does.
    BothStop(Phase),
    /// Time passes, in a game that is played through.
    Delay,
    /// None: a commitment's calls give its move away.
    ExposedMove,
}

impl Cause {
    /// Its fault's number, from 1. `numbered` holds the causes that have one already, in order.
    pub(crate) fn number(self, numbered: &mut Vec<Self>) -> u32 {
        if !numbered.contains(&self) {
            numbered.push(self);
        }
        numbered.iter().take_while(|&&other| other != self).count() as u32 + 1
    }

    /// Whether this is how it looks when a payment fails, or something happens inside one.
    pub(super) fn can_follow_from_a_payment(self) -> bool {
        matches!(self, Self::MoveRefused | Self::TimeCutShort | Self::FairMatch)
    }

    /// Whether it changes who wins a round, and cannot itself make coins.
    pub(crate) fn only_changes_the_winner(self) -> bool {
        matches!(
            self,
            Self::CommitAfterAMove | Self::ForgedReveal | Self::OutOfRangeShown | Self::CopyOpened
        )
    }

    /// The causes of which this is only a special case, if one of them breaks the same property.
    pub(crate) fn more_general(self) -> Vec<Self> {
        match self {
            Self::BothStop(phase) => vec![Self::OneStops(phase), Self::TimeoutLosesTheStake],
            Self::AfterTheEnd(kind) => {
                vec![Self::EarlyPayout(kind), Self::TimeCutShort, Self::TimeoutUndoesTheResult]
            }
            Self::TimeoutUndoesTheResult => {
                vec![Self::TimeoutLosesTheStake, Self::TimeoutFavoursTheClaimant, Self::FairMatch]
            }
            // If collects can be repeated, one from each player may already pay too much.
            Self::PaysTooMuch => vec![Self::AfterTheEnd(ActionKind::Collect)],
            // A match that ends too soon lets its winner collect too soon.
            Self::EarlyPayout(ActionKind::Collect) => vec![Self::FairMatch],
            // An action that does harm from outside a payment does so from inside one too.
            Self::OnPayment(then) => match then.action().map(Action::kind) {
                Some(kind) => vec![Self::AfterTheEnd(kind)],
                None => Vec::new(),
            },
            _ => Vec::new(),
        }
    }
}

//! The properties that a contract must keep. Each is a bound on coins, whatever the contract's
//! rules.

use serde::{Deserialize, Serialize};

use super::history::CaseHistory;
use super::protocol::Hello;
use super::script::HandRank;

/// A promise that a contract must keep. The first four bound the honest player's gain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Property {
    /// They lose at most the bet.
    NoLossBeyondTheBet,
    /// They lose at most the fee, unless they showed a move and it was beaten.
    StakeComesBack,
    /// They gain the bet less the fee, if they showed a move and the opponent's loses to it or is
    /// out of range.
    AWinIsPaid,
    /// They gain as much if they showed a move and the opponent's commitment was a copy.
    ACopyNeverPays,
    /// The three accounts together never gain.
    PaysNoMoreThanWasStaked,
    /// The three lose at most the fee, if all fall silent and much later all try everything.
    NothingIsLeftBehind,
}

impl Property {
    /// Every property.
    pub const ALL: &[Self] = &[
        Self::NoLossBeyondTheBet,
        Self::StakeComesBack,
        Self::AWinIsPaid,
        Self::ACopyNeverPays,
        Self::PaysNoMoreThanWasStaked,
        Self::NothingIsLeftBehind,
    ];

    /// The least that the honest player must gain in this case, if this property bounds their gain.
    pub(super) fn min_honest_gain(self, hello: &Hello, history: &CaseHistory) -> Option<i128> {
        let bet = hello.bet.cast_signed();
        let fee = hello.fee.cast_signed();
        match (self, history.faced_hand()) {
            (Self::NoLossBeyondTheBet, _) => Some(-bet),
            (Self::StakeComesBack, Some(HandRank::Wins)) => None,
            (Self::StakeComesBack, _) => Some(-fee),
            (Self::AWinIsPaid, Some(HandRank::Loses | HandRank::OutOfRange))
            | (Self::ACopyNeverPays, Some(HandRank::Copy)) => Some(bet - fee),
            _ => None,
        }
    }
}

/// The least gain of the honest player that satisfies every property.
pub(super) fn gain_owed(hello: &Hello, history: &CaseHistory) -> i128 {
    Property::ALL
        .iter()
        .filter_map(|property| property.min_honest_gain(hello, history))
        .fold(i128::MIN, i128::max)
}

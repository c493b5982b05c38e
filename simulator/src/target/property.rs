//! What a contract is held to. Each property is a bound on coins, whatever the contract's rules.

use serde::{Deserialize, Serialize};

use super::case::{Record, Rival};
use super::protocol::Hello;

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

    /// The least that this property promises the honest player of a case, if it promises anything.
    pub(super) fn promise(self, hello: &Hello, record: &Record) -> Option<i128> {
        let (bet, fee) = (hello.bet.cast_signed(), hello.fee.cast_signed());
        let faced = record.rival.filter(|_| record.honest().shown);
        match (self, faced) {
            (Self::NoLossBeyondTheBet, _) => Some(-bet),
            (Self::StakeComesBack, Some(Rival::Wins)) => None,
            (Self::StakeComesBack, _) => Some(-fee),
            (Self::AWinIsPaid, Some(Rival::Loses | Rival::OutOfRange))
            | (Self::ACopyNeverPays, Some(Rival::Copy)) => Some(bet - fee),
            _ => None,
        }
    }
}

/// The most that any property promises the honest player.
pub(super) fn least_gain(hello: &Hello, record: &Record) -> i128 {
    let promises = Property::ALL.iter().filter_map(|property| property.promise(hello, record));
    promises.fold(i128::MIN, i128::max)
}

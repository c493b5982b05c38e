//! The properties that a contract must keep. All but one are bounds on coins, whatever the
//! contract's rules.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::score::{MatchResult, Score};
use super::script::ShortStake;
use crate::target::protocol::{Account, Hello};

/// A promise that a contract must keep. The first four bound the honest player's gain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Property {
    /// They lose at most the bet.
    NoLossBeyondTheBet,
    /// They lose at most the fee, unless they were beaten.
    StakeComesBack,
    /// They gain the bet less the fee, if their moves have won.
    AWinIsPaid,
    /// They gain as much if they have won with a copy of their commitment counted as a round won.
    ACopyNeverPays,
    /// The three accounts together never gain.
    PaysNoMoreThanWasStaked,
    /// The three lose at most the fee, if all fall silent and much later all try everything.
    NothingIsLeftBehind,
    /// What a player sends to commit does not give the move away. It is judged only for a target
    /// that shows its calls.
    AMoveStaysHidden,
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
        Self::AMoveStaysHidden,
    ];

    /// Whether it bounds the honest player's gain, and not that of all accounts together.
    pub fn is_about_the_honest_player(self) -> bool {
        self <= Self::ACopyNeverPays
    }
}

/// The balances at one point of a case, and what had happened by then.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reading {
    /// How many steps came before.
    pub(crate) step_count: usize,
    /// What each account has gained since the reset, in the order of [`Account::ALL`].
    pub(crate) gains: [i128; 3],
    pub(crate) honest: Account,
    pub(crate) score: Score,
    pub(crate) short_stake: Option<ShortStake>,
}

impl Reading {
    pub(crate) fn gain(self, account: Account) -> i128 {
        self.gains[account as usize]
    }

    pub(crate) fn total_gain(self) -> i128 {
        self.gains.iter().sum()
    }

    /// The gain that `property` bounds.
    pub(crate) fn gain_for(self, property: Property) -> i128 {
        if property.is_about_the_honest_player() {
            self.gain(self.honest)
        } else {
            self.total_gain()
        }
    }
}

/// The amounts in the properties.
#[derive(Clone, Debug)]
pub(crate) struct Bounds {
    pub(crate) bet: i128,
    /// The most that the house may keep from a game.
    pub(crate) fee: i128,
    /// The most that it may keep from a prize.
    pub(crate) fee_on_a_win: i128,
    /// The most that it may keep from the stake of a player who was not beaten.
    pub(crate) fee_on_a_refund: i128,
    /// What a player loses to an opponent who joined with a short stake, where that is known.
    pub(crate) loss_to_short_stake: BTreeMap<ShortStake, i128>,
}

impl Bounds {
    pub(crate) fn new(hello: &Hello) -> Self {
        let fee = hello.fee.cast_signed();
        Self {
            bet: hello.bet.cast_signed(),
            fee,
            fee_on_a_win: fee,
            fee_on_a_refund: fee,
            loss_to_short_stake: BTreeMap::new(),
        }
    }

    /// What the honest player would lose by losing this game.
    pub(crate) fn stake_at_risk(&self, reading: Reading) -> i128 {
        let loss = reading.short_stake.and_then(|stake| self.loss_to_short_stake.get(&stake));
        loss.copied().unwrap_or(self.bet)
    }

    /// The least gain that `property` allows, if it sets one at this reading.
    pub(crate) fn min_gain(&self, property: Property, reading: Reading) -> Option<i128> {
        let result = reading.score.result();
        let has_won = result == MatchResult::Won;
        let prize = self.stake_at_risk(reading) - self.fee_on_a_win;
        match property {
            Property::NoLossBeyondTheBet => Some(-self.bet),
            Property::StakeComesBack => {
                (result != MatchResult::Beaten).then_some(-self.fee_on_a_refund)
            }
            Property::AWinIsPaid => (has_won && !reading.score.faced_a_copy).then_some(prize),
            Property::ACopyNeverPays => (has_won && reading.score.faced_a_copy).then_some(prize),
            Property::PaysNoMoreThanWasStaked | Property::AMoveStaysHidden => None,
            Property::NothingIsLeftBehind => Some(-self.fee),
        }
    }

    /// Whether the gains are beyond the bound of `property`. Unless that is an overpayment, it is
    /// broken only if they stay so.
    pub(crate) fn is_beyond(&self, property: Property, reading: Reading) -> bool {
        let gain = reading.gain_for(property);
        if property == Property::PaysNoMoreThanWasStaked {
            return gain > 0;
        }
        self.min_gain(property, reading).is_some_and(|min_gain| gain < min_gain)
    }

    /// How far the gain that `property` bounds is below the highest of all bounds on that gain.
    pub(crate) fn shortfall(&self, property: Property, reading: Reading) -> i128 {
        let on_the_same_gain = Property::ALL.iter().filter(|other| {
            other.is_about_the_honest_player() == property.is_about_the_honest_player()
        });
        let highest = on_the_same_gain.filter_map(|&other| self.min_gain(other, reading)).max();
        highest.map_or(0, |min_gain| min_gain - reading.gain_for(property))
    }

    pub(crate) fn honest_player_is_owed_more(&self, reading: Reading) -> bool {
        let mut properties = Property::ALL.iter().copied();
        properties.any(|property| {
            property.is_about_the_honest_player() && self.is_beyond(property, reading)
        })
    }
}

//! A contract's description of itself, and the limits on that.

use serde::{Deserialize, Serialize};

use super::action::Shape;

/// With amounts below this, no sum or difference of them overflows.
pub(crate) const AMOUNT_LIMIT: u128 = 1 << 120;
const MAX_PERIOD_MS: u64 = 10 * 366 * 24 * 3_600_000;
/// The plan grows with the square of this.
const MAX_TIMEOUTS: usize = 8;
/// Each case takes longer in proportion to these.
const MAX_WINS: u32 = 50;
const MAX_ROUNDS: u32 = 100;
/// A wait that passes a deadline does so by a second, since many chains count only whole seconds.
const PAST_DEADLINE_MS: u64 = 1_000;

/// A kind of cheat that needs more of a target than its seven actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Support {
    /// A join with less than the bet:
    /// [`Target::join_with_stake`](crate::target::Target::join_with_stake).
    Stake,
    /// An account that rejects a payment, or calls back from inside one:
    /// [`Target::on_payment`](crate::target::Target::on_payment).
    OnPayment,
}

impl Support {
    /// Every kind.
    pub const ALL: &[Self] = &[Self::Stake, Self::OnPayment];
}

/// A contract's description of itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hello {
    /// Where it takes commitments.
    pub shape: Shape,
    /// What a player loses by losing.
    pub bet: u128,
    /// The most that the house may keep from one game: less than both bets. By default nothing.
    pub fee: u128,
    /// How long a player is promised for a commit or a reveal, the last instant included.
    pub time_to_act_ms: u64,
    /// Its waiting periods: at most 8. By default, only the time to act.
    pub timeouts_ms: Vec<u64>,
    /// The further cheats that it can be sent. By default none.
    pub supports: Vec<Support>,
    /// The round wins that take a match. Without `rounds` it is at most 50, and a draw is played
    /// again.
    pub wins: Option<u32>,
    /// The most rounds of a match, drawn ones included: at most 100. Without this or `wins`, a game
    /// is one round.
    pub rounds: Option<u32>,
}

impl Hello {
    /// A contract for one round, with no fee, whose one timeout is the time to act.
    pub fn new(shape: Shape, bet: u128, time_to_act_ms: u64) -> Self {
        Self {
            shape,
            bet,
            fee: 0,
            time_to_act_ms,
            timeouts_ms: vec![time_to_act_ms],
            supports: Vec::new(),
            wins: None,
            rounds: None,
        }
    }

    /// Fails with the limit that a field is beyond.
    pub(crate) fn check_limits(&self) -> Result<(), &'static str> {
        let is_valid_period = |ms: &u64| (1..=MAX_PERIOD_MS).contains(ms);
        if !(1..AMOUNT_LIMIT).contains(&self.bet) {
            return Err("`bet` must be above 0 and below 2^120");
        }
        if self.fee >= 2 * self.bet {
            return Err("`fee` must be below twice `bet`, or nothing would have to be paid");
        }
        if !is_valid_period(&self.time_to_act_ms) {
            return Err("`time_to_act_ms` must be 1ms to 10 years");
        }
        if !self.timeouts_ms.iter().all(is_valid_period) {
            return Err("each of `timeouts_ms` must be 1ms to 10 years");
        }
        if self.timeouts_ms.len() > MAX_TIMEOUTS {
            return Err("`timeouts_ms` (in Solidity, `timeouts`) may list at most 8 periods");
        }
        if self.rounds.is_some_and(|rounds| !(1..=MAX_ROUNDS).contains(&rounds)) {
            return Err("`rounds` must be 1 to 100: search a shorter match");
        }
        match (self.wins, self.rounds) {
            (Some(wins), Some(rounds)) if !(1..=rounds).contains(&wins) => {
                Err("`wins` must be 1 to `rounds`")
            }
            (Some(wins), None) if !(1..=MAX_WINS).contains(&wins) => {
                Err("`wins` must be 1 to 50: search a shorter match")
            }
            _ => Ok(()),
        }
    }

    /// Every period that the contract names, the shortest first.
    fn periods_ms(&self) -> Vec<u64> {
        let mut periods = [&self.timeouts_ms[..], &[self.time_to_act_ms]].concat();
        periods.sort_unstable();
        periods.dedup();
        periods
    }

    /// For each period, a wait to its last instant and a wait past it.
    pub(crate) fn boundary_waits_ms(&self) -> Vec<u64> {
        self.periods_ms().into_iter().flat_map(|ms| [ms, ms + PAST_DEADLINE_MS]).collect()
    }

    /// A wait past each period, the shortest first.
    pub fn expiry_waits_ms(&self) -> Vec<u64> {
        self.periods_ms().into_iter().map(|ms| ms + PAST_DEADLINE_MS).collect()
    }

    /// A wait past the longest period.
    pub(crate) fn longest_wait_ms(&self) -> u64 {
        let longest_timeout_ms = self.timeouts_ms.iter().copied().max().unwrap_or(0);
        longest_timeout_ms.max(self.time_to_act_ms) + PAST_DEADLINE_MS
    }
}

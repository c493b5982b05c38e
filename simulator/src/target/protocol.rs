//! The trait that a contract under test implements, and the answers that it gives.

use serde::Deserialize;

use super::action::{Account, Action, Shape};

/// With amounts below this, no sum or difference of them overflows.
const AMOUNT_LIMIT: u128 = 1 << 120;
const MAX_PERIOD_MS: u64 = 10 * 366 * 24 * 3_600_000;
/// The plan grows with the square of this.
const MAX_TIMEOUTS: usize = 8;
/// A wait that passes a deadline does so by a second, since many chains count only whole seconds.
const PAST_DEADLINE_MS: u64 = 1_000;

/// A contract under test, with one game of one round between resets.
pub trait Target {
    /// What kind of contract this is. It is asked once, before anything else.
    fn hello(&mut self) -> Result<Hello, TargetError>;
    /// Starts again with a fresh contract, and enough coins for each [`Account`].
    fn reset(&mut self) -> Result<(), TargetError>;
    /// Lets time pass.
    fn wait(&mut self, ms: u64) -> Result<(), TargetError>;
    /// Sends an action. One that the contract lacks is refused.
    fn act(&mut self, sender: Account, action: Action) -> Result<Verdict, TargetError>;
    /// What each account holds, without gas, in the order of [`Account::ALL`].
    fn balances(&mut self) -> Result<[u128; 3], TargetError>;
}

/// Why a target cannot be searched. A fault in its contract is a finding, not an error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TargetError {
    /// The target could not answer, for this reason of its own.
    #[error("{0}")]
    Failed(String),
    /// Its [`Hello`] describes no game that could be played.
    #[error("{0}")]
    BadHello(String),
    /// Two honest players cannot play a game through on it.
    #[error("{0}")]
    Unplayable(String),
}

/// A contract's description of itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hello {
    /// Where it takes commitments.
    pub shape: Shape,
    /// What a player loses by losing.
    pub bet: u128,
    /// The most that the house may keep from one game. By default nothing.
    pub fee: u128,
    /// How long a player is promised for a commit or a reveal, the last instant included.
    pub time_to_act_ms: u64,
    /// Its waiting periods: at most 8. By default, only the time to act.
    pub timeouts_ms: Vec<u64>,
}

impl Hello {
    /// A contract with no fee, whose one timeout is the time to act.
    pub fn new(shape: Shape, bet: u128, time_to_act_ms: u64) -> Self {
        Self { shape, bet, fee: 0, time_to_act_ms, timeouts_ms: vec![time_to_act_ms] }
    }

    pub(super) fn validate(&self) -> Result<(), TargetError> {
        let invalid = |message: &str| Err(TargetError::BadHello(message.into()));
        let is_valid_period = |ms: &u64| (1..=MAX_PERIOD_MS).contains(ms);
        if !(1..AMOUNT_LIMIT).contains(&self.bet) {
            return invalid("`bet` must be above 0 and below 2^120");
        }
        if self.fee >= self.bet {
            return invalid("`fee` must be below `bet`, or no win would have to be paid");
        }
        if !is_valid_period(&self.time_to_act_ms) {
            return invalid("`time_to_act_ms` must be 1 ms to 10 years");
        }
        if !self.timeouts_ms.iter().all(is_valid_period) {
            return invalid("each of `timeouts_ms` must be 1 ms to 10 years");
        }
        if self.timeouts_ms.len() > MAX_TIMEOUTS {
            return invalid("`timeouts_ms` may list at most 8 periods");
        }
        Ok(())
    }

    /// Every period that the contract names, the shortest first.
    fn periods_ms(&self) -> Vec<u64> {
        let mut periods = [&self.timeouts_ms[..], &[self.time_to_act_ms]].concat();
        periods.sort_unstable();
        periods.dedup();
        periods
    }

    /// For each period, a wait to its last instant and a wait past it.
    pub(super) fn boundary_waits_ms(&self) -> Vec<u64> {
        self.periods_ms().into_iter().flat_map(|ms| [ms, ms + PAST_DEADLINE_MS]).collect()
    }

    /// A wait past each period, the shortest first.
    pub(super) fn expiry_waits_ms(&self) -> Vec<u64> {
        self.periods_ms().into_iter().map(|ms| ms + PAST_DEADLINE_MS).collect()
    }

    /// A wait past the longest period.
    pub(super) fn longest_wait_ms(&self) -> u64 {
        let longest_timeout_ms = self.timeouts_ms.iter().copied().max().unwrap_or(0);
        longest_timeout_ms.max(self.time_to_act_ms) + PAST_DEADLINE_MS
    }

    /// The lowest total gain of all accounts at which no coins count as left behind.
    pub(super) fn min_total_gain(&self) -> i128 {
        -self.fee.cast_signed()
    }
}

/// Whether a contract accepted an action.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Verdict {
    /// Whether it took effect.
    pub accepted: bool,
    /// Why not, in the contract's own words. It is only ever shown.
    pub reason: Option<String>,
}

impl Verdict {
    /// The action took effect.
    pub const ACCEPTED: Self = Self { accepted: true, reason: None };

    /// The action was refused.
    pub fn refused(reason: impl ToString) -> Self {
        Self { accepted: false, reason: Some(reason.to_string()) }
    }
}

/// Reads the balances as signed numbers, so that they can be subtracted.
pub(super) fn signed_balances(target: &mut dyn Target) -> Result<[i128; 3], TargetError> {
    let balances = target.balances()?;
    if let Some(balance) = balances.into_iter().find(|&balance| balance >= AMOUNT_LIMIT) {
        return Err(TargetError::Failed(format!(
            "a balance is {balance}, and must be below 2^120: give the accounts fewer coins"
        )));
    }
    Ok(balances.map(u128::cast_signed))
}

//! What the search says to a contract, and what it hears back.

use rps_contract::Hash;
use serde::{Deserialize, Serialize};

/// With amounts below this, no sum or difference of them overflows.
const AMOUNT_LIMIT: u128 = 1 << 120;
const MAX_PERIOD_MS: u64 = 10 * 366 * 24 * 3_600_000;
/// The plan grows with the square of this.
const MAX_TIMEOUTS: usize = 8;
/// A wait that passes a deadline does so by a second, since many chains count no finer.
const MARGIN_MS: u64 = 1_000;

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

/// Why a target cannot be searched. A fault in its contract is no error, but a finding.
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

/// Where a contract takes each player's commitment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Shape {
    /// Both players commit with [`Action::Commit`].
    Separate,
    /// The creator commits with [`Action::Create`], and the joiner with [`Action::Join`].
    Sealed,
    /// The creator commits with [`Action::Create`], and the joiner shows a move with
    /// [`Action::Join`]. Only the creator reveals.
    Open,
}

/// What a contract says of itself.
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

    pub(super) fn check(&self) -> Result<(), TargetError> {
        let is_period = |ms: &u64| (1..=MAX_PERIOD_MS).contains(ms);
        let limits = [
            ((1..AMOUNT_LIMIT).contains(&self.bet), "`bet` must be above 0 and below 2^120"),
            (self.fee < self.bet, "`fee` must be below `bet`, or no win would have to be paid"),
            (is_period(&self.time_to_act_ms), "`time_to_act_ms` must be 1 ms to 10 years"),
            (
                self.timeouts_ms.iter().all(is_period),
                "each of `timeouts_ms` must be 1 ms to 10 years",
            ),
            (self.timeouts_ms.len() <= MAX_TIMEOUTS, "`timeouts_ms` may list at most 8 periods"),
        ];
        let broken = limits.into_iter().find(|(holds, _)| !holds);
        broken.map_or(Ok(()), |(_, limit)| Err(TargetError::BadHello(limit.into())))
    }

    /// Every period that the contract names, the shortest first.
    fn periods_ms(&self) -> Vec<u64> {
        let mut periods = [&self.timeouts_ms[..], &[self.time_to_act_ms]].concat();
        periods.sort_unstable();
        periods.dedup();
        periods
    }

    /// A wait to the last instant of each period, and one past it.
    pub(super) fn waits_ms(&self) -> Vec<u64> {
        self.periods_ms().into_iter().flat_map(|ms| [ms, ms + MARGIN_MS]).collect()
    }

    /// A wait past each period, the shortest first.
    pub(super) fn expiries_ms(&self) -> Vec<u64> {
        self.periods_ms().into_iter().map(|ms| ms + MARGIN_MS).collect()
    }

    pub(super) fn longest_wait_ms(&self) -> u64 {
        self.timeouts_ms.iter().fold(self.time_to_act_ms, |longest, &ms| longest.max(ms))
            + MARGIN_MS
    }
}

/// Balances as signed numbers, so that they can be subtracted.
pub(super) fn signed(balances: [u128; 3]) -> Result<[i128; 3], TargetError> {
    match balances.into_iter().find(|&balance| balance >= AMOUNT_LIMIT) {
        None => Ok(balances.map(u128::cast_signed)),
        Some(balance) => Err(TargetError::Failed(format!(
            "a balance is {balance}, and must be below 2^120: give the accounts fewer coins"
        ))),
    }
}

/// One of the three accounts that play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Account {
    /// The creator, in fair play.
    Alice,
    /// The joiner, in fair play.
    Bob,
    /// An outsider, who is never the honest one.
    Carol,
}

impl Account {
    /// Every account. Its place here is `account as usize`.
    pub const ALL: [Self; 3] = [Self::Alice, Self::Bob, Self::Carol];
}

/// A move and its salt. The target builds the commitment to them as their owner would.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hand {
    /// Whose it is. A hand that another account sends is a copy.
    pub owner: Account,
    /// Rock 0, paper 1 or scissors 2; 3 stands for a value out of range.
    #[serde(rename = "move")]
    pub gesture: u8,
    /// The 32 bytes that hide the move.
    pub salt: Hash,
}

impl Hand {
    pub(super) const OUT_OF_RANGE: u8 = 3;

    /// An owner keeps one salt for every move, so that a contract which checks only that is caught.
    pub(super) fn new(owner: Account, gesture: u8) -> Self {
        Self { owner, gesture, salt: Hash([0xa1 + 0x11 * owner as u8; 32]) }
    }
}

/// What an account can send.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Action {
    /// Offers the game. None is sent after one has been accepted.
    Create {
        /// The commitment, unless the shape is [`Shape::Separate`].
        hand: Hand,
    },
    /// Takes the second seat.
    Join {
        /// The commitment or the open move, unless the shape is [`Shape::Separate`].
        hand: Hand,
    },
    /// Commits to a move.
    Commit {
        /// What is hidden.
        hand: Hand,
    },
    /// Opens a commitment.
    Reveal {
        /// What is shown.
        hand: Hand,
    },
    /// Claims any timeout.
    Claim,
    /// Withdraws from the game.
    Cancel,
    /// Settles the game, or withdraws what it has paid.
    Collect,
}

/// An action without its hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Verb {
    Create,
    Join,
    Commit,
    Reveal,
    Claim,
    Cancel,
    Collect,
}

impl Verb {
    pub(super) fn with(self, hand: Hand) -> Action {
        match self {
            Self::Create => Action::Create { hand },
            Self::Join => Action::Join { hand },
            Self::Commit => Action::Commit { hand },
            Self::Reveal => Action::Reveal { hand },
            Self::Claim => Action::Claim,
            Self::Cancel => Action::Cancel,
            Self::Collect => Action::Collect,
        }
    }

    pub(super) fn takes_a_seat(self) -> bool {
        matches!(self, Self::Create | Self::Join)
    }

    /// Whether it fixes its sender's move, in a commitment or in the open.
    pub(super) fn commits(self, shape: Shape) -> bool {
        self == Self::Commit || (self.takes_a_seat() && shape != Shape::Separate)
    }

    /// Whether it lets everyone see its sender's move.
    pub(super) fn shows(self, shape: Shape) -> bool {
        self == Self::Reveal || (self == Self::Join && shape == Shape::Open)
    }
}

impl Action {
    pub(super) fn parts(self) -> (Verb, Option<Hand>) {
        match self {
            Self::Create { hand } => (Verb::Create, Some(hand)),
            Self::Join { hand } => (Verb::Join, Some(hand)),
            Self::Commit { hand } => (Verb::Commit, Some(hand)),
            Self::Reveal { hand } => (Verb::Reveal, Some(hand)),
            Self::Claim => (Verb::Claim, None),
            Self::Cancel => (Verb::Cancel, None),
            Self::Collect => (Verb::Collect, None),
        }
    }
}

/// What a contract made of an action.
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

/// One step of a story. Its JSON is the request that a target's program is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", expecting = "a step is a wait or an action")]
#[non_exhaustive]
pub enum Step {
    /// Time passes.
    Wait {
        /// How much.
        ms: u64,
    },
    /// An account acts.
    #[serde(untagged)]
    Act {
        /// What it sends.
        #[serde(flatten)]
        action: Action,
        /// Who.
        sender: Account,
    },
}

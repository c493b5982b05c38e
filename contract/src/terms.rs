//! What the players agree to.

use alloc::string::ToString;
use core::ops::RangeInclusive;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

use crate::{Amount, Refusal, Score, format_duration};

const TIMEOUTS_MS: RangeInclusive<u64> = 10_000..=604_800_000;
const DEFAULT_TIMEOUT_MS: u64 = 300_000;
const MAX_ROOM_FEE_BPS: u32 = 1_000;

/// The terms of a game, fixed when it is created. The contract refuses values out of range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[derive(BorshSerialize, BorshDeserialize, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Terms {
    /// Each player's share of the pot, above 0.
    pub bet: Amount,
    /// Escrowed beside the bet, and lost only by forfeiting.
    pub bond: Amount,
    /// Round wins that take the match: 1 to `rounds`.
    pub wins: u32,
    /// The most rounds played, drawn ones included: 1 to 1,000.
    pub rounds: u32,
    /// 3, or 5 with Spock and lizard.
    pub gestures: u32,
    /// Time to commit in each round: 10 s to 7 days, in whole seconds.
    pub commit_timeout_ms: u64,
    /// Time to reveal in each round, in the same range.
    pub reveal_timeout_ms: u64,
    /// How long the offer stands, in the same range. Without it, until it is cancelled.
    pub join_timeout_ms: Option<u64>,
    /// The room owner's share of a pot that is won, in basis points: at most 1,000.
    pub fee_bps: u32,
}

impl Terms {
    /// The longest match.
    pub const MAX_ROUNDS: u32 = 1_000;

    /// One round of three gestures, with five-minute timeouts and no bond or fee.
    pub const fn new(bet: Amount) -> Self {
        Self {
            bet,
            bond: Amount::ZERO,
            wins: 1,
            rounds: 1,
            gestures: 3,
            commit_timeout_ms: DEFAULT_TIMEOUT_MS,
            reveal_timeout_ms: DEFAULT_TIMEOUT_MS,
            join_timeout_ms: None,
            fee_bps: 0,
        }
    }

    /// Bet plus bond: what a seat costs, and the most that it can lose. `None` if it overflows.
    pub fn stake(&self) -> Option<Amount> {
        self.bet.checked_add(self.bond)
    }

    /// The room owner's share of both bets, rounded down.
    pub(crate) fn fee(&self) -> Option<Amount> {
        let fee = (2 * u128::from(self.bet.0)).checked_mul(self.fee_bps.into())? / 10_000;
        u64::try_from(fee).ok().map(Amount)
    }

    /// Whether the match is over once `played` rounds have given this score.
    pub fn is_decided(&self, Score([one, two]): Score, played: u16) -> bool {
        let left = self.rounds.saturating_sub(played.into());
        one.max(two) >= self.wins || left == 0 || one.abs_diff(two) > left
    }

    pub(crate) fn check_for_game(&self) -> Result<(), Refusal> {
        self.check_for_room()?;
        allow(self.fee_bps == 0, "fee", self.fee_bps, "0 outside a room")
    }

    pub(crate) fn check_for_room(&self) -> Result<(), Refusal> {
        if self.bet == Amount::ZERO {
            return Err(Refusal::ZeroAmount);
        }
        let Self { rounds, wins, gestures, fee_bps, .. } = *self;
        allow((1..=Self::MAX_ROUNDS).contains(&rounds), "rounds", rounds, "1 to 1000")?;
        allow((1..=rounds).contains(&wins), "wins", wins, "1 to the number of rounds")?;
        allow(matches!(gestures, 3 | 5), "gestures", gestures, "3 or 5")?;
        check_timeout("commit-timeout", self.commit_timeout_ms)?;
        check_timeout("reveal-timeout", self.reveal_timeout_ms)?;
        if let Some(timeout_ms) = self.join_timeout_ms {
            check_timeout("join-timeout", timeout_ms)?;
        }
        allow(fee_bps <= MAX_ROOM_FEE_BPS, "fee", fee_bps, "0 to 1000 basis points")
    }
}

fn check_timeout(term: &'static str, timeout_ms: u64) -> Result<(), Refusal> {
    let holds = TIMEOUTS_MS.contains(&timeout_ms) && timeout_ms.is_multiple_of(1_000);
    allow(holds, term, format_duration(timeout_ms), "10s to 7d, in whole seconds")
}

fn allow(
    holds: bool,
    term: &'static str,
    given: impl ToString,
    allowed: &'static str,
) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(Refusal::BadTerms { term, given: given.to_string(), allowed }) }
}

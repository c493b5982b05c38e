//! Filling in the terms that a user left out.

use rps_contract::{Amount, Terms};

/// The terms that a user gave. Those that are `None` take their defaults.
///
/// Nothing is checked here: the contract validates terms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PartialTerms {
    /// By default 0.
    pub bond: Option<Amount>,
    /// By default, `rounds`.
    pub wins: Option<u32>,
    /// By default 1, or 1,000 if only `wins` is stated.
    pub rounds: Option<u32>,
    /// By default 3.
    pub gestures: Option<u32>,
    /// By default 5 minutes.
    pub commit_timeout_ms: Option<u64>,
    /// By default 5 minutes.
    pub reveal_timeout_ms: Option<u64>,
    /// By default none.
    pub join_timeout_ms: Option<u64>,
    /// By default 0.
    pub fee_bps: Option<u32>,
}

impl PartialTerms {
    /// The full terms for this bet.
    pub fn with_bet(&self, bet: Amount) -> Terms {
        let default = Terms::new(bet);
        let rounds = match (self.rounds, self.wins) {
            (Some(rounds), _) => rounds,
            (None, Some(_)) => Terms::MAX_ROUNDS,
            (None, None) => default.rounds,
        };
        Terms {
            bet,
            bond: self.bond.unwrap_or(default.bond),
            wins: self.wins.unwrap_or(rounds),
            rounds,
            gestures: self.gestures.unwrap_or(default.gestures),
            commit_timeout_ms: self.commit_timeout_ms.unwrap_or(default.commit_timeout_ms),
            reveal_timeout_ms: self.reveal_timeout_ms.unwrap_or(default.reveal_timeout_ms),
            join_timeout_ms: self.join_timeout_ms,
            fee_bps: self.fee_bps.unwrap_or(default.fee_bps),
        }
    }
}

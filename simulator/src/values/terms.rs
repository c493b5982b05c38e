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
    /// By default none. `Some(None)` states that the offer never ends.
    pub join_timeout_ms: Option<Option<u64>>,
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
        let wins = self.wins.unwrap_or(rounds);
        self.fill_from(Terms { wins, rounds, ..default })
    }

    /// `old`, with the terms that are stated here changed.
    ///
    /// If only one of `wins` and `rounds` is stated, the other is kept where it still fits, and
    /// otherwise takes its default.
    pub fn applied_to(&self, old: Terms) -> Terms {
        let default = self.with_bet(old.bet);
        // A match with no target of its own is played to its last round, whatever its length.
        let has_target = old.wins < old.rounds;
        let (wins, rounds) = match (self.wins, self.rounds) {
            (None, None) => (old.wins, old.rounds),
            (Some(wins), None) if wins <= old.rounds => (wins, old.rounds),
            (None, Some(rounds)) if has_target && old.wins <= rounds => (old.wins, rounds),
            _ => (default.wins, default.rounds),
        };
        self.fill_from(Terms { wins, rounds, ..old })
    }

    /// Takes the bet, the length of the match, and each term that is left out, from `base`.
    fn fill_from(&self, base: Terms) -> Terms {
        Terms {
            bond: self.bond.unwrap_or(base.bond),
            gestures: self.gestures.unwrap_or(base.gestures),
            commit_timeout_ms: self.commit_timeout_ms.unwrap_or(base.commit_timeout_ms),
            reveal_timeout_ms: self.reveal_timeout_ms.unwrap_or(base.reveal_timeout_ms),
            join_timeout_ms: self.join_timeout_ms.unwrap_or(base.join_timeout_ms),
            fee_bps: self.fee_bps.unwrap_or(base.fee_bps),
            ..base
        }
    }
}

//! What an `expect` line can assert about the ledger.

use rps_contract::{Amount, Game, GameId, Outcome, PhaseName, Score};

use super::accounts::{AccountIndex, ScenarioAccounts};
use crate::State;

type AmountFormat = fn(Amount) -> String;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expectation {
    Balance(AccountIndex, Amount),
    Escrow(Amount),
    /// With no fields, it asserts only that the game exists.
    Game(GameId, Vec<GameField>),
}

/// One `name=value` of an `expect game` line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum GameField {
    Phase(PhaseName),
    Pot(Amount),
    Winner(Option<AccountIndex>),
    Outcome(Option<Outcome>),
    Round(u16),
    Score(Score),
}

/// The two phrases of "expected ..., but ...".
pub(super) struct Mismatch {
    pub(super) expected: String,
    pub(super) actual: String,
}

impl Expectation {
    pub(super) fn check(&self, state: &State, accounts: &ScenarioAccounts) -> Result<(), Mismatch> {
        let actual = match self {
            Self::Balance(account, _) => {
                let balance = state.account(&accounts.address(*account)).balance;
                Self::Balance(*account, balance)
            }
            Self::Escrow(_) => Self::Escrow(state.escrow()),
            Self::Game(id, fields) => {
                let Some(game) = state.game(*id) else {
                    return Err(Mismatch {
                        expected: self.describe(accounts),
                        actual: format!("there is no game {id}"),
                    });
                };
                let actual_fields = fields.iter().map(|field| field.read_from(game, accounts));
                Self::Game(*id, actual_fields.collect())
            }
        };
        if actual == *self {
            return Ok(());
        }
        let mut found = actual.describe(accounts);
        let lacks_its_unit = found == self.format_with(accounts, format_as_coins);
        if lacks_its_unit {
            found += ". A bare number is in base units: for coins, add RPS";
        }
        Err(Mismatch { expected: self.describe(accounts), actual: format!("found {found}") })
    }

    /// The text that follows `expect` in a generated scenario, whose amounts are in base units.
    pub(crate) fn format(&self, accounts: &ScenarioAccounts) -> String {
        self.format_with(accounts, |amount| amount.0.to_string())
    }

    /// The same for a message, whose amounts are in RPS.
    fn describe(&self, accounts: &ScenarioAccounts) -> String {
        self.format_with(accounts, |amount| amount.to_string())
    }

    fn format_with(&self, accounts: &ScenarioAccounts, format_amount: AmountFormat) -> String {
        match self {
            Self::Balance(account, amount) => {
                format!("balance {} {}", accounts.name(*account), format_amount(*amount))
            }
            Self::Escrow(amount) => format!("escrow {}", format_amount(*amount)),
            Self::Game(id, fields) => {
                let mut text = format!("game {id}");
                for field in fields {
                    text.push(' ');
                    text.push_str(&field.format(accounts, format_amount));
                }
                text
            }
        }
    }
}

/// What an amount would be if its number had been followed by `RPS`.
fn format_as_coins(amount: Amount) -> String {
    format!("{} RPS", amount.0)
}

impl GameField {
    /// The same field, with the value that it has in `game`.
    fn read_from(self, game: &Game, accounts: &ScenarioAccounts) -> Self {
        let state = game.get_game_state();
        // A game that nobody has joined counts as in round 1, at 0-0.
        let play = game.phase.play();
        match self {
            Self::Phase(_) => Self::Phase(state.phase),
            Self::Pot(_) => Self::Pot(state.pot),
            Self::Winner(_) => {
                Self::Winner(state.winner.and_then(|winner| accounts.index_of(winner)))
            }
            Self::Outcome(_) => Self::Outcome(game.phase.outcome()),
            Self::Round(_) => Self::Round(play.map_or(1, |play| play.round)),
            Self::Score(_) => Self::Score(play.map(|play| play.score).unwrap_or_default()),
        }
    }

    fn format(self, accounts: &ScenarioAccounts, format_amount: AmountFormat) -> String {
        match self {
            Self::Phase(phase) => format!("phase={phase}"),
            Self::Pot(pot) => format!("pot={}", format_amount(pot)),
            Self::Winner(Some(winner)) => format!("winner={}", accounts.name(winner)),
            Self::Winner(None) => "winner=none".into(),
            Self::Outcome(Some(outcome)) => format!("outcome={outcome}"),
            Self::Outcome(None) => "outcome=none".into(),
            Self::Round(round) => format!("round={round}"),
            Self::Score(score) => format!("score={score}"),
        }
    }
}

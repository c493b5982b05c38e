//! Writing steps as a scenario that expects the results which the reference model gives them.

use rps_contract::{Amount, GameId, Score};

use super::reference::{ModelGame, ReferenceModel};
use crate::scenario::accounts::ScenarioAccounts;
use crate::scenario::expectation::{Expectation, GameField};
use crate::scenario::format::format_step;
use crate::scenario::step::{Intent, ScenarioStep};

pub(super) struct ScenarioWriter<'a> {
    accounts: &'a ScenarioAccounts,
    reference: ReferenceModel,
    now_ms: u64,
    step_lines: String,
}

impl<'a> ScenarioWriter<'a> {
    pub(super) fn new(accounts: &'a ScenarioAccounts) -> Self {
        Self {
            accounts,
            reference: ReferenceModel::new(accounts.starting_balances()),
            now_ms: 0,
            step_lines: String::new(),
        }
    }

    /// Adds the step's line, which ends in `! CODE` if the reference model refuses the step.
    pub(super) fn push_step(&mut self, step: &ScenarioStep) {
        self.step_lines += &format_step(step, self.accounts);
        match step {
            ScenarioStep::Wait(ms) => self.now_ms += ms,
            ScenarioStep::Act(sender, intent) => {
                if let Err(code) = self.reference.act(self.now_ms, *sender, intent) {
                    self.step_lines += &format!(" ! {code}");
                }
            }
        }
        self.step_lines.push('\n');
    }

    /// The whole scenario: `title` as a comment, the accounts, the steps and the final state.
    pub(super) fn scenario(&self, title: &str) -> String {
        let mut text = format!("# {title}\n");
        for account in self.accounts.declarations() {
            text += &format!("account {} {}\n", account.name, account.balance.0);
        }
        text += &self.step_lines;
        for expectation in expected_state(&self.reference) {
            text += &format!("expect {}\n", expectation.format(self.accounts));
        }
        text
    }

    /// Further lines that test the deadline of the newest game whose deadline is still ahead.
    /// An `expect` line cannot state a deadline, so these claim at it, and again 1 ms later.
    pub(super) fn deadline_test(&self) -> String {
        let Some((game, deadline_ms)) = self.newest_future_deadline() else {
            return String::new();
        };
        let line = |step| format_step(&step, self.accounts);
        // Anyone may claim, so the first account does.
        let claim = line(ScenarioStep::Act(0, Intent::Claim { game }));
        let wait_until_deadline = line(ScenarioStep::Wait(deadline_ms - self.now_ms));
        let wait_1_ms = line(ScenarioStep::Wait(1));
        format!("{wait_until_deadline}\n{claim} ! deadline_not_reached\n{wait_1_ms}\n{claim}\n")
    }

    fn newest_future_deadline(&self) -> Option<(GameId, u64)> {
        self.reference
            .games_with_ids()
            .filter_map(|(id, game)| Some((id, game.deadline_ms?)))
            .filter(|&(_, deadline_ms)| deadline_ms > self.now_ms)
            .last()
    }
}

/// An expectation for every game, for every balance, and for the escrow.
fn expected_state(reference: &ReferenceModel) -> Vec<Expectation> {
    let mut expectations = Vec::new();
    for (id, game) in reference.games_with_ids() {
        expectations.push(Expectation::Game(id, expected_fields(game)));
    }
    for (account, &balance) in reference.balances.iter().enumerate() {
        expectations.push(Expectation::Balance(account, to_amount(balance)));
    }
    let escrow = reference.games.iter().map(|game| game.escrow).sum();
    expectations.push(Expectation::Escrow(to_amount(escrow)));
    expectations
}

fn expected_fields(game: &ModelGame) -> Vec<GameField> {
    let mut fields = vec![
        GameField::Phase(game.phase),
        GameField::Round(game.round),
        GameField::Score(Score(game.score)),
    ];
    if game.outcome.is_some() {
        fields.push(GameField::Outcome(game.outcome));
        fields.push(GameField::Winner(game.winner));
    }
    fields
}

#[expect(clippy::expect_used, reason = "the model only moves the supply, which fits in an amount")]
fn to_amount(units: u128) -> Amount {
    Amount(u64::try_from(units).expect("the reference model holds no more than the supply"))
}

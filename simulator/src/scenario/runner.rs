//! Running a scenario on a simulator.

use std::time::Duration;

use super::accounts::{AccountIndex, ScenarioAccounts};
use super::action_builder::{ActionBuilder, CommitHistory};
use super::error::ScenarioError;
use super::expectation::Mismatch;
use super::parse::{ParsedScenario, Statement, parse_scenario};
use super::step::Intent;
use crate::Simulator;

/// Runs a scenario, as signed transactions on a fresh ledger, and returns that ledger.
///
/// The text is UTF-8, or UTF-16 with a byte-order mark. Account `alice` is `Key::named("alice")`.
pub fn run(text: impl AsRef<[u8]>) -> Result<Simulator, ScenarioError> {
    let ParsedScenario { accounts, lines } = parse_scenario(text.as_ref())?;
    let mut runner = ScenarioRunner {
        ledger: Simulator::from_genesis(accounts.genesis().clone()),
        accounts,
        commits: CommitHistory::default(),
    };
    for line in lines {
        match runner.run(&line.statement) {
            Ok(()) => {}
            Err(StatementError::Invalid(message)) => {
                return Err(ScenarioError::Unreadable { line: line.number, message });
            }
            Err(StatementError::Mismatch(Mismatch { expected, actual })) => {
                return Err(ScenarioError::Failed {
                    line: line.number,
                    expected,
                    happened: actual,
                    ledger: Box::new(runner.ledger),
                });
            }
        }
    }
    Ok(runner.ledger)
}

enum StatementError {
    /// The statement cannot be run, for the reason given.
    Invalid(String),
    /// It ran, with another result than it expects.
    Mismatch(Mismatch),
}

struct ScenarioRunner {
    ledger: Simulator,
    accounts: ScenarioAccounts,
    commits: CommitHistory,
}

impl ScenarioRunner {
    fn run(&mut self, statement: &Statement) -> Result<(), StatementError> {
        match statement {
            Statement::Expect(expectation) => expectation
                .check(self.ledger.state(), &self.accounts)
                .map_err(StatementError::Mismatch),
            Statement::Wait { duration_ms } => self
                .ledger
                .advance(Duration::from_millis(*duration_ms))
                .map_err(|error| StatementError::Invalid(error.to_string())),
            Statement::Act { sender, intent, expected_refusal } => {
                self.act(*sender, intent, *expected_refusal)
            }
        }
    }

    fn act(
        &mut self,
        sender: AccountIndex,
        intent: &Intent,
        expected_refusal: Option<&str>,
    ) -> Result<(), StatementError> {
        let builder = ActionBuilder {
            accounts: &self.accounts,
            state: self.ledger.state(),
            commits: &self.commits,
        };
        let action = builder.build(sender, intent).map_err(StatementError::Invalid)?;
        let error = self.ledger.send(self.accounts.key(sender), action.clone()).err();
        if error.is_none() {
            self.commits.record_accepted(sender, intent, &action);
        }
        let refusal = error.as_ref().map(|error| error.code());
        if refusal == expected_refusal {
            return Ok(());
        }
        let expected = match expected_refusal {
            None => "it to be accepted".to_owned(),
            Some(code) => format!("the refusal {code}"),
        };
        let actual = match error {
            None => "it was accepted".to_owned(),
            Some(error) => format!("it was refused with {}: {error}", error.code()),
        };
        Err(StatementError::Mismatch(Mismatch { expected, actual }))
    }
}

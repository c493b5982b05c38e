//! Recording a fuzz case, as a test for another implementation of the rules.

use rps_contract::Event;
use serde_json::{Map, Value, json};

use super::lockstep::{LockstepRun, StepResult};
use super::writer::ScenarioWriter;
use crate::State;
use crate::scenario::accounts::ScenarioAccounts;
use crate::scenario::step::ScenarioStep;

/// The version of the JSON format.
const VERSION: u32 = 1;

/// One case, in two forms that hold the same steps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// A scenario that passes. It includes the refused steps.
    pub scenario: String,
    /// A JSON document with each step's sender, time, arguments, result and balances.
    pub json: String,
}

pub(super) struct TraceRecorder<'a> {
    accounts: &'a ScenarioAccounts,
    writer: ScenarioWriter<'a>,
    /// A JSON object for each action. Waits have none.
    json_steps: Vec<String>,
}

impl<'a> TraceRecorder<'a> {
    pub(super) fn new(accounts: &'a ScenarioAccounts) -> Self {
        Self { accounts, writer: ScenarioWriter::new(accounts), json_steps: Vec::new() }
    }

    /// Records the step that `run` has just taken.
    pub(super) fn record(&mut self, step: &ScenarioStep, result: &StepResult, run: &LockstepRun) {
        let (code, events): (&str, &[Event]) = match result {
            StepResult::Skipped => return,
            StepResult::Accepted(events) => ("ok", events),
            StepResult::Refused(code) => (code, &[]),
        };
        self.writer.push_step(step);
        let ScenarioStep::Act(sender, _) = step else { return };
        let json_step = json!({
            "sender": self.accounts.name(*sender),
            "time_ms": run.now_ms,
            "action": run.last_action,
            "result": code,
            "events": events,
            "balances": self.balances_json(&run.state),
            "escrow": run.state.escrow(),
        });
        self.json_steps.push(json_step.to_string());
    }

    /// The JSON is put together by hand to have one line for each step, which is easy to diff.
    pub(super) fn finish(self, title: &str) -> Trace {
        let json = format!(
            "{{\"version\":{VERSION},\"chain_id\":\"{}\",\n\"accounts\":{},\n\"steps\":[\n{}\n]}}\n",
            self.accounts.genesis().chain_id(),
            self.accounts_json(),
            self.json_steps.join(",\n")
        );
        Trace { scenario: self.writer.scenario(title), json }
    }

    fn balances_json(&self, state: &State) -> Map<String, Value> {
        let mut balances = Map::new();
        for account in 0..self.accounts.count() {
            let balance = state.account(&self.accounts.address(account)).balance;
            balances.insert(self.accounts.name(account).to_owned(), json!(balance));
        }
        balances
    }

    fn accounts_json(&self) -> Value {
        let mut accounts = Vec::new();
        for (index, account) in self.accounts.declarations().iter().enumerate() {
            accounts.push(json!({
                "name": account.name,
                "address": self.accounts.address(index),
                "balance": account.balance,
            }));
        }
        Value::Array(accounts)
    }
}

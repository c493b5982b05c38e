//! A fuzzer's case written down, for those who port the rules.

use serde_json::{Map, Value, json};

use super::lockstep::{Effect, Trial};
use super::writer::ScenarioWriter;
use crate::scenario::accounts::Cast;
use crate::scenario::step::Step;

const VERSION: u32 = 1;

/// One case, in two forms that hold the same steps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// A scenario that passes, with its refused steps.
    pub scenario: String,
    /// A JSON document with each step's sender, time, arguments, result and balances.
    pub json: String,
}

pub(super) struct Tracer<'a> {
    cast: &'a Cast,
    writer: ScenarioWriter<'a>,
    steps: Vec<String>,
}

impl<'a> Tracer<'a> {
    pub(super) fn new(cast: &'a Cast) -> Self {
        Self { cast, writer: ScenarioWriter::new(cast), steps: Vec::new() }
    }

    /// Notes a step that `trial` has just taken.
    pub(super) fn note(&mut self, step: &Step, effect: &Effect, trial: &Trial) {
        let (result, events) = match effect {
            Effect::Impossible => return,
            Effect::Accepted(events) => ("ok", &events[..]),
            Effect::Refused(code) => (*code, &[][..]),
        };
        self.writer.step(step);
        let (Step::Act(actor, _), Some(action)) = (step, &trial.sent) else { return };
        let balance = |actor| {
            let account = trial.state.account(&self.cast.address(actor));
            (self.cast.name(actor).to_owned(), json!(account.balance))
        };
        let step = json!({
            "sender": self.cast.name(*actor),
            "time_ms": trial.now_ms,
            "action": action,
            "result": result,
            "events": events,
            "balances": Map::from_iter((0..self.cast.accounts.len()).map(balance)),
            "escrow": trial.state.escrow(),
        });
        self.steps.push(step.to_string());
    }

    /// The JSON has a line for each step, so that it reads and compares well.
    pub(super) fn finish(self, title: &str) -> Trace {
        let account = |(actor, (name, balance))| json!({ "name": name, "address": self.cast.address(actor), "balance": balance });
        let accounts = self.cast.accounts.iter().map(|(name, balance)| (name, balance)).enumerate();
        let json = format!(
            "{{\"version\":{VERSION},\"chain_id\":\"{}\",\n\"accounts\":{},\n\"steps\":[\n{}\n]}}\n",
            self.cast.genesis.chain_id(),
            Value::from_iter(accounts.map(account)),
            self.steps.join(",\n")
        );
        Trace { scenario: self.writer.text(title), json }
    }
}

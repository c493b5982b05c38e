//! Counting what a fuzz run reached.

use std::collections::BTreeMap;

use rps_contract::{Event, Outcome, Refusal};

use crate::proof::counterexample::Counterexample;
use crate::proof::lockstep::StepResult;

/// How many of the first [`Refusal::CODES`] are about a signed transaction and not its action.
/// The fuzzer runs actions unsigned, so it never gets those.
const TRANSACTION_CODE_COUNT: usize = 5;

/// What the fuzzer reached, up to its first failure.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct FuzzReport {
    /// The seed that repeats this run.
    pub seed: u64,
    /// How many cases passed.
    pub cases: u32,
    /// How many actions and waits were run.
    pub steps: u64,
    /// How many games ended in each way.
    pub outcomes: BTreeMap<Outcome, u64>,
    /// How often each refusal occurred, apart from those of the signature checks.
    pub refusals: BTreeMap<&'static str, u64>,
    /// The failure, shrunk, if there was one.
    pub counterexample: Option<Counterexample>,
}

impl FuzzReport {
    /// Every outcome and refusal starts at zero, so that one which is never reached still shows.
    pub(super) fn new(seed: u64) -> Self {
        let action_codes = &Refusal::CODES[TRANSACTION_CODE_COUNT..];
        Self {
            seed,
            cases: 0,
            steps: 0,
            outcomes: Outcome::ALL.map(|outcome| (outcome, 0)).into(),
            refusals: action_codes.iter().map(|&code| (code, 0)).collect(),
            counterexample: None,
        }
    }

    pub(super) fn count_step(&mut self, result: &StepResult) {
        match result {
            StepResult::Skipped => return,
            StepResult::Refused(code) => *self.refusals.entry(code).or_default() += 1,
            StepResult::Accepted(events) => {
                for event in events {
                    if let Event::GameEnded { outcome, .. } = event {
                        *self.outcomes.entry(*outcome).or_default() += 1;
                    }
                }
            }
        }
        self.steps += 1;
    }

    pub(super) fn add_counts(&mut self, other: Self) {
        self.cases += other.cases;
        self.steps += other.steps;
        for (outcome, count) in other.outcomes {
            *self.outcomes.entry(outcome).or_default() += count;
        }
        for (code, count) in other.refusals {
            *self.refusals.entry(code).or_default() += count;
        }
    }
}

//! The stateful fuzzer.
//!
//! This file runs the cases. `options.rs` says which to run, and `report.rs` counts their results.

mod options;
mod report;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestError, TestRng, TestRunner};
use rayon::prelude::*;
use rps_contract::Hash;

use super::counterexample::{Counterexample, FailingRun};
use super::generator::{ACCOUNTS, StepGenerator};
use super::lockstep::{LockstepRun, StepResult};
use super::properties::Violation;
use super::rules::{RealContract, Rules};
use super::trace::{Trace, TraceRecorder};
use crate::scenario::accounts::ScenarioAccounts;
use crate::scenario::step::ScenarioStep;
pub use options::FuzzOptions;
pub use report::FuzzReport;

const MAX_STEPS: usize = 400;
/// Enough to keep every core busy, and few enough that a failure soon ends the run.
const CASES_PER_BATCH: u32 = 1_024;

/// Runs random cases, each with many games and rooms at once, until one breaks a property.
///
/// It uses every core. Each case has its own random source, and the results are added up in the
/// order of the cases, so the report is the same on any number of threads.
pub fn fuzz(options: &FuzzOptions) -> FuzzReport {
    let fuzzer = Fuzzer::new(&RealContract, options);
    let mut report = FuzzReport::new(options.seed);
    for batch_start in (0..options.cases).step_by(CASES_PER_BATCH as usize) {
        let batch_end = batch_start.saturating_add(CASES_PER_BATCH).min(options.cases);
        let batch = batch_start..batch_end;
        let case_reports: Vec<FuzzReport> =
            batch.clone().into_par_iter().map(|case| fuzzer.run_case(case)).collect();
        for (case, case_report) in batch.zip(case_reports) {
            let passed = case_report.cases == 1;
            report.add_counts(case_report);
            if !passed {
                report.counterexample = Some(fuzzer.counterexample(case));
                return report;
            }
        }
    }
    report
}

/// The cases that [`fuzz`] runs with these options, each recorded as a test for another
/// implementation of the rules. A case that breaks a property ends before that step.
pub fn traces(options: &FuzzOptions) -> impl Iterator<Item = Trace> {
    let fuzzer = Fuzzer::new(&RealContract, options);
    (0..options.cases).map(move |case| fuzzer.trace(case))
}

/// The name of the first property that `rules` violate, in this many cases.
#[cfg(test)]
pub(super) fn first_violation(rules: &(dyn Rules + Sync), cases: u32) -> Option<String> {
    let options = FuzzOptions::new(cases, 0);
    let fuzzer = Fuzzer::new(rules, &options);
    let failure = (0..cases).find_map(|case| fuzzer.find_failure(&fuzzer.case_numbers(case)))?;
    Some(failure.violation.property)
}

/// The proptest runner that generates and shrinks one case. It depends only on its arguments.
pub(crate) fn case_runner(seed: u64, case: u32) -> TestRunner {
    let config = Config { failure_persistence: None, max_shrink_iters: 2_000, ..Config::default() };
    let case_seed = Hash::of(&[b"rps/fuzz/v2", &seed.to_le_bytes(), &case.to_le_bytes()]);
    TestRunner::new_with_rng(config, TestRng::from_seed(RngAlgorithm::ChaCha, &case_seed.0))
}

/// Generates a case that proptest can shrink: one random number for each step.
#[expect(clippy::expect_used, reason = "only a strategy with a filter can fail, and this has none")]
fn generate_case(runner: &mut TestRunner) -> impl ValueTree<Value = Vec<u64>> + use<> {
    let strategy = prop::collection::vec(any::<u64>(), 1..=MAX_STEPS);
    strategy.new_tree(runner).expect("a list of any numbers can always be generated")
}

struct Fuzzer<'a> {
    rules: &'a (dyn Rules + Sync),
    options: &'a FuzzOptions,
    accounts: ScenarioAccounts,
    generator: StepGenerator,
}

struct FailedCase {
    /// The last one caused the violation.
    steps: Vec<ScenarioStep>,
    #[cfg_attr(not(test), expect(dead_code, reason = "only `first_violation` reads it"))]
    violation: Violation,
}

impl<'a> Fuzzer<'a> {
    fn new(rules: &'a (dyn Rules + Sync), options: &'a FuzzOptions) -> Self {
        let accounts = ScenarioAccounts::from_table(ACCOUNTS);
        Self { rules, options, accounts, generator: StepGenerator::new() }
    }

    fn case_numbers(&self, case: u32) -> Vec<u64> {
        generate_case(&mut case_runner(self.options.seed, case)).current()
    }

    /// The report of this case alone, without a counterexample. Its `cases` is 1 if it passed.
    fn run_case(&self, case: u32) -> FuzzReport {
        let mut report = FuzzReport::new(self.options.seed);
        let numbers = self.case_numbers(case);
        let failure = self.run_steps(&numbers, |_, result, _| report.count_step(result));
        if failure.is_none() {
            report.cases = 1;
        }
        (self.options.on_case_finished)();
        report
    }

    fn trace(&self, case: u32) -> Trace {
        let mut recorder = TraceRecorder::new(&self.accounts);
        let numbers = self.case_numbers(case);
        // A violation only ends the trace. Reporting it is the job of `fuzz`.
        self.run_steps(&numbers, |step, result, run| recorder.record(step, result, run));
        let case_number = u64::from(case) + 1;
        let seed = self.options.seed;
        recorder.finish(&format!("Case {case_number} of `rps fuzz`, from seed {seed}."))
    }

    /// The counterexample of a case that has failed.
    fn counterexample(&self, case: u32) -> Counterexample {
        if let Some(counterexample) = self.shrink(case) {
            return counterexample;
        }
        // Only a custom property that depends on more than its transition can fail once and then
        // pass. That must still be reported as a failure.
        let seed = self.options.seed;
        Counterexample {
            property: "a_failure_can_be_repeated".into(),
            scenario: format!("# A case of seed {seed} failed once, and not again.\n"),
        }
    }

    /// Shrinks a case's numbers with proptest, and then the steps that they give. `None` if the
    /// case does not fail again.
    fn shrink(&self, case: u32) -> Option<Counterexample> {
        let mut runner = case_runner(self.options.seed, case);
        let tree = generate_case(&mut runner);
        let result = runner.run_one(tree, |numbers| match self.find_failure(&numbers) {
            Some(_) => Err(TestCaseError::fail("a property broke")),
            None => Ok(()),
        });
        let Err(TestError::Fail(_, shrunk_numbers)) = result else { return None };
        let steps = self.find_failure(&shrunk_numbers)?.steps;
        let custom_properties = &self.options.custom_properties;
        let failure = FailingRun::reproduce(&self.accounts, custom_properties, steps)?;
        Some(failure.shrink(&self.accounts, custom_properties))
    }

    fn find_failure(&self, numbers: &[u64]) -> Option<FailedCase> {
        self.run_steps(numbers, |_, _, _| ())
    }

    /// Takes a step for each number on a fresh ledger, and stops at the first violation.
    /// `observe` is called after each step that violates nothing.
    fn run_steps(
        &self,
        numbers: &[u64],
        mut observe: impl FnMut(&ScenarioStep, &StepResult, &LockstepRun),
    ) -> Option<FailedCase> {
        let mut run = LockstepRun::new(&self.accounts);
        let mut steps = Vec::with_capacity(numbers.len());
        for &number in numbers {
            let step = if self.options.move_game_only {
                self.generator.move_game_step(number, &run.reference, run.now_ms)
            } else {
                self.generator.step(number, &run.reference, run.now_ms)
            };
            match run.step(self.rules, &self.accounts, &self.options.custom_properties, &step) {
                Ok(result) => {
                    observe(&step, &result, &run);
                    steps.push(step);
                }
                Err(violation) => {
                    steps.push(step);
                    return Some(FailedCase { steps, violation });
                }
            }
        }
        None
    }
}

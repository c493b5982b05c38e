//! The stateful fuzzer.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestError, TestRng, TestRunner};
use rps_contract::{Amount, Event, Hash, Outcome, Refusal};

use super::counterexample::{Counterexample, Failure};
use super::generate::{ACCOUNTS, Generator};
use super::properties::{Property, Transition};
use super::trial::{Effect, Trial};
use crate::scenario::cast::Cast;
use crate::scenario::step::Step;

const MAX_STEPS: usize = 400;
/// The first codes are for a transaction's envelope, which the fuzzer enters below.
const ENVELOPE_CODES: usize = 5;

/// How to fuzz.
#[derive(Clone)]
pub struct FuzzOptions {
    cases: u32,
    seed: u64,
    properties: Vec<Property>,
    progress: Arc<dyn Fn() + Send + Sync>,
}

impl FuzzOptions {
    /// So many cases, each of up to 400 steps on a fresh ledger. A seed always gives the same ones.
    pub fn new(cases: u32, seed: u64) -> Self {
        Self { cases, seed, properties: Vec::new(), progress: Arc::new(|| ()) }
    }

    /// Adds a property that must hold for every action, accepted or refused.
    #[must_use]
    pub fn with_property(
        mut self,
        name: &str,
        holds: impl Fn(&Transition<'_>) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.properties.push((name.into(), Arc::new(holds)));
        self
    }

    /// Calls `tick` after each case.
    #[must_use]
    pub fn with_progress(self, tick: impl Fn() + Send + Sync + 'static) -> Self {
        Self { progress: Arc::new(tick), ..self }
    }
}

/// What the fuzzer reached, up to its first failure.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct FuzzReport {
    /// The seed that repeats this run.
    pub seed: u64,
    /// Cases that passed.
    pub cases: u32,
    /// Actions and waits.
    pub steps: u64,
    /// How many games ended in each way.
    pub outcomes: BTreeMap<Outcome, u64>,
    /// How often each refusal below the signature checks was met.
    pub refusals: BTreeMap<&'static str, u64>,
    /// The failure, shrunk, if there was one.
    pub counterexample: Option<Counterexample>,
}

impl FuzzReport {
    fn count(&mut self, effect: &Effect) {
        match effect {
            Effect::Impossible => return,
            Effect::Refused(code) => *self.refusals.entry(code).or_default() += 1,
            Effect::Accepted(events) => {
                for event in events {
                    if let Event::GameEnded { outcome, .. } = event {
                        *self.outcomes.entry(*outcome).or_default() += 1;
                    }
                }
            }
        }
        self.steps += 1;
    }
}

/// Plays random cases, over many games and rooms at once, until one breaks a property.
pub fn fuzz(options: &FuzzOptions) -> FuzzReport {
    let mut report = FuzzReport {
        seed: options.seed,
        cases: 0,
        steps: 0,
        outcomes: Outcome::ALL.map(|outcome| (outcome, 0)).into(),
        refusals: Refusal::CODES[ENVELOPE_CODES..].iter().map(|&code| (code, 0)).collect(),
        counterexample: None,
    };
    let accounts = ACCOUNTS.map(|(name, units)| (name.to_owned(), Amount(units)));
    let Ok(cast) = Cast::new(accounts.into()) else { return report };
    let fuzzer = Fuzzer { cast, generator: Generator::new(), extra: &options.properties };

    // Counting stops at the first failure, since what follows is shrinking.
    let counting = RefCell::new(Some(&mut report));
    let outcome =
        runner(options).run(&prop::collection::vec(any::<u64>(), 1..=MAX_STEPS), |case| {
            let mut counting = counting.borrow_mut();
            let failed = fuzzer
                .walk(&case, |effect| counting.iter_mut().for_each(|report| report.count(effect)));
            if failed.is_some() {
                *counting = None;
                return Err(TestCaseError::fail("a property broke"));
            }
            counting.iter_mut().for_each(|report| report.cases += 1);
            (options.progress)();
            Ok(())
        });
    if let Err(TestError::Fail(_, case)) = outcome {
        let steps = fuzzer.walk(&case, |_| ()).unwrap_or_default();
        let failure = Failure::find(&fuzzer.cast, fuzzer.extra, steps);
        report.counterexample = Some(failure.map_or_else(
            || unrepeatable(options),
            |found| found.shrink(&fuzzer.cast, fuzzer.extra),
        ));
    }
    report
}

/// A failure that does not come again can only be an added property that depends on more than
/// its step. It must not pass for success.
fn unrepeatable(options: &FuzzOptions) -> Counterexample {
    let scenario = format!("# A case of seed {} failed once, and not again.\n", options.seed);
    Counterexample { property: "a_failure_can_be_repeated".into(), scenario }
}

fn runner(options: &FuzzOptions) -> TestRunner {
    let config = Config {
        cases: options.cases,
        failure_persistence: None,
        max_shrink_iters: 2_000,
        ..Config::default()
    };
    let seed = Hash::of(&[b"rps/fuzz/v1", &options.seed.to_le_bytes()]);
    TestRunner::new_with_rng(config, TestRng::from_seed(RngAlgorithm::ChaCha, &seed.0))
}

struct Fuzzer<'a> {
    cast: Cast,
    generator: Generator,
    extra: &'a [Property],
}

impl Fuzzer<'_> {
    /// Takes a step for each number, and returns the steps if the last one broke a property.
    fn walk(&self, case: &[u64], mut observe: impl FnMut(&Effect)) -> Option<Vec<Step>> {
        let (mut trial, mut steps) = (Trial::new(&self.cast), Vec::with_capacity(case.len()));
        for &number in case {
            let step = self.generator.step(number, &trial.reference, trial.now_ms);
            let effect = trial.step(&self.cast, self.extra, &step);
            steps.push(step);
            match effect {
                Ok(effect) => observe(&effect),
                Err(_) => return Some(steps),
            }
        }
        None
    }
}

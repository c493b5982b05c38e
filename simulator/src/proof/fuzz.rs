//! The stateful fuzzer.

use std::collections::BTreeMap;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestError, TestRng, TestRunner};
use rayon::prelude::*;
use rps_contract::{Amount, Event, Hash, Outcome, Refusal};

use super::counterexample::{Counterexample, Failure};
use super::generator::{ACCOUNTS, Generator};
use super::lockstep::{Effect, Trial, Violation};
use super::properties::{Property, Transition};
use super::rules::{Contract, Rules};
use super::trace::{Trace, Tracer};
use crate::scenario::accounts::Cast;
use crate::scenario::step::Step;

const MAX_STEPS: usize = 400;
/// Enough to keep every core busy, and few enough that a failure soon ends the run.
const CASES_AT_ONCE: u32 = 1_024;
/// The first codes are for a transaction's envelope, which the fuzzer enters below.
const ENVELOPE_CODES: usize = 5;

/// How to fuzz.
#[derive(Clone)]
pub struct FuzzOptions {
    cases: u32,
    seed: u64,
    move_game: bool,
    properties: Vec<Property>,
    progress: Arc<dyn Fn() + Send + Sync>,
}

impl FuzzOptions {
    /// So many cases, each of up to 400 steps on a fresh ledger. Within a release, a seed
    /// always gives the same ones.
    pub fn new(cases: u32, seed: u64) -> Self {
        Self { cases, seed, move_game: false, properties: Vec::new(), progress: Arc::new(|| ()) }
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

    /// Keeps to what the Aptos Move game has: six actions, one round of three gestures, portable
    /// commitments, five-minute timeouts, and no rooms or bonds.
    #[must_use]
    pub fn within_move_game(self) -> Self {
        Self { move_game: true, ..self }
    }

    /// Calls `tick` after each case, from any thread.
    #[must_use]
    pub fn with_progress(self, tick: impl Fn() + Send + Sync + 'static) -> Self {
        Self { progress: Arc::new(tick), ..self }
    }
}

/// What the fuzzer reached, up to its first failure.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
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
    fn new(seed: u64) -> Self {
        Self {
            seed,
            cases: 0,
            steps: 0,
            outcomes: Outcome::ALL.map(|outcome| (outcome, 0)).into(),
            refusals: Refusal::CODES[ENVELOPE_CODES..].iter().map(|&code| (code, 0)).collect(),
            counterexample: None,
        }
    }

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

    fn add(&mut self, other: Self) {
        (self.cases, self.steps) = (self.cases + other.cases, self.steps + other.steps);
        other
            .outcomes
            .into_iter()
            .for_each(|(key, count)| *self.outcomes.entry(key).or_default() += count);
        other
            .refusals
            .into_iter()
            .for_each(|(key, count)| *self.refusals.entry(key).or_default() += count);
    }
}

/// Plays random cases, over many games and rooms at once, until one breaks a property.
///
/// It uses every core. Each case has a random source of its own and they are counted in order, so
/// the report is the same on any number of threads.
pub fn fuzz(options: &FuzzOptions) -> FuzzReport {
    let mut report = FuzzReport::new(options.seed);
    let Some(fuzzer) = Fuzzer::new(options) else { return report };
    for first in (0..options.cases).step_by(CASES_AT_ONCE as usize) {
        let cases = first..first.saturating_add(CASES_AT_ONCE).min(options.cases);
        let tallies: Vec<_> =
            cases.clone().into_par_iter().map(|case| fuzzer.tally(case)).collect();
        for (case, tally) in cases.zip(tallies) {
            let passed = tally.cases == 1;
            report.add(tally);
            if !passed {
                report.counterexample = Some(fuzzer.counterexample(case));
                return report;
            }
        }
    }
    report
}

/// The cases that [`fuzz`] plays with these options, each written down for another implementation
/// of the rules to be tested against. A case that breaks a property ends before that step.
pub fn traces(options: &FuzzOptions) -> impl Iterator<Item = Trace> {
    let fuzzer = Fuzzer::new(options);
    (0..options.cases).map_while(move |case| {
        let fuzzer = fuzzer.as_ref()?;
        let mut tracer = Tracer::new(&fuzzer.cast);
        fuzzer.walk(&fuzzer.numbers(case), |step, effect, trial| tracer.note(step, effect, trial));
        Some(tracer.finish(&format!(
            "Case {} of `rps fuzz`, from seed {}.",
            u64::from(case) + 1,
            options.seed
        )))
    })
}

/// The first property that `rules` break in so many cases.
#[cfg(test)]
pub(super) fn first_violation(rules: &(dyn Rules + Sync), cases: u32) -> Option<String> {
    let options = FuzzOptions::new(cases, 0);
    let fuzzer = Fuzzer { rules, ..Fuzzer::new(&options)? };
    let failure = (0..cases).find_map(|case| fuzzer.walk(&fuzzer.numbers(case), |_, _, _| ()));
    failure.map(|(_, violation)| violation.property)
}

/// What proptest draws one case from.
pub(crate) fn random_source(seed: u64, case: u32) -> TestRunner {
    let config = Config { failure_persistence: None, max_shrink_iters: 2_000, ..Config::default() };
    let seed = Hash::of(&[b"rps/fuzz/v2", &seed.to_le_bytes(), &case.to_le_bytes()]);
    TestRunner::new_with_rng(config, TestRng::from_seed(RngAlgorithm::ChaCha, &seed.0))
}

/// A case is a number for each of its steps.
fn any_case() -> impl Strategy<Value = Vec<u64>> {
    prop::collection::vec(any::<u64>(), 1..=MAX_STEPS)
}

struct Fuzzer<'a> {
    rules: &'a (dyn Rules + Sync),
    cast: Cast,
    generator: Generator,
    options: &'a FuzzOptions,
}

impl<'a> Fuzzer<'a> {
    fn new(options: &'a FuzzOptions) -> Option<Self> {
        let accounts = ACCOUNTS.map(|(name, units)| (name.to_owned(), Amount(units)));
        Some(Self {
            rules: &Contract,
            cast: Cast::new(accounts.into()).ok()?,
            generator: Generator::new(),
            options,
        })
    }

    fn numbers(&self, case: u32) -> Vec<u64> {
        let tree = any_case().new_tree(&mut random_source(self.options.seed, case));
        tree.map(|tree| tree.current()).unwrap_or_default()
    }

    /// The report of this case alone.
    fn tally(&self, case: u32) -> FuzzReport {
        let mut tally = FuzzReport::new(self.options.seed);
        let failed = self.walk(&self.numbers(case), |_, effect, _| tally.count(effect));
        tally.cases = failed.is_none().into();
        (self.options.progress)();
        tally
    }

    fn counterexample(&self, case: u32) -> Counterexample {
        let (mut runner, extra) =
            (random_source(self.options.seed, case), &self.options.properties);
        let holds = |numbers: Vec<u64>| match self.walk(&numbers, |_, _, _| ()) {
            Some(_) => Err(TestCaseError::fail("a property broke")),
            None => Ok(()),
        };
        let outcome = any_case().new_tree(&mut runner).map(|tree| runner.run_one(tree, holds));
        let Ok(Err(TestError::Fail(_, numbers))) = outcome else { return self.unrepeatable() };
        let steps = self.walk(&numbers, |_, _, _| ()).map(|(steps, _)| steps).unwrap_or_default();
        Failure::find(&self.cast, extra, steps)
            .map_or_else(|| self.unrepeatable(), |found| found.shrink(&self.cast, extra))
    }

    /// A failure that does not come again can only be an added property that depends on more than
    /// its step. It must not pass for success.
    fn unrepeatable(&self) -> Counterexample {
        let scenario =
            format!("# A case of seed {} failed once, and not again.\n", self.options.seed);
        Counterexample { property: "a_failure_can_be_repeated".into(), scenario }
    }

    /// Takes a step for each number, and returns the steps if the last one broke a property.
    fn walk(
        &self,
        case: &[u64],
        mut observe: impl FnMut(&Step, &Effect, &Trial),
    ) -> Option<(Vec<Step>, Violation)> {
        let (mut trial, mut steps) = (Trial::new(&self.cast), Vec::with_capacity(case.len()));
        let next = if self.options.move_game { Generator::move_game_step } else { Generator::step };
        for &number in case {
            let step = next(&self.generator, number, &trial.reference, trial.now_ms);
            let effect = trial.step(self.rules, &self.cast, &self.options.properties, &step);
            effect.iter().for_each(|effect| observe(&step, effect, &trial));
            steps.push(step);
            if let Err(violation) = effect {
                return Some((steps, violation));
            }
        }
        None
    }
}

//! The exhaustive search, which runs the Stateright model checker over the real contract.
//!
//! This file starts a search and reports on it. `model.rs` defines the states and their properties
//! for Stateright, and `steps.rs` lists the steps that are tried.

mod model;
mod steps;

use std::num::NonZeroUsize;
use std::thread;

use rps_contract::Outcome;
use stateright::{Checker, HasDiscoveries, Model};

use super::counterexample::{Counterexample, FailingRun};
use crate::scenario::accounts::ScenarioAccounts;
use crate::scenario::step::ScenarioStep;
use model::{LIVENESS, SAFETY, SearchModel, goal_name};

/// The bounds of a search.
#[derive(Clone, Copy, Debug)]
pub struct CheckOptions {
    /// The rounds in the longest match: 3 by default, and clamped to between 1 and 5.
    pub rounds: u32,
}

impl Default for CheckOptions {
    fn default() -> Self {
        Self { rounds: 3 }
    }
}

/// What a search found.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct CheckReport {
    /// What was searched, in words.
    pub bounds: Vec<String>,
    /// How many distinct states were reached.
    pub states: usize,
    /// The outcomes that some sequence reaches.
    pub outcomes: Vec<Outcome>,
    /// A sequence that breaks a property or ends in deadlock, if there is one.
    pub counterexample: Option<Counterexample>,
}

impl CheckReport {
    /// Whether every property holds and every outcome is reachable.
    pub fn passed(&self) -> bool {
        self.counterexample.is_none() && self.outcomes == Outcome::ALL
    }
}

/// Tries every action in every reachable state, within the bounds that the report states.
pub fn check(options: &CheckOptions) -> CheckReport {
    let max_rounds = options.rounds.clamp(1, 5);
    let threads = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let checker = SearchModel::new(max_rounds)
        .checker()
        .threads(threads)
        .finish_when(HasDiscoveries::AnyFailures)
        .spawn_bfs()
        .join();

    // Stateright keeps a path to each failure and to each goal, under the property's name.
    let mut paths = checker.discoveries();
    let outcomes = Outcome::ALL
        .into_iter()
        .filter(|&outcome| paths.contains_key(goal_name(outcome)))
        .collect();
    let failing_path = paths.remove(SAFETY).or_else(|| paths.remove(LIVENESS));
    let accounts = &checker.model().accounts;
    CheckReport {
        bounds: steps::describe_bounds(max_rounds),
        states: checker.unique_state_count(),
        outcomes,
        counterexample: failing_path.map(|path| counterexample(accounts, path.into_actions())),
    }
}

fn counterexample(accounts: &ScenarioAccounts, steps: Vec<ScenarioStep>) -> Counterexample {
    let failure = match FailingRun::reproduce(accounts, &[], steps.clone()) {
        Some(failure) => failure,
        // No step violates a property, so the path is the one to a deadlock.
        None => FailingRun::ending_in_bad_state(LIVENESS, steps),
    };
    failure.shrink(accounts, &[])
}

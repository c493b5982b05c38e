//! A whole search, and a saved case run again.

use std::collections::BTreeSet;

use serde::Serialize;

use super::explore::{Explorer, Halt, fair_games};
use super::fair_play::FairPlay;
use super::finding::{Finding, SavedCase};
use super::protocol::{Target, TargetError};
use super::runner::Referee;

const DEFAULT_RANDOM_CASES: u32 = 500;

/// How to search.
pub struct SearchOptions {
    seed: u64,
    cases: Option<u32>,
    progress: Box<dyn Fn(u32, usize) + Send + Sync>,
}

impl SearchOptions {
    /// The whole plan, which no seed changes, and then 500 random cases from this seed.
    pub fn new(seed: u64) -> Self {
        Self { seed, cases: None, progress: Box::new(|_, _| ()) }
    }

    /// Plays so many cases in all: those of the plan first, and any others at random.
    #[must_use]
    pub fn with_cases(self, cases: u32) -> Self {
        Self { cases: Some(cases), ..self }
    }

    /// Calls `tell` after each case, with the numbers of cases and of findings so far.
    #[must_use]
    pub fn with_progress(self, tell: impl Fn(u32, usize) + Send + Sync + 'static) -> Self {
        Self { progress: Box::new(tell), ..self }
    }
}

/// What a search tried and found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SearchReport {
    /// The seed of the random cases.
    pub seed: u64,
    /// How many cases were played.
    pub cases: u32,
    /// How many of them were planned.
    pub planned: u32,
    /// Whether that was the whole plan.
    pub plan_complete: bool,
    /// The shortest story that was found for each property that breaks.
    pub findings: Vec<Finding>,
}

/// Plays every game that departs from fair play in at most two places, and then random ones.
pub fn search(
    target: &mut dyn Target,
    options: &SearchOptions,
) -> Result<SearchReport, TargetError> {
    let hello = target.hello()?;
    hello.check()?;
    let mut referee = Referee::new(target, &hello)?;
    let fair_play = FairPlay::find(&mut referee)?;
    let games = fair_games(hello.shape, fair_play.order);
    let mut explorer = Explorer {
        referee: &mut referee,
        cases: 0,
        most_cases: options.cases.unwrap_or(u32::MAX),
        progress: &options.progress,
        effective: BTreeSet::new(),
    };
    let plan_complete = ran_to_its_end(explorer.follow_plan(&games))?;
    let planned = explorer.cases;
    explorer.most_cases = options.cases.unwrap_or(planned.saturating_add(DEFAULT_RANDOM_CASES));
    ran_to_its_end(explorer.play_at_random(&games, options.seed))?;
    let cases = explorer.cases;
    if referee.breaches.is_empty() {
        fair_play.require_every_pair(&referee)?;
    }
    let findings = referee.take_findings()?;
    Ok(SearchReport { seed: options.seed, cases, planned, plan_complete, findings })
}

fn ran_to_its_end(result: Result<(), Halt>) -> Result<bool, TargetError> {
    match result {
        Err(Halt::Failed(error)) => Err(error),
        result => Ok(result.is_ok()),
    }
}

/// Plays saved cases again, and gives the findings of each: none, once its fault is mended.
///
/// The cheats send what they sent before. The honest player meets the contract as it is now.
pub fn replay(
    target: &mut dyn Target,
    cases: &[SavedCase],
) -> Result<Vec<Vec<Finding>>, TargetError> {
    let hello = target.hello()?;
    hello.check()?;
    let mut referee = Referee::new(target, &hello)?;
    let fair_play = FairPlay::find(&mut referee)?;
    let findings = |case: &SavedCase| {
        let (setting, script) = case.script();
        let ending = referee.play(setting, &script)?;
        referee.judge(&ending);
        if referee.breaches.is_empty() {
            fair_play.require_every_pair(&referee)?;
        }
        referee.take_findings()
    };
    cases.iter().map(findings).collect()
}

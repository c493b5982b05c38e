//! The entry points: searching a target, and replaying saved cases on it.

use std::mem;

use serde::Serialize;

use super::explore::{Explorer, SearchStop, fair_games};
use super::fair_play::FairPlayCheck;
use super::finding::Finding;
use super::protocol::{Target, TargetError};
use super::runner::CaseRunner;
use super::saved_case::SavedCase;
use super::shrink::{shrink_script, summarize_closing};

const DEFAULT_RANDOM_CASES: u32 = 500;

/// How to search.
pub struct SearchOptions {
    seed: u64,
    max_cases: Option<u32>,
    on_progress: Box<dyn Fn(u32, usize) + Send + Sync>,
}

impl SearchOptions {
    /// The whole plan, which no seed changes, and then 500 random cases from this seed.
    pub fn new(seed: u64) -> Self {
        Self { seed, max_cases: None, on_progress: Box::new(|_, _| ()) }
    }

    /// Plays this many cases in all: those of the plan first, and any others at random.
    #[must_use]
    pub fn with_cases(self, cases: u32) -> Self {
        Self { max_cases: Some(cases), ..self }
    }

    /// Calls `callback` after each case, with the numbers of cases and of findings so far.
    #[must_use]
    pub fn with_progress(self, callback: impl Fn(u32, usize) + Send + Sync + 'static) -> Self {
        Self { on_progress: Box::new(callback), ..self }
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
    hello.validate()?;
    let mut runner = CaseRunner::new(target, &hello)?;
    let fair_play = FairPlayCheck::run(&mut runner)?;
    let games = fair_games(hello.shape, fair_play.order);

    let max_planned = options.max_cases.unwrap_or(u32::MAX);
    let mut explorer = Explorer::new(&mut runner, max_planned, &options.on_progress);
    let plan_complete = match explorer.play_planned_cases(&games) {
        Ok(()) => true,
        Err(SearchStop::CaseLimitReached) => false,
        Err(SearchStop::Failed(error)) => return Err(error),
    };
    let planned = explorer.cases_played;

    explorer.max_cases = options.max_cases.unwrap_or(planned.saturating_add(DEFAULT_RANDOM_CASES));
    if let Err(SearchStop::Failed(error)) = explorer.play_random_cases(&games, options.seed) {
        return Err(error);
    }
    let cases = explorer.cases_played;

    let findings = take_findings(&mut runner, &fair_play)?;
    Ok(SearchReport { seed: options.seed, cases, planned, plan_complete, findings })
}

/// Plays saved cases again, and returns the findings of each: none, once its fault is fixed.
///
/// The cheats send what they sent before. The honest player responds to the contract as it is now.
pub fn replay(
    target: &mut dyn Target,
    cases: &[SavedCase],
) -> Result<Vec<Vec<Finding>>, TargetError> {
    let hello = target.hello()?;
    hello.validate()?;
    let mut runner = CaseRunner::new(target, &hello)?;
    let fair_play = FairPlayCheck::run(&mut runner)?;
    let mut findings = Vec::new();
    for saved in cases {
        let case = runner.run_script(saved.setup(), &saved.script())?;
        runner.record_violations(&case);
        findings.push(take_findings(&mut runner, &fair_play)?);
    }
    Ok(findings)
}

/// Removes the runner's violations, and shrinks each into a finding. If there is none, the target
/// passes only if it accepted all of fair play.
fn take_findings(
    runner: &mut CaseRunner<'_>,
    fair_play: &FairPlayCheck,
) -> Result<Vec<Finding>, TargetError> {
    let violations = mem::take(&mut runner.violations);
    if violations.is_empty() {
        fair_play.require_no_refusal(runner.hello.shape)?;
    }
    let mut findings = Vec::new();
    for violation in violations.into_values() {
        let violation = shrink_script(runner, violation)?;
        let closing = summarize_closing(runner, &violation)?;
        findings.push(Finding::new(&violation, runner.hello, &closing));
    }
    Ok(findings)
}

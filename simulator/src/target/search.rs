//! Searching a target for faults.

use serde::{Serialize, Serializer};

use super::coverage::Coverage;
use super::explore::{Explorer, SearchStop};
use super::findings::cause::Cause;
use super::findings::exposed_move::ExposedMove;
use super::findings::faults::unrepeatable_error;
use super::findings::finding::Finding;
use super::plan::fair_play::FairPlayCheck;
use super::plan::games::fair_games;
use super::play::runner::CaseRunner;
use super::protocol::{Target, TargetError};

const DEFAULT_RANDOM_CASES: u32 = 500;
/// The plan grows with what a contract accepts, so unless more is asked for it is cut at this.
const DEFAULT_MAX_PLANNED_CASES: u32 = 100_000;

/// How to search.
pub struct SearchOptions {
    seed: u64,
    max_cases: Option<u32>,
    on_progress: Box<dyn Fn(u32, usize) + Send + Sync>,
}

impl SearchOptions {
    /// The plan, which no seed changes, up to 100,000 cases; and then 500 random cases from this
    /// seed.
    pub fn new(seed: u64) -> Self {
        Self { seed, max_cases: None, on_progress: Box::new(|_, _| ()) }
    }

    /// Plays this many cases in all: those of the plan first, and any others at random.
    #[must_use]
    pub fn with_cases(self, cases: u32) -> Self {
        Self { max_cases: Some(cases), ..self }
    }

    /// Calls `callback` after each case, with the numbers of cases and of faults so far.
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
    /// Which cheats, and how many rounds, were tried.
    pub coverage: Coverage,
    /// The shortest story for each fault and each property that it breaks, fault by fault.
    pub findings: Vec<Finding>,
    /// The error that ended the search early, after something was found.
    #[serde(serialize_with = "error_as_text", skip_serializing_if = "Option::is_none")]
    pub stopped: Option<TargetError>,
}

fn error_as_text<S: Serializer>(
    error: &Option<TargetError>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    error.as_ref().map(TargetError::to_string).serialize(serializer)
}

/// Plays every game that departs from fair play in at most two places, and then random ones.
///
/// If the target fails after a fault has been found, the report has that fault, and the error.
pub fn search(
    target: &mut dyn Target,
    options: &SearchOptions,
) -> Result<SearchReport, TargetError> {
    let mut runner = CaseRunner::new(target)?;
    let fair_play = FairPlayCheck::run(&mut runner)?;
    let games = fair_games(runner.profile.hello.shape, runner.profile.length, fair_play.order);

    let exposed_move = ExposedMove::find(&mut runner, fair_play.order)?;

    let max_planned = options.max_cases.unwrap_or(DEFAULT_MAX_PLANNED_CASES);
    let mut explorer = Explorer::new(&mut runner, &games, max_planned, &options.on_progress);
    let mut outcome = explorer.play_planned_cases();
    let plan_complete = outcome.is_ok();
    let planned = explorer.cases_played;
    if !matches!(outcome, Err(SearchStop::Failed(_))) {
        explorer.max_cases = options.max_cases.unwrap_or(planned + DEFAULT_RANDOM_CASES);
        outcome = explorer.play_random_cases(options.seed);
    }
    let stopped = match outcome {
        Err(SearchStop::Failed(error)) => Some(error),
        Ok(()) | Err(SearchStop::CaseLimitReached) => None,
    };

    let Explorer { triage, coverage, cases_played: cases, .. } = explorer;
    let mut numbered_causes = Vec::new();
    let mut findings = triage.faults.findings(&runner.profile, &mut numbered_causes);
    let next_fault = Cause::ExposedMove.number(&mut numbered_causes);
    findings.extend(exposed_move.map(|exposed| exposed.finding(next_fault, &runner.profile)));
    if findings.is_empty() {
        if let Some(error) = stopped {
            return Err(error);
        }
        if triage.faults.was_unrepeatable {
            return Err(unrepeatable_error());
        }
        fair_play.require_no_refusal(&runner.profile.hello)?;
    }
    Ok(SearchReport {
        seed: options.seed,
        cases,
        planned,
        plan_complete,
        coverage,
        findings,
        stopped,
    })
}

/// Plays only the games in which nobody cheats, and returns what is wrong with how they are paid.
/// A new adapter should pass this before its other findings are believed.
pub fn check_fair_play(target: &mut dyn Target) -> Result<Vec<Finding>, TargetError> {
    let mut runner = CaseRunner::new(target)?;
    let fair_play = FairPlayCheck::run(&mut runner)?;
    fair_play.require_no_refusal(&runner.profile.hello)?;
    let games = fair_games(runner.profile.hello.shape, runner.profile.length, fair_play.order);
    let mut explorer = Explorer::new(&mut runner, &games, u32::MAX, &|_, _| ());
    if let Err(SearchStop::Failed(error)) = explorer.play_fair_games() {
        return Err(error);
    }
    let faults = explorer.triage.faults;
    Ok(faults.findings(&runner.profile, &mut Vec::new()))
}

//! Playing the planned cases, and then random ones, on as many cores as the target allows.
//!
//! The work is a list of tasks, which `task` plays. They run in batches of a fixed size, and their
//! cases are then examined in the list's order. So no result depends on the number of cores.

mod task;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::coverage::Coverage;
use super::plan::case_plan::Departure;
use super::plan::games::FairGame;
use super::play::runner::CaseRunner;
use super::protocol::{Target, TargetError};
use super::triage::Triage;
use task::{JudgedCase, PlayedPlan, Task, TaskContext, TaskResult};

/// The tasks in a batch, if the target can be forked. They do not see each other's findings.
const BATCH_SIZE: usize = 128;

/// Why the explorer stopped before it ran out of cases to play.
pub(super) enum SearchStop {
    /// As many cases have been played as were asked for.
    CaseLimitReached,
    Failed(TargetError),
}

impl From<TargetError> for SearchStop {
    fn from(error: TargetError) -> Self {
        Self::Failed(error)
    }
}

pub(super) struct Explorer<'a, 'target> {
    runner: &'a mut CaseRunner<'target>,
    /// A copy of the target for each core, or none if it cannot be forked.
    forks: Vec<Box<dyn Target + Send>>,
    games: &'a [FairGame],
    pub(super) triage: Triage,
    pub(super) coverage: Coverage,
    pub(super) cases_played: u32,
    pub(super) max_cases: u32,
    /// Called after each case, with the numbers of cases and of faults so far.
    on_progress: &'a dyn Fn(u32, usize),
    /// Departures that took effect in some planned case.
    effective_departures: BTreeSet<Departure>,
}

impl<'a, 'target> Explorer<'a, 'target> {
    pub(super) fn new(
        runner: &'a mut CaseRunner<'target>,
        games: &'a [FairGame],
        max_cases: u32,
        on_progress: &'a dyn Fn(u32, usize),
    ) -> Self {
        Self {
            forks: (0..rayon::current_num_threads()).map_while(|_| runner.fork()).collect(),
            coverage: Coverage::new(&runner.profile),
            runner,
            games,
            triage: Triage::default(),
            cases_played: 0,
            max_cases,
            on_progress,
            effective_departures: BTreeSet::new(),
        }
    }

    /// Plays the games with no departure.
    pub(super) fn play_fair_games(&mut self) -> Result<Vec<PlayedPlan>, SearchStop> {
        self.run((0..self.games.len()).map(Task::FairGame))
    }

    /// Plays the games with no departure, then with one, then with two.
    pub(super) fn play_planned_cases(&mut self) -> Result<(), SearchStop> {
        let fair_plans = self.play_fair_games()?;
        let with_one_departure = self.run(fair_plans.iter().map(Task::FirstDepartures))?;
        self.run(with_one_departure.iter().map(Task::SecondDepartures))?;
        self.run(fair_plans.iter().map(Task::SlowPlay))?;
        Ok(())
    }

    /// Plays cases with many random departures, up to the limit.
    pub(super) fn play_random_cases(&mut self, seed: u64) -> Result<(), SearchStop> {
        let effective: Vec<Departure> = self.effective_departures.iter().copied().collect();
        let numbers = self.cases_played..self.max_cases;
        self.run(numbers.map(|number| Task::Random { seed, number, effective: &effective }))?;
        Ok(())
    }

    /// Plays and examines the tasks, and returns the plans from which further ones depart.
    fn run<'t>(
        &mut self,
        mut tasks: impl Iterator<Item = Task<'t>>,
    ) -> Result<Vec<PlayedPlan>, SearchStop> {
        let batch_size = if self.forks.is_empty() { 1 } else { BATCH_SIZE };
        let mut plans = Vec::new();
        loop {
            let batch: Vec<Task<'_>> = tasks.by_ref().take(batch_size).collect();
            if batch.is_empty() {
                return Ok(plans);
            }
            for result in self.play_batch(&batch) {
                for case in &result.cases {
                    self.examine(case)?;
                }
                self.effective_departures.extend(result.effective_departures);
                plans.extend(result.plans?);
            }
        }
    }

    /// The results are in the order of the tasks.
    fn play_batch(&mut self, batch: &[Task<'_>]) -> Vec<TaskResult> {
        let context = TaskContext {
            games: self.games,
            triage: &self.triage,
            max_cases: (self.max_cases - self.cases_played) as usize,
        };
        if self.forks.is_empty() {
            return batch.iter().map(|task| task.play(self.runner, context)).collect();
        }
        let profile = &self.runner.profile;
        let next_index = AtomicUsize::new(0);
        let play_some = |fork: &mut Box<dyn Target + Send>| {
            let mut runner = CaseRunner::with_profile(fork.as_mut(), profile.clone());
            let mut results = Vec::new();
            loop {
                let index = next_index.fetch_add(1, Ordering::Relaxed);
                let Some(task) = batch.get(index) else { return results };
                results.push((index, task.play(&mut runner, context)));
            }
        };
        let mut results: Vec<_> = self.forks.par_iter_mut().flat_map_iter(play_some).collect();
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    fn examine(&mut self, case: &JudgedCase) -> Result<(), SearchStop> {
        if self.cases_played == self.max_cases {
            return Err(SearchStop::CaseLimitReached);
        }
        self.coverage.add(&case.coverage);
        for violation in &case.violations {
            self.triage.examine(self.runner, &case.played, violation)?;
        }
        self.cases_played += 1;
        (self.on_progress)(self.cases_played, self.triage.faults.count());
        Ok(())
    }
}

//! One piece of a search, which can be played apart from the others.
//!
//! Nearly every added action is refused, so one case tries many of them in turn, and stops adding
//! at the first that takes effect. The next case goes on with the additions after that one.

use std::ops::RangeInclusive;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::strategy::ValueTree;

use super::SearchStop;
use crate::proof::case_runner;
use crate::target::coverage::CaseCoverage;
use crate::target::findings::violation::{Violation, close_and_judge};
use crate::target::plan::case_plan::{CasePlan, Departure, PlanResult, SlotResult};
use crate::target::plan::departures::payment_departures;
use crate::target::plan::games::FairGame;
use crate::target::play::runner::CaseRunner;
use crate::target::play::script::{Cheat, Instruction};
use crate::target::protocol::{ActionKind, Hello, OnPayment, TargetError};
use crate::target::shrink::PlayedCase;
use crate::target::triage::Triage;

/// How many departures a random case has. Half of them are known to take effect somewhere.
const RANDOM_DEPARTURES: RangeInclusive<usize> = 3..=12;

#[derive(Clone, Copy)]
pub(super) enum Task<'a> {
    /// The fair game with this index.
    FairGame(usize),
    /// Every departure from a fair game.
    FirstDepartures(&'a PlayedPlan),
    /// Every further departure from a plan that has one.
    SecondDepartures(&'a PlayedPlan),
    /// A fair game in which every phase takes the whole time to act.
    SlowPlay(&'a PlayedPlan),
    /// The case with this number, which draws on the departures that are known to take effect.
    Random { seed: u64, number: u32, effective: &'a [Departure] },
}

/// What a task reads of the search.
#[derive(Clone, Copy)]
pub(super) struct TaskContext<'a> {
    pub(super) games: &'a [FairGame],
    pub(super) triage: &'a Triage,
    /// How many more cases the search may play.
    pub(super) max_cases: usize,
}

pub(super) struct TaskResult {
    pub(super) cases: Vec<JudgedCase>,
    pub(super) effective_departures: Vec<Departure>,
    /// The plans from which further ones depart, unless the task was cut short.
    pub(super) plans: Result<Vec<PlayedPlan>, SearchStop>,
}

pub(super) struct JudgedCase {
    pub(super) played: PlayedCase,
    pub(super) coverage: CaseCoverage,
    pub(super) violations: Vec<Violation>,
}

/// A plan that has been played.
pub(in crate::target) struct PlayedPlan {
    /// The index of the fair game from which it departs.
    game: usize,
    plan: CasePlan,
    slot_results: Vec<SlotResult>,
    /// The first slot at which it can take a further departure.
    next_slot: usize,
}

/// The result of trying every further departure from one plan.
#[derive(Default)]
struct Expansion {
    /// The plans with one more departure.
    children: Vec<PlayedPlan>,
    /// The additions that had no effect, in the order of their slots.
    refused_additions: Vec<Departure>,
}

impl Task<'_> {
    pub(super) fn play(self, runner: &mut CaseRunner<'_>, context: TaskContext<'_>) -> TaskResult {
        let mut run =
            TaskRun { runner, context, cases: Vec::new(), effective_departures: Vec::new() };
        let plans = run.play_task(self);
        TaskResult { cases: run.cases, effective_departures: run.effective_departures, plans }
    }
}

/// A task in progress.
struct TaskRun<'a, 'target> {
    runner: &'a mut CaseRunner<'target>,
    context: TaskContext<'a>,
    cases: Vec<JudgedCase>,
    effective_departures: Vec<Departure>,
}

impl TaskRun<'_, '_> {
    fn play_task(&mut self, task: Task<'_>) -> Result<Vec<PlayedPlan>, SearchStop> {
        match task {
            Task::FairGame(game) => {
                return Ok(vec![self.play(game, self.context.games[game].plan.clone(), 0)?]);
            }
            Task::FirstDepartures(fair) => return self.play_single_departures(fair),
            Task::SecondDepartures(parent) => {
                self.expand(parent)?;
                self.stop_rejecting_to_collect(parent)?;
            }
            Task::SlowPlay(fair) => self.play_slowly(fair)?,
            Task::Random { seed, number, effective } => {
                self.play_at_random(seed, number, effective)?;
            }
        }
        Ok(Vec::new())
    }

    fn hello(&self) -> &Hello {
        &self.runner.profile.hello
    }

    /// Plays every single departure from a fair game, and returns those that get a second.
    fn play_single_departures(&mut self, fair: &PlayedPlan) -> Result<Vec<PlayedPlan>, SearchStop> {
        let game = &self.context.games[fair.game];
        let Expansion { mut children, refused_additions } = self.expand(fair)?;

        // An account's answer to a payment matters only when it is paid. So one that is set before
        // the game gets a second departure, and one that is set later gets none.
        if !game.slots.is_empty() {
            for departure in payment_departures(0, Cheat::Opponent, self.hello()) {
                children.push(self.play_with_departure(fair, departure)?);
            }
        }
        children.retain(|child| child.plan.departures[0].slot >= game.two_departures_from_slot);
        children.retain(|child| !self.may_be_ignored(child.plan.departures[0]));
        if !game.has_every_two_departures() {
            return Ok(children);
        }
        for &slot in game.slots.iter().filter(|&&slot| slot > 0) {
            for departure in payment_departures(slot, Cheat::Opponent, self.hello()) {
                self.play_with_departure(fair, departure)?;
            }
        }

        // A refusal should change nothing. In case one does, all that were refused at one slot are
        // also tried together, as one departure.
        if game.honest_wins_round {
            for same_slot in refused_additions.chunk_by(|a, b| a.slot == b.slot) {
                let plan = fair.plan.with_departures(same_slot.iter().copied());
                children.push(self.play(fair.game, plan, same_slot[0].slot)?);
            }
        }
        Ok(children)
    }

    /// A payment that is rejected may become a credit. So an account that rejects payments is also
    /// made to call back when it collects.
    fn stop_rejecting_to_collect(&mut self, parent: &PlayedPlan) -> Result<(), SearchStop> {
        let rejects = Instruction::OnPayment(Cheat::Opponent, OnPayment::Refuse);
        if parent.plan.departures != [Departure::addition(0, rejects)] {
            return Ok(());
        }
        let collect_slot = parent.plan.fair_steps.len() - 1;
        for departure in payment_departures(collect_slot, Cheat::Opponent, self.hello()) {
            if departure.instruction() != Some(rejects) {
                self.play_with_departure(parent, departure)?;
            }
        }
        Ok(())
    }

    /// Plays a game in which every phase takes the whole time to act, with each added payout.
    fn play_slowly(&mut self, fair: &PlayedPlan) -> Result<(), SearchStop> {
        let game = &self.context.games[fair.game];
        let last_slot = game.slots.last().copied().unwrap_or(0);
        let waits = fair.plan.slow_play(last_slot, self.hello());
        // With one wait, it has been played already.
        if game.has_every_two_departures() && waits.len() > 1 {
            let slow = self.play(fair.game, fair.plan.with_departures(waits), 0)?;
            let mut payouts = self.candidate_additions(&slow);
            payouts.retain(|addition| addition.action_kind().is_some_and(ActionKind::is_payout));
            self.add_actions(&slow, &payouts, &mut Expansion::default())?;
        }
        Ok(())
    }

    /// Plays every plan that has one more wait, silence, omission or action than `parent`.
    fn expand(&mut self, parent: &PlayedPlan) -> Result<Expansion, SearchStop> {
        let mut expansion = Expansion::default();
        for slot in self.open_slots(parent) {
            for departure in
                parent.plan.passive_departures(slot, &parent.slot_results, self.hello())
            {
                expansion.children.push(self.play_with_departure(parent, departure)?);
            }
        }
        self.add_actions(parent, &self.candidate_additions(parent), &mut expansion)?;
        Ok(expansion)
    }

    /// Plays `parent` with each of the candidate additions that takes effect.
    fn add_actions(
        &mut self,
        parent: &PlayedPlan,
        candidates: &[Departure],
        expansion: &mut Expansion,
    ) -> Result<(), SearchStop> {
        let plan = &parent.plan;
        let mut untried = candidates;
        while !untried.is_empty() {
            let PlanResult { accepted_candidate, slots } =
                self.run_case(parent.game, plan, untried)?;
            let Some(index) = accepted_candidate else {
                expansion.refused_additions.extend(untried);
                break;
            };
            let addition = untried[index];
            expansion.refused_additions.extend(&untried[..index]);
            untried = &untried[index + 1..];
            // If the fair step was then refused, the addition has replaced it already.
            if let Some(replacement) = plan.as_replacement(addition)
                && slots[addition.slot].step_had_effect
            {
                expansion.children.push(self.play_with_departure(parent, replacement)?);
            }
            self.effective_departures.push(addition);
            expansion.children.push(PlayedPlan {
                game: parent.game,
                plan: plan.with_departures([addition]),
                slot_results: slots,
                next_slot: addition.next_slot(),
            });
        }
        Ok(())
    }

    /// The slots at which `parent` can take a further departure.
    fn open_slots(&self, parent: &PlayedPlan) -> Vec<usize> {
        let slots = self.context.games[parent.game].slots.iter().copied();
        slots.filter(|&slot| slot >= parent.next_slot).collect()
    }

    /// Every action that a cheat could add to `parent`, in the order of the slots.
    fn candidate_additions(&self, parent: &PlayedPlan) -> Vec<Departure> {
        let plan = &parent.plan;
        let mut additions = Vec::new();
        for slot in self.open_slots(parent) {
            // The last slot follows the opponent's `collect`. If there was nothing to collect, it
            // is the same as the slot before.
            let is_last = slot == plan.fair_steps.len();
            if !is_last || parent.slot_results[slot - 1].step_had_effect {
                additions.extend(plan.cheat_additions(slot, self.hello()));
            }
        }
        if !plan.departures.is_empty() {
            additions.retain(|&addition| !self.may_be_ignored(addition));
        }
        additions
    }

    /// An action that seems to be accepted everywhere is tried only as a single departure. In pairs
    /// it would make the plan ten times as long.
    fn may_be_ignored(&self, departure: Departure) -> bool {
        departure.action_kind().is_some_and(|kind| self.runner.profile.may_ignore(kind))
    }

    /// Plays `parent` with one more departure, which is known to take effect.
    fn play_with_departure(
        &mut self,
        parent: &PlayedPlan,
        departure: Departure,
    ) -> Result<PlayedPlan, SearchStop> {
        self.effective_departures.push(departure);
        self.play(parent.game, parent.plan.with_departures([departure]), departure.next_slot())
    }

    fn play(
        &mut self,
        game: usize,
        plan: CasePlan,
        next_slot: usize,
    ) -> Result<PlayedPlan, SearchStop> {
        let slot_results = self.run_case(game, &plan, &[])?.slots;
        Ok(PlayedPlan { game, plan, slot_results, next_slot })
    }

    /// Plays and judges one case: `plan`, with each of `candidates` added until one takes effect.
    fn run_case(
        &mut self,
        game: usize,
        plan: &CasePlan,
        candidates: &[Departure],
    ) -> Result<PlanResult, SearchStop> {
        if self.cases.len() == self.context.max_cases {
            return Err(SearchStop::CaseLimitReached);
        }
        let mut case = self.runner.start_case(&plan.setup)?;
        let result = plan.play(&mut case, candidates)?;
        let coverage = CaseCoverage::of(&case);
        let played = PlayedCase {
            game,
            plan: plan.clone(),
            refused: candidates[..result.accepted_candidate.unwrap_or(candidates.len())].to_vec(),
            accepted: result.accepted_candidate.map(|index| candidates[index]),
        };

        let profile = case.profile;
        let violations = close_and_judge(&mut case, |so_far| {
            self.context.triage.is_of_interest(profile, &played, so_far)
        })?;
        self.cases.push(JudgedCase { played, coverage, violations });
        Ok(result)
    }

    fn play_at_random(
        &mut self,
        seed: u64,
        number: u32,
        effective: &[Departure],
    ) -> Result<(), SearchStop> {
        let game_and_departures = (
            any::<Index>(),
            prop::collection::vec(any::<(bool, Index, Index)>(), RANDOM_DEPARTURES),
        );
        let (game_index, draws) = game_and_departures
            .new_tree(&mut case_runner(seed, number))
            .map_err(|reason| TargetError::Failed(reason.to_string()))?
            .current();
        let game = game_index.index(self.context.games.len());
        let plan = &self.context.games[game].plan;
        let departures = draws.into_iter().map(|(wants_effective, slot_index, index)| {
            if wants_effective && !effective.is_empty() {
                return *index.get(effective);
            }
            let slot = slot_index.index(plan.slot_count());
            *index.get(&all_additions(plan, slot, self.hello()))
        });
        self.run_case(game, &plan.with_departures(departures), &[])?;
        Ok(())
    }
}

/// Every wait and every step of a cheat that could be added at `slot`.
fn all_additions(plan: &CasePlan, slot: usize, hello: &Hello) -> Vec<Departure> {
    let waits_ms = hello.boundary_waits_ms().into_iter();
    let waits = waits_ms.map(|ms| Departure::addition(slot, Instruction::Wait(ms)));
    let payments = Cheat::BOTH.map(|cheat| payment_departures(slot, cheat, hello)).concat();
    waits.chain(plan.cheat_additions(slot, hello)).chain(payments).collect()
}

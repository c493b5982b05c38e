//! Choosing the cases to play: the planned ones, and then random ones.
//!
//! Nearly every added action is refused, so one case tries many of them in turn, and stops adding
//! at the first that takes effect. The next case goes on with the additions after that one.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::strategy::ValueTree;

use super::action::{Account, Shape};
use super::plan::{CasePlan, Departure, SlotChange, SlotResult, TurnOrder};
use super::property::Property;
use super::protocol::{Hello, TargetError};
use super::runner::CaseRunner;
use super::script::Instruction;
use crate::proof::case_runner;

/// How many departures a random case has. Half of them are known to take effect somewhere.
const RANDOM_DEPARTURES: RangeInclusive<usize> = 3..=12;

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

/// A game of fair play, from which the other cases depart.
pub(super) struct FairGame {
    plan: CasePlan,
    /// A second departure is tried only if the first is at this slot or later.
    two_departures_from_slot: usize,
}

/// Fair play from both seats.
///
/// A contract sees no move until one is shown. So before that it is enough to try two departures
/// in a win, a draw and a loss, which are played in `order` and in the reverse order, each time
/// with another move. The other pairs of moves get one departure anywhere, and two from the first
/// step that shows a move.
pub(super) fn fair_games(shape: Shape, order: TurnOrder) -> Vec<FairGame> {
    // An open game has no commit action and only one reveal, so all its orders are the same.
    let orders: &[TurnOrder] =
        if shape == Shape::Open { &[order] } else { &[order, order.reversed()] };
    let mut games = Vec::new();
    let mut other_pairs = Vec::new();
    let mut fully_explored_move = 0;
    for &game_order in orders {
        for honest in [Account::Alice, Account::Bob] {
            for plan in CasePlan::for_all_move_pairs(shape, honest, game_order) {
                if plan.setup.honest_move == fully_explored_move {
                    games.push(FairGame { plan, two_departures_from_slot: 0 });
                } else if game_order == order {
                    let two_departures_from_slot = plan.first_slot_showing_a_move(shape);
                    other_pairs.push(FairGame { plan, two_departures_from_slot });
                }
            }
            fully_explored_move = (fully_explored_move + 1) % 3;
        }
    }
    games.extend(other_pairs);
    games
}

/// A plan that has been played.
struct PlayedPlan {
    plan: CasePlan,
    slot_results: Vec<SlotResult>,
    /// The first slot at which it can take a further departure.
    next_slot: usize,
}

/// The result of trying every further departure from one plan.
struct Expansion {
    /// The plans with one more departure.
    children: Vec<PlayedPlan>,
    /// The additions that had no effect, in the order of their slots.
    refused_additions: Vec<Departure>,
}

/// What one case showed about its plan.
struct CaseResult {
    /// The index of the candidate addition that took effect, if any did.
    accepted_candidate: Option<usize>,
    slot_results: Vec<SlotResult>,
}

pub(super) struct Explorer<'a, 'target> {
    runner: &'a mut CaseRunner<'target>,
    pub(super) cases_played: u32,
    pub(super) max_cases: u32,
    /// Called after each case, with the numbers of cases and of violations so far.
    on_progress: &'a dyn Fn(u32, usize),
    /// Departures that took effect in some planned case.
    effective_departures: BTreeSet<Departure>,
}

impl<'a, 'target> Explorer<'a, 'target> {
    pub(super) fn new(
        runner: &'a mut CaseRunner<'target>,
        max_cases: u32,
        on_progress: &'a dyn Fn(u32, usize),
    ) -> Self {
        Self {
            runner,
            cases_played: 0,
            max_cases,
            on_progress,
            effective_departures: BTreeSet::new(),
        }
    }

    /// Plays the games with no departure, then with one, then with two.
    pub(super) fn play_planned_cases(&mut self, games: &[FairGame]) -> Result<(), SearchStop> {
        let mut played_games = Vec::new();
        for game in games {
            played_games.push(self.play(game.plan.clone(), 0)?);
        }

        let mut with_one_departure = Vec::new();
        for (played, game) in played_games.iter().zip(games) {
            let Expansion { mut children, refused_additions } = self.expand(played)?;
            children.retain(|child| child.plan.departures[0].slot >= game.two_departures_from_slot);
            with_one_departure.extend(children);
            // A refusal should change nothing. In case one does, all that were refused at one slot
            // are also tried together, as one departure.
            if game.two_departures_from_slot == 0 && game.plan.setup.honest_wins() {
                for same_slot in refused_additions.chunk_by(|a, b| a.slot == b.slot) {
                    let plan = game.plan.with_departures(same_slot.iter().copied());
                    with_one_departure.push(self.play(plan, same_slot[0].slot)?);
                }
            }
        }

        for played in &with_one_departure {
            self.expand(played)?;
        }
        Ok(())
    }

    /// Plays every plan that has one more departure than `parent`.
    fn expand(&mut self, parent: &PlayedPlan) -> Result<Expansion, SearchStop> {
        let plan = &parent.plan;
        let hello = self.runner.hello;
        let waits_ms = hello.boundary_waits_ms();
        let mut children = Vec::new();
        for slot in parent.next_slot..plan.slot_count() {
            for departure in plan.passive_departures(slot, &parent.slot_results, &waits_ms) {
                children.push(self.play_with_departure(plan, departure)?);
            }
        }

        let candidates = candidate_additions(parent, hello.shape);
        let mut untried = &candidates[..];
        let mut refused_additions = Vec::new();
        while !untried.is_empty() {
            let CaseResult { accepted_candidate, slot_results } = self.run_case(plan, untried)?;
            let Some(index) = accepted_candidate else {
                refused_additions.extend(untried);
                break;
            };
            let addition = untried[index];
            refused_additions.extend(&untried[..index]);
            untried = &untried[index + 1..];
            // If the fair step was then refused, the addition has replaced it already.
            if let Some(replacement) = plan.as_replacement(addition)
                && slot_results[addition.slot].step_had_effect
            {
                children.push(self.play_with_departure(plan, replacement)?);
            }
            self.effective_departures.insert(addition);
            children.push(PlayedPlan {
                plan: plan.with_departures([addition]),
                slot_results,
                next_slot: addition.next_slot(),
            });
        }
        Ok(Expansion { children, refused_additions })
    }

    /// Plays `plan` with one more departure, which is known to take effect.
    fn play_with_departure(
        &mut self,
        plan: &CasePlan,
        departure: Departure,
    ) -> Result<PlayedPlan, SearchStop> {
        self.effective_departures.insert(departure);
        self.play(plan.with_departures([departure]), departure.next_slot())
    }

    fn play(&mut self, plan: CasePlan, next_slot: usize) -> Result<PlayedPlan, SearchStop> {
        let slot_results = self.run_case(&plan, &[])?.slot_results;
        Ok(PlayedPlan { plan, slot_results, next_slot })
    }

    /// Plays and judges one case: `plan`, with each of `candidates` added until one takes effect.
    fn run_case(
        &mut self,
        plan: &CasePlan,
        candidates: &[Departure],
    ) -> Result<CaseResult, SearchStop> {
        if self.cases_played == self.max_cases {
            return Err(SearchStop::CaseLimitReached);
        }
        let length_to_beat = self.runner.shortest_story_length(Property::NothingIsLeftBehind);
        let mut case = self.runner.start_case(plan.setup)?;
        let mut accepted_candidate = None;
        let mut slot_results = Vec::new();
        for slot in 0..plan.slot_count() {
            let script = plan.script_at(slot);
            for instruction in script.additions {
                case.execute(instruction)?;
            }
            for (index, candidate) in candidates.iter().enumerate() {
                if accepted_candidate.is_some() {
                    break;
                }
                if candidate.slot == slot
                    && let SlotChange::Add(instruction) = candidate.change
                    && case.execute(instruction)?
                {
                    accepted_candidate = Some(index);
                }
            }
            let time_left_ms = case.time_left_ms();
            let step_had_effect = match script.step {
                Some(step) => case.execute(step)?,
                None => false,
            };
            slot_results.push(SlotResult { time_left_ms, step_had_effect });
        }
        let closed = case.close_with_retries_below(length_to_beat)?;
        self.runner.record_violations(&closed);
        self.cases_played += 1;
        (self.on_progress)(self.cases_played, self.runner.violations.len());
        Ok(CaseResult { accepted_candidate, slot_results })
    }

    /// Plays cases with many random departures. It returns only with a [`SearchStop`].
    pub(super) fn play_random_cases(
        &mut self,
        games: &[FairGame],
        seed: u64,
    ) -> Result<(), SearchStop> {
        let hello = self.runner.hello;
        let effective: Vec<Departure> = self.effective_departures.iter().copied().collect();
        let game_and_departures = (
            any::<Index>(),
            prop::collection::vec(any::<(bool, Index, Index)>(), RANDOM_DEPARTURES),
        );
        loop {
            let (game_index, draws) = game_and_departures
                .new_tree(&mut case_runner(seed, self.cases_played))
                .map_err(|reason| TargetError::Failed(reason.to_string()))?
                .current();
            let plan = &game_index.get(games).plan;
            let departures = draws.into_iter().map(|(wants_effective, slot_index, index)| {
                if wants_effective && !effective.is_empty() {
                    return *index.get(&effective);
                }
                let slot = slot_index.index(plan.slot_count());
                *index.get(&waits_and_additions(plan, slot, hello))
            });
            self.run_case(&plan.with_departures(departures), &[])?;
        }
    }
}

/// Every action that a cheat could add to `parent`, in the order of the slots.
fn candidate_additions(parent: &PlayedPlan, shape: Shape) -> Vec<Departure> {
    let plan = &parent.plan;
    let mut additions = Vec::new();
    for slot in parent.next_slot..plan.slot_count() {
        // The last slot follows the opponent's `collect`. If there was nothing to collect, it is
        // the same as the slot before.
        let is_last = slot == plan.fair_steps.len();
        if !is_last || parent.slot_results[slot - 1].step_had_effect {
            additions.extend(plan.cheat_additions(slot, shape));
        }
    }
    additions
}

/// Every wait and every action of a cheat that could be added at `slot`.
fn waits_and_additions(plan: &CasePlan, slot: usize, hello: &Hello) -> Vec<Departure> {
    hello
        .boundary_waits_ms()
        .into_iter()
        .map(|ms| Departure::addition(slot, Instruction::Wait(ms)))
        .chain(plan.cheat_additions(slot, hello.shape))
        .collect()
}

//! Choosing the cases to play: the planned ones, and then random ones.
//!
//! Nearly every added action is refused, so one case tries many of them in turn, and stops adding
//! at the first that takes effect. The next case goes on with the additions after that one.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::strategy::ValueTree;

use super::coverage::Coverage;
use super::findings::violation::close_and_judge;
use super::plan::case_plan::{CasePlan, Departure, PlanResult, SlotResult};
use super::plan::departures::payment_departures;
use super::plan::games::FairGame;
use super::play::runner::CaseRunner;
use super::play::script::{Cheat, Instruction};
use super::protocol::{ActionKind, Hello, OnPayment, TargetError};
use super::shrink::PlayedCase;
use super::triage::Triage;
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

/// A plan that has been played.
struct PlayedPlan {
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

pub(super) struct Explorer<'a, 'target> {
    runner: &'a mut CaseRunner<'target>,
    hello: Hello,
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
            hello: runner.profile.hello.clone(),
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

    /// Plays the games with no departure, then with one, then with two.
    pub(super) fn play_planned_cases(&mut self) -> Result<(), SearchStop> {
        let mut fair_plans = Vec::new();
        for (index, game) in self.games.iter().enumerate() {
            fair_plans.push(self.play(index, game.plan.clone(), 0)?);
        }
        let mut with_one_departure = Vec::new();
        for fair in &fair_plans {
            with_one_departure.extend(self.play_single_departures(fair)?);
        }
        for played in &with_one_departure {
            self.expand(played)?;
            self.stop_rejecting_to_collect(played)?;
        }
        for fair in &fair_plans {
            self.play_slowly(fair)?;
        }
        Ok(())
    }

    /// Plays every single departure from a fair game, and returns those that get a second.
    fn play_single_departures(&mut self, fair: &PlayedPlan) -> Result<Vec<PlayedPlan>, SearchStop> {
        let game = &self.games[fair.game];
        let Expansion { mut children, refused_additions } = self.expand(fair)?;

        // An account's answer to a payment matters only when it is paid. So one that is set before
        // the game gets a second departure, and one that is set later gets none.
        if !game.slots.is_empty() {
            for departure in payment_departures(0, Cheat::Opponent, &self.hello) {
                children.push(self.play_with_departure(fair, departure)?);
            }
        }
        children.retain(|child| child.plan.departures[0].slot >= game.two_departures_from_slot);
        children.retain(|child| !self.may_be_ignored(child.plan.departures[0]));
        if !game.has_every_two_departures() {
            return Ok(children);
        }
        for &slot in game.slots.iter().filter(|&&slot| slot > 0) {
            for departure in payment_departures(slot, Cheat::Opponent, &self.hello) {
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
        for departure in payment_departures(collect_slot, Cheat::Opponent, &self.hello) {
            if departure.instruction() != Some(rejects) {
                self.play_with_departure(parent, departure)?;
            }
        }
        Ok(())
    }

    /// Plays a game in which every phase takes the whole time to act, with each added payout.
    fn play_slowly(&mut self, fair: &PlayedPlan) -> Result<(), SearchStop> {
        let game = &self.games[fair.game];
        let last_slot = game.slots.last().copied().unwrap_or(0);
        let waits = fair.plan.slow_play(last_slot, &self.hello);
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
            for departure in parent.plan.passive_departures(slot, &parent.slot_results, &self.hello)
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
            self.effective_departures.insert(addition);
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
        let slots = self.games[parent.game].slots.iter().copied();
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
                additions.extend(plan.cheat_additions(slot, &self.hello));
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
        self.effective_departures.insert(departure);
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
        if self.cases_played == self.max_cases {
            return Err(SearchStop::CaseLimitReached);
        }
        let mut case = self.runner.start_case(&plan.setup)?;
        let result = plan.play(&mut case, candidates)?;
        self.coverage.record(&case);
        let refused = &candidates[..result.accepted_candidate.unwrap_or(candidates.len())];
        let accepted = result.accepted_candidate.map(|index| candidates[index]);
        let played = PlayedCase { game, plan, refused, accepted };

        let profile = case.profile;
        let violations = close_and_judge(&mut case, |so_far| {
            self.triage.is_of_interest(profile, &played, so_far)
        })?;
        for violation in &violations {
            self.triage.examine(self.runner, &played, violation)?;
        }
        self.cases_played += 1;
        (self.on_progress)(self.cases_played, self.triage.faults.count());
        Ok(result)
    }

    /// Plays cases with many random departures. It returns only with a [`SearchStop`].
    pub(super) fn play_random_cases(&mut self, seed: u64) -> Result<(), SearchStop> {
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
            let game = game_index.index(self.games.len());
            let plan = &self.games[game].plan;
            let departures = draws.into_iter().map(|(wants_effective, slot_index, index)| {
                if wants_effective && !effective.is_empty() {
                    return *index.get(&effective);
                }
                let slot = slot_index.index(plan.slot_count());
                *index.get(&all_additions(plan, slot, &self.hello))
            });
            self.run_case(game, &plan.with_departures(departures), &[])?;
        }
    }
}

/// Every wait and every step of a cheat that could be added at `slot`.
fn all_additions(plan: &CasePlan, slot: usize, hello: &Hello) -> Vec<Departure> {
    let waits_ms = hello.boundary_waits_ms().into_iter();
    let waits = waits_ms.map(|ms| Departure::addition(slot, Instruction::Wait(ms)));
    let payments = Cheat::BOTH.map(|cheat| payment_departures(slot, cheat, hello)).concat();
    waits.chain(plan.cheat_additions(slot, hello)).chain(payments).collect()
}

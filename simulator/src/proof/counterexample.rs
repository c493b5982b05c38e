//! Shrinking a failing sequence of steps to a short counterexample.

use rps_contract::{GameId, RoomId};

use super::lockstep::{LockstepRun, StepResult};
use super::properties::{CustomProperty, Violation};
use super::rules::RealContract;
use super::writer::ScenarioWriter;
use crate::scenario::accounts::ScenarioAccounts;
use crate::scenario::step::{Intent, ScenarioStep};

/// A way to break a property.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Counterexample {
    /// The property's name.
    pub property: String,
    /// The steps that break it. Its expectations come from the reference model, so a fault in
    /// the contract makes it fail, and the fix makes it pass.
    pub scenario: String,
}

/// A violation, and the steps that lead to it.
pub(super) struct FailingRun {
    steps: Vec<ScenarioStep>,
    /// For each step, how many games and rooms there were after it.
    counts: Vec<RecordCounts>,
    violation: Violation,
}

/// Ids count from 1 with no gaps, so each count is also the newest id.
#[derive(Clone, Copy, Default)]
struct RecordCounts {
    games: u64,
    rooms: u64,
}

impl FailingRun {
    /// Runs `steps` on the real contract up to the first violation. `None` if there is none.
    pub(super) fn reproduce(
        accounts: &ScenarioAccounts,
        custom_properties: &[CustomProperty],
        steps: Vec<ScenarioStep>,
    ) -> Option<Self> {
        let mut run = LockstepRun::new(accounts);
        let mut taken = Vec::new();
        let mut counts = Vec::new();
        for step in steps {
            let result = run.step(&RealContract, accounts, custom_properties, &step);
            if matches!(result, Ok(StepResult::Skipped)) {
                continue;
            }
            taken.push(step);
            counts.push(RecordCounts {
                games: run.reference.games.len() as u64,
                rooms: run.reference.rooms.len() as u64,
            });
            if let Err(violation) = result {
                return Some(Self { steps: taken, counts, violation });
            }
        }
        None
    }

    /// For steps that each pass, but end in a state that violates `property`, such as a deadlock.
    /// [`Self::reproduce`] cannot detect that, so shrinking removes none of them.
    pub(super) fn ending_in_bad_state(property: &str, steps: Vec<ScenarioStep>) -> Self {
        let counts = vec![RecordCounts::default(); steps.len()];
        Self { steps, counts, violation: Violation::new(property) }
    }

    /// Removes steps one at a time, for as long as the same property is still violated.
    pub(super) fn shrink(
        mut self,
        accounts: &ScenarioAccounts,
        custom_properties: &[CustomProperty],
    ) -> Counterexample {
        while let Some(shorter) = self.find_shorter(accounts, custom_properties) {
            self = shorter;
        }
        Counterexample { scenario: self.scenario(accounts), property: self.violation.property }
    }

    /// Tries leaving out each step, the last one first.
    fn find_shorter(
        &self,
        accounts: &ScenarioAccounts,
        custom_properties: &[CustomProperty],
    ) -> Option<Self> {
        for index in (0..self.steps.len()).rev() {
            let steps = self.steps_without(index);
            if let Some(shorter) = Self::reproduce(accounts, custom_properties, steps)
                && shorter.violation.property == self.violation.property
            {
                return Some(shorter);
            }
        }
        None
    }

    /// The steps without the one at `index`. If it created a game or a room, the steps on that are
    /// removed too, and higher ids move down to fill the gap.
    fn steps_without(&self, index: usize) -> Vec<ScenarioStep> {
        let before = if index == 0 { RecordCounts::default() } else { self.counts[index - 1] };
        let after = self.counts[index];
        let mut steps = self.steps.clone();
        steps.remove(index);
        if after.games > before.games {
            remove_id(&mut steps, after.games, game_id_mut);
        }
        if after.rooms > before.rooms {
            remove_id(&mut steps, after.rooms, room_id_mut);
        }
        steps
    }

    fn scenario(&self, accounts: &ScenarioAccounts) -> String {
        let mut writer = ScenarioWriter::new(accounts);
        for step in self.steps.iter().chain(&self.violation.further_steps) {
            writer.push_step(step);
        }
        let title = format!("Breaks the property {}.", self.violation.property);
        writer.scenario(&title) + &writer.deadline_test()
    }
}

/// Removes the steps in which `id_mut` finds `removed_id`, and lowers each higher id by one.
fn remove_id(
    steps: &mut Vec<ScenarioStep>,
    removed_id: u64,
    id_mut: fn(&mut Intent) -> Option<&mut u64>,
) {
    steps.retain_mut(|step| {
        let ScenarioStep::Act(_, intent) = step else { return true };
        let Some(id) = id_mut(intent) else { return true };
        if *id == removed_id {
            return false;
        }
        if *id > removed_id {
            *id -= 1;
        }
        true
    });
}

fn game_id_mut(intent: &mut Intent) -> Option<&mut u64> {
    match intent {
        Intent::Join { game: GameId(id), .. }
        | Intent::Commit { game: GameId(id), .. }
        | Intent::Reveal { game: GameId(id), .. }
        | Intent::Claim { game: GameId(id) }
        | Intent::Cancel { game: GameId(id) } => Some(id),
        _ => None,
    }
}

fn room_id_mut(intent: &mut Intent) -> Option<&mut u64> {
    match intent {
        Intent::UpdateRoom { room: RoomId(id), .. }
        | Intent::CloseRoom { room: RoomId(id) }
        | Intent::Enter { room: RoomId(id), .. } => Some(id),
        _ => None,
    }
}

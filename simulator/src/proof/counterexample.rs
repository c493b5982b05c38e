//! Making a failure short, and writing it as a scenario.

use rps_contract::{GameId, RoomId};

use super::lockstep::{Effect, Trial, Violation};
use super::properties::Property;
use super::rules::Contract;
use super::writer::ScenarioWriter;
use crate::scenario::accounts::Cast;
use crate::scenario::step::{Intent, Step};

/// A way to break a property.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Counterexample {
    /// The property's name.
    pub property: String,
    /// The steps that break it. Its expectations come from the reference model, so a fault in
    /// the contract makes it fail, and the fix makes it pass.
    pub scenario: String,
}

/// The steps that were taken up to a violation.
pub(super) struct Failure {
    steps: Vec<Step>,
    /// How many games and rooms there were after each step.
    counts: Vec<(usize, usize)>,
    violation: Violation,
}

impl Failure {
    /// Runs `steps` until a property breaks.
    pub(super) fn find(cast: &Cast, extra: &[Property], steps: Vec<Step>) -> Option<Self> {
        let (mut trial, mut taken, mut counts) = (Trial::new(cast), Vec::new(), Vec::new());
        for step in steps {
            let effect = trial.step(&Contract, cast, extra, &step);
            if !matches!(effect, Ok(Effect::Impossible)) {
                taken.push(step);
                counts.push((trial.reference.games.len(), trial.reference.rooms.len()));
            }
            if let Err(violation) = effect {
                return Some(Self { steps: taken, counts, violation });
            }
        }
        None
    }

    /// Steps that break no property of a step, and lead to a state that breaks `property`.
    pub(super) fn stuck(property: &str, steps: Vec<Step>) -> Self {
        let violation = Violation { property: property.into(), sequel: Vec::new() };
        Self { counts: vec![(0, 0); steps.len()], steps, violation }
    }

    /// Drops steps for as long as the same property still breaks.
    pub(super) fn shrink(mut self, cast: &Cast, extra: &[Property]) -> Counterexample {
        let same = |this: &Self, index| {
            let found = Self::find(cast, extra, this.without(index));
            found.filter(|found| found.violation.property == this.violation.property)
        };
        while let Some(shorter) = (0..self.steps.len()).rev().find_map(|index| same(&self, index)) {
            self = shorter;
        }
        Counterexample { scenario: self.scenario(cast), property: self.violation.property }
    }

    /// The steps but one. If that one made a game or a room, later ids move down to fill the gap.
    fn without(&self, index: usize) -> Vec<Step> {
        let (games, rooms) = self.counts[index];
        let before = index.checked_sub(1).map_or((0, 0), |previous| self.counts[previous]);
        let gone_game = (games > before.0).then_some(games as u64);
        let gone_room = (rooms > before.1).then_some(rooms as u64);
        let mut steps = self.steps.clone();
        steps.remove(index);
        steps.retain_mut(|step| {
            let (id, gone) = match step {
                Step::Act(
                    _,
                    Intent::Join { game: GameId(id), .. } | Intent::Commit { game: GameId(id), .. },
                )
                | Step::Act(
                    _,
                    Intent::Reveal { game: GameId(id), .. } | Intent::Claim { game: GameId(id) },
                )
                | Step::Act(_, Intent::Cancel { game: GameId(id) }) => (id, gone_game),
                Step::Act(
                    _,
                    Intent::UpdateRoom { room: RoomId(id), .. }
                    | Intent::CloseRoom { room: RoomId(id) },
                )
                | Step::Act(_, Intent::Enter { room: RoomId(id), .. }) => (id, gone_room),
                _ => return true,
            };
            let kept = gone != Some(*id);
            *id -= u64::from(gone.is_some_and(|gone| *id > gone));
            kept
        });
        steps
    }

    fn scenario(&self, cast: &Cast) -> String {
        let mut writer = ScenarioWriter::new(cast);
        self.steps.iter().chain(&self.violation.sequel).for_each(|step| writer.step(step));
        let title = format!("Breaks the property {}.", self.violation.property);
        writer.text(&title) + &writer.deadline_check()
    }
}

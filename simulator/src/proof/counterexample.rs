//! Making a failure short, and writing it as a scenario.

use rps_contract::{Amount, GameId, RoomId, Score};

use super::properties::Property;
use super::reference::Reference;
use super::trial::{Effect, Trial, Violation};
use crate::scenario::cast::Cast;
use crate::scenario::expect::{Expectation, Fact};
use crate::scenario::step::{Deed, Step};

/// A way to break a property.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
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
            let effect = trial.step(cast, extra, &step);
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
                    Deed::Join { game: GameId(id), .. } | Deed::Commit { game: GameId(id), .. },
                )
                | Step::Act(
                    _,
                    Deed::Reveal { game: GameId(id), .. } | Deed::Claim { game: GameId(id) },
                )
                | Step::Act(_, Deed::Cancel { game: GameId(id) }) => (id, gone_game),
                Step::Act(
                    _,
                    Deed::UpdateRoom { room: RoomId(id), .. }
                    | Deed::CloseRoom { room: RoomId(id) },
                )
                | Step::Act(_, Deed::Enter { room: RoomId(id), .. }) => (id, gone_room),
                _ => return true,
            };
            let kept = gone != Some(*id);
            *id -= u64::from(gone.is_some_and(|gone| *id > gone));
            kept
        });
        steps
    }

    fn scenario(&self, cast: &Cast) -> String {
        let mut lines = vec![format!("# Breaks the property {}.", self.violation.property)];
        lines.extend(
            cast.accounts.iter().map(|(name, amount)| format!("account {name} {}", amount.0)),
        );
        let (mut reference, mut now_ms) = (Trial::new(cast).reference, 0);
        for step in self.steps.iter().chain(&self.violation.sequel) {
            let refusal = match step {
                Step::Wait(ms) => {
                    now_ms += ms;
                    None
                }
                Step::Act(actor, deed) => reference.act(now_ms, *actor, deed).err(),
            };
            lines.push(
                step.line(cast) + &refusal.map_or(String::new(), |code| format!(" ! {code}")),
            );
        }
        lines.extend(
            expectations(&reference).map(|expected| format!("expect {}", expected.words(cast))),
        );
        lines.extend(deadline_lines(&reference, now_ms, cast));
        lines.join("\n") + "\n"
    }
}

fn expectations(reference: &Reference) -> impl Iterator<Item = Expectation> {
    let amount = |units: u128| Amount(u64::try_from(units).unwrap_or(u64::MAX));
    let games = (1..).map(GameId).zip(&reference.games).map(|(id, game)| {
        let standing =
            [Fact::Phase(game.phase), Fact::Round(game.round), Fact::Score(Score(game.score))];
        let ending =
            game.outcome.map(|outcome| [Fact::Outcome(Some(outcome)), Fact::Winner(game.winner)]);
        Expectation::Game(id, standing.into_iter().chain(ending.into_iter().flatten()).collect())
    });
    let balances = reference.balances.iter().enumerate();
    let balances = balances.map(move |(actor, &units)| Expectation::Balance(actor, amount(units)));
    let escrow = amount(reference.games.iter().map(|game| game.held).sum());
    games.chain(balances).chain([Expectation::Escrow(escrow)])
}

/// No `expect` line states a deadline, so a claim on each side of the last one pins it down.
fn deadline_lines(reference: &Reference, now_ms: u64, cast: &Cast) -> Vec<String> {
    let live = (1..).zip(&reference.games).filter_map(|(id, game)| Some((id, game.deadline?)));
    let Some((id, deadline_ms)) = live.filter(|&(_, deadline_ms)| deadline_ms > now_ms).last()
    else {
        return Vec::new();
    };
    let claim = Step::Act(0, Deed::Claim { game: GameId(id) }).line(cast);
    let wait = |ms| Step::Wait(ms).line(cast);
    vec![wait(deadline_ms - now_ms), format!("{claim} ! deadline_not_reached"), wait(1), claim]
}

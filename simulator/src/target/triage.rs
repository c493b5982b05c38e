//! Deciding which violations are worth confirming. A faulty contract gives thousands, nearly all of
//! them known, and confirming one takes dozens of cases.

use std::collections::BTreeMap;

use super::findings::cause::{Cause, Phase, diagnose};
use super::findings::faults::{Faults, StoryLength};
use super::findings::minimize::minimize;
use super::findings::violation::{Symptom, Violation, close_and_judge};
use super::plan::case_plan::{CasePlan, Departure};
use super::play::runner::{CaseRunner, TargetProfile};
use super::play::script::{HandChoice, Instruction};
use super::protocol::TargetError;

/// A case as it was played.
pub(super) struct PlayedCase<'a> {
    /// The index of the fair game from which it departs.
    pub(super) game: usize,
    pub(super) plan: &'a CasePlan,
    /// The further additions that it tried and that had no effect, and then any that had.
    pub(super) refused: &'a [Departure],
    pub(super) accepted: Option<Departure>,
}

impl PlayedCase<'_> {
    fn effective_departures(&self) -> Vec<Departure> {
        self.plan.departures.iter().copied().chain(self.accepted).collect()
    }

    fn all_departures(&self) -> Vec<Departure> {
        [&self.plan.departures, self.refused, self.accepted.as_slice()].concat()
    }

    fn includes(&self, departure: &Departure) -> bool {
        self.accepted == Some(*departure)
            || self.plan.departures.contains(departure)
            || self.refused.contains(departure)
    }
}

/// What can be seen of a violation without playing it again. Of those that look alike, only the
/// shortest are confirmed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Appearance {
    symptom: Symptom,
    cause: Cause,
    phase: Option<Phase>,
    gain: i128,
}

#[derive(Default)]
pub(super) struct Triage {
    pub(super) faults: Faults,
    /// For each fair game and symptom, the sets of departures that are known to bring it about.
    known_departures: BTreeMap<(usize, Symptom), Vec<Vec<Departure>>>,
    shortest_confirmed: BTreeMap<Appearance, StoryLength>,
}

impl Triage {
    /// Whether the violation could be a new fault, or a shorter story of a known one.
    pub(super) fn is_of_interest(
        &self,
        profile: &TargetProfile,
        case: &PlayedCase<'_>,
        violation: &Violation,
    ) -> bool {
        let departures = case.effective_departures().len();
        !self.is_explained(case, violation) && self.is_shortest(profile, violation, departures)
    }

    /// Whether only some of the case's departures are known to bring the violation about.
    fn is_explained(&self, case: &PlayedCase<'_>, violation: &Violation) -> bool {
        let known = self.known_departures.get(&(case.game, violation.symptom));
        let mut sets = known.into_iter().flatten();
        sets.any(|departures| departures.iter().all(|departure| case.includes(departure)))
    }

    fn is_shortest(
        &self,
        profile: &TargetProfile,
        violation: &Violation,
        departures: usize,
    ) -> bool {
        let (appearance, length) = first_look(profile, violation, departures);
        self.shortest_confirmed.get(&appearance).is_none_or(|&shortest| length < shortest)
    }

    /// Confirms the violation if it is of interest, with only the departures that it needs.
    pub(super) fn examine(
        &mut self,
        runner: &mut CaseRunner<'_>,
        case: &PlayedCase<'_>,
        violation: &Violation,
    ) -> Result<(), TargetError> {
        if self.is_explained(case, violation) {
            return Ok(());
        }
        let mut departures = case.effective_departures();
        if self.is_shortest(&runner.profile, violation, departures.len()) {
            let Some(shrunk) = ShrunkCase::of(runner, case, violation.symptom)? else {
                self.faults.was_unrepeatable = true;
                return Ok(());
            };
            departures.clone_from(&shrunk.plan.departures);
            let simplest = shrunk.with_fair_hands(runner)?;
            self.confirm_if_shortest(runner, &simplest)?;
        }
        self.known_departures.entry((case.game, violation.symptom)).or_default().push(departures);
        Ok(())
    }

    fn confirm_if_shortest(
        &mut self,
        runner: &mut CaseRunner<'_>,
        case: &ShrunkCase,
    ) -> Result<(), TargetError> {
        let departures = case.plan.departures.len();
        if self.is_shortest(&runner.profile, &case.violation, departures)
            && self.faults.add(runner, &case.violation, departures)?
        {
            let (appearance, length) = first_look(&runner.profile, &case.violation, departures);
            self.shortest_confirmed.insert(appearance, length);
        }
        Ok(())
    }
}

/// Diagnoses the violation by the steps that seem to matter.
fn first_look(
    profile: &TargetProfile,
    violation: &Violation,
    departures: usize,
) -> (Appearance, StoryLength) {
    let mut play = violation.play.clone();
    play.retain(|sent| {
        sent.step.account() == Some(violation.honest())
            || (sent.is_accepted() && !sent.moved_no_coin)
    });
    let length = StoryLength { departures, steps: play.len() };
    let Violation { symptom, all_fell_silent, reading, .. } = *violation;
    let outline = Violation { symptom, play, all_fell_silent, closing: Vec::new(), reading };
    let diagnosis = diagnose(profile, &outline);
    let gain = reading.gain_for(symptom.property);
    (Appearance { symptom, cause: diagnosis.cause, phase: diagnosis.phase, gain }, length)
}

/// A plan that needs each of its departures for its violation.
struct ShrunkCase {
    plan: CasePlan,
    violation: Violation,
}

impl ShrunkCase {
    /// `None` if the case does not have the symptom when it is played again.
    fn of(
        runner: &mut CaseRunner<'_>,
        case: &PlayedCase<'_>,
        symptom: Symptom,
    ) -> Result<Option<Self>, TargetError> {
        // An addition that seemed to have no effect may still be needed, if a refusal has one.
        for departures in [case.effective_departures(), case.all_departures()] {
            let plan = CasePlan { departures, ..case.plan.clone() };
            let Some(mut shortest) = Self::play(runner, plan, symptom)? else { continue };
            minimize(shortest.plan.departures.clone(), |fewer| {
                let plan = CasePlan { departures: fewer.to_vec(), ..case.plan.clone() };
                let Some(shorter) = Self::play(runner, plan, symptom)? else { return Ok(false) };
                shortest = shorter;
                Ok(true)
            })?;
            return Ok(Some(shortest));
        }
        Ok(None)
    }

    fn play(
        runner: &mut CaseRunner<'_>,
        plan: CasePlan,
        symptom: Symptom,
    ) -> Result<Option<Self>, TargetError> {
        let mut case = runner.start_case(&plan.setup)?;
        plan.play(&mut case, &[])?;
        let violations = close_and_judge(&mut case, |so_far| so_far.symptom == symptom)?;
        let violation = violations.into_iter().find(|violation| violation.symptom == symptom);
        Ok(violation.map(|violation| Self { plan, violation }))
    }

    /// Drops each departure that only changes who wins a round, as a move out of range may, where
    /// fair play with another move has the same outcome.
    fn with_fair_hands(mut self, runner: &mut CaseRunner<'_>) -> Result<Self, TargetError> {
        for index in (0..self.plan.departures.len()).rev() {
            let departure = self.plan.departures[index];
            let Some(Instruction::Cheat(_, _, HandChoice::Own(_) | HandChoice::Copy)) =
                departure.instruction()
            else {
                continue;
            };
            let round = self.plan.fair_steps.get(departure.slot).map_or(0, |step| step.round);
            for gesture in 0..3 {
                let mut plan = self.plan.clone();
                plan.departures.remove(index);
                plan.setup.rounds[round].opponent = gesture;
                if let Some(simpler) = Self::play(runner, plan, self.violation.symptom)?
                    && simpler.gain() == self.gain()
                {
                    self = simpler;
                    break;
                }
            }
        }
        Ok(self)
    }

    fn gain(&self) -> i128 {
        self.violation.reading.gain_for(self.violation.property())
    }
}

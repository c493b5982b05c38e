//! Cutting a case down to the departures that its violation needs.

use super::findings::minimize::minimize;
use super::findings::violation::{Symptom, Violation, close_and_judge};
use super::plan::case_plan::{CasePlan, Departure};
use super::play::runner::CaseRunner;
use super::play::script::{HandChoice, Instruction};
use super::protocol::{Hand, TargetError};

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
    pub(super) fn effective_departures(&self) -> Vec<Departure> {
        self.plan.departures.iter().copied().chain(self.accepted).collect()
    }

    fn all_departures(&self) -> Vec<Departure> {
        [&self.plan.departures, self.refused, self.accepted.as_slice()].concat()
    }

    pub(super) fn includes(&self, departure: &Departure) -> bool {
        self.accepted == Some(*departure)
            || self.plan.departures.contains(departure)
            || self.refused.contains(departure)
    }
}

/// A plan that needs each of its departures for its violation.
pub(super) struct ShrunkCase {
    pub(super) plan: CasePlan,
    pub(super) violation: Violation,
}

impl ShrunkCase {
    /// `None` if the case does not have the symptom when it is played again.
    pub(super) fn of(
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
    pub(super) fn with_fair_hands(
        mut self,
        runner: &mut CaseRunner<'_>,
    ) -> Result<Self, TargetError> {
        let mut untried = self.plans_with_one_more_fair_hand();
        while let Some(plan) = untried.pop() {
            if let Some(simpler) = Self::play(runner, plan, self.violation.symptom)?
                && simpler.gain() == self.gain()
            {
                self = simpler;
                untried = self.plans_with_one_more_fair_hand();
            }
        }
        Ok(self)
    }

    /// The plan with one departure left out or given a valid move. The simplest come last.
    fn plans_with_one_more_fair_hand(&self) -> Vec<CasePlan> {
        let mut plans = Vec::new();
        for (index, departure) in self.plan.departures.iter().enumerate() {
            let Some(Instruction::Cheat(cheat, kind, choice)) = departure.instruction() else {
                continue;
            };
            if matches!(choice, HandChoice::Copy | HandChoice::Own(Hand::OUT_OF_RANGE)) {
                for gesture in 0..3 {
                    let mut plan = self.plan.clone();
                    let instruction = Instruction::Cheat(cheat, kind, HandChoice::Own(gesture));
                    plan.departures[index] = departure.with_instruction(instruction);
                    plans.push(plan);
                }
            }
            if choice != HandChoice::Default {
                let round = self.plan.fair_steps.get(departure.slot).map_or(0, |step| step.round);
                for gesture in 0..3 {
                    let mut plan = self.plan.clone();
                    plan.departures.remove(index);
                    plan.setup.rounds[round].opponent = gesture;
                    plans.push(plan);
                }
            }
        }
        plans
    }

    fn gain(&self) -> i128 {
        self.violation.reading.gain_for(self.violation.property())
    }
}

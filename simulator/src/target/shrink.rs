//! Cutting a case down to the departures that its violation needs.

use super::findings::minimize::minimize;
use super::findings::violation::{Symptom, Violation, close_and_judge};
use super::plan::case_plan::{CasePlan, Departure};
use super::play::runner::CaseRunner;
use super::play::script::{HandChoice, Instruction};
use super::protocol::{ActionKind, Hand, TargetError};

/// A case as it was played.
pub(super) struct PlayedCase {
    /// The index of the fair game from which it departs.
    pub(super) game: usize,
    pub(super) plan: CasePlan,
    /// The further additions that it tried and that had no effect, and then any that had.
    pub(super) refused: Vec<Departure>,
    pub(super) accepted: Option<Departure>,
}

impl PlayedCase {
    pub(super) fn effective_departures(&self) -> Vec<Departure> {
        self.plan.departures.iter().copied().chain(self.accepted).collect()
    }

    fn all_departures(&self) -> Vec<Departure> {
        [&self.plan.departures, &self.refused, self.accepted.as_slice()].concat()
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
        case: &PlayedCase,
        symptom: Symptom,
    ) -> Result<Option<Self>, TargetError> {
        // An addition that seemed to have no effect may still be needed, if a refusal has one.
        for departures in [case.effective_departures(), case.all_departures()] {
            let plan = CasePlan { departures, ..case.plan.clone() };
            if let Some(again) = Self::play(runner, plan, symptom)? {
                return again.minimized(runner).map(Some);
            }
        }
        Ok(None)
    }

    fn minimized(mut self, runner: &mut CaseRunner<'_>) -> Result<Self, TargetError> {
        minimize(self.plan.departures.clone(), |fewer| {
            let plan = CasePlan { departures: fewer.to_vec(), ..self.plan.clone() };
            let Some(shorter) = Self::play(runner, plan, self.violation.symptom)? else {
                return Ok(false);
            };
            self = shorter;
            Ok(true)
        })?;
        Ok(self)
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

    /// Replaces each departure that only leads to a fault by a plainer way there, so that it is not
    /// taken for the fault.
    pub(super) fn simplified(mut self, runner: &mut CaseRunner<'_>) -> Result<Self, TargetError> {
        let mut untried = plainer_plans(&self.plan);
        while let Some(PlainerPlan { plan, changes_amounts }) = untried.pop() {
            if let Some(plainer) = Self::play(runner, plan, self.violation.symptom)?
                && (changes_amounts || plainer.gain() == self.gain())
            {
                self = plainer.minimized(runner)?;
                untried = plainer_plans(&self.plan);
            }
        }
        Ok(self)
    }

    fn gain(&self) -> i128 {
        self.violation.reading.gain_for(self.violation.property())
    }
}

/// A plan with one departure made plainer.
struct PlainerPlan {
    plan: CasePlan,
    /// Whether it has other stakes, so that the same fault gives other gains.
    changes_amounts: bool,
}

fn plainer_plans(plan: &CasePlan) -> Vec<PlainerPlan> {
    let mut plainer = Vec::new();
    for (index, &departure) in plan.departures.iter().enumerate() {
        let mut without = plan.clone();
        without.departures.remove(index);
        let with = |instruction| {
            let mut changed = plan.clone();
            changed.departures[index] = departure.with_instruction(instruction);
            changed
        };
        let mut plans = Vec::new();
        match departure.instruction() {
            // A stake may be short on a contract that matches it.
            Some(Instruction::ShortJoin(cheat, _, choice)) => {
                let plan = with(Instruction::Cheat(cheat, ActionKind::Join, choice));
                plainer.push(PlainerPlan { plan, changes_amounts: true });
            }
            // An action from inside a payment may do the same from outside.
            Some(Instruction::OnPayment(cheat, then)) => {
                if let Some(action) = then.action() {
                    let outside = Instruction::Cheat(cheat, action.kind(), HandChoice::Default);
                    let slots = departure.slot..plan.slot_count();
                    plans.extend(
                        slots.map(|slot| {
                            without.with_departures([Departure::addition(slot, outside)])
                        }),
                    );
                }
            }
            // Another hand may only change who wins the round, as fair play with another move does.
            Some(Instruction::Cheat(cheat, kind, choice)) if choice != HandChoice::Default => {
                let is_valid_move = matches!(choice, HandChoice::Own(..Hand::OUT_OF_RANGE));
                let round = plan.fair_steps.get(departure.slot).map_or(0, |step| step.round);
                for gesture in 0..3 {
                    if !is_valid_move {
                        plans.push(with(Instruction::Cheat(cheat, kind, HandChoice::Own(gesture))));
                    }
                    without.setup.rounds[round].opponent = gesture;
                    plans.push(without.clone());
                }
            }
            _ => {}
        }
        plainer.extend(plans.into_iter().map(|plan| PlainerPlan { plan, changes_amounts: false }));
    }
    plainer
}

//! Deciding which violations are worth confirming. A faulty contract gives thousands, nearly all of
//! them known, and confirming one takes dozens of cases.

use std::collections::BTreeMap;

use super::findings::cause::Cause;
use super::findings::diagnosis::{Diagnosis, diagnose};
use super::findings::faults::{Faults, StoryLength};
use super::findings::violation::{Symptom, Violation};
use super::plan::case_plan::Departure;
use super::play::history::Phase;
use super::play::runner::{CaseRunner, TargetProfile};
use super::protocol::{Account, TargetError};
use super::shrink::{PlayedCase, ShrunkCase};

/// What can be seen of a violation without playing it again. Of those that look alike, only the
/// shortest are confirmed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Appearance {
    symptom: Symptom,
    honest: Account,
    cause: Cause,
    phase: Option<Phase>,
    gain: i128,
    /// Set if the cause changes who wins. With one move, another fault may do the same by itself.
    first_move: Option<u8>,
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
        case: &PlayedCase,
        violation: &Violation,
    ) -> bool {
        let departures = case.effective_departures().len();
        !self.is_explained(case, violation) && self.is_shortest(profile, violation, departures)
    }

    /// Whether only some of the case's departures are known to bring the violation about.
    fn is_explained(&self, case: &PlayedCase, violation: &Violation) -> bool {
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
        case: &PlayedCase,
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
            let simplest = shrunk.simplified(runner)?;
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
    let Violation { symptom, all_fell_silent, reading, .. } = *violation;
    let outline = Violation { symptom, play, all_fell_silent, closing: Vec::new(), reading };
    let length = StoryLength::of(&outline, departures);
    let Diagnosis { cause, phase, .. } = diagnose(profile, &outline);
    let gain = reading.gain_for(symptom.property);
    let first_hand = violation.play.iter().find_map(|sent| sent.step.hand());
    let first_move =
        first_hand.filter(|_| cause.only_changes_the_winner()).map(|hand| hand.gesture);
    (Appearance { symptom, honest: violation.honest(), cause, phase, gain, first_move }, length)
}

//! The faults that have been confirmed, with the shortest story for each property that one breaks.

use std::collections::BTreeMap;

use super::cause::Cause;
use super::confirm::{Confirmation, confirm};
use super::diagnosis::{Diagnosis, diagnose};
use super::experiments::tested_cause;
use super::finding::Finding;
use super::violation::Violation;
use crate::target::play::history::SentStep;
use crate::target::play::property::Property;
use crate::target::play::runner::{CaseRunner, TargetProfile};
use crate::target::protocol::{Hand, TargetError};

/// How long a story is. Each field counts for more than the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StoryLength {
    departures: usize,
    /// Copies and moves out of range, which would distract from a fault that needs none.
    unusual_hands: usize,
    steps: usize,
}

impl StoryLength {
    pub(crate) fn of(violation: &Violation, departures: usize) -> Self {
        let is_unusual = |sent: &&SentStep| {
            let is_out_of_range =
                sent.step.hand().is_some_and(|hand| hand.gesture == Hand::OUT_OF_RANGE);
            is_out_of_range || sent.step.is_copy()
        };
        Self {
            departures,
            unusual_hands: violation.play.iter().filter(is_unusual).count(),
            steps: violation.play.len() + violation.closing.len(),
        }
    }
}

struct ConfirmedStory {
    violation: Violation,
    diagnosis: Diagnosis,
    length: StoryLength,
}

#[derive(Default)]
pub(crate) struct Faults {
    stories: BTreeMap<Cause, BTreeMap<Property, ConfirmedStory>>,
    /// Whether some case broke a property, and did not when it was played again.
    pub(crate) was_unrepeatable: bool,
}

impl Faults {
    /// Plays a violation with this many departures again, and keeps it if it holds and is new or
    /// shorter. Returns whether it held.
    pub(crate) fn add(
        &mut self,
        runner: &mut CaseRunner<'_>,
        found: &Violation,
        departures: usize,
    ) -> Result<bool, TargetError> {
        let violation = match confirm(runner, found)? {
            Confirmation::Confirmed(violation) => *violation,
            Confirmation::Refuted => return Ok(false),
            Confirmation::NotRepeatable => {
                self.was_unrepeatable = true;
                return Ok(false);
            }
        };
        let mut diagnosis = diagnose(&runner.profile, &violation);
        diagnosis.cause = tested_cause(runner, &violation, diagnosis.cause)?;
        let length = StoryLength::of(&violation, departures);
        let stories = self.stories.entry(diagnosis.cause).or_default();
        if stories.get(&violation.property()).is_none_or(|earlier| length < earlier.length) {
            stories.insert(violation.property(), ConfirmedStory { violation, diagnosis, length });
        }
        Ok(true)
    }

    /// The stories of each distinct fault, the shortest first.
    fn distinct(&self) -> Vec<Vec<&ConfirmedStory>> {
        let breaks = |cause: &Cause, property| {
            self.stories.get(cause).is_some_and(|stories| stories.contains_key(&property))
        };
        let mut faults = Vec::new();
        for (cause, stories) in &self.stories {
            let more_general = cause.more_general();
            let mut stories: Vec<_> = stories.values().collect();
            stories.retain(|story| {
                !more_general.iter().any(|general| breaks(general, story.violation.property()))
            });
            stories.sort_by_key(|story| story.length);
            if !stories.is_empty() {
                faults.push(stories);
            }
        }
        faults
    }

    pub(crate) fn count(&self) -> usize {
        self.distinct().len()
    }

    /// The findings, fault by fault. `numbered` holds the causes that have a number already, in
    /// order, and gets the new ones.
    pub(crate) fn findings(
        &self,
        profile: &TargetProfile,
        numbered: &mut Vec<Cause>,
    ) -> Vec<Finding> {
        let mut findings = Vec::new();
        for story in self.distinct().into_iter().flatten() {
            let fault = story.diagnosis.cause.number(numbered);
            findings.push(Finding::new(fault, profile, &story.violation, story.diagnosis));
        }
        findings
    }
}

/// The error for a target on which nothing was found, but only because a loss did not recur.
pub(crate) fn unrepeatable_error() -> TargetError {
    TargetError::Unplayable(
        "a case broke a property, and the same steps then ended otherwise: check that nothing depends \
         on chance or the real time, and that a program's `reset` gives a fresh contract and adapter"
            .into(),
    )
}

//! A broken property, as a search reports it.

use std::fmt;

use serde::Serialize;

use super::diagnosis::Diagnosis;
use super::saved_case::SavedCase;
use super::story::write_story;
use super::violation::Violation;
use crate::target::play::property::Property;
use crate::target::play::runner::TargetProfile;
use crate::target::protocol::{Account, TargetStep};

/// A way in which one fault breaks one property. `Display` shows it as a story.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// The number of its fault, from 1. A fault has one finding for each property that it breaks.
    pub fault: u32,
    /// What is broken.
    pub property: Property,
    /// Who played by the rules.
    pub honest: Account,
    /// What was sent after a reset. The balances after the last step break the property.
    pub steps: Vec<TargetStep>,
    story: String,
    #[serde(skip)]
    case: SavedCase,
}

impl Finding {
    pub(super) fn new(
        fault: u32,
        profile: &TargetProfile,
        violation: &Violation,
        diagnosis: Diagnosis,
    ) -> Self {
        Self {
            fault,
            property: violation.property(),
            honest: violation.honest(),
            steps: violation.play.iter().chain(&violation.closing).map(|sent| sent.step).collect(),
            story: write_story(profile, violation, diagnosis),
            case: SavedCase::new(profile, violation),
        }
    }

    /// The case, to be kept as a regression test and given to [`replay`](crate::target::replay).
    pub fn case(&self) -> &SavedCase {
        &self.case
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.story)
    }
}

//! A broken property, as a search reports it.

use std::fmt;

use serde::Serialize;

use super::action::{Account, TargetStep};
use super::property::Property;
use super::protocol::Hello;
use super::saved_case::SavedCase;
use super::shrink::ClosingSummary;
use super::story::write_story;
use super::violation::PropertyViolation;

/// A way to break a property. `Display` shows it as a story, with the usual cure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// What is broken.
    pub property: Property,
    /// Who played by the rules.
    pub honest: Account,
    /// What was sent after the reset. The balances after the last step break the property.
    pub steps: Vec<TargetStep>,
    story: String,
    #[serde(skip)]
    case: SavedCase,
}

impl Finding {
    pub(super) fn new(
        violation: &PropertyViolation,
        hello: &Hello,
        closing: &ClosingSummary,
    ) -> Self {
        let sent_steps = violation.steps_before_closing().iter().chain(&closing.steps);
        Self {
            property: violation.property,
            honest: violation.case.history.setup.honest,
            steps: sent_steps.map(|sent| sent.step).collect(),
            story: write_story(violation, hello, closing),
            case: SavedCase::new(violation),
        }
    }

    /// The case, to be kept as a regression test and given to [`replay`](super::replay).
    pub fn case(&self) -> &SavedCase {
        &self.case
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.story)
    }
}

//! Running cases on one target, and keeping the shortest violation of each property.

use std::collections::BTreeMap;

use super::action::{Account, ActionKind};
use super::case::Case;
use super::closing::ClosedCase;
use super::property::Property;
use super::protocol::{Hello, Target, TargetError};
use super::script::{CaseSetup, Instruction};
use super::violation::PropertyViolation;

pub(super) struct CaseRunner<'a> {
    target: &'a mut dyn Target,
    pub(super) hello: &'a Hello,
    /// The actions that the contract accepts even with no game, such as a withdrawal of nothing.
    /// Counting each of those as a departure would triple the plan, and find nothing.
    pub(super) accepted_without_game: Vec<ActionKind>,
    /// The shortest violation of each property so far.
    pub(super) violations: BTreeMap<Property, PropertyViolation>,
}

impl<'a> CaseRunner<'a> {
    /// Asks the target which actions it accepts with no game.
    pub(super) fn new(target: &'a mut dyn Target, hello: &'a Hello) -> Result<Self, TargetError> {
        let setup = CaseSetup { honest: Account::Alice, honest_move: 0, opponent_move: 0 };
        let mut case = Case::start(target, hello, &[], setup)?;
        let mut accepted_without_game = Vec::new();
        for kind in ActionKind::PAYOUTS {
            if case.send(Account::Carol, kind)? {
                accepted_without_game.push(kind);
            }
        }
        Ok(Self { target, hello, accepted_without_game, violations: BTreeMap::new() })
    }

    pub(super) fn start_case(&mut self, setup: CaseSetup) -> Result<Case<'_>, TargetError> {
        Case::start(self.target, self.hello, &self.accepted_without_game, setup)
    }

    /// Plays a whole case. It records no violation.
    pub(super) fn run_script(
        &mut self,
        setup: CaseSetup,
        script: &[Instruction],
    ) -> Result<ClosedCase, TargetError> {
        let mut case = self.start_case(setup)?;
        for &instruction in script {
            case.execute(instruction)?;
        }
        case.close()
    }

    /// Keeps `case` for each property that it breaks with a shorter story than any case before.
    pub(super) fn record_violations(&mut self, case: &ClosedCase) {
        for &property in Property::ALL {
            if let Some(violation) = PropertyViolation::find(property, self.hello, case)
                && case.story_length < self.shortest_story_length(property)
            {
                self.violations.insert(property, violation);
            }
        }
    }

    /// The length of the shortest story that breaks `property`, or `usize::MAX` if none does yet.
    pub(super) fn shortest_story_length(&self, property: Property) -> usize {
        self.violations.get(&property).map_or(usize::MAX, |violation| violation.case.story_length)
    }
}

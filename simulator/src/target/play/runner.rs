//! A target, with what is known about it before any case is judged.

use super::case::Case;
use super::property::Bounds;
use super::score::MatchLength;
use super::script::CaseSetup;
use crate::target::protocol::{Account, ActionKind, Hello, Target, TargetError};

/// What is known about a target.
pub(crate) struct TargetProfile {
    pub(crate) hello: Hello,
    pub(crate) length: MatchLength,
    pub(crate) bounds: Bounds,
    /// The payouts that the contract accepts even with no game, such as a withdrawal of nothing.
    /// Such an action has an effect only if coins move. Counting each as a departure would triple
    /// the plan, and find nothing.
    pub(crate) accepted_without_game: Vec<ActionKind>,
}

pub(crate) struct CaseRunner<'a> {
    target: &'a mut dyn Target,
    pub(crate) profile: TargetProfile,
}

impl<'a> CaseRunner<'a> {
    /// Asks the target to describe itself, and tries what it accepts with no game.
    pub(crate) fn new(target: &'a mut dyn Target) -> Result<Self, TargetError> {
        let hello = target.hello()?;
        hello.check_limits().map_err(|limit| TargetError::BadHello(limit.into()))?;
        let mut profile = TargetProfile {
            length: MatchLength::of(&hello),
            bounds: Bounds::new(&hello),
            accepted_without_game: Vec::new(),
            hello,
        };
        let mut case = Case::start(target, &profile, CaseSetup::without_moves(Account::Alice))?;
        let mut accepted = Vec::new();
        for kind in ActionKind::PAYOUTS {
            if case.send(Account::Carol, kind)? {
                accepted.push(kind);
            }
        }
        profile.accepted_without_game = accepted;
        Ok(Self { target, profile })
    }

    /// Resets the target, and starts a case on it.
    pub(crate) fn start_case(&mut self, setup: &CaseSetup) -> Result<Case<'_>, TargetError> {
        Case::start(self.target, &self.profile, setup.clone())
    }
}

//! A target, with what is known about it before any case is judged.

use super::case::Case;
use super::property::Bounds;
use super::score::MatchLength;
use super::script::CaseSetup;
use crate::target::protocol::{Account, ActionKind, Hello, Target, TargetError};

/// What is known about a target.
#[derive(Clone)]
pub(crate) struct TargetProfile {
    pub(crate) hello: Hello,
    pub(crate) length: MatchLength,
    pub(crate) bounds: Bounds,
    /// The actions that the contract accepts even with no game, such as a withdrawal of nothing.
    /// That it accepts one of these says nothing, so a payout or a join among them has an effect
    /// only if coins move.
    pub(crate) accepted_without_game: Vec<ActionKind>,
    /// Whether [`Target::latest_calls`] answers.
    pub(crate) shows_calls: bool,
}

impl TargetProfile {
    /// Whether nothing shows at once if such an action has had an effect.
    pub(crate) fn may_ignore(&self, kind: ActionKind) -> bool {
        matches!(kind, ActionKind::Commit | ActionKind::Reveal)
            && self.accepted_without_game.contains(&kind)
    }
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
            shows_calls: target.latest_calls().is_some(),
            hello,
        };
        let mut case = Case::start(target, &profile, CaseSetup::without_moves(Account::Alice))?;
        let mut accepted = Vec::new();
        // The join is last, since it may start a game.
        let moves = [ActionKind::Reveal, ActionKind::Commit, ActionKind::Join];
        for kind in ActionKind::PAYOUTS.into_iter().chain(moves) {
            if case.send(Account::Carol, kind)? && case.read_balances()?.gains == [0; 3] {
                accepted.push(kind);
            }
        }
        profile.accepted_without_game = accepted;
        Ok(Self { target, profile })
    }

    /// A runner for a fork of a target that is known already.
    pub(crate) fn with_profile(target: &'a mut dyn Target, profile: TargetProfile) -> Self {
        Self { target, profile }
    }

    pub(crate) fn fork(&self) -> Option<Box<dyn Target + Send>> {
        self.target.fork()
    }

    /// Resets the target, and starts a case on it.
    pub(crate) fn start_case(&mut self, setup: &CaseSetup) -> Result<Case<'_>, TargetError> {
        Case::start(self.target, &self.profile, setup.clone())
    }
}

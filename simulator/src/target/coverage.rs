//! What a search has tried.

use serde::Serialize;

use super::play::case::Case;
use super::play::runner::TargetProfile;
use super::protocol::{ActionKind, Support};

/// What a search covered, beyond the seven actions that every target is sent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Coverage {
    /// The further cheats that some case made.
    pub tried: Vec<Support>,
    /// Those that the target does not list, and so could not be sent.
    pub unsupported: Vec<Support>,
    /// The `wins` in the target's hello.
    pub wins: Option<u32>,
    /// The `rounds` in the target's hello.
    pub rounds: Option<u32>,
    /// The most rounds in which the honest player of one case showed a move.
    pub most_rounds_played: u32,
    /// Whether the target refuses a commit and a reveal that cannot count. If not, the search tries
    /// less, and can miss a fault.
    pub reports_refusals: bool,
    /// Whether the target shows its calls, without which `a_move_stays_hidden` cannot be judged.
    pub shows_calls: bool,
}

impl Coverage {
    pub(super) fn new(profile: &TargetProfile) -> Self {
        let hello = &profile.hello;
        let moves = [ActionKind::Commit, ActionKind::Reveal];
        let mut unsupported = Support::ALL.to_vec();
        unsupported.retain(|support| !hello.supports.contains(support));
        Self {
            tried: Vec::new(),
            unsupported,
            wins: hello.wins,
            rounds: hello.rounds,
            most_rounds_played: 0,
            reports_refusals: !moves.into_iter().any(|kind| profile.may_ignore(kind)),
            shows_calls: profile.shows_calls,
        }
    }

    /// Adds a case that has been played.
    pub(super) fn add(&mut self, case: &CaseCoverage) {
        for &support in &case.tried {
            if let Err(index) = self.tried.binary_search(&support) {
                self.tried.insert(index, support);
            }
        }
        self.most_rounds_played = self.most_rounds_played.max(case.rounds_played);
    }
}

/// What one case tried.
pub(super) struct CaseCoverage {
    tried: Vec<Support>,
    rounds_played: u32,
}

impl CaseCoverage {
    /// The case's script must have been run.
    pub(super) fn of(case: &Case<'_>) -> Self {
        Self {
            tried: case.steps.iter().filter_map(|sent| sent.step.needs()).collect(),
            rounds_played: case.history.rounds_shown,
        }
    }
}

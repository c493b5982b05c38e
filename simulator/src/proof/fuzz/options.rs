//! The settings of a fuzz run.

use std::sync::Arc;

use crate::proof::properties::CustomProperty;
use crate::proof::transition::Transition;

/// How to fuzz.
#[derive(Clone)]
pub struct FuzzOptions {
    pub(super) cases: u32,
    pub(super) seed: u64,
    pub(super) move_game_only: bool,
    pub(super) custom_properties: Vec<CustomProperty>,
    pub(super) on_case_finished: Arc<dyn Fn() + Send + Sync>,
}

impl FuzzOptions {
    /// Runs this many cases, each of up to 400 steps on a fresh ledger. Within a release, a seed
    /// always gives the same cases.
    pub fn new(cases: u32, seed: u64) -> Self {
        Self {
            cases,
            seed,
            move_game_only: false,
            custom_properties: Vec::new(),
            on_case_finished: Arc::new(|| ()),
        }
    }

    /// Adds a property that must hold for every action, accepted or refused.
    #[must_use]
    pub fn with_property(
        mut self,
        name: &str,
        holds: impl Fn(&Transition<'_>) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.custom_properties.push(CustomProperty { name: name.into(), holds: Arc::new(holds) });
        self
    }

    /// Uses only what the Aptos Move game has: six actions, one round of three gestures, portable
    /// commitments, five-minute timeouts, and no rooms or bonds.
    #[must_use]
    pub fn within_move_game(self) -> Self {
        Self { move_game_only: true, ..self }
    }

    /// Calls `on_case_finished` after each case, from any thread.
    #[must_use]
    pub fn with_progress(self, on_case_finished: impl Fn() + Send + Sync + 'static) -> Self {
        Self { on_case_finished: Arc::new(on_case_finished), ..self }
    }
}

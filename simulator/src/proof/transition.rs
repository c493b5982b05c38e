//! What a property is given to check.

use rps_contract::{Action, Address, Event, Game, GameId, Write};

use crate::scenario::accounts::ScenarioAccounts;
use crate::scenario::action_builder::CommitHistory;
use crate::{SimulatorError, State};

/// One action, accepted or refused, with the state before and after it.
pub struct Transition<'a> {
    /// The state before the action.
    pub before: &'a State,
    /// The state after the action.
    pub after: &'a State,
    /// When it ran.
    pub now_ms: u64,
    /// Who sent it.
    pub sender: Address,
    /// What they sent.
    pub action: &'a Action,
    /// Its events, or why it was refused.
    pub result: Result<&'a [Event], &'a SimulatorError>,
    /// All that the overlay held after the action, even if it was refused.
    pub(super) writes: &'a [Write],
    pub(super) accounts: &'a ScenarioAccounts,
    pub(super) commits: &'a CommitHistory,
}

/// A game that an action wrote.
#[derive(Clone, Copy)]
pub(super) struct GameChange<'a> {
    pub(super) id: GameId,
    /// `None` if the action created the game.
    pub(super) before: Option<&'a Game>,
    pub(super) after: &'a Game,
}

impl Transition<'_> {
    /// Empty if the action was refused.
    pub(super) fn events(&self) -> &[Event] {
        self.result.unwrap_or_default()
    }

    pub(super) fn game_changes(&self) -> impl Iterator<Item = GameChange<'_>> {
        self.writes.iter().filter_map(|write| {
            let Write::Game(id, after) = write else { return None };
            Some(GameChange { id: *id, before: self.before.game(*id), after })
        })
    }
}

impl GameChange<'_> {
    /// Whether the game is over after the action.
    pub(super) fn is_finished(&self) -> bool {
        self.after.phase.outcome().is_some()
    }
}

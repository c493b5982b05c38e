//! The state space of the exhaustive search, as a Stateright model.

use std::hash::{Hash, Hasher};

use rps_contract::{Event, GameId, Outcome};
use stateright::{Model, Property};

use super::steps::{self, ACCOUNTS, ALICE, CAROL, EVERYONE, GAME, ROOM};
use crate::proof::lockstep::{LockstepRun, StepResult};
use crate::proof::rules::RealContract;
use crate::scenario::accounts::{AccountIndex, ScenarioAccounts};
use crate::scenario::action_builder::CommitHistory;
use crate::scenario::step::{Intent, ScenarioStep};

pub(super) const SAFETY: &str = "every_property_holds";
pub(super) const LIVENESS: &str = "no_game_is_deadlocked";

/// The name of the property that some state has `outcome`.
pub(super) fn goal_name(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Won => "won",
        Outcome::Draw => "draw",
        Outcome::Forfeit => "forfeit",
        Outcome::Abandoned => "abandoned",
        Outcome::Cancelled => "cancelled",
    }
}

pub(super) struct SearchModel {
    pub(super) accounts: ScenarioAccounts,
    first_steps: Vec<ScenarioStep>,
    game_steps: Vec<ScenarioStep>,
    room_changes: Vec<ScenarioStep>,
}

#[derive(Clone, PartialEq)]
pub(super) struct SearchState {
    run: LockstepRun,
    /// A path has at most one transfer.
    has_transferred: bool,
    has_violation: bool,
}

impl SearchState {
    fn has_outcome(&self, outcome: Outcome) -> bool {
        self.run.state.game(GAME).is_some_and(|game| game.phase.outcome() == Some(outcome))
    }
}

/// Stateright tells states apart by this hash. Nonces are left out: they only grow, and only the
/// checks of a signed transaction read them, which the search does not run.
impl Hash for SearchState {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        for (_, account) in self.run.state.accounts() {
            account.balance.hash(hasher);
        }
        for (_, game) in self.run.state.games() {
            game.hash(hasher);
        }
        for (_, room) in self.run.state.rooms() {
            room.hash(hasher);
        }
        self.run.commits.hash(hasher);
        self.run.now_ms.hash(hasher);
        self.has_transferred.hash(hasher);
        self.has_violation.hash(hasher);
    }
}

impl SearchModel {
    pub(super) fn new(max_rounds: u32) -> Self {
        Self {
            accounts: ScenarioAccounts::from_table(ACCOUNTS),
            first_steps: steps::first_steps(max_rounds),
            game_steps: steps::game_steps(),
            room_changes: steps::room_changes(),
        }
    }

    /// Whether the game is over, or can still advance, by waiting or by some action.
    fn is_not_deadlocked(&self, state: &SearchState) -> bool {
        // The safety property reports such a state.
        if state.has_violation {
            return true;
        }
        let Some(game) = state.run.state.game(GAME) else { return true };
        game.phase.outcome().is_some()
            || game.phase.deadline_ms().is_some_and(|deadline_ms| state.run.now_ms <= deadline_ms)
            || self.game_steps.iter().any(|step| self.next_state(state, step.clone()).is_some())
    }
}

impl Model for SearchModel {
    type State = SearchState;
    type Action = ScenarioStep;

    fn init_states(&self) -> Vec<SearchState> {
        let run = LockstepRun::new(&self.accounts);
        vec![SearchState { run, has_transferred: false, has_violation: false }]
    }

    fn actions(&self, state: &SearchState, actions: &mut Vec<ScenarioStep>) {
        let game = state.run.state.game(GAME);
        let terms = if let Some(game) = game {
            game.terms
        } else if let Some(room) = state.run.state.room(ROOM) {
            room.terms
        } else {
            actions.extend_from_slice(&self.first_steps);
            return;
        };

        // Bob never enters first, since that gives the same games with the names swapped.
        let entrants: &[AccountIndex] = if game.is_some() { &EVERYONE } else { &[ALICE, CAROL] };
        for &entrant in entrants {
            let enter = Intent::Enter { room: ROOM, expected_bet: None };
            actions.push(ScenarioStep::Act(entrant, enter));
        }
        actions.extend_from_slice(&self.game_steps);

        // These multiply the number of states, so only one-round games have them.
        if terms.rounds == 1 {
            actions.extend_from_slice(&self.room_changes);
            if !state.has_transferred {
                actions.push(steps::transfer());
            }
        }

        // Time jumps to the deadline, and from there to 1 ms after it.
        if let Some(deadline_ms) = game.and_then(|game| game.phase.deadline_ms())
            && let Some(remaining_ms) = deadline_ms.checked_sub(state.run.now_ms)
        {
            actions.push(ScenarioStep::Wait(remaining_ms.max(1)));
        }
    }

    fn next_state(&self, state: &SearchState, step: ScenarioStep) -> Option<SearchState> {
        let mut next = state.clone();
        match next.run.step(&RealContract, &self.accounts, &[], &step) {
            Err(_) => next.has_violation = true,
            Ok(StepResult::Refused(_) | StepResult::Skipped) => return None,
            Ok(StepResult::Accepted(events)) => {
                if matches!(events[..], [Event::Transferred { .. }]) {
                    next.has_transferred = true;
                }
                // Forgetting a finished round's commits merges all paths to the same score.
                if events.iter().any(ends_round) {
                    next.run.commits = CommitHistory::default();
                }
            }
        }
        Some(next)
    }

    /// A step that creates a second game is checked, but the search goes no further from it.
    fn within_boundary(&self, state: &SearchState) -> bool {
        state.has_violation || state.run.state.game(GameId(2)).is_none()
    }

    fn properties(&self) -> Vec<Property<Self>> {
        use Outcome::{Abandoned, Cancelled, Draw, Forfeit, Won};

        // Stateright takes function pointers, which cannot capture an outcome from a loop.
        let goal = |outcome, is_reached: fn(&Self, &SearchState) -> bool| {
            Property::sometimes(goal_name(outcome), is_reached)
        };
        vec![
            Property::always(SAFETY, |_, state: &SearchState| !state.has_violation),
            Property::always(LIVENESS, Self::is_not_deadlocked),
            goal(Won, |_, state| state.has_outcome(Won)),
            goal(Draw, |_, state| state.has_outcome(Draw)),
            goal(Forfeit, |_, state| state.has_outcome(Forfeit)),
            goal(Abandoned, |_, state| state.has_outcome(Abandoned)),
            goal(Cancelled, |_, state| state.has_outcome(Cancelled)),
        ]
    }
}

fn ends_round(event: &Event) -> bool {
    matches!(event, Event::RoundJudged { .. } | Event::GameEnded { .. })
}

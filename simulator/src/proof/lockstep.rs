//! Running the contract and the reference model side by side, and checking every step.

use rps_contract::{Action, Context, Event, Game, Write};

use super::properties::{AGREES_WITH_REFERENCE, CustomProperty, Violation, check_transition};
use super::reference::{ModelGame, ReferenceModel};
use super::rules::{ContractCall, Rules};
use super::transition::Transition;
use crate::overlay::Overlay;
use crate::scenario::accounts::{AccountIndex, ScenarioAccounts};
use crate::scenario::action_builder::{ActionBuilder, CommitHistory};
use crate::scenario::step::{Intent, ScenarioStep};
use crate::{SimulatorError, State};

/// The result of a step that violated no property.
pub(super) enum StepResult {
    /// A wait counts as accepted, with no events.
    Accepted(Vec<Event>),
    /// Holds the refusal's code.
    Refused(&'static str),
    /// Nothing was sent, because the step copies or reveals a commitment that does not exist.
    Skipped,
}

/// The contract's state and the reference model's, after the same steps.
#[derive(Clone, PartialEq)]
pub(super) struct LockstepRun {
    pub(super) state: State,
    /// Equal to `state`, except while a step is being checked. Applying each step's writes to both
    /// avoids a clone for [`Transition::before`].
    previous_state: State,
    pub(super) reference: ReferenceModel,
    pub(super) commits: CommitHistory,
    pub(super) now_ms: u64,
    /// What the last step sent, unless it was a wait or was skipped.
    pub(super) last_action: Option<Action>,
}

impl LockstepRun {
    pub(super) fn new(accounts: &ScenarioAccounts) -> Self {
        let state = State::new(accounts.genesis());
        Self {
            previous_state: state.clone(),
            state,
            reference: ReferenceModel::new(accounts.starting_balances()),
            commits: CommitHistory::default(),
            now_ms: 0,
            last_action: None,
        }
    }

    /// Takes a step, and checks every property. After a violation the run must take no more steps.
    pub(super) fn step(
        &mut self,
        rules: &dyn Rules,
        accounts: &ScenarioAccounts,
        custom_properties: &[CustomProperty],
        step: &ScenarioStep,
    ) -> Result<StepResult, Violation> {
        self.last_action = None;
        match step {
            ScenarioStep::Wait(ms) => {
                self.now_ms += ms;
                Ok(StepResult::Accepted(Vec::new()))
            }
            ScenarioStep::Act(sender, intent) => {
                self.act(rules, accounts, custom_properties, *sender, intent)
            }
        }
    }

    fn act(
        &mut self,
        rules: &dyn Rules,
        accounts: &ScenarioAccounts,
        custom_properties: &[CustomProperty],
        sender: AccountIndex,
        intent: &Intent,
    ) -> Result<StepResult, Violation> {
        let builder = ActionBuilder { accounts, state: &self.state, commits: &self.commits };
        let Ok(action) = builder.build(sender, intent) else {
            return Ok(StepResult::Skipped);
        };
        let sender_address = accounts.address(sender);
        let call = ContractCall {
            state: &self.state,
            context: Context { chain_id: accounts.genesis().chain_id(), now_ms: self.now_ms },
            sender: sender_address,
            action: &action,
        };
        let mut overlay = Overlay::default();
        let result = rules.execute(&mut overlay, call).map_err(SimulatorError::from);
        let writes = overlay.into_writes();
        self.state.commit(&writes);
        if result.is_ok() {
            self.commits.record_accepted(sender, intent, &action);
        }
        let refusal = result.as_ref().err().map(SimulatorError::code);
        let expected_refusal = self.reference.act(self.now_ms, sender, intent).err();

        let transition = Transition {
            before: &self.previous_state,
            after: &self.state,
            now_ms: self.now_ms,
            sender: sender_address,
            action: &action,
            result: result.as_deref(),
            writes: &writes,
            accounts,
            commits: &self.commits,
        };
        check_transition(rules, &transition, custom_properties)?;
        if refusal != expected_refusal {
            return Err(Violation::new(AGREES_WITH_REFERENCE));
        }
        if result.is_ok() && !self.state_matches_reference(accounts, &writes) {
            return Err(Violation::new(AGREES_WITH_REFERENCE));
        }

        self.previous_state.commit(&writes);
        self.last_action = Some(action);
        match result {
            Ok(events) => Ok(StepResult::Accepted(events)),
            Err(error) => Ok(StepResult::Refused(error.code())),
        }
    }

    /// Compares every balance, and each game in `writes`.
    fn state_matches_reference(&self, accounts: &ScenarioAccounts, writes: &[Write]) -> bool {
        for (account, &expected_balance) in self.reference.balances.iter().enumerate() {
            let balance = self.state.account(&accounts.address(account)).balance;
            if u128::from(balance.0) != expected_balance {
                return false;
            }
        }
        for write in writes {
            let Write::Game(id, game) = write else { continue };
            let Some(model) = self.reference.game(*id) else { return false };
            if !game_matches_model(game, model, accounts) {
                return false;
            }
        }
        true
    }
}

fn game_matches_model(game: &Game, model: &ModelGame, accounts: &ScenarioAccounts) -> bool {
    let state = game.get_game_state();
    let commits = game.get_commitment_status();
    let reveals = game.get_reveal_status();
    let round = game.phase.play().map_or(1, |play| play.round);
    let score = game.phase.play().map_or([0, 0], |play| play.score.0);
    let model_winner = model.winner.map(|account| accounts.address(account));
    let model_player2 = model.players.get(1).map(|&account| accounts.address(account));
    state.phase == model.phase
        && state.winner == model_winner
        && game.phase.outcome() == model.outcome
        && game.terms == model.terms
        && game.phase.deadline_ms() == model.deadline_ms
        && game.get_game_players().player2 == model_player2
        && round == model.round
        && score == model.score
        && commits.p1_committed == model.commitments[0].is_some()
        && commits.p2_committed == model.commitments[1].is_some()
        && reveals.p1_revealed == model.revealed[0].is_some()
        && reveals.p2_revealed == model.revealed[1].is_some()
}

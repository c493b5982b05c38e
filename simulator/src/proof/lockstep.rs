//! One run of the contract beside the reference model, judged at every step.

use rps_contract::{Action, Address, Context, Event, Game, GameId, Write};

use super::properties::{self, Property, Transition};
use super::reference::{ModelGame, Reference};
use super::rules::{Call, Rules};
use crate::overlay::Overlay;
use crate::scenario::accounts::{Cast, Memory};
use crate::scenario::step::{Actor, Intent, Step};
use crate::{SimulatorError, State};

pub(super) const AGREEMENT: &str = "the_contract_agrees_with_the_reference_model";

/// A property that does not hold.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Violation {
    pub(super) property: String,
    /// The further steps that show it, if it is about what could happen next.
    pub(super) sequel: Vec<Step>,
}

/// What became of a step that broke no property.
pub(super) enum Effect {
    Accepted(Vec<Event>),
    Refused(&'static str),
    /// It copies or opens a commitment that does not exist, so it is no transaction.
    Impossible,
}

#[derive(Clone, PartialEq)]
pub(super) struct Trial {
    pub(super) state: State,
    /// Equal to `state`, except while a step is being judged.
    previous: State,
    pub(super) reference: Reference,
    pub(super) memory: Memory,
    pub(super) now_ms: u64,
    /// What the last step sent, unless it was a wait or no transaction.
    pub(super) sent: Option<Action>,
}

impl Trial {
    pub(super) fn new(cast: &Cast) -> Self {
        let state = State::new(&cast.genesis);
        let balances = cast.accounts.iter().map(|(_, amount)| amount.0.into()).collect();
        let reference = Reference { balances, games: Vec::new(), rooms: Vec::new() };
        Self {
            previous: state.clone(),
            state,
            reference,
            memory: Memory::default(),
            now_ms: 0,
            sent: None,
        }
    }

    pub(super) fn step(
        &mut self,
        rules: &dyn Rules,
        cast: &Cast,
        extra: &[Property],
        step: &Step,
    ) -> Result<Effect, Violation> {
        self.sent = None;
        match step {
            Step::Wait(ms) => {
                self.now_ms += ms;
                Ok(Effect::Accepted(Vec::new()))
            }
            Step::Act(actor, intent) => self.act(rules, cast, extra, *actor, intent),
        }
    }

    fn act(
        &mut self,
        rules: &dyn Rules,
        cast: &Cast,
        extra: &[Property],
        actor: Actor,
        intent: &Intent,
    ) -> Result<Effect, Violation> {
        let Ok(action) = cast.action(&self.state, &self.memory, actor, intent) else {
            return Ok(Effect::Impossible);
        };
        let (now_ms, sender) = (self.now_ms, cast.address(actor));
        let context = Context { chain_id: cast.genesis.chain_id(), now_ms };
        let mut overlay = Overlay::default();
        let call = Call { state: &self.state, context, sender, action: &action };
        let result = rules.act(&mut overlay, call).map_err(SimulatorError::from);
        let writes = overlay.into_writes();
        self.state.commit(&writes);
        if result.is_ok() {
            self.memory.note(actor, intent, &action);
        }
        let verdict = result.as_ref().map(drop).map_err(SimulatorError::code);
        let expected = self.reference.act(now_ms, actor, intent);

        let transition = Transition {
            before: &self.previous,
            after: &self.state,
            now_ms,
            sender,
            action: &action,
            result: result.as_deref(),
            writes: &writes,
            cast,
            memory: &self.memory,
        };
        properties::judge(rules, &transition, extra)?;
        if verdict != expected || (verdict.is_ok() && !self.agrees(cast, &writes)) {
            return Err(Violation { property: AGREEMENT.into(), sequel: Vec::new() });
        }
        self.previous.commit(&writes);
        self.sent = Some(action);
        Ok(result.map_or_else(|why| Effect::Refused(why.code()), Effect::Accepted))
    }

    fn agrees(&self, cast: &Cast, writes: &[Write]) -> bool {
        let Reference { balances, games, .. } = &self.reference;
        let held = |actor| u128::from(self.state.account(&cast.address(actor)).balance.0);
        let model = |id: GameId| games.get(usize::try_from(id.0.checked_sub(1)?).ok()?);
        let game_agrees = |write: &Write| match write {
            Write::Game(id, game) => model(*id).is_some_and(|model| same_game(game, model, cast)),
            _ => true,
        };
        balances.iter().enumerate().all(|(actor, &balance)| held(actor) == balance)
            && writes.iter().all(game_agrees)
    }
}

fn same_game(game: &Game, model: &ModelGame, cast: &Cast) -> bool {
    let address =
        |actor: Option<Actor>| -> Option<Address> { actor.map(|actor| cast.address(actor)) };
    let (view, commits, reveals) =
        (game.get_game_state(), game.get_commitment_status(), game.get_reveal_status());
    let play = game.phase.play().map_or((1, [0, 0]), |play| (play.round, play.score.0));
    (view.phase, view.winner, game.phase.outcome())
        == (model.phase, address(model.winner), model.outcome)
        && (game.terms, game.phase.deadline_ms()) == (model.terms, model.deadline)
        && game.get_game_players().player2 == address(model.players.get(1).copied())
        && play == (model.round, model.score)
        && [commits.p1_committed, commits.p2_committed]
            == model.sealed.map(|sealed| sealed.is_some())
        && [reveals.p1_revealed, reveals.p2_revealed] == model.shown.map(|shown| shown.is_some())
}

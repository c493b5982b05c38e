//! Playing one case on a target: the cheats follow a script, and the honest player responds.

use super::action::{Account, ActionKind, Hand, Shape, TargetStep};
use super::history::{CaseHistory, ExecutedInstruction, SentStep};
use super::protocol::{Hello, Target, TargetError, Verdict, signed_balances};
use super::script::{CaseSetup, Cheat, HandChoice, Instruction};

/// A case in progress.
pub(super) struct Case<'a> {
    target: &'a mut dyn Target,
    pub(super) hello: &'a Hello,
    /// What the contract accepts even with no game. Such an action has an effect only if coins
    /// move.
    accepted_without_game: &'a [ActionKind],
    pub(super) history: CaseHistory,
    initial_balances: [i128; 3],
    game_exists: bool,
    /// How long the honest player's next action has been due.
    due_for_ms: u64,
    /// The honest player's action that was refused. They retry it whenever a cheat's action is
    /// accepted, since a contract may have its players take turns. They never retry taking a seat.
    refused_honest_action: Option<ActionKind>,
}

impl<'a> Case<'a> {
    /// Resets the target, and starts a case on it.
    pub(super) fn start(
        target: &'a mut dyn Target,
        hello: &'a Hello,
        accepted_without_game: &'a [ActionKind],
        setup: CaseSetup,
    ) -> Result<Self, TargetError> {
        target.reset()?;
        let initial_balances = signed_balances(target)?;
        Ok(Self {
            target,
            hello,
            accepted_without_game,
            history: CaseHistory::new(setup),
            initial_balances,
            game_exists: false,
            due_for_ms: 0,
            refused_honest_action: None,
        })
    }

    /// What each account has gained since the reset.
    pub(super) fn gains(&mut self) -> Result<[i128; 3], TargetError> {
        let balances = signed_balances(self.target)?;
        Ok(std::array::from_fn(|index| balances[index] - self.initial_balances[index]))
    }

    /// Runs one line of the script, and returns whether it had any effect.
    pub(super) fn execute(&mut self, instruction: Instruction) -> Result<bool, TargetError> {
        let had_effect =
            if self.history.all_fell_silent { false } else { self.apply(instruction)? };
        self.history.script.push(ExecutedInstruction { instruction, had_effect });
        Ok(had_effect)
    }

    fn apply(&mut self, instruction: Instruction) -> Result<bool, TargetError> {
        match instruction {
            Instruction::Honest(last_kind) => self.send_due_actions(last_kind),
            Instruction::Cheat(cheat, kind, choice) => self.send_as_cheat(cheat, kind, choice),
            Instruction::Wait(ms) => {
                self.wait_without_missing_deadline(ms)?;
                Ok(true)
            }
            Instruction::Silence => {
                self.history.all_fell_silent = true;
                Ok(true)
            }
        }
    }

    /// The longest wait that may pass before the honest player must act.
    pub(super) fn time_left_ms(&self) -> u64 {
        match self.due_action() {
            Some(_) => self.hello.time_to_act_ms - self.due_for_ms,
            None => u64::MAX,
        }
    }

    /// Has the honest player send each action that is due, up to and including `last_kind`.
    /// Returns whether they sent any.
    pub(super) fn send_due_actions(&mut self, last_kind: ActionKind) -> Result<bool, TargetError> {
        let steps_before = self.history.steps.len();
        while let Some(kind) = self.due_action()
            && kind <= last_kind
        {
            self.send_as_honest(kind)?;
        }
        Ok(self.history.steps.len() > steps_before)
    }

    /// The honest player's next action, if it is possible yet.
    fn due_action(&self) -> Option<ActionKind> {
        let honest = self.history.honest_progress();
        if self.refused_honest_action.is_some() || honest.has_shown_move {
            return None;
        }
        if !honest.is_seated {
            if self.history.setup.honest == Account::Alice {
                return (!self.game_exists).then_some(ActionKind::Create);
            }
            return self.game_exists.then_some(ActionKind::Join);
        }
        let mut opponents = self.history.seated_cheats();
        if honest.commitment.is_none() {
            let has_opponent = opponents.next().is_some();
            return has_opponent.then_some(ActionKind::Commit);
        }
        let opponent_has_committed = opponents.any(|opponent| opponent.commitment.is_some());
        opponent_has_committed.then_some(ActionKind::Reveal)
    }

    fn send_as_honest(&mut self, kind: ActionKind) -> Result<(), TargetError> {
        let accepted = self.send(self.history.setup.honest, kind)?;
        self.refused_honest_action = if accepted { None } else { Some(kind) };
        self.due_for_ms = 0;
        Ok(())
    }

    /// Returns whether the action had any effect.
    fn send_as_cheat(
        &mut self,
        cheat: Cheat,
        kind: ActionKind,
        choice: HandChoice,
    ) -> Result<bool, TargetError> {
        let must_move_coins = self.accepted_without_game.contains(&kind);
        let gains_before = if must_move_coins { Some(self.gains()?) } else { None };
        let sender = self.history.setup.account_of(cheat);
        if !self.send_with_hand(sender, kind, choice)? {
            return Ok(false);
        }
        if let Some(refused) = self.refused_honest_action
            && !refused.takes_a_seat()
        {
            self.send_as_honest(refused)?;
        }
        match gains_before {
            Some(gains_before) => Ok(self.gains()? != gains_before),
            None => Ok(true),
        }
    }

    /// Lets time pass. If that would make the honest player late, they act first.
    fn wait_without_missing_deadline(&mut self, ms: u64) -> Result<(), TargetError> {
        if ms > self.time_left_ms() {
            self.send_due_actions(ActionKind::Reveal)?;
        }
        if self.due_action().is_some() {
            self.due_for_ms += ms;
        }
        self.wait(ms)
    }

    pub(super) fn wait(&mut self, ms: u64) -> Result<(), TargetError> {
        self.target.wait(ms)?;
        self.history
            .steps
            .push(SentStep { step: TargetStep::Wait { ms }, verdict: Verdict::ACCEPTED });
        Ok(())
    }

    /// Sends a step of an earlier case as it is, and records nothing.
    pub(super) fn resend(&mut self, step: TargetStep) -> Result<(), TargetError> {
        match step {
            TargetStep::Wait { ms } => self.target.wait(ms)?,
            TargetStep::Act { sender, action } => {
                self.target.act(sender, action)?;
            }
        }
        Ok(())
    }

    /// Sends an action with the sender's default hand, and returns whether it was accepted.
    pub(super) fn send(&mut self, sender: Account, kind: ActionKind) -> Result<bool, TargetError> {
        self.send_with_hand(sender, kind, HandChoice::Default)
    }

    /// Returns whether the protocol allows the action, and the contract accepted it.
    fn send_with_hand(
        &mut self,
        sender: Account,
        kind: ActionKind,
        choice: HandChoice,
    ) -> Result<bool, TargetError> {
        let hand = self.chosen_hand(sender, choice);
        if !self.may_send(sender, kind, hand) {
            return Ok(false);
        }
        let action = kind.with_hand(hand);
        let verdict = self.target.act(sender, action)?;
        let accepted = verdict.accepted;
        self.history.steps.push(SentStep { step: TargetStep::Act { sender, action }, verdict });
        if accepted {
            self.game_exists |= kind == ActionKind::Create;
            self.history.record_accepted(self.hello.shape, sender, kind, hand);
        }
        Ok(accepted)
    }

    fn chosen_hand(&self, sender: Account, choice: HandChoice) -> Hand {
        let CaseSetup { honest, honest_move, opponent_move } = self.history.setup;
        match choice {
            HandChoice::Default if sender != honest => {
                self.history.progress(sender).commitment.unwrap_or(Hand::new(sender, opponent_move))
            }
            HandChoice::Default | HandChoice::Copy => Hand::new(honest, honest_move),
            HandChoice::Own(gesture) => Hand::new(sender, gesture),
        }
    }

    /// There is only one game, and a cheat can copy only what the contract has made public.
    fn may_send(&self, sender: Account, kind: ActionKind, hand: Hand) -> bool {
        if kind == ActionKind::Create && self.game_exists {
            return false;
        }
        let is_copy = hand.owner != sender && !ActionKind::PAYOUTS.contains(&kind);
        if !is_copy {
            return true;
        }
        let shape = self.hello.shape;
        let honest = self.history.honest_progress();
        if kind == ActionKind::Reveal {
            // The joiner of an open game shows a move without a reveal, so there is none to copy.
            let is_open_join = shape == Shape::Open && hand.owner == Account::Bob;
            return honest.has_shown_move && !is_open_join;
        }
        honest.commitment.is_some() && shape != Shape::Open && kind.commits(shape)
    }
}

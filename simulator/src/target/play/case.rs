//! Playing one case on a target: the cheats follow a script, and the honest player responds.

use super::history::{History, SentStep};
use super::property::Reading;
use super::runner::TargetProfile;
use super::script::{CaseSetup, Cheat, HandChoice, Instruction};
use crate::target::protocol::{
    Account, ActionKind, Hand, Shape, Target, TargetError, TargetStep, Verdict, send_step,
    signed_balances,
};

/// A case in progress.
pub(crate) struct Case<'a> {
    target: &'a mut dyn Target,
    pub(crate) profile: &'a TargetProfile,
    setup: CaseSetup,
    initial_balances: [i128; 3],
    pub(crate) steps: Vec<SentStep>,
    pub(crate) history: History,
    /// Whether [`Instruction::Silence`] has been run.
    pub(crate) all_fell_silent: bool,
    /// Whether to keep each action's calls. That takes time, so it is off unless they are needed.
    pub(crate) keeps_calls: bool,
}

impl<'a> Case<'a> {
    pub(super) fn start(
        target: &'a mut dyn Target,
        profile: &'a TargetProfile,
        setup: CaseSetup,
    ) -> Result<Self, TargetError> {
        target.reset()?;
        let initial_balances = signed_balances(target)?;
        let history = History::new(&profile.hello, setup.honest);
        let steps = Vec::new();
        Ok(Self {
            target,
            profile,
            setup,
            initial_balances,
            steps,
            history,
            all_fell_silent: false,
            keeps_calls: false,
        })
    }

    pub(crate) fn read_balances(&mut self) -> Result<Reading, TargetError> {
        let balances = signed_balances(self.target)?;
        Ok(Reading {
            step_count: self.steps.len(),
            gains: std::array::from_fn(|index| balances[index] - self.initial_balances[index]),
            honest: self.setup.honest,
            score: self.history.score(),
            short_stake: self.history.short_stake,
        })
    }

    /// Runs one line of the script, and returns whether it had any effect.
    pub(crate) fn execute(&mut self, instruction: Instruction) -> Result<bool, TargetError> {
        if self.all_fell_silent {
            return Ok(false);
        }
        match instruction {
            Instruction::Honest(last_kind) => self.send_due_actions_of_this_round(last_kind),
            Instruction::Cheat(cheat, kind, choice) => match self.cheat_hand(cheat, kind, choice) {
                Some(hand) => {
                    let sender = self.setup.account_of(cheat);
                    self.send_as_cheat(TargetStep::Act { sender, action: kind.with_hand(hand) })
                }
                None => Ok(false),
            },
            Instruction::ShortJoin(cheat, stake, choice) => {
                let Some(hand) = self.cheat_hand(cheat, ActionKind::Join, choice) else {
                    return Ok(false);
                };
                let sender = self.setup.account_of(cheat);
                let stake = stake.amount(self.profile.hello.bet);
                self.send_as_cheat(TargetStep::JoinWithStake { sender, hand, stake })
            }
            Instruction::OnPayment(cheat, then) => {
                let account = self.setup.account_of(cheat);
                self.send_as_cheat(TargetStep::OnPayment { account, then })
            }
            Instruction::Wait(ms) => {
                if ms > self.history.time_left_ms() {
                    self.send_due_actions()?;
                }
                self.take(TargetStep::Wait { ms })
            }
            Instruction::Silence => {
                self.all_fell_silent = true;
                Ok(true)
            }
        }
    }

    /// Has the honest player send each action that is due.
    pub(crate) fn send_due_actions(&mut self) -> Result<(), TargetError> {
        while let Some(kind) = self.history.due_action() {
            self.send(self.setup.honest, kind)?;
        }
        Ok(())
    }

    /// Has the honest player send each action that is due, up to and including `last_kind` or the
    /// end of the round. Returns whether they sent any.
    fn send_due_actions_of_this_round(
        &mut self,
        last_kind: ActionKind,
    ) -> Result<bool, TargetError> {
        let steps_before = self.steps.len();
        let round = self.history.round;
        while let Some(kind) = self.history.due_action()
            && kind <= last_kind
            && self.history.round == round
        {
            self.send(self.setup.honest, kind)?;
        }
        Ok(self.steps.len() > steps_before)
    }

    /// Returns whether the step had any effect.
    fn send_as_cheat(&mut self, step: TargetStep) -> Result<bool, TargetError> {
        let honest_was_idle = self.history.due_action().is_none();
        let honest_was_refused = self.history.refused_honest_action.is_some();
        let kind = step.action_kind();
        let sent = self.take_step(step, self.must_move_coins(step))?;
        let had_effect = sent.is_accepted() && !sent.moved_no_coin;
        // The step may have made way for an action that was refused, or have ended the round.
        let may_be_due =
            honest_was_refused || kind.is_some_and(|kind| self.history.may_claim(kind));
        if honest_was_idle
            && may_be_due
            && let Some(due) = self.history.due_action()
        {
            self.send(self.setup.honest, due)?;
        }
        Ok(had_effect)
    }

    /// Sends an action with the sender's default hand, and returns whether it was accepted.
    pub(crate) fn send(&mut self, sender: Account, kind: ActionKind) -> Result<bool, TargetError> {
        let hand = self.default_hand(sender, kind);
        if !self.may_send(sender, kind, hand) {
            return Ok(false);
        }
        self.take(TargetStep::Act { sender, action: kind.with_hand(hand) })
    }

    /// Takes a step as it is, and returns whether it was accepted.
    pub(crate) fn take(&mut self, step: TargetStep) -> Result<bool, TargetError> {
        let is_join = step.action_kind() == Some(ActionKind::Join);
        Ok(self.take_step(step, is_join && self.must_move_coins(step))?.is_accepted())
    }

    fn must_move_coins(&self, step: TargetStep) -> bool {
        step.action_kind().is_some_and(|kind| {
            self.profile.accepted_without_game.contains(&kind) && !self.profile.may_ignore(kind)
        })
    }

    /// Takes a step as it is. With `is_measured`, this finds out whether it moves any coin.
    pub(crate) fn take_step(
        &mut self,
        step: TargetStep,
        is_measured: bool,
    ) -> Result<SentStep, TargetError> {
        let balances_before = is_measured.then(|| signed_balances(self.target)).transpose()?;
        let is_sent = !self.copies_a_secret(step);
        let mut verdict = if is_sent {
            send_step(self.target, step)?
        } else {
            Verdict::refused("there is nothing to copy")
        };
        let mut calls = Vec::new();
        if self.keeps_calls && is_sent && step.action().is_some() {
            calls = self.target.latest_calls().unwrap_or_default();
        }
        let moved_no_coin = match balances_before {
            Some(before) => signed_balances(self.target)? == before,
            None => false,
        };
        if moved_no_coin && verdict.accepted && step.action_kind() == Some(ActionKind::Join) {
            verdict = Verdict::refused("no stake was taken");
        }
        let sent = SentStep { step, verdict, moved_no_coin, calls };
        self.history.record(&sent);
        self.steps.push(sent.clone());
        Ok(sent)
    }

    /// Whether the step copies a hand that is not public. That can happen in a shortened story, if
    /// the honest player's step is now refused.
    fn copies_a_secret(&self, step: TargetStep) -> bool {
        let shows_as_much = |kind: ActionKind| match step.action_kind() {
            Some(ActionKind::Reveal) => kind == ActionKind::Reveal,
            _ => kind.commits(self.profile.hello.shape),
        };
        let is_original = |sent: &SentStep| {
            let has_the_hand = sent.is_accepted() && sent.step.hand() == step.hand();
            has_the_hand && sent.step.action_kind().is_some_and(shows_as_much)
        };
        step.is_copy() && !self.steps.iter().any(is_original)
    }

    /// The hand that a cheat sends, unless the protocol forbids the action.
    fn cheat_hand(&self, cheat: Cheat, kind: ActionKind, choice: HandChoice) -> Option<Hand> {
        let sender = self.setup.account_of(cheat);
        let hand = match choice {
            HandChoice::Default => self.default_hand(sender, kind),
            HandChoice::Own(gesture) => Hand::new(sender, gesture, self.history.round),
            HandChoice::Copy => self.history.honest_progress().commitment?,
            HandChoice::Saved(hand) => hand,
        };
        self.may_send(sender, kind, hand).then_some(hand)
    }

    fn default_hand(&self, sender: Account, kind: ActionKind) -> Hand {
        let progress = self.history.progress(sender);
        let round = self.history.round;
        let commits_again = kind == ActionKind::Commit && progress.commitment.is_some();
        if sender == self.setup.honest && commits_again {
            return self.setup.fair_hand(sender, round + 1);
        }
        // A cheat who has left out this round's commit tries to open an earlier one.
        let committed = if kind == ActionKind::Reveal {
            progress.latest_commitment
        } else {
            progress.commitment
        };
        committed.unwrap_or_else(|| self.setup.fair_hand(sender, round))
    }

    /// There is only one game, and a cheat can copy only what the contract has made public.
    fn may_send(&self, sender: Account, kind: ActionKind, hand: Hand) -> bool {
        if kind == ActionKind::Create && self.history.creator.is_some() {
            return false;
        }
        if hand.owner == sender || kind.is_payout() {
            return true;
        }
        let shape = self.profile.hello.shape;
        let honest = self.history.honest_progress();
        if kind == ActionKind::Reveal {
            // The joiner of an open game shows a move without a reveal, so there is none to copy.
            return honest.shown.is_some() && !self.history.is_open_joiner(hand.owner);
        }
        honest.commitment.is_some() && shape != Shape::Open && kind.commits(shape)
    }
}

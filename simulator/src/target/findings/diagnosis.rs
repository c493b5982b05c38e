//! Finding the cause in a story: the first thing that a sound contract would not have allowed, or
//! else the point at which the game stopped.

use super::cause::Cause;
use super::violation::Violation;
use crate::target::play::history::{History, Phase, SentStep};
use crate::target::play::property::Property;
use crate::target::play::runner::TargetProfile;
use crate::target::play::score::MatchResult;
use crate::target::protocol::{Account, ActionKind, Hand, OnPayment, TargetStep};

/// What a story shows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Diagnosis {
    pub(crate) cause: Cause,
    /// Where play stopped.
    pub(crate) phase: Option<Phase>,
    /// Whether a cheat also does something that a sound contract may allow, such as committing
    /// again in good time. The fault may then lie there.
    pub(crate) has_other_departure: bool,
    /// Whether a claim or a cancel is accepted after play has stopped.
    pub(crate) timeout_is_accepted: bool,
}

pub(crate) fn diagnose(profile: &TargetProfile, violation: &Violation) -> Diagnosis {
    let mut reader = StoryReader::new(profile, violation);
    let mut wrong_steps = Vec::new();
    for (index, sent) in violation.play.iter().enumerate() {
        wrong_steps.extend(reader.read_play_step(sent, &violation.play[index..]));
        reader.record(sent);
    }
    let mut stopped_at = reader.history.clone();
    let play_took_time = reader.time_has_passed;
    for sent in &violation.closing {
        wrong_steps.extend(reader.read_closing_step(sent));
        reader.record(sent);
        if sent.is_accepted() && sent.step.hand().is_some() {
            stopped_at = reader.history.clone();
        }
    }

    let pays_after_the_end = wrong_steps.iter().any(|cause| matches!(cause, Cause::AfterTheEnd(_)));
    if violation.property() == Property::PaysNoMoreThanWasStaked && pays_after_the_end {
        wrong_steps.retain(|cause| !cause.only_changes_the_winner());
    }
    let wrong_step = wrong_steps.first().copied();

    // An account may reject one payment only in order to call back from a later one.
    let on_payment = violation.play.iter().rev().find_map(|sent| match sent.step {
        TargetStep::OnPayment { then, .. } if then != OnPayment::Accept => {
            Some(Cause::OnPayment(then))
        }
        _ => None,
    });
    let cause = wrong_step
        .filter(|cause| !cause.can_follow_from_a_payment())
        .or(on_payment)
        .or(wrong_step)
        .or(reader.wrong_amount(&stopped_at))
        .or(reader.unfinished_game(&stopped_at))
        .or(play_took_time.then_some(Cause::Delay))
        .unwrap_or(reader.fair_game());
    let phase = stopped_at.phase();
    let StoryReader { has_other_departure, timeout_is_accepted, .. } = reader;
    Diagnosis { cause, phase, has_other_departure, timeout_is_accepted }
}

/// Goes through a story step by step.
struct StoryReader<'a> {
    profile: &'a TargetProfile,
    violation: &'a Violation,
    history: History,
    time_has_passed: bool,
    /// Whether a claim or a cancel has been accepted.
    was_ended: bool,
    /// Whether that was a claim which moved no coin, and so may only have started a timer.
    may_be_a_timer: bool,
    /// The accounts that a collect has paid.
    have_collected: Vec<Account>,
    has_other_departure: bool,
    timeout_is_accepted: bool,
}

impl<'a> StoryReader<'a> {
    fn new(profile: &'a TargetProfile, violation: &'a Violation) -> Self {
        Self {
            profile,
            violation,
            history: History::new(&profile.hello, violation.honest()),
            time_has_passed: false,
            was_ended: false,
            may_be_a_timer: false,
            have_collected: Vec::new(),
            has_other_departure: false,
            timeout_is_accepted: false,
        }
    }

    fn record(&mut self, sent: &SentStep) {
        self.history.record(sent);
        if sent.step.is_wait() {
            self.time_has_passed = true;
            self.was_ended &= !self.may_be_a_timer;
        }
        match sent.step.action_kind().filter(|_| sent.is_accepted()) {
            Some(kind @ (ActionKind::Claim | ActionKind::Cancel)) => {
                self.may_be_a_timer =
                    !self.was_ended && kind == ActionKind::Claim && sent.moved_no_coin;
                self.was_ended = true;
            }
            Some(ActionKind::Collect) if !sent.moved_no_coin => {
                self.have_collected.extend(sent.step.account());
            }
            _ => {}
        }
    }

    /// What is wrong with the answer to this step, which is the first of `rest`.
    fn read_play_step(&mut self, sent: &SentStep, rest: &[SentStep]) -> Option<Cause> {
        let sender = sent.step.account()?;
        let action = sent.step.action()?;
        if sender == self.history.honest {
            return self.read_honest_step(sent, rest);
        }
        if !sent.is_accepted() {
            return Some(Cause::RefusalHasEffect);
        }
        if matches!(sent.step, TargetStep::JoinWithStake { .. }) {
            return self
                .read_cheat_move(sender, ActionKind::Join, action.hand()?)
                .or(Some(Cause::ShortStake));
        }
        match action.hand() {
            Some(hand) => self.read_cheat_move(sender, action.kind(), hand),
            None => self.read_cheat_payout(sent, sender, action.kind()),
        }
    }

    fn read_honest_step(&self, sent: &SentStep, rest: &[SentStep]) -> Option<Cause> {
        let kind = sent.step.action_kind()?;
        if kind.takes_a_seat() {
            return self.read_join().filter(|_| sent.is_accepted());
        }
        let is_accepted_in_the_end =
            rest.iter().any(|later| later.step == sent.step && later.is_accepted());
        if is_accepted_in_the_end || self.was_ended || self.history.is_offer_to_play_on(sent.step) {
            return None;
        }
        if self.time_has_passed {
            return Some(Cause::TimeCutShort);
        }
        let is_match_over = self.match_ended_too_soon(&self.history);
        Some(if is_match_over { Cause::FairMatch } else { Cause::MoveRefused })
    }

    fn read_join(&self) -> Option<Cause> {
        if self.was_ended {
            return Some(Cause::AfterTheEnd(ActionKind::Join));
        }
        (self.history.players().count() > 1).then_some(Cause::SeatTaken)
    }

    fn read_cheat_move(&mut self, sender: Account, kind: ActionKind, hand: Hand) -> Option<Cause> {
        let history = &self.history;
        let progress = history.progress(sender);
        let cause = match kind {
            ActionKind::Join if history.creator.is_none() => Some(Cause::JoinWithoutGame),
            ActionKind::Join if self.read_join().is_some() => self.read_join(),
            ActionKind::Commit | ActionKind::Reveal if !progress.is_seated => {
                Some(Cause::OutsiderMoves)
            }
            ActionKind::Commit if history.honest_progress().shown.is_some() => {
                Some(Cause::CommitAfterAMove)
            }
            ActionKind::Reveal if progress.shown.is_some() => Some(Cause::SecondReveal),
            ActionKind::Reveal if progress.commitment.is_none() => Some(Cause::RevealWithoutCommit),
            ActionKind::Reveal if progress.commitment != Some(hand) => Some(Cause::ForgedReveal),
            ActionKind::Reveal if hand.owner != sender => Some(Cause::CopyOpened),
            ActionKind::Reveal if history.honest_progress().commitment.is_none() => {
                Some(Cause::EarlyReveal)
            }
            _ if history.shows_move(sender, kind) && hand.gesture == Hand::OUT_OF_RANGE => {
                Some(Cause::OutOfRangeShown)
            }
            _ => None,
        };
        let phase = history.phase();
        self.has_other_departure |= match kind {
            ActionKind::Join => progress.is_seated,
            ActionKind::Commit => progress.commitment.is_some() || phase == Some(Phase::Join),
            ActionKind::Reveal => phase != Some(Phase::Reveal),
            _ => false,
        };
        cause
    }

    fn read_cheat_payout(
        &mut self,
        sent: &SentStep,
        sender: Account,
        kind: ActionKind,
    ) -> Option<Cause> {
        if self.has_ended() {
            return self.read_payout_after_the_end(sent);
        }
        let takes_back_offer =
            self.history.phase() == Some(Phase::Join) && self.history.creator == Some(sender);
        if takes_back_offer {
            return None;
        }
        if !self.time_has_passed {
            return Some(Cause::EarlyPayout(kind));
        }
        if self.history.due_action().is_some() {
            return Some(Cause::TimeCutShort);
        }
        self.timeout_is_accepted = true;
        None
    }

    /// In the closing, only a second payout, or a cancel of a game that is over, is wrong in itself.
    fn read_closing_step(&mut self, sent: &SentStep) -> Option<Cause> {
        let kind = sent.step.action_kind().filter(|kind| kind.is_payout() && sent.is_accepted())?;
        let is_always_accepted = self.profile.accepted_without_game.contains(&kind);
        // One function may both settle a game and time it out.
        let may_time_out = kind != ActionKind::Collect || self.history.phase() == Some(Phase::Join);
        self.timeout_is_accepted |= may_time_out && !(is_always_accepted && sent.moved_no_coin);
        let is_overpayment = self.violation.property() == Property::PaysNoMoreThanWasStaked;
        let may_be_second = self.has_ended() || kind == ActionKind::Collect;
        let undoes_the_result = kind == ActionKind::Cancel && self.history.is_played_through();
        if (is_overpayment && may_be_second) || undoes_the_result {
            self.read_payout_after_the_end(sent)
        } else {
            None
        }
    }

    fn read_payout_after_the_end(&self, sent: &SentStep) -> Option<Cause> {
        let kind = sent.step.action_kind()?;
        let pays_again = !sent.moved_no_coin && self.have_collected.contains(&sent.step.account()?);
        (kind != ActionKind::Collect || pays_again).then_some(Cause::AfterTheEnd(kind))
    }

    fn has_ended(&self) -> bool {
        self.was_ended || self.history.is_played_through()
    }

    /// The cause if only an amount is wrong. However the game came to its end, that is one fault.
    fn wrong_amount(&self, stopped_at: &History) -> Option<Cause> {
        let property = self.violation.property();
        if property == Property::PaysNoMoreThanWasStaked {
            return Some(Cause::PaysTooMuch);
        }
        let has_ended = stopped_at.phase().is_none() || self.timeout_is_accepted;
        // The deposit of a player who is beaten may be locked for want of a timeout.
        if property == Property::NoLossBeyondTheBet && !has_ended {
            return None;
        }
        let bounds = &self.profile.bounds;
        let shortfall = bounds.shortfall(property, self.violation.reading);
        (2 * shortfall < bounds.bet).then_some(Cause::PartIsKept)
    }

    /// The cause if play stopped before its end, and no step was answered wrongly.
    fn unfinished_game(&self, stopped_at: &History) -> Option<Cause> {
        if self.timeout_is_accepted && stopped_at.was_decided_before_this_round() {
            return Some(Cause::TimeoutUndoesTheResult);
        }
        let phase = stopped_at.phase()?;
        if self.match_ended_too_soon(stopped_at) {
            return Some(Cause::FairMatch);
        }
        let nobody_has_acted = match phase {
            Phase::Join => return Some(Cause::OneStops(phase)),
            Phase::Commit => stopped_at.players().all(|player| player.commitment.is_none()),
            Phase::Reveal => stopped_at.players().all(|player| player.shown.is_none()),
        };
        if nobody_has_acted && !self.violation.property().is_about_the_honest_player() {
            Some(Cause::BothStop(phase))
        } else if self.timeout_loses_the_stake() {
            Some(Cause::TimeoutLosesTheStake)
        } else {
            Some(Cause::OneStops(phase))
        }
    }

    /// Whether a cheat was paid at the end of a round, with no timeout, though the match goes on.
    fn match_ended_too_soon(&self, stopped_at: &History) -> bool {
        let reading = self.violation.reading;
        let cheats_gain = reading.total_gain() - reading.gain(reading.honest);
        let is_between_rounds =
            stopped_at.round > 0 && stopped_at.players().all(|player| player.commitment.is_none());
        is_between_rounds && cheats_gain > -self.profile.bounds.bet && !self.timeout_is_accepted
    }

    fn fair_game(&self) -> Cause {
        if self.profile.length.has_later_rounds() {
            Cause::FairMatch
        } else if self.violation.reading.score.result() == MatchResult::Drawn {
            Cause::FairDraw
        } else {
            Cause::FairWin
        }
    }

    fn timeout_loses_the_stake(&self) -> bool {
        let bet = self.profile.bounds.bet;
        let property = self.violation.property();
        let stakes = if property.is_about_the_honest_player() { bet } else { 2 * bet };
        self.timeout_is_accepted && self.violation.reading.gain_for(property) <= -stakes
    }
}

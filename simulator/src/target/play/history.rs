//! Following a game from the steps that a contract accepts: the round, the score, and what the
//! honest player must do next.

use super::score::{HandRank, MatchLength, MatchResult, Score};
use super::script::ShortStake;
use crate::target::protocol::{
    Account, Action, ActionKind, Call, Hand, Hello, OnPayment, Shape, TargetStep, Verdict,
};

/// A step that was taken, and the contract's answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SentStep {
    pub(crate) step: TargetStep,
    pub(crate) verdict: Verdict,
    /// Whether the balances were read around it, and had not changed.
    pub(crate) moved_no_coin: bool,
    /// Its calls, if the case keeps them and the target shows them.
    pub(crate) calls: Vec<Call>,
}

impl SentStep {
    pub(crate) fn accepted(step: TargetStep) -> Self {
        Self { step, verdict: Verdict::ACCEPTED, moved_no_coin: false, calls: Vec::new() }
    }

    pub(crate) fn is_accepted(&self) -> bool {
        self.verdict.accepted
    }
}

/// What the contract has accepted from one account.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct AccountProgress {
    pub(crate) is_seated: bool,
    /// The latest hand that it committed to in this round.
    pub(crate) commitment: Option<Hand>,
    /// The hand that it showed in this round.
    pub(crate) shown: Option<Hand>,
    /// The latest hand that it committed to in any round.
    pub(crate) latest_commitment: Option<Hand>,
    pub(crate) on_payment: OnPayment,
}

/// What a game is waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    Join,
    Commit,
    Reveal,
}

/// How far a game has got.
#[derive(Clone, Debug)]
pub(crate) struct History {
    pub(crate) honest: Account,
    shape: Shape,
    length: MatchLength,
    time_to_act_ms: u64,
    /// In the order of [`Account::ALL`].
    accounts: [AccountProgress; 3],
    pub(crate) creator: Option<Account>,
    /// The smallest stake with which a cheat has joined, if that was less than the bet.
    pub(crate) short_stake: Option<ShortStake>,
    /// The number of the current round, from 0.
    pub(crate) round: usize,
    /// In how many rounds the honest player has shown a move.
    pub(crate) rounds_shown: u32,
    /// The hands that the cheats have committed to in this round.
    cheat_hands: Vec<Hand>,
    /// Whether a timeout has been claimed in this round. That may have ended only the round.
    pub(crate) timeout_was_claimed: bool,
    /// Whether the honest player has yet to find out if it did, by committing for the next round.
    next_round_is_untried: bool,
    /// Each round counts from the moment at which the honest player shows their move.
    score: Score,
    /// The honest player's action that was refused. It falls due again when a cheat's step is
    /// accepted, since a contract may have its players take turns. Taking a seat never does.
    pub(crate) refused_honest_action: Option<ActionKind>,
    /// How long the honest player's next action has been due.
    due_for_ms: u64,
}

impl History {
    pub(crate) fn new(hello: &Hello, honest: Account) -> Self {
        let length = MatchLength::of(hello);
        Self {
            honest,
            shape: hello.shape,
            length,
            time_to_act_ms: hello.time_to_act_ms,
            accounts: Default::default(),
            creator: None,
            short_stake: None,
            round: 0,
            rounds_shown: 0,
            cheat_hands: Vec::new(),
            timeout_was_claimed: false,
            next_round_is_untried: false,
            score: Score::new(length),
            refused_honest_action: None,
            due_for_ms: 0,
        }
    }

    pub(crate) fn progress(&self, account: Account) -> AccountProgress {
        self.accounts[account as usize]
    }

    pub(crate) fn honest_progress(&self) -> AccountProgress {
        self.progress(self.honest)
    }

    /// The progress of each account that has taken a seat.
    pub(crate) fn players(&self) -> impl Iterator<Item = AccountProgress> {
        self.accounts.into_iter().filter(|progress| progress.is_seated)
    }

    /// The progress of each cheat that has taken a seat.
    fn opponents(&self) -> impl Iterator<Item = AccountProgress> {
        let cheats = Account::ALL.into_iter().filter(|&account| account != self.honest);
        cheats.map(|account| self.progress(account)).filter(|progress| progress.is_seated)
    }

    /// Whether this action of this account lets everyone see its move.
    pub(crate) fn shows_move(&self, sender: Account, kind: ActionKind) -> bool {
        match kind {
            ActionKind::Reveal => true,
            ActionKind::Join => self.shape == Shape::Open,
            ActionKind::Commit => self.round > 0 && self.is_open_joiner(sender),
            _ => false,
        }
    }

    pub(crate) fn is_open_joiner(&self, account: Account) -> bool {
        self.shape == Shape::Open && self.creator != Some(account)
    }

    /// The score by which the honest player is judged. If their reveal is refused after the
    /// opponent has shown a move that decides the match against them, they have lost fairly.
    pub(crate) fn score(&self) -> Score {
        if self.refused_honest_action == Some(ActionKind::Reveal)
            && let Some(committed) = self.honest_progress().commitment
            && let Some(shown) = self.opponents().find_map(|opponent| opponent.shown)
        {
            let if_revealed = self.score.after(HandRank::of(shown, committed));
            if if_revealed.result() == MatchResult::Beaten {
                return if_revealed;
            }
        }
        self.score
    }

    /// `None` if the game is played through.
    pub(crate) fn phase(&self) -> Option<Phase> {
        if self.players().count() < 2 {
            Some(Phase::Join)
        } else if self.is_played_through() {
            None
        } else if self.players().any(|player| player.commitment.is_none()) {
            Some(Phase::Commit)
        } else {
            Some(Phase::Reveal)
        }
    }

    /// Whether every sound contract would take this step now, if it is in time.
    pub(crate) fn is_fair_move(&self, step: TargetStep) -> bool {
        let TargetStep::Act { sender, action } = step else { return false };
        let Some(hand) = action.hand() else { return false };
        if hand.owner != sender || hand.gesture >= Hand::OUT_OF_RANGE {
            return false;
        }
        let progress = self.progress(sender);
        match (action.kind(), self.phase()) {
            (ActionKind::Create, _) => self.creator.is_none(),
            (ActionKind::Join, Some(Phase::Join)) => self.creator.is_some() && !progress.is_seated,
            (ActionKind::Commit, Some(Phase::Commit)) => {
                let is_their_turn = !self.is_open_joiner(sender)
                    || self.players().any(|player| player.commitment.is_some());
                progress.is_seated && progress.commitment.is_none() && is_their_turn
            }
            (ActionKind::Reveal, Some(Phase::Reveal)) => {
                progress.commitment == Some(hand) && progress.shown.is_none()
            }
            _ => false,
        }
    }

    /// Whether the cheats have taken both seats, and one of them has shown a move.
    pub(crate) fn cheats_play_each_other(&self) -> bool {
        !self.honest_progress().is_seated && self.opponents().any(|cheat| cheat.shown.is_some())
    }

    /// Whether the only player so far has committed to a move out of range.
    pub(crate) fn offer_cannot_be_opened(&self) -> bool {
        let is_out_of_range = |hand: Hand| hand.gesture == Hand::OUT_OF_RANGE;
        self.players().count() == 1
            && self.players().any(|player| player.commitment.is_some_and(is_out_of_range))
    }

    /// Whether an earlier round has decided the match.
    pub(crate) fn was_decided_before_this_round(&self) -> bool {
        self.score.is_decided() && self.round >= self.score.played as usize
    }

    /// Whether both players have shown the moves that decide the match, and no further round has
    /// begun.
    pub(crate) fn is_played_through(&self) -> bool {
        let is_between_rounds = self.players().all(|player| player.commitment.is_none());
        self.score.is_decided() && (is_between_rounds || self.both_moves_are_shown())
    }

    fn both_moves_are_shown(&self) -> bool {
        self.honest_progress().shown.is_some()
            && self.opponents().any(|opponent| opponent.shown.is_some())
    }

    /// The honest player's next action, if it is possible yet.
    pub(crate) fn due_action(&self) -> Option<ActionKind> {
        let next_round_commit = self.next_round_is_untried.then_some(ActionKind::Commit);
        self.due_action_of_this_round().or(next_round_commit)
    }

    fn due_action_of_this_round(&self) -> Option<ActionKind> {
        let honest = self.honest_progress();
        if self.refused_honest_action.is_some() || honest.shown.is_some() {
            return None;
        }
        if !honest.is_seated {
            if self.honest == Account::Alice {
                return self.creator.is_none().then_some(ActionKind::Create);
            }
            return self.creator.is_some().then_some(ActionKind::Join);
        }
        let opponent_has_committed = self.opponents().any(|opponent| opponent.commitment.is_some());
        if honest.commitment.is_some() {
            return opponent_has_committed.then_some(ActionKind::Reveal);
        }
        let may_commit = if self.is_open_joiner(self.honest) {
            opponent_has_committed
        } else {
            self.opponents().next().is_some()
        };
        may_commit.then_some(ActionKind::Commit)
    }

    /// The longest wait that may pass before the honest player must act.
    pub(crate) fn time_left_ms(&self) -> u64 {
        match self.due_action() {
            Some(_) => self.time_to_act_ms.saturating_sub(self.due_for_ms),
            None => u64::MAX,
        }
    }

    /// Whether this step is the honest player's commit for a round that the contract may not want:
    /// one after the match is decided, or after a timeout.
    pub(crate) fn is_offer_to_play_on(&self, step: TargetStep) -> bool {
        let is_honest_commit =
            step.account() == Some(self.honest) && step.action_kind() == Some(ActionKind::Commit);
        is_honest_commit && (self.score.is_decided() || self.honest_progress().commitment.is_some())
    }

    pub(crate) fn record(&mut self, sent: &SentStep) {
        let Some(account) = sent.step.account() else {
            return self.record_wait(sent.step);
        };
        if account == self.honest {
            self.record_honest_attempt(sent);
        } else if sent.is_accepted() {
            self.refused_honest_action.take_if(|kind| !kind.takes_a_seat());
        }
        if !sent.is_accepted() {
            return;
        }
        if let TargetStep::OnPayment { then, .. } = sent.step {
            self.accounts[account as usize].on_payment = then;
        }
        if let TargetStep::JoinWithStake { stake, .. } = sent.step {
            let stake = ShortStake::nearest(stake);
            self.short_stake = Some(self.short_stake.map_or(stake, |earlier| earlier.min(stake)));
        }
        if let Some(action) = sent.step.action() {
            self.record_accepted(account, action);
        }
    }

    fn record_wait(&mut self, step: TargetStep) {
        if let TargetStep::Wait { ms } = step
            && self.due_action().is_some()
        {
            self.due_for_ms = self.due_for_ms.saturating_add(ms);
        }
    }

    fn record_honest_attempt(&mut self, sent: &SentStep) {
        let Some(kind) = sent.step.action_kind().filter(|kind| !kind.is_payout()) else { return };
        self.due_for_ms = 0;
        let is_for_next_round =
            kind == ActionKind::Commit && self.honest_progress().commitment.is_some();
        if is_for_next_round {
            self.next_round_is_untried = false;
        } else {
            self.refused_honest_action = (!sent.is_accepted()).then_some(kind);
        }
    }

    /// Whether such an action claims a timeout, or may pay an account that then claims one which
    /// is due.
    pub(crate) fn may_claim(&self, kind: ActionKind) -> bool {
        let claims_when_paid = |progress: &AccountProgress| progress.on_payment == OnPayment::Claim;
        let may_call_back = kind.is_payout() && self.accounts.iter().any(claims_when_paid);
        kind == ActionKind::Claim || (may_call_back && self.due_action_of_this_round().is_none())
    }

    fn record_accepted(&mut self, sender: Account, action: Action) {
        let kind = action.kind();
        if self.may_claim(kind) && self.length.has_later_rounds() {
            self.timeout_was_claimed = true;
            self.next_round_is_untried =
                self.honest_progress().commitment.is_some() && !self.is_open_joiner(self.honest);
        }
        let Some(hand) = action.hand() else { return };
        if kind == ActionKind::Create {
            self.creator = Some(sender);
        }
        if kind.takes_a_seat() {
            self.accounts[sender as usize].is_seated = true;
        }
        if kind.commits(self.shape) {
            self.record_commitment(sender, kind, hand);
        }
        if self.shows_move(sender, kind) {
            self.record_shown_move(sender, hand);
        }
    }

    fn record_commitment(&mut self, sender: Account, kind: ActionKind, hand: Hand) {
        let commits_again =
            kind == ActionKind::Commit && self.progress(sender).commitment.is_some();
        if commits_again && self.timeout_was_claimed {
            self.start_next_round();
        }
        let progress = &mut self.accounts[sender as usize];
        progress.commitment = Some(hand);
        progress.latest_commitment = Some(hand);
        if sender != self.honest {
            self.cheat_hands.push(hand);
        }
    }

    fn record_shown_move(&mut self, sender: Account, hand: Hand) {
        let before = self.progress(sender);
        self.accounts[sender as usize].shown = Some(hand);
        if sender != self.honest {
            // A contract may let a player open their commitment of an earlier round again.
            if before.commitment.is_none() && before.latest_commitment.is_some() {
                self.record_commitment(sender, ActionKind::Reveal, hand);
            }
        } else if let Some(best) =
            self.cheat_hands.iter().map(|&cheat_hand| HandRank::of(cheat_hand, hand)).max()
        {
            self.score = self.score.after(best);
            self.rounds_shown += 1;
        }
        if self.length.has_later_rounds() && self.both_moves_are_shown() {
            self.start_next_round();
        }
    }

    fn start_next_round(&mut self) {
        self.round += 1;
        for progress in &mut self.accounts {
            progress.commitment = None;
            progress.shown = None;
        }
        self.cheat_hands.clear();
        self.timeout_was_claimed = false;
        self.next_round_is_untried = false;
        self.refused_honest_action = None;
    }
}

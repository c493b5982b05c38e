//! Closing a case after its script: the honest player tries to get paid, and later so does
//! everyone.

use std::iter;

use super::case::Case;
use super::property::{Property, Reading};
use crate::target::protocol::{Account, ActionKind, Hello, OnPayment, TargetError, TargetStep};

/// How often to wait beyond once for each period. A deadline may be several timeouts from the
/// start, and a claim may only start a timer.
const EXTRA_WAITS: usize = 2;

/// The order in which players try to get their coins. One way out may close another, so a loss is
/// final only if no order undoes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RecoveryOrder {
    /// They wait and claim. They cancel last, since that may take a refund in place of a win.
    ClaimFirst,
    /// They try everything at once, and after each wait they cancel before they claim. Players who
    /// fell silent do not play on, since that may lead to a phase with no way out.
    CancelFirst,
    /// They wait and claim, and neither play on nor cancel, since each may meet another fault.
    ClaimOnly,
}

impl RecoveryOrder {
    pub(crate) const ALL: [Self; 3] = [Self::ClaimFirst, Self::CancelFirst, Self::ClaimOnly];

    fn payouts(self) -> &'static [ActionKind] {
        match self {
            Self::ClaimFirst => &ActionKind::PAYOUTS,
            Self::CancelFirst => &[ActionKind::Cancel, ActionKind::Claim, ActionKind::Collect],
            Self::ClaimOnly => &[ActionKind::Claim, ActionKind::Collect],
        }
    }
}

/// What the honest player does before one attempt to collect.
#[derive(Clone, Copy)]
struct RecoveryAttempt {
    wait_ms: Option<u64>,
    action: Option<ActionKind>,
}

impl RecoveryAttempt {
    const COLLECT_ONLY: Self = Self { wait_ms: None, action: None };

    fn at_once(kind: ActionKind) -> Self {
        Self { wait_ms: None, action: Some(kind) }
    }

    fn after(ms: u64, kind: ActionKind) -> Self {
        Self { wait_ms: Some(ms), action: Some(kind) }
    }
}

/// The honest player's attempts, in order. If the game is played through, they first just collect.
fn recovery_attempts(
    hello: &Hello,
    order: RecoveryOrder,
    is_played_through: bool,
) -> Vec<RecoveryAttempt> {
    use ActionKind::{Cancel, Claim};
    let longest_ms = hello.longest_wait_ms();
    let waits_ms = hello.expiry_waits_ms().into_iter().chain([longest_ms; EXTRA_WAITS]);
    let mut attempts = Vec::new();
    match order {
        RecoveryOrder::ClaimOnly => {
            attempts.extend(is_played_through.then_some(RecoveryAttempt::COLLECT_ONLY));
            attempts.extend(waits_ms.map(|ms| RecoveryAttempt::after(ms, Claim)));
        }
        RecoveryOrder::ClaimFirst => {
            attempts = recovery_attempts(hello, RecoveryOrder::ClaimOnly, is_played_through);
            attempts.push(RecoveryAttempt::at_once(Cancel));
            attempts.push(RecoveryAttempt::after(longest_ms, Cancel));
            attempts.push(RecoveryAttempt::after(longest_ms, Claim));
        }
        RecoveryOrder::CancelFirst => {
            attempts.extend([Cancel, Claim].map(RecoveryAttempt::at_once));
            for ms in waits_ms {
                attempts.push(RecoveryAttempt::after(ms, Cancel));
                attempts.push(RecoveryAttempt::at_once(Claim));
            }
        }
    }
    attempts
}

impl Case<'_> {
    /// The honest player goes on until they have what they are owed, or nothing is left to try.
    pub(crate) fn recover_honest_coins(
        &mut self,
        order: RecoveryOrder,
    ) -> Result<Reading, TargetError> {
        self.send_due_actions()?;
        let mut reading = self.read_balances()?;
        // A timeout may forfeit only one round, and then there is another to wait out.
        for _ in 0..=self.profile.length.most_rounds() {
            let round = self.history.round;
            let is_played_through = self.history.is_played_through();
            for attempt in recovery_attempts(&self.profile.hello, order, is_played_through) {
                if !self.profile.bounds.honest_player_is_owed_more(reading) {
                    return Ok(reading);
                }
                self.attempt_recovery(attempt)?;
                reading = self.read_balances()?;
            }
            if self.history.round == round && !self.waits_for_the_creator_after_a_claim() {
                break;
            }
        }
        Ok(reading)
    }

    /// The joiner of an open game commits second, and so cannot tell that a new round has begun.
    fn waits_for_the_creator_after_a_claim(&self) -> bool {
        self.history.timeout_was_claimed && self.history.is_open_joiner(self.history.honest)
    }

    fn attempt_recovery(&mut self, attempt: RecoveryAttempt) -> Result<(), TargetError> {
        let honest = self.history.honest;
        if let Some(ms) = attempt.wait_ms {
            self.take(TargetStep::Wait { ms })?;
        }
        if let Some(kind) = attempt.action {
            self.send(honest, kind)?;
        }
        self.send_up_to_twice(honest, ActionKind::Collect)?;
        self.send_due_actions()
    }

    /// Sends an action, and once more if it is accepted: a `collect` may settle before it pays,
    /// and a faulty one may pay twice.
    pub(crate) fn send_up_to_twice(
        &mut self,
        sender: Account,
        kind: ActionKind,
    ) -> Result<(), TargetError> {
        if self.send(sender, kind)? {
            self.send(sender, kind)?;
        }
        Ok(())
    }

    /// Much later, everyone tries everything. No account rejects payments any more, but one that
    /// calls back from a payment still does.
    pub(crate) fn let_everyone_try(&mut self) -> Result<Reading, TargetError> {
        self.accept_payments_again(|then| then == OnPayment::Refuse)?;
        self.take(TargetStep::Wait { ms: self.profile.hello.longest_wait_ms() })?;
        self.send_all_payouts(RecoveryOrder::ClaimFirst)
    }

    /// All accept payments, finish the game if they can, and try everything again and again, until
    /// no coins are left behind or nothing is left to try.
    pub(crate) fn recover_all_coins(
        &mut self,
        order: RecoveryOrder,
    ) -> Result<Reading, TargetError> {
        self.accept_payments_again(|then| then != OnPayment::Accept)?;
        let hello = &self.profile.hello;
        // A timeout may forfeit only one round.
        let later_rounds = self.profile.length.most_rounds() - 1;
        let further_waits_ms = iter::repeat_n(hello.longest_wait_ms(), EXTRA_WAITS + later_rounds);
        let waits_ms = hello.expiry_waits_ms().into_iter().chain(further_waits_ms);

        let mut reading = match order {
            RecoveryOrder::ClaimFirst | RecoveryOrder::ClaimOnly => self.read_balances()?,
            RecoveryOrder::CancelFirst => self.send_all_payouts(order)?,
        };
        for ms in waits_ms {
            if !self.profile.bounds.is_beyond(Property::NothingIsLeftBehind, reading) {
                break;
            }
            if order == RecoveryOrder::ClaimFirst {
                self.finish_game()?;
            }
            self.take(TargetStep::Wait { ms })?;
            reading = self.send_all_payouts(order)?;
        }
        Ok(reading)
    }

    fn accept_payments_again(
        &mut self,
        is_ended: impl Fn(OnPayment) -> bool,
    ) -> Result<(), TargetError> {
        for account in Account::ALL {
            if is_ended(self.history.progress(account).on_payment) {
                self.take(TargetStep::OnPayment { account, then: OnPayment::Accept })?;
            }
        }
        Ok(())
    }

    fn send_all_payouts(&mut self, order: RecoveryOrder) -> Result<Reading, TargetError> {
        for &kind in order.payouts() {
            for sender in Account::ALL {
                self.send_up_to_twice(sender, kind)?;
            }
        }
        self.read_balances()
    }

    /// Plays on for as long as the contract accepts it. Coins are not lost if the players can still
    /// free them by finishing the game.
    fn finish_game(&mut self) -> Result<(), TargetError> {
        // A timeout may have ended only the round, which another commit shows.
        for sender in Account::ALL {
            let has_committed = self.history.progress(sender).commitment.is_some();
            if has_committed && self.history.timeout_was_claimed {
                self.send(sender, ActionKind::Commit)?;
            }
        }
        for _ in 0..2 * self.profile.length.most_rounds() {
            let round = self.history.round;
            self.finish_round()?;
            if self.history.round == round {
                break;
            }
        }
        Ok(())
    }

    /// Sends the missing commits, and then the missing reveals. Each goes round twice, since either
    /// player may have to be first, and a copy can be opened only after its original.
    fn finish_round(&mut self) -> Result<(), TargetError> {
        let round = self.history.round;
        for kind in [ActionKind::Commit, ActionKind::Reveal] {
            for sender in Account::ALL.repeat(2) {
                let progress = self.history.progress(sender);
                let next_kind = match progress.commitment {
                    None => ActionKind::Commit,
                    Some(_) => ActionKind::Reveal,
                };
                let is_missing =
                    progress.is_seated && progress.shown.is_none() && kind == next_kind;
                if is_missing && self.history.round == round {
                    self.send(sender, kind)?;
                }
            }
        }
        Ok(())
    }
}

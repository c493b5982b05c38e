//! The toy contract's timeouts, cancellations and payments.

use rps_simulator::target::{Account, Shape};

use super::options::ToyBug::*;
use super::options::Variation::*;
use super::state::{ActionResult, CREATOR, JOINER, ToyContract, other_seat, require};

/// What ends a game.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Played,
    Claimed,
    Cancelled,
}

impl ToyContract {
    /// Ends the game, and pays the pot to the winner, or else returns the stakes.
    pub(super) fn pay_out(&mut self, winner: Option<usize>, ending: Ending) -> ActionResult {
        let marks_last = self.has_bug(match ending {
            Ending::Played => RevealPaysBeforeItMarks,
            Ending::Claimed => ClaimPaysBeforeItMarks,
            Ending::Cancelled => CancelPaysBeforeItMarks,
        });
        self.state.is_over |= !marks_last;
        let seats = self.state.seats;
        if let Some(winner) = winner {
            let pot = seats[CREATOR].stake + seats[JOINER].stake;
            let mut prize = (pot - self.design.prize_fee()).max(0);
            if self.has_bug(HiddenFee) {
                prize -= prize / 20;
            }
            if self.has_bug(PrizeIsDoubled) {
                prize *= 2;
            }
            self.pay(winner, prize, self.uses(PrizeMustBeAccepted))?;
            if let Some(loser) = seats[other_seat(winner)].account
                && self.has_bug(LoserIsFined)
                && ending == Ending::Played
            {
                self.state.gains[loser as usize] -= 1;
            }
        } else {
            for seat in [CREATOR, JOINER] {
                self.refund(seat, ending)?;
            }
        }
        self.state.is_over = true;
        Ok(())
    }

    fn refund(&mut self, seat: usize, ending: Ending) -> ActionResult {
        let stake = self.state.seats[seat].stake;
        match ending {
            Ending::Played if self.has_bug(DrawPaysNobody) => Ok(()),
            Ending::Played => {
                let kept = if self.uses(KeepsHalfOfADraw) { stake / 2 } else { 0 };
                self.pay(seat, stake - kept, self.has_bug(DrawMustBeAccepted))
            }
            Ending::Claimed => self.pay(seat, stake, self.has_bug(TimeoutRefundMustBeAccepted)),
            Ending::Cancelled if self.has_bug(CancelKeepsTheStake) => Ok(()),
            Ending::Cancelled => self.pay(seat, stake, false),
        }
    }

    fn pay(&mut self, seat: usize, amount: i128, must_be_accepted: bool) -> ActionResult {
        let Some(account) = self.state.seats[seat].account else { return Ok(()) };
        if must_be_accepted {
            return require(self.send(account, amount), "the payment failed");
        }
        let is_credited = self.uses(PullPayments)
            || (!self.send(account, amount) && !self.has_bug(RejectedPaymentIsLost));
        if is_credited {
            self.state.credits[account as usize] += amount;
        }
        Ok(())
    }

    pub(super) fn claim(&mut self, sender: Account) -> ActionResult {
        require(!self.state.is_over || self.has_bug(ClaimsAfterTheEnd), "over")?;
        let is_overdue = if self.has_bug(ClaimAtTheDeadline) {
            self.state.now_ms >= self.state.deadline_ms
        } else {
            self.state.now_ms > self.state.deadline_ms
        };
        require(is_overdue, "too early")?;
        if !self.both_seated() {
            let is_offered = self.state.seats[CREATOR].account.is_some();
            require(is_offered && self.has_bug(ClaimBurnsAnOffer), "no game")?;
            self.state.is_over |= self.long_timeout_has_passed();
            return Ok(());
        }
        require(!self.has_later_bug(NoTimeoutInLaterRounds), "not now")?;
        if self.uses(TwoClaims) && !self.state.second_timer_runs {
            self.restart_timer();
            self.state.second_timer_runs = true;
            return Ok(());
        }
        if self.both_committed() && self.has_bug(RevealTimeoutBurnsThePot) {
            self.state.is_over = true;
            return Ok(());
        }
        let in_time = if self.both_committed() {
            self.revealed_in_time()?
        } else {
            self.committed_in_time()?
        };
        let is_absent_creator =
            self.state.seats[CREATOR].commitment.is_none() && self.design.shape == Shape::Open;
        let in_time = in_time.or(is_absent_creator.then_some(JOINER));
        if self.uses(TimeoutForfeitsTheRound) && in_time.is_some() && !self.state.is_over {
            return self.end_round(in_time, Ending::Claimed);
        }
        self.pay_out(self.timeout_winner(sender, in_time), Ending::Claimed)
    }

    fn timeout_winner(&self, claimant: Account, in_time: Option<usize>) -> Option<usize> {
        if self.has_bug(ClaimPaysTheClaimant)
            && let Ok(seat) = self.seat_of(claimant)
        {
            return Some(seat);
        }
        if self.is_decided() && !self.state.is_over {
            return self.leader().filter(|_| !self.has_bug(TimeoutRefundsADecidedMatch));
        }
        self.leader().filter(|_| self.has_bug(TimeoutPaysTheLeader)).or(in_time)
    }

    fn committed_in_time(&self) -> Result<Option<usize>, &'static str> {
        require(!self.has_bug(NoCommitTimeout), "not now")?;
        let committed = self.state.seats.iter().position(|seat| seat.commitment.is_some());
        require(committed.is_some() || !self.uses(FirstCommitStartsTheTimer), "no timer")?;
        Ok(committed.filter(|_| !self.uses(RefundWithoutCommit)))
    }

    fn revealed_in_time(&self) -> Result<Option<usize>, &'static str> {
        require(!self.has_bug(NoRevealTimeout), "not now")?;
        let revealed = self.state.seats.iter().position(|seat| match seat.shown_move {
            Some(0) => !self.has_bug(RockCountsAsUnrevealed),
            Some(_) => true,
            None => false,
        });
        require(revealed.is_some() || !self.has_bug(SilentPairIsLocked), "nobody revealed")?;
        Ok(revealed)
    }

    fn long_timeout_has_passed(&self) -> bool {
        let timer_started_ms = self.state.deadline_ms - self.design.timeout_ms;
        self.state.now_ms > timer_started_ms + self.design.long_timeout_ms
    }

    pub(super) fn cancel(&mut self, sender: Account) -> ActionResult {
        require(!self.state.is_over || self.has_bug(CancelsAfterTheEnd), "over")?;
        let is_creator = self.state.seats[CREATOR].account == Some(sender);
        require(is_creator && !self.has_bug(NoCancel), "cannot cancel")?;
        let is_between_rounds = self.has_later_bug(CancelBetweenRounds) && !self.both_committed();
        let may_cancel = !self.both_seated()
            || self.state.is_over
            || self.has_bug(CancelAfterJoin)
            || (self.has_bug(OldGameCanBeCancelled) && self.state.now_ms > self.design.timeout_ms)
            || is_between_rounds;
        require(may_cancel, "joined")?;
        require(!self.uses(SlowCancel) || self.long_timeout_has_passed(), "too early")?;
        if is_between_rounds {
            return self.pay_out(self.leader(), Ending::Cancelled);
        }
        self.pay_out(None, Ending::Cancelled)
    }

    pub(super) fn collect(&mut self, sender: Account) -> ActionResult {
        let owed = self.state.credits[sender as usize];
        let is_played = self.state.seats.iter().all(|seat| seat.shown_move.is_some());
        if self.has_bug(CollectSettlesAgain) && self.state.is_over && is_played && owed == 0 {
            return self.pay_out(self.leader(), Ending::Played);
        }
        require(owed > 0 || self.uses(EmptyCollect), "nothing is owed")?;
        let marks_last = self.has_bug(CollectPaysBeforeItMarks);
        if !marks_last && !self.has_bug(CollectsTwice) {
            self.state.credits[sender as usize] = 0;
        }
        require(self.send(sender, owed), "the payment failed")?;
        if marks_last {
            self.state.credits[sender as usize] = 0;
        }
        Ok(())
    }
}

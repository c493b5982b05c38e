//! What the toy contract stores, and how it takes a call: wholly, or not at all.

use rps_simulator::target::{Account, Action, Hand, OnPayment};

use super::options::{ToyBug, ToyDesign};

pub(super) const CREATOR: usize = 0;
pub(super) const JOINER: usize = 1;

/// Either the action is accepted, or it is refused for this reason.
pub(super) type ActionResult = Result<(), &'static str>;

pub(super) fn require(condition: bool, reason: &'static str) -> ActionResult {
    if condition { Ok(()) } else { Err(reason) }
}

pub(super) fn other_seat(seat: usize) -> usize {
    1 - seat
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct ToySeat {
    pub(super) account: Option<Account>,
    pub(super) stake: i128,
    pub(super) commitment: Option<Hand>,
    pub(super) shown_move: Option<u8>,
    pub(super) wins: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct ToyState {
    pub(super) now_ms: u64,
    /// What each account has gained since the reset.
    pub(super) gains: [i128; 3],
    /// What each account can collect.
    pub(super) credits: [i128; 3],
    pub(super) on_payment: [OnPayment; 3],
    /// Whether an account is calling from inside a payment.
    pub(super) is_reentered: bool,
    pub(super) deadline_ms: u64,
    pub(super) seats: [ToySeat; 2],
    pub(super) rounds_played: u32,
    /// Whether the first of two claims has been made.
    pub(super) second_timer_runs: bool,
    pub(super) is_over: bool,
}

#[derive(Clone)]
pub(super) struct ToyContract {
    pub(super) design: ToyDesign,
    pub(super) state: ToyState,
}

impl ToyContract {
    /// Runs an action, and undoes it if it is refused. Only a join uses `stake`.
    pub(super) fn call(&mut self, sender: Account, action: Action, stake: i128) -> ActionResult {
        let before = self.state;
        let result = self.execute(sender, action, stake);
        let is_kept = result == Err("does not open")
            && self.design.has_bug(ToyBug::RefusedRevealFreesTheCommitment);
        if result.is_err() && !is_kept {
            self.state = before;
        }
        result
    }

    /// Sends coins, and lets the account answer. Returns whether it took them.
    pub(super) fn send(&mut self, account: Account, amount: i128) -> bool {
        let then = self.state.on_payment[account as usize];
        if then == OnPayment::Refuse {
            return false;
        }
        self.state.gains[account as usize] += amount;
        if let Some(action) = then.action().filter(|_| !self.state.is_reentered) {
            self.state.is_reentered = true;
            // The account ignores a refusal.
            let _ = self.call(account, action, 0);
            self.state.is_reentered = false;
        }
        true
    }
}

//! Closing a case after its script: the honest player tries to get paid, and later so does
//! everyone.

use super::action::{Account, ActionKind};
use super::case::Case;
use super::history::{CaseHistory, SentStep};
use super::property::gain_owed;
use super::protocol::{Hello, TargetError};

/// How often to wait beyond once for each period. A deadline may be several timeouts from the
/// start, and a claim may only start a timer.
const EXTRA_WAITS: usize = 2;

/// A case that has been played to its end.
#[derive(Clone, Debug)]
pub(super) struct ClosedCase {
    pub(super) history: CaseHistory,
    /// How many of the history's steps came before the closing.
    pub(super) closing_start: usize,
    /// How many of those would stay in a story, which leaves out the cheats' refused actions.
    pub(super) story_length: usize,
    /// The balances when the honest player had done all that they could, unless they fell silent.
    pub(super) after_honest_recovery: Option<BalanceReading>,
    /// The balances when everyone had tried everything.
    pub(super) final_reading: BalanceReading,
}

/// The balances at one point of a case.
#[derive(Clone, Copy, Debug)]
pub(super) struct BalanceReading {
    /// How many steps came before.
    pub(super) step_count: usize,
    /// What each account has gained since the reset, in the order of [`Account::ALL`].
    pub(super) gains: [i128; 3],
}

impl BalanceReading {
    pub(super) fn gain(self, account: Account) -> i128 {
        self.gains[account as usize]
    }

    pub(super) fn total_gain(self) -> i128 {
        self.gains.iter().sum()
    }
}

/// What the honest player does before one attempt to collect.
struct RecoveryAttempt {
    wait_ms: Option<u64>,
    action: Option<ActionKind>,
}

/// The honest player's attempts, in order. If both moves are shown, they first just collect.
/// They cancel last, since that may take a refund in place of a win.
fn recovery_attempts(
    hello: &Hello,
    both_moves_shown: bool,
) -> impl Iterator<Item = RecoveryAttempt> {
    let longest_ms = hello.longest_wait_ms();
    let wait_and_send = |ms, kind| RecoveryAttempt { wait_ms: Some(ms), action: Some(kind) };
    let collect_only = both_moves_shown.then_some(RecoveryAttempt { wait_ms: None, action: None });
    let claims = hello
        .expiry_waits_ms()
        .into_iter()
        .chain([longest_ms; EXTRA_WAITS])
        .map(move |ms| wait_and_send(ms, ActionKind::Claim));
    let last_attempts = [
        RecoveryAttempt { wait_ms: None, action: Some(ActionKind::Cancel) },
        wait_and_send(longest_ms, ActionKind::Cancel),
        wait_and_send(longest_ms, ActionKind::Claim),
    ];
    collect_only.into_iter().chain(claims).chain(last_attempts)
}

impl Case<'_> {
    /// Closes the case, and retries for as long as it takes to prove that coins are lost for good.
    pub(super) fn close(self) -> Result<ClosedCase, TargetError> {
        self.close_with_retries_below(usize::MAX)
    }

    /// Closes the case. Proving that coins are lost for good takes many retries, so they are made
    /// only if the story would be shorter than `story_length_limit`.
    pub(super) fn close_with_retries_below(
        mut self,
        story_length_limit: usize,
    ) -> Result<ClosedCase, TargetError> {
        let honest_is_active = !self.history.all_fell_silent;
        if honest_is_active {
            self.send_due_actions(ActionKind::Reveal)?;
        }
        let closing_start = self.history.steps.len();
        let story_length = self.story_length();
        let after_honest_recovery =
            if honest_is_active { Some(self.recover_honest_coins()?) } else { None };
        let retries = if story_length < story_length_limit {
            self.hello.expiry_waits_ms().len() + EXTRA_WAITS
        } else {
            0
        };
        let final_reading = self.recover_all_coins(retries)?;
        Ok(ClosedCase {
            history: self.history,
            closing_start,
            story_length,
            after_honest_recovery,
            final_reading,
        })
    }

    fn story_length(&self) -> usize {
        let honest = self.history.setup.honest;
        let is_in_story = |sent: &&SentStep| sent.is_accepted() || sent.sender() == Some(honest);
        self.history.steps.iter().filter(is_in_story).count()
    }

    fn read_balances(&mut self) -> Result<BalanceReading, TargetError> {
        Ok(BalanceReading { gains: self.gains()?, step_count: self.history.steps.len() })
    }

    /// Sends an action, and once more if it is accepted: a `collect` may settle before it pays,
    /// and a faulty one may pay twice.
    fn send_up_to_twice(&mut self, sender: Account, kind: ActionKind) -> Result<(), TargetError> {
        if self.send(sender, kind)? {
            self.send(sender, kind)?;
        }
        Ok(())
    }

    /// The honest player goes on until they have what they are owed, or nothing is left to try.
    fn recover_honest_coins(&mut self) -> Result<BalanceReading, TargetError> {
        let honest = self.history.setup.honest;
        let owed = gain_owed(self.hello, &self.history);
        let both_moves_shown = self.history.honest_progress().has_shown_move
            && self.history.seated_cheats().any(|cheat| cheat.has_shown_move);

        let mut reading = self.read_balances()?;
        for attempt in recovery_attempts(self.hello, both_moves_shown) {
            if reading.gain(honest) >= owed {
                break;
            }
            if let Some(ms) = attempt.wait_ms {
                self.wait(ms)?;
            }
            if let Some(kind) = attempt.action {
                self.send(honest, kind)?;
            }
            self.send_up_to_twice(honest, ActionKind::Collect)?;
            reading = self.read_balances()?;
        }
        Ok(reading)
    }

    /// Everyone tries everything, and again up to `retries` times while coins are left behind.
    fn recover_all_coins(&mut self, mut retries: usize) -> Result<BalanceReading, TargetError> {
        loop {
            self.wait(self.hello.longest_wait_ms())?;
            for kind in ActionKind::PAYOUTS {
                for sender in Account::ALL {
                    self.send_up_to_twice(sender, kind)?;
                }
            }
            let reading = self.read_balances()?;
            if reading.total_gain() >= self.hello.min_total_gain() || retries == 0 {
                return Ok(reading);
            }
            self.finish_game()?;
            retries -= 1;
        }
    }

    /// Sends the missing commits, and then the missing reveals. Coins are not lost if the players
    /// can still free them by finishing the game.
    fn finish_game(&mut self) -> Result<(), TargetError> {
        for kind in [ActionKind::Commit, ActionKind::Reveal] {
            for sender in Account::ALL {
                let progress = self.history.progress(sender);
                let next_kind = match progress.commitment {
                    None => ActionKind::Commit,
                    Some(_) => ActionKind::Reveal,
                };
                if progress.is_seated && !progress.has_shown_move && kind == next_kind {
                    self.send(sender, kind)?;
                }
            }
        }
        Ok(())
    }
}

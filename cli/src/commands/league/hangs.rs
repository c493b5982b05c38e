//! Giving up on a bot that keeps the league waiting.

use std::time::Duration;

use crate::bots::record::{BotFailure, BotTime, ForfeitReason};

const MAX_HANGS: u32 = 3;
/// A bot that fails sooner than this holds nobody up, so it gets every match.
const SLOW_FAILURE: Duration = Duration::from_secs(5);

/// How often one bot has hung.
#[derive(Default)]
pub(super) struct Hangs {
    failed_starts: u32,
    timeouts_in_a_row: u32,
}

impl Hangs {
    /// Counts a match for which the bot was started.
    pub(super) fn count(&mut self, failure: Option<&BotFailure>, time: BotTime) {
        if self.verdict().is_some() {
            return;
        }
        let is_timeout = failure.is_some_and(|failure| failure.reason == ForfeitReason::TimedOut);
        let is_failed_start = failure.is_some() && time.answers == 1;
        if is_failed_start && (is_timeout || time.total >= SLOW_FAILURE) {
            self.failed_starts += 1;
        }
        self.timeouts_in_a_row = if is_timeout { self.timeouts_in_a_row + 1 } else { 0 };
    }

    /// Why the bot forfeits its remaining matches at once, if it does.
    pub(super) fn verdict(&self) -> Option<BotFailure> {
        let message = if self.failed_starts >= MAX_HANGS {
            format!("was not started again, after {MAX_HANGS} failed starts")
        } else if self.timeouts_in_a_row >= MAX_HANGS {
            format!("was not started again, after timing out in {MAX_HANGS} matches in a row")
        } else {
            return None;
        };
        Some(BotFailure { reason: ForfeitReason::TimedOut, message })
    }
}

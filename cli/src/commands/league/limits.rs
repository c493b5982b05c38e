//! How long a program may take in a league.

use std::time::Duration;

use clap::Args;
use rps_simulator::values;

use crate::bots::protocol::BotProtocol;
use crate::bots::record::BotTime;

const MAX_TIMEOUT_MS: u64 = 7 * 24 * 60 * 60 * 1_000;
/// Kaggle gives an agent this long for each move, and [`KAGGLE_OVERAGE`] more in the whole match.
const KAGGLE_MOVE_TIME: Duration = Duration::from_secs(1);
const KAGGLE_OVERAGE: Duration = Duration::from_secs(60);
const DEFAULT_MOVE_TIMEOUT: Duration = Duration::from_secs(5);
const DEFAULT_START_TIMEOUT: Duration = KAGGLE_MOVE_TIME.saturating_add(KAGGLE_OVERAGE);
/// The same as Kaggle's `runTimeout`.
const DEFAULT_MATCH_TIMEOUT: Duration = Duration::from_secs(20 * 60);

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Time limits for each bot")]
pub(super) struct TimeLimits {
    /// For each move [default: 5s. A Kaggle agent may also use Kaggle's extra time]
    #[arg(long, value_name = "DURATION", value_parser = values::duration_ms)]
    move_timeout: Option<u64>,
    /// For starting up and the first move, but never less than --move-timeout [default: 61s]
    #[arg(long, value_name = "DURATION", value_parser = values::duration_ms)]
    start_timeout: Option<u64>,
    /// For all of its moves in one match [default: 20m]
    #[arg(long, value_name = "DURATION", value_parser = values::duration_ms)]
    match_timeout: Option<u64>,
}

/// One program's time in one match.
pub(super) struct MatchClock<'a> {
    limits: &'a TimeLimits,
    /// What is left of Kaggle's overage. A line program has none.
    overage: Duration,
    pub(super) time: BotTime,
}

impl TimeLimits {
    /// Whether each limit is 1 ms to 7 days.
    pub(super) fn are_in_range(&self) -> bool {
        let timeouts_ms = [self.move_timeout, self.start_timeout, self.match_timeout];
        timeouts_ms.iter().flatten().all(|ms| (1..=MAX_TIMEOUT_MS).contains(ms))
    }
}

impl<'a> MatchClock<'a> {
    pub(super) fn new(limits: &'a TimeLimits, protocol: BotProtocol) -> Self {
        let overage = match protocol {
            BotProtocol::Agent => KAGGLE_OVERAGE,
            BotProtocol::Lines => Duration::ZERO,
        };
        Self { limits, overage, time: BotTime::default() }
    }

    /// Whether no answer has been waited for yet.
    pub(super) fn is_at_first_move(&self) -> bool {
        self.time.answers == 0
    }

    /// How long the next move may take, however much is left for the match.
    pub(super) fn move_timeout(&self) -> Duration {
        let given = self.limits.move_timeout.map(Duration::from_millis);
        if self.is_at_first_move() {
            let start = self.limits.start_timeout.map(Duration::from_millis);
            return start.unwrap_or(DEFAULT_START_TIMEOUT).max(given.unwrap_or_default());
        }
        given.unwrap_or(DEFAULT_MOVE_TIMEOUT.max(KAGGLE_MOVE_TIME + self.overage))
    }

    pub(super) fn match_timeout(&self) -> Duration {
        self.limits.match_timeout.map_or(DEFAULT_MATCH_TIMEOUT, Duration::from_millis)
    }

    /// How much of its time for the match is left.
    pub(super) fn time_left(&self) -> Duration {
        self.match_timeout().saturating_sub(self.time.total)
    }

    /// Counts the wait for one answer.
    pub(super) fn count(&mut self, waited: Duration) {
        if self.is_at_first_move() {
            self.time.slowest_start = waited;
        } else {
            self.time.slowest_move = self.time.slowest_move.max(waited);
        }
        self.time.total += waited;
        self.time.answers += 1;
        self.overage = self.overage.saturating_sub(waited.saturating_sub(KAGGLE_MOVE_TIME));
    }
}

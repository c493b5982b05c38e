//! Asking a program for one move in a league, and saying which limit it broke if it fails.

use std::time::Duration;

use clap::Args;
use rps_client::describe;
use rps_contract::{Move, Terms};
use rps_simulator::values;

use crate::bots::forfeit::{BotFailure, ForfeitReason};
use crate::bots::launcher::Launcher;
use crate::bots::process::{BotAnswer, BotProcess, MAX_ANSWER_BYTES, NoAnswer};

const MAX_TIMEOUT_MS: u64 = 7 * 24 * 60 * 60 * 1_000;
/// Printing more than this before it is asked for is a flood.
const MAX_UNREAD_BYTES: usize = 1_024;
/// How much of a wrong answer the report repeats.
const MAX_QUOTED_CHARS: usize = 40;
/// How long to wait for the exit status of a program whose output has closed.
const EXIT_TIMEOUT: Duration = Duration::from_millis(200);

#[derive(Args)]
#[command(next_help_heading = "A program's time")]
pub(super) struct TimeLimits {
    /// For each move
    #[arg(long, value_name = "DURATION", default_value = "5s", value_parser = values::duration_ms)]
    move_timeout: u64,
    /// For starting and the first move, if that is longer
    #[arg(long, value_name = "DURATION", default_value = "5s", value_parser = values::duration_ms)]
    start_timeout: u64,
    /// For all of its moves in one match
    #[arg(long, value_name = "DURATION", default_value = "2m", value_parser = values::duration_ms)]
    match_timeout: u64,
}

impl TimeLimits {
    /// Whether each limit is 1 ms to 7 days.
    pub(super) fn are_in_range(&self) -> bool {
        let timeouts_ms = [self.move_timeout, self.start_timeout, self.match_timeout];
        timeouts_ms.iter().all(|ms| (1..=MAX_TIMEOUT_MS).contains(ms))
    }

    /// How much of its time for the match a bot has left.
    fn time_left(&self, bot: &BotProcess) -> Duration {
        Duration::from_millis(self.match_timeout).saturating_sub(bot.time_used())
    }
}

/// The move that is wanted from a program.
pub(super) struct MoveRequest<'a> {
    pub(super) terms: &'a Terms,
    pub(super) limits: &'a TimeLimits,
    /// The bot's own move in the round before, and then the opponent's.
    pub(super) last_round: Option<[Move; 2]>,
}

impl MoveRequest<'_> {
    /// Asks `bot`, which `launcher` started, and waits for its move.
    pub(super) fn send(
        &self,
        bot: &mut BotProcess,
        launcher: &Launcher,
    ) -> Result<Move, BotFailure> {
        let move_timeout = Duration::from_millis(self.move_timeout_ms());
        let time_left = self.limits.time_left(bot);
        bot.send_question(&launcher.protocol().question(self.terms, self.last_round));
        let answer = match bot.read_answer(self.terms.gestures, move_timeout.min(time_left)) {
            Ok(answer) => answer,
            Err(NoAnswer::TimedOut) if move_timeout <= time_left => {
                return Err(self.move_timed_out());
            }
            Err(NoAnswer::TimedOut) => return Err(self.match_timed_out()),
            Err(NoAnswer::Ended) => return Err(self.ended(bot, launcher)),
        };
        match answer {
            BotAnswer::TooLong(_) => Err(line_too_long()),
            _ if self.limits.time_left(bot).is_zero() => Err(self.match_timed_out()),
            BotAnswer::NotAMove(line) => Err(not_a_move(&line)),
            BotAnswer::Move(_) if bot.unread_bytes() > MAX_UNREAD_BYTES => Err(too_far_ahead()),
            BotAnswer::Move(gesture) => Ok(gesture),
        }
    }

    fn is_first_move(&self) -> bool {
        self.last_round.is_none()
    }

    fn move_timeout_ms(&self) -> u64 {
        if self.is_first_move() {
            return self.limits.move_timeout.max(self.limits.start_timeout);
        }
        self.limits.move_timeout
    }

    fn move_timed_out(&self) -> BotFailure {
        let timeout = describe::duration(self.move_timeout_ms());
        let mut message = format!("gave no answer within {timeout}");
        if self.is_first_move() {
            message.push_str(": does it flush its output after each line?");
        }
        BotFailure { reason: ForfeitReason::TimedOut, message }
    }

    fn match_timed_out(&self) -> BotFailure {
        let timeout = describe::duration(self.limits.match_timeout);
        let message = format!("used up its {timeout} for the match");
        BotFailure { reason: ForfeitReason::TimedOut, message }
    }

    fn ended(&self, bot: &mut BotProcess, launcher: &Launcher) -> BotFailure {
        let status = bot.wait_for_exit(EXIT_TIMEOUT);
        let mut message = match status {
            Some(status) => format!("ended without answering ({status})"),
            None => "ended without answering (it closed its output)".to_owned(),
        };
        // An agent that was taken for a line program defines its function, and exits.
        let exited_cleanly = status.is_some_and(|status| status.success());
        if self.is_first_move() && exited_cleanly && launcher.is_python_line_program() {
            message.push_str(": it was run as a line program, and not as a Kaggle agent");
        }
        BotFailure { reason: ForfeitReason::Ended, message }
    }
}

fn not_a_move(line: &str) -> BotFailure {
    let start: String = line.trim().chars().take(MAX_QUOTED_CHARS).collect();
    let message = format!("answered {start:?}, which is not a move of this game");
    BotFailure { reason: ForfeitReason::NotAMove, message }
}

fn line_too_long() -> BotFailure {
    let message = format!("flooded its output with a line of over {MAX_ANSWER_BYTES} bytes");
    BotFailure { reason: ForfeitReason::Flooded, message }
}

fn too_far_ahead() -> BotFailure {
    let message = "flooded its output with moves that nobody had asked for".to_owned();
    BotFailure { reason: ForfeitReason::Flooded, message }
}

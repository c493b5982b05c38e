//! A program in one match: asking it for each move, and saying what it did wrong if none comes.

use std::io;
use std::path::Path;
use std::time::Duration;

use rps_client::{Code, Error};
use rps_contract::{Hash, Move, Terms, format_duration};

use super::entrants::Program;
use super::limits::{MatchClock, TimeLimits};
use crate::bots::launcher::Launcher;
use crate::bots::process::{BotAnswer, BotProcess, MAX_ANSWER_BYTES, NoAnswer};
use crate::bots::protocol::BotProtocol;
use crate::bots::record::{BotFailure, BotTime, ForfeitReason};
use crate::system::files;
use crate::system::process::{self, CapturedStderr};
use crate::system::sandbox::SandboxFailure;

/// Printing more than this before it is asked for is a flood.
const MAX_UNREAD_BYTES: usize = 1_024;
/// How much of a wrong answer the report repeats.
const MAX_QUOTED_CHARS: usize = 40;
/// How long to wait for the exit status of a program whose output has closed.
const EXIT_TIMEOUT: Duration = Duration::from_millis(200);

/// A program that is playing a match.
pub(super) struct RunningBot<'a> {
    launcher: &'a Launcher,
    process: BotProcess,
    clock: MatchClock<'a>,
}

/// Why a program did not start, or gave no move.
pub(super) enum Failure {
    /// It forfeits the match.
    OfBot(BotFailure),
    /// That must not cost a bot its match, so it ends the league.
    OfMachine(Error),
}

impl<'a> RunningBot<'a> {
    pub(super) fn start(
        program: &'a Program,
        limits: &'a TimeLimits,
        terms: &Terms,
        seed: Hash,
    ) -> Result<Self, Failure> {
        let launcher = &program.launcher;
        let process = match &program.permissions {
            Some(permissions) => {
                BotProcess::start_confined(&program.command, permissions, terms, seed)
                    .map_err(machine_failure)?
            }
            None => BotProcess::start_unconfined(launcher, terms, seed)
                .map_err(|error| cannot_start(launcher, error))?,
        };
        Ok(Self { launcher, process, clock: MatchClock::new(limits, launcher.protocol()) })
    }

    /// `last_round` is the bot's own move in the round before, and then the opponent's.
    pub(super) fn request_move(
        &mut self,
        terms: &Terms,
        last_round: Option<[Move; 2]>,
    ) -> Result<Move, Failure> {
        let is_first_move = self.clock.is_at_first_move();
        let move_timeout = self.clock.move_timeout();
        let time_left = self.clock.time_left();
        self.process.send_question(&self.launcher.protocol().question(terms, last_round));
        let answer = self.process.read_answer(terms.gestures, move_timeout.min(time_left));
        self.clock.count(self.process.time_used().saturating_sub(self.clock.time.total));

        let failure = match answer {
            Err(NoAnswer::Ended) => return Err(self.ended(is_first_move)),
            Err(NoAnswer::TimedOut) if move_timeout <= time_left => {
                self.move_timed_out(move_timeout, is_first_move)
            }
            Err(NoAnswer::TimedOut) => self.match_timed_out(),
            Ok(BotAnswer::TooLong(_)) => line_too_long(),
            Ok(_) if self.clock.time_left().is_zero() => self.match_timed_out(),
            Ok(BotAnswer::NotAMove(line)) => not_a_move(&line),
            Ok(BotAnswer::Move(_)) if self.process.unread_bytes() > MAX_UNREAD_BYTES => {
                too_far_ahead()
            }
            Ok(BotAnswer::Move(gesture)) => return Ok(gesture),
        };
        Err(Failure::OfBot(failure))
    }

    /// Kills it, and returns its time and what it printed.
    pub(super) fn finish(self) -> (BotTime, CapturedStderr) {
        (self.clock.time, self.process.finish())
    }

    fn move_timed_out(&self, timeout: Duration, is_first_move: bool) -> BotFailure {
        let mut message = format!("gave no answer within {}", describe_timeout(timeout));
        if is_first_move && self.launcher.protocol() == BotProtocol::Lines {
            message.push_str(": does it flush its output after each line?");
        }
        BotFailure { reason: ForfeitReason::TimedOut, message }
    }

    fn match_timed_out(&self) -> BotFailure {
        let timeout = describe_timeout(self.clock.match_timeout());
        let message = format!("used up its {timeout} for the match");
        BotFailure { reason: ForfeitReason::TimedOut, message }
    }

    fn ended(&mut self, is_first_move: bool) -> Failure {
        let status = self.process.wait_for_exit(EXIT_TIMEOUT);
        match self.process.sandbox_failure() {
            Some(SandboxFailure::NotConfined(reason)) => {
                let message = format!("a bot could not be confined: {reason}");
                return Failure::OfMachine(Error::new(Code::NoSandbox, message));
            }
            Some(SandboxFailure::NotStarted(error)) => return cannot_start(self.launcher, error),
            Some(SandboxFailure::OverLimit(limit)) => {
                let message = format!("was stopped for using more than {limit}");
                return Failure::OfBot(BotFailure { reason: ForfeitReason::OverLimit, message });
            }
            None => {}
        }
        let mut message = match status {
            Some(status) => format!("ended without answering ({status})"),
            None => "ended without answering (it closed its output)".to_owned(),
        };
        // An agent that was taken for a line program defines its function, and exits.
        let exited_cleanly = status.is_some_and(|status| status.success());
        if is_first_move && exited_cleanly && self.launcher.is_python_line_program() {
            message.push_str(": it was run as a line program, and not as a Kaggle agent");
        }
        Failure::OfBot(BotFailure { reason: ForfeitReason::Ended, message })
    }
}

fn describe_timeout(timeout: Duration) -> String {
    format_duration(timeout.as_millis() as u64)
}

fn machine_failure(error: io::Error) -> Failure {
    let reworded =
        |cause: &str| format!("this machine cannot start a bot: {cause}; lower --threads");
    Failure::OfMachine(Error::from(error).reworded(reworded))
}

fn cannot_start(launcher: &Launcher, error: io::Error) -> Failure {
    if process::is_out_of_resources(&error) {
        return machine_failure(error);
    }
    let program = Path::new(launcher.program());
    let advice = match error.kind() {
        io::ErrorKind::PermissionDenied if files::has_run_bit(program) => {
            "; its interpreter is outside the sandbox, so add that with --allow-read"
        }
        io::ErrorKind::PermissionDenied => {
            "; run chmod +x on it, or name its interpreter as in NAME=\"sh FILE\""
        }
        io::ErrorKind::NotFound if program.is_file() => {
            "; its #! line names no interpreter here, or has a Windows line ending"
        }
        _ => "",
    };
    let message = format!("could not start {}: {error}{advice}", program.display());
    Failure::OfBot(BotFailure { reason: ForfeitReason::CannotStart, message })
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

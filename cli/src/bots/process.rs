//! A bot's running program: sending it questions, and reading its answers.
//!
//! How long a bot may take, and what a bad answer costs it, is for the caller to decide.

use std::io;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rps_contract::{Hash, Move, Terms};

use super::launcher::Launcher;
use super::protocol::BotProtocol;
use crate::args::parse_playable_move;
use crate::system::process::{self, LineProcess, ReadLineError, StderrTail};

/// The longest line that a bot may answer with.
pub(crate) const MAX_ANSWER_BYTES: usize = 256;
/// The environment variable with a number from which a bot may seed its randomness.
const SEED_VARIABLE: &str = "RPS_SEED";

/// A line that a bot printed.
pub(crate) enum BotAnswer {
    /// A move of the game.
    Move(Move),
    /// Any other line.
    NotAMove(String),
    /// The start of a line of over [`MAX_ANSWER_BYTES`].
    TooLong(String),
}

/// Why a bot gave no answer.
pub(crate) enum NoAnswer {
    /// It exited or closed its output, or the command is stopping.
    Ended,
    /// No line came in time.
    TimedOut,
}

/// A bot's running program. Dropping this kills it.
pub(crate) struct BotProcess {
    process: LineProcess,
    questions_asked: usize,
    unanswered_since: Option<Instant>,
}

impl BotProcess {
    /// Starts a bot that plays for a stake. It shares this process's standard error.
    pub(super) fn start_for_stake(launcher: &Launcher) -> io::Result<Self> {
        let mut command = launcher.command();
        if launcher.protocol() == BotProtocol::Agent {
            // With a stake on it, nobody must be able to foresee a move.
            command.env_remove(SEED_VARIABLE);
            process::use_own_group(&mut command);
        }
        Self::start(&mut command)
    }

    /// Starts a bot for one league match, with the terms and a seed in its environment. The end of
    /// its standard error is kept.
    pub(crate) fn start_for_league(
        launcher: &Launcher,
        terms: &Terms,
        seed: Hash,
    ) -> io::Result<Self> {
        let Hash([a, b, c, d, ..]) = seed;
        let short_seed = u32::from_le_bytes([a, b, c, d]);
        let mut command = launcher.command();
        command.env("RPS_ROUNDS", terms.rounds.to_string());
        command.env("RPS_GESTURES", terms.gestures.to_string());
        command.env(SEED_VARIABLE, short_seed.to_string());
        // So that a Python set has the same order in each run.
        command.env("PYTHONHASHSEED", "0");
        command.stderr(Stdio::piped());
        process::use_own_group(&mut command);
        Self::start(&mut command)
    }

    fn start(command: &mut Command) -> io::Result<Self> {
        let process = LineProcess::spawn(command, MAX_ANSWER_BYTES)?;
        Ok(Self { process, questions_asked: 0, unanswered_since: None })
    }

    /// Sends a question, and returns the time at which it was sent.
    pub(crate) fn send_question(&mut self, question: &str) -> Instant {
        self.process.write_line(question);
        self.questions_asked += 1;
        let sent_at = Instant::now();
        self.unanswered_since = Some(sent_at);
        sent_at
    }

    /// Reads the next answer, in a game of so many gestures. After a timeout, the late answer is
    /// returned by the next call.
    pub(crate) fn read_answer(
        &mut self,
        gestures: u32,
        timeout: Duration,
    ) -> Result<BotAnswer, NoAnswer> {
        let answer = match self.process.read_line(timeout) {
            Ok(line) => match parse_playable_move(&line, gestures) {
                Some(gesture) => BotAnswer::Move(gesture),
                None => BotAnswer::NotAMove(line),
            },
            Err(ReadLineError::TooLong(start)) => BotAnswer::TooLong(start),
            Err(ReadLineError::TimedOut) => return Err(NoAnswer::TimedOut),
            Err(ReadLineError::Closed | ReadLineError::Interrupted) => return Err(NoAnswer::Ended),
        };
        self.unanswered_since = None;
        Ok(answer)
    }

    pub(super) fn questions_asked(&self) -> usize {
        self.questions_asked
    }

    /// When the last question was sent, if its answer has not been read.
    pub(super) fn unanswered_since(&self) -> Option<Instant> {
        self.unanswered_since
    }

    /// How long all of its answers have been waited for.
    pub(crate) fn time_used(&self) -> Duration {
        self.process.total_wait()
    }

    /// How much it has printed ahead of its questions, up to 8 KiB.
    pub(crate) fn unread_bytes(&self) -> usize {
        self.process.unread_bytes()
    }

    /// How it exited, if it does so within `timeout`.
    pub(crate) fn wait_for_exit(&mut self, timeout: Duration) -> Option<ExitStatus> {
        self.process.wait_for_exit(timeout)
    }

    /// The end of its standard error, if it was started for a league.
    pub(crate) fn take_stderr_tail(&mut self) -> Option<StderrTail> {
        self.process.take_stderr_tail()
    }
}

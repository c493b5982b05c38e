//! A bot's running program: sending it questions, and reading its answers.
//!
//! How long a bot may take, and what a bad answer costs it, is for the caller to decide.

use std::io;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rps_contract::{Hash, Move, Terms};

use super::launcher::Launcher;
use super::portable::PortableCommand;
use super::protocol::BotProtocol;
use crate::args::parse_playable_move;
use crate::system::process::{self, CapturedStderr, LineProcess, ReadLineError, StderrCapture};
use crate::system::sandbox::{Permissions, Sandbox, SandboxFailure};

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
    /// After the process, so that its folder is removed only once nothing can write there.
    sandbox: Option<Sandbox>,
    questions_asked: usize,
    unanswered_since: Option<Instant>,
}

impl BotProcess {
    /// Starts a bot that plays for a stake. It shares this process's standard error.
    pub(super) fn start_for_stake(launcher: &Launcher) -> io::Result<Self> {
        let mut command = unconfined_command(launcher);
        if launcher.protocol() == BotProtocol::Agent {
            // With a stake on it, nobody must be able to foresee a move.
            command.env_remove(SEED_VARIABLE);
            process::use_own_group(&mut command);
        }
        Self::start(&mut command)
    }

    /// Starts a bot for one league match, with no sandbox.
    pub(crate) fn start_unconfined(
        launcher: &Launcher,
        terms: &Terms,
        seed: Hash,
    ) -> io::Result<Self> {
        let mut command = unconfined_command(launcher);
        process::use_own_group(&mut command);
        Self::start_for_league(&mut command, terms, seed)
    }

    /// Starts a bot for one league match, in a new sandbox. If the program itself cannot be run,
    /// the process ends, and [`Self::sandbox_failure`] says why.
    pub(crate) fn start_confined(
        command: &PortableCommand,
        permissions: &Permissions,
        terms: &Terms,
        seed: Hash,
    ) -> io::Result<Self> {
        let sandbox = Sandbox::new()?;
        let mut command = command.command_in(&sandbox, permissions);
        let mut bot = Self::start_for_league(&mut command, terms, seed)?;
        let id = bot.process.id();
        bot.sandbox.insert(sandbox).watch(id, permissions)?;
        Ok(bot)
    }

    /// The terms and a seed go in its environment, and its standard error is kept.
    fn start_for_league(command: &mut Command, terms: &Terms, seed: Hash) -> io::Result<Self> {
        let Hash([a, b, c, d, ..]) = seed;
        let short_seed = u32::from_le_bytes([a, b, c, d]);
        command.env("RPS_ROUNDS", terms.rounds.to_string());
        command.env("RPS_GESTURES", terms.gestures.to_string());
        command.env(SEED_VARIABLE, short_seed.to_string());
        // So that a Python set has the same order in each run.
        command.env("PYTHONHASHSEED", "0");
        command.stderr(Stdio::piped());
        Self::start(command)
    }

    fn start(command: &mut Command) -> io::Result<Self> {
        // So that a `print` needs no flush.
        command.env("PYTHONUNBUFFERED", "1");
        let process = LineProcess::spawn(command, MAX_ANSWER_BYTES)?;
        Ok(Self { process, sandbox: None, questions_asked: 0, unanswered_since: None })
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

    /// Why it has ended, if its sandbox knows.
    pub(crate) fn sandbox_failure(&self) -> Option<SandboxFailure> {
        self.sandbox.as_ref()?.failure()
    }

    /// Kills it, and returns its standard error if it was started for a league.
    pub(crate) fn finish(mut self) -> CapturedStderr {
        let stderr = self.process.take_stderr();
        drop(self);
        stderr.map(StderrCapture::finish).unwrap_or_default()
    }
}

impl Drop for BotProcess {
    fn drop(&mut self) {
        if let Some(sandbox) = &mut self.sandbox {
            sandbox.stop_watching();
        }
    }
}

fn unconfined_command(launcher: &Launcher) -> Command {
    let mut command = Command::new(launcher.program());
    command.args(&launcher.words()[1..]);
    command
}

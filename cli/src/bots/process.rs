//! Asking one process for moves, within the time that a game leaves.

use std::io;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use rps_client::describe;
use rps_contract::{Move, Terms};

use crate::args::playable;
use crate::bots::launcher::{Launch, MAX_ANSWER_BYTES, SEED_VARIABLE};
use crate::system::process::{NoAnswer, Program, in_own_group};

/// A program that had all but this much of a game's timeout has only itself to blame.
const UNUSABLE_PART_OF_A_TIMEOUT: Duration = Duration::from_secs(4);

/// Why the program gave no move.
pub(super) enum Failure {
    /// The bot had too little time to give it.
    Hurried,
    Broken(String),
}

pub(super) struct Talk {
    program: Program,
    patience: Duration,
    /// How many questions it has been asked.
    pub(super) asked: usize,
    /// When a question was asked whose answer could not be waited for.
    unanswered_since: Option<Instant>,
}

impl Talk {
    pub(super) fn start(launch: &Launch, patience: Duration) -> io::Result<Self> {
        let mut command = launch.command();
        if launch.is_agent {
            // With a stake on it, nobody must be able to foresee a move.
            in_own_group(command.env_remove(SEED_VARIABLE));
        }
        let program = Program::start(&mut command, MAX_ANSWER_BYTES)?;
        Ok(Self { program, patience, asked: 0, unanswered_since: None })
    }

    pub(super) fn ending(&mut self) -> Option<ExitStatus> {
        self.program.status_within(Duration::ZERO)
    }

    pub(super) fn ask(
        &mut self,
        question: &str,
        terms: &Terms,
        until: Instant,
    ) -> Result<Move, Failure> {
        if let Some(asked) = self.unanswered_since {
            self.hear(asked, until, false)?;
        }
        self.program.say(question);
        self.asked += 1;
        let timeout = Duration::from_millis(terms.commit_timeout_ms.min(terms.reveal_timeout_ms));
        let asked = Instant::now();
        let answer =
            self.hear(asked, until, asked + timeout <= until + UNUSABLE_PART_OF_A_TIMEOUT)?;
        playable(&answer, terms.gestures).ok_or_else(|| {
            Failure::Broken(format!(
                "the program answered {:?}, which is not a move of this game",
                answer.trim()
            ))
        })
    }

    /// The answer to the question that was `asked`, if it comes before `until`.
    fn hear(
        &mut self,
        asked: Instant,
        until: Instant,
        had_its_due: bool,
    ) -> Result<String, Failure> {
        let allowed = self.patience.min(until - asked);
        self.unanswered_since = None;
        match self.program.hear(allowed.saturating_sub(asked.elapsed())) {
            Ok(answer) | Err(NoAnswer::TooLong(answer)) => Ok(answer),
            Err(NoAnswer::Ended | NoAnswer::Interrupted) => {
                Err(Failure::Broken("the program ended without answering".into()))
            }
            Err(NoAnswer::TimedOut) if allowed < self.patience && !had_its_due => {
                self.unanswered_since = Some(asked);
                Err(Failure::Hurried)
            }
            Err(NoAnswer::TimedOut) => {
                let waited_ms = if allowed == self.patience {
                    allowed.as_millis() as u64
                } else {
                    allowed.as_secs_f64().round() as u64 * 1_000
                };
                let waited = describe::duration(waited_ms);
                Err(Failure::Broken(format!(
                    "the program gave no answer within {waited}: does it flush its output after each line?"
                )))
            }
        }
    }
}

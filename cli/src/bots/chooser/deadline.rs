//! Asking a bot for a move in the time that a staked game leaves, and deciding who is to blame if
//! none comes.

use std::time::{Duration, Instant};

use rps_contract::{Move, Terms, format_duration};

use crate::bots::process::{BotAnswer, BotProcess, NoAnswer};

/// A program that had all but this much of the game's timeout counts as having had all of it.
const TIMEOUT_OVERHEAD: Duration = Duration::from_secs(4);

/// Why the program gave no move.
pub(super) enum NoMove {
    /// There was too little time to ask it, which is not its fault.
    NoTime,
    /// It failed, as this message says.
    ProgramFailed(String),
}

/// The limits on one move.
pub(super) struct MoveDeadline<'a> {
    /// The terms of the game that the move is for.
    pub(super) terms: &'a Terms,
    /// How long the user lets the program take over one answer.
    pub(super) move_timeout: Duration,
    /// After this, waiting would put a game at risk.
    pub(super) expires_at: Instant,
}

/// How much of the game's timeout the program had for a question.
#[derive(Clone, Copy, PartialEq)]
enum TimeGiven {
    WholeTimeout,
    PartOfTimeout,
}

impl MoveDeadline<'_> {
    /// Sends the question, and waits for a move.
    pub(super) fn request_move(
        &self,
        bot: &mut BotProcess,
        question: &str,
    ) -> Result<Move, NoMove> {
        // The late answer to an earlier question must not be taken for the answer to this one.
        if let Some(sent_at) = bot.unanswered_since() {
            self.wait_for_answer(bot, sent_at, TimeGiven::PartOfTimeout)?;
        }
        let sent_at = bot.send_question(question);
        match self.wait_for_answer(bot, sent_at, self.time_given(sent_at))? {
            BotAnswer::Move(gesture) => Ok(gesture),
            BotAnswer::NotAMove(line) | BotAnswer::TooLong(line) => Err(not_a_move(&line)),
        }
    }

    fn time_given(&self, sent_at: Instant) -> TimeGiven {
        let game_timeout_ms = self.terms.commit_timeout_ms.min(self.terms.reveal_timeout_ms);
        let game_timeout = Duration::from_millis(game_timeout_ms);
        if sent_at + game_timeout <= self.expires_at + TIMEOUT_OVERHEAD {
            TimeGiven::WholeTimeout
        } else {
            TimeGiven::PartOfTimeout
        }
    }

    /// Waits for the answer to the question that was sent at `sent_at`. A timeout is the program's
    /// fault only if it had the whole move timeout, or the game's whole timeout.
    fn wait_for_answer(
        &self,
        bot: &mut BotProcess,
        sent_at: Instant,
        time_given: TimeGiven,
    ) -> Result<BotAnswer, NoMove> {
        let allowed = self.move_timeout.min(self.expires_at.saturating_duration_since(sent_at));
        let remaining = allowed.saturating_sub(sent_at.elapsed());
        match bot.read_answer(self.terms.gestures, remaining) {
            Ok(answer) => Ok(answer),
            Err(NoAnswer::Ended) => {
                Err(NoMove::ProgramFailed("the program ended without answering".into()))
            }
            Err(NoAnswer::TimedOut) if allowed == self.move_timeout => {
                Err(timed_out(allowed.as_millis() as u64))
            }
            Err(NoAnswer::TimedOut) if time_given == TimeGiven::WholeTimeout => {
                let whole_seconds = allowed.as_secs_f64().round() as u64;
                Err(timed_out(whole_seconds * 1_000))
            }
            Err(NoAnswer::TimedOut) => Err(NoMove::NoTime),
        }
    }
}

fn not_a_move(line: &str) -> NoMove {
    let line = line.trim();
    NoMove::ProgramFailed(format!(
        "the program answered {line:?}, which is not a move of this game"
    ))
}

fn timed_out(waited_ms: u64) -> NoMove {
    let waited = format_duration(waited_ms);
    NoMove::ProgramFailed(format!(
        "the program gave no answer within {waited}: does it flush its output after each line?"
    ))
}

//! The line that a bot's process is sent before each move. This is called a question.

use rps_contract::{Move, Terms};
use serde::Deserialize;

/// Which questions a process expects. With either, it answers each with a move on one line.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BotProtocol {
    /// A line program reads the opponent's last move by name, or `none`.
    #[default]
    Lines,
    /// A Kaggle agent runs inside `python/runner.py`, which needs a process for each match. It
    /// first reads the numbers of rounds and gestures, and later both moves of the last round as
    /// numbers.
    Agent,
}

impl BotProtocol {
    /// The question after `last_round`, which holds the bot's own move and then the opponent's.
    pub(crate) fn question(self, terms: &Terms, last_round: Option<[Move; 2]>) -> String {
        match (self, last_round) {
            (Self::Lines, None) => line_program_question(None),
            (Self::Lines, Some([_, theirs])) => line_program_question(Some(theirs)),
            (Self::Agent, None) => format!("{} {}", terms.rounds, terms.gestures),
            (Self::Agent, Some([mine, theirs])) => format!("{} {}", mine as u8, theirs as u8),
        }
    }
}

/// The question for a line program, which depends only on the opponent's last move.
pub(super) fn line_program_question(opponents_move: Option<Move>) -> String {
    match opponents_move {
        Some(gesture) => gesture.to_string(),
        None => "none".to_owned(),
    }
}

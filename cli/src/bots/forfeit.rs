//! Why a bot forfeited a league match.

use rps_contract::GameId;
use serde::Serialize;

/// A match that a bot forfeited.
pub(crate) struct BotForfeit {
    /// The match's number on the ledger.
    pub(crate) game: GameId,
    /// The bot, as an index into the league's names.
    pub(crate) player: usize,
    /// Its opponent, as such an index.
    pub(crate) opponent: usize,
    /// The round in which it failed, from 1.
    pub(crate) round: usize,
    /// What went wrong.
    pub(crate) failure: BotFailure,
    /// The end of its standard error.
    pub(crate) stderr: String,
}

/// What a bot did wrong.
pub(crate) struct BotFailure {
    /// The kind of failure, for scripts.
    pub(crate) reason: ForfeitReason,
    /// The rest of a sentence that starts with the bot's name.
    pub(crate) message: String,
}

/// The `reason` of a forfeit in JSON.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ForfeitReason {
    /// The program could not be run.
    CannotStart,
    /// It exited, or closed its output.
    Ended,
    /// It printed something other than a move of the game.
    NotAMove,
    /// It printed too long a line, or too far ahead of its questions.
    Flooded,
    /// It passed a time limit.
    TimedOut,
    /// It is a built-in strategy that cheats by design.
    Cheated,
}

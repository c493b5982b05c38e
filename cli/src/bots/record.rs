//! What a bot did in a league that no log holds: its failures, its prints and its time.

use std::collections::BTreeMap;
use std::time::Duration;

use rps_contract::GameId;
use serde::Serialize;

use crate::system::process::CapturedStderr;

/// How much of a bot's standard error is kept, over all of its matches.
pub(crate) const MAX_PRINTED_BYTES: usize = CapturedStderr::MAX_START_BYTES;

/// One bot's matches.
#[derive(Default)]
pub(crate) struct BotRecord {
    /// Why it forfeited each match that it did.
    pub(crate) forfeits: BTreeMap<GameId, ForfeitCause>,
    /// The first [`MAX_PRINTED_BYTES`] that it printed, in the order of the matches.
    pub(crate) prints: BTreeMap<GameId, MatchPrints>,
    /// How much it printed in all.
    pub(crate) printed_bytes: u64,
    pub(crate) time: BotTime,
}

/// What a bot printed in one match.
pub(crate) struct MatchPrints {
    /// As an index into the league's names.
    pub(crate) opponent: usize,
    pub(crate) bytes: Vec<u8>,
}

/// How long a bot's answers were waited for.
#[derive(Clone, Copy, Default)]
pub(crate) struct BotTime {
    pub(crate) total: Duration,
    pub(crate) answers: u64,
    /// For a first move, which includes starting.
    pub(crate) slowest_start: Duration,
    /// For any other move.
    pub(crate) slowest_move: Duration,
}

/// Why a bot forfeited a match.
pub(crate) struct ForfeitCause {
    pub(crate) failure: BotFailure,
    /// The end of its standard error.
    pub(crate) stderr: String,
}

impl BotRecord {
    /// Matches end in any order, so a later one's prints may have to make room.
    pub(crate) fn add_prints(&mut self, game: GameId, opponent: usize, stderr: CapturedStderr) {
        self.printed_bytes += stderr.total_bytes;
        if stderr.start.is_empty() {
            return;
        }
        self.prints.insert(game, MatchPrints { opponent, bytes: stderr.start });
        let mut room = MAX_PRINTED_BYTES;
        self.prints.retain(|_, prints| {
            prints.bytes.truncate(room);
            room -= prints.bytes.len();
            !prints.bytes.is_empty()
        });
    }
}

impl BotTime {
    pub(crate) fn add(&mut self, other: Self) {
        self.total += other.total;
        self.answers += other.answers;
        self.slowest_start = self.slowest_start.max(other.slowest_start);
        self.slowest_move = self.slowest_move.max(other.slowest_move);
    }
}

/// What a bot did wrong.
pub(crate) struct BotFailure {
    /// The kind of failure, for scripts.
    pub(crate) reason: ForfeitReason,
    /// The rest of a sentence that starts with the bot's name.
    pub(crate) message: String,
}

/// The `reason` of a forfeit in JSON.
#[derive(Clone, Copy, PartialEq, Serialize)]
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
    /// It used more memory, processes or disk than its sandbox allows.
    OverLimit,
    /// It is a built-in strategy that cheats by design.
    Cheated,
}

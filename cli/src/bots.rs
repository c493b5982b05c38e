//! Starting someone's bot and talking to it, for `rps bot` and `rps league` alike.
//!
//! `launcher` works out the command that runs a bot, and `protocol` says what the bot is sent
//! before each move. `process` is a running bot. `chooser` gives a player the moves of such a bot
//! in games for a stake. `forfeit` records why a bot lost a league match without playing it out.

pub(crate) mod chooser;
pub(crate) mod forfeit;
pub(crate) mod launcher;
pub(crate) mod process;
pub(crate) mod protocol;

use rps_simulator::Strategy;

use launcher::Launcher;

/// What makes a bot's moves.
pub(crate) enum BotKind {
    /// A strategy that runs in this process.
    BuiltIn(Strategy),
    /// Someone's program.
    Program(Launcher),
}

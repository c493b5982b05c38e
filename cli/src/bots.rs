//! Starting someone's bot and talking to it, for `rps bot` and `rps league` alike.
//!
//! `launcher` works out the command that runs a bot, from the `interpreters` on this machine and
//! what `python` finds in a file. `portable` makes that command work in a sandbox. `process` is a
//! running bot, and `protocol` says what it is sent before each move. `chooser` gives a player the
//! moves of such a bot in games for a stake. `record` keeps what a bot did in a league.

pub(crate) mod chooser;
pub(crate) mod interpreters;
pub(crate) mod launcher;
pub(crate) mod portable;
pub(crate) mod process;
pub(crate) mod protocol;
pub(crate) mod python;
pub(crate) mod record;

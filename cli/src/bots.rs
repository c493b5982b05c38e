//! Starting someone's bot, and talking to it.

pub(crate) mod chooser;
pub(crate) mod launcher;
mod process;

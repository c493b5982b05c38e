//! Starting someone's bot, and talking to it.

pub(crate) mod launch;

//! Signals, child processes, and the files that users name.

pub(crate) mod files;
pub(crate) mod process;
pub(crate) mod random;
pub(crate) mod signals;

//! Signals, child processes, and the files that users name.

pub(crate) mod files;
pub(crate) mod orphans;
pub(crate) mod program;
pub(crate) mod random;
pub(crate) mod signals;

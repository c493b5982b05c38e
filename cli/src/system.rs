//! What the commands need from the operating system.
//!
//! `process` starts, talks to and ends child processes. `files` reads and writes the files that
//! users name. Both rely on `signals`, which handles Ctrl-C and other requests to stop. `sandbox`
//! confines a child. `network` listens on an address and parses URLs.

pub(crate) mod files;
pub(crate) mod network;
pub(crate) mod process;
pub(crate) mod sandbox;
pub(crate) mod signals;

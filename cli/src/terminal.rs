//! Output and prompts.
//!
//! A command returns a `Report` (`report.rs`), which `output.rs` prints, as it does hints, warnings
//! and errors. `secrets.rs` removes secret keys from errors. `progress.rs` draws progress bars,
//! `logging.rs` prints a server's log, and `prompt.rs` asks questions.

pub(crate) mod logging;
pub(crate) mod output;
pub(crate) mod progress;
pub(crate) mod prompt;
pub(crate) mod report;
mod secrets;
pub(crate) mod stdin;

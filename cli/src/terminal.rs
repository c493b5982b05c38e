//! Output and prompts.
//!
//! A command returns a `Report` (`report.rs`), which `output.rs` prints, as it does hints, warnings
//! and errors. `secrets.rs` removes secret keys from the last two. `progress.rs` draws progress
//! bars, and `logging.rs` prints a server's log. `prompt.rs` asks questions, and `stdin.rs` reads
//! the answers that come as lines.

pub(crate) mod logging;
pub(crate) mod output;
pub(crate) mod progress;
pub(crate) mod prompt;
pub(crate) mod report;
mod secrets;
pub(crate) mod stdin;

//! Games written down as text: the one format for examples, regression tests and counterexamples.
//!
//! ```
//! let ledger = rps_simulator::scenario::run(
//!     "account alice 1000
//!      alice create 100
//!      alice join 1 ! self_play
//!      expect escrow 100",
//! )?;
//! assert_eq!(ledger.head().height, 1);
//! # Ok::<(), rps_simulator::scenario::ScenarioError>(())
//! ```
//!
//! `lexer.rs` splits a line into tokens, and `parse.rs` turns those into the types of `step.rs` and
//! `expectation.rs`. `runner.rs` runs them, with the keys in `accounts.rs` and the contract actions
//! that `action_builder.rs` makes. `format.rs` writes a step as a line, for the proofs.
//! `error.rs` says why a scenario did not pass.

pub(crate) mod accounts;
pub(crate) mod action_builder;
mod error;
pub(crate) mod expectation;
pub(crate) mod format;
mod lexer;
mod parse;
mod runner;
pub(crate) mod step;

pub use error::ScenarioError;
pub use parse::MAX_BYTES;
pub use runner::run;

//! Evidence that no sequence of actions loses, locks or misdirects a coin.
//!
//! [`fuzz`] runs long random sequences of actions, and [`check`] runs every short one. Both run the
//! real contract beside a reference model, check the same [`properties`] at each step, and write
//! any failure as a short scenario. A property of your own is a closure:
//!
//! ```
//! use rps_simulator::contract::Amount;
//! use rps_simulator::proof::{FuzzOptions, fuzz};
//!
//! let options = FuzzOptions::new(50, 0)
//!     .with_property("escrow_stays_small", |step| step.after.escrow() < Amount(500));
//! let failure = fuzz(&options).counterexample.unwrap();
//! assert_eq!(failure.property, "escrow_stays_small");
//! let reached = rps_simulator::scenario::run(&failure.scenario)?;
//! assert!(reached.state().escrow() >= Amount(500));
//! # Ok::<(), rps_simulator::scenario::ScenarioError>(())
//! ```
//!
//! `fuzz.rs` gets its steps from `generator.rs`, and `check.rs` enumerates its own. Both give them
//! to `lockstep.rs`, which runs each on the contract (through `rules.rs`) and on `reference.rs`.
//! `properties.rs` then checks each [`Transition`] (from `transition.rs`) against `invariants.rs`
//! and `lookahead.rs`. `counterexample.rs` shrinks a failure, `trace.rs` records a whole case, and
//! both write their scenario with `writer.rs`. `tests.rs` shows that each property catches a faulty
//! contract.

mod check;
mod counterexample;
mod fuzz;
mod generator;
mod invariants;
mod lockstep;
mod lookahead;
mod properties;
mod reference;
mod rules;
#[cfg(test)]
mod tests;
mod trace;
mod transition;
mod writer;

pub use check::{CheckOptions, CheckReport, check};
pub use counterexample::Counterexample;
pub(crate) use fuzz::case_runner;
pub use fuzz::{FuzzOptions, FuzzReport, fuzz, traces};
pub use properties::properties;
pub use trace::Trace;
pub use transition::Transition;

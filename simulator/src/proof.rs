//! Evidence that no sequence of actions loses, locks or misdirects a coin.
//!
//! [`fuzz`] takes long random walks and [`check`] takes every short one. Both run the real
//! contract beside a reference model, hold each step to the same [`properties`], and write any
//! failure as a short scenario. A property of your own is a closure:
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

mod check;
mod counterexample;
mod fuzz;
mod generator;
mod lockstep;
mod lookahead;
mod properties;
mod reference;
mod rules;
#[cfg(test)]
mod tests;
mod trace;
mod writer;

pub use check::{CheckOptions, CheckReport, check};
pub use counterexample::Counterexample;
pub(crate) use fuzz::random_source;
pub use fuzz::{FuzzOptions, FuzzReport, fuzz, traces};
pub use properties::{Transition, properties};
pub use trace::Trace;

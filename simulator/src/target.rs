//! Finding the faults in any staked, two-player, commit-reveal rock-paper-scissors contract.
//!
//! The search knows nothing of a contract's rules or error codes. It sends actions to a
//! [`Target`], and counts coins: one player is honest, two accounts cheat, and each [`Property`]
//! says what the honest player must end with.
//!
//! ```no_run
//! use rps_simulator::target::{SearchOptions, Target, search};
//!
//! fn nobody_can_be_cheated(mut contract: impl Target) {
//!     let report = search(&mut contract, &SearchOptions::new(1)).unwrap();
//!     for finding in &report.findings {
//!         println!("{finding}");
//!     }
//!     assert!(report.findings.is_empty());
//! }
//! ```
//!
//! The manual's page "Testing your own contract" defines a case, and links to a whole `Target`.

mod case;
mod closing;
mod cure;
mod explore;
mod fair_play;
mod finding;
mod plan;
mod property;
mod protocol;
mod runner;
mod search;
mod story;

pub use finding::{Finding, SavedCase};
pub use property::Property;
pub use protocol::{Account, Action, Hand, Hello, Shape, Step, Target, TargetError, Verdict};
pub use search::{SearchOptions, SearchReport, replay, search};

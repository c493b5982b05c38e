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
//!
//! The files, from the bottom up. `action` and `protocol` define what a contract is sent and what
//! it answers. `script` says what to do in one case, `case` does it, `history` holds what happened,
//! and `closing` ends the case. `property` and `violation` judge it, and `runner` keeps the
//! shortest violation of each property. `plan` describes fair play and the departures from it,
//! `fair_play` checks that the target can be played at all, and `explore` chooses the cases.
//! `shrink` shortens a violation, `story` and `cure` put it into words, and `finding` and
//! `saved_case` are what the user gets. `search` holds the entry points.

mod action;
mod case;
mod closing;
mod cure;
mod explore;
mod fair_play;
mod finding;
mod history;
mod plan;
mod property;
mod protocol;
mod runner;
mod saved_case;
mod script;
mod search;
mod shrink;
mod story;
mod violation;

pub use action::{Account, Action, Hand, Shape, TargetStep};
pub use finding::Finding;
pub use property::Property;
pub use protocol::{Hello, Target, TargetError, Verdict};
pub use saved_case::SavedCase;
pub use search::{SearchOptions, SearchReport, replay, search};

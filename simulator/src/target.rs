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
//! The manual's page "The contract fuzzer" defines a case, and "Test your own contract" links to a
//! whole `Target`.
//!
//! From the bottom up: `protocol` defines what a contract is sent and what it answers, `play` plays
//! one case, `plan` says which cases there are, and `findings` turns a broken property into a
//! story. `explore` plays the plan, `triage` picks the cases that are worth a story, `shrink`
//! shortens them, and `coverage` notes what was tried. `search` and `replay` are the entry points.

mod coverage;
mod explore;
mod findings;
mod plan;
mod play;
mod protocol;
mod replay;
mod search;
mod shrink;
mod triage;

pub use coverage::Coverage;
pub use findings::finding::Finding;
pub use findings::saved_case::SavedCase;
pub use play::property::Property;
pub use protocol::{
    Account, Action, Call, Hand, Hello, OnPayment, Shape, Support, Target, TargetError, TargetStep,
    Verdict,
};
pub use replay::{Replayed, replay};
pub use search::{SearchOptions, SearchReport, check_fair_play, search};

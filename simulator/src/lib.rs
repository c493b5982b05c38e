//! A deterministic ledger for the rps contract. [`Simulator`] is the one object that a test needs:
//!
//! ```
//! use rps_simulator::contract::{Amount, Move, Terms};
//! use rps_simulator::{Key, Simulator};
//!
//! let (alice, bob) = (Key::named("alice"), Key::named("bob"));
//! let mut ledger = Simulator::new([(&alice, Amount(1000)), (&bob, Amount(1000))])?;
//! let game = ledger.create(&alice, Terms::new(Amount(100)))?;
//! ledger.join(&bob, game)?;
//! ledger.commit(&alice, game, Move::Rock)?;
//! ledger.commit(&bob, game, Move::Scissors)?;
//! ledger.reveal(&alice, game)?;
//! ledger.reveal(&bob, game)?;
//! assert_eq!(ledger.balance(&alice), Amount(1100));
//! # Ok::<(), rps_simulator::SimulatorError>(())
//! ```
//!
//! Every transaction above is signed, checked and sealed into a block. Time moves only when told
//! to, and a snapshot takes it back:
//!
//! ```
//! # use rps_simulator::contract::{Amount, Move, Terms};
//! # use rps_simulator::{Key, Simulator};
//! # let (alice, bob) = (Key::named("alice"), Key::named("bob"));
//! # let mut ledger = Simulator::new([(&alice, Amount(1000)), (&bob, Amount(1000))])?;
//! # let game = ledger.create(&alice, Terms::new(Amount(100)))?;
//! # ledger.join(&bob, game)?;
//! let joined = ledger.snapshot();
//! ledger.advance(std::time::Duration::from_secs(301))?;
//! assert_eq!(ledger.commit(&bob, game, Move::Paper).unwrap_err().code(), "deadline_passed");
//! ledger.revert(&joined);
//! ledger.commit(&bob, game, Move::Paper)?;
//! # Ok::<(), rps_simulator::SimulatorError>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Run a game written as text | [`scenario`] |
//! | Write, verify or compare logs | [`log`] |
//! | Fuzz the contract, or search it exhaustively | [`proof`] |
//! | Find the faults in a contract of your own | [`target`] |
//! | Set strategies against each other | [`tournament`] |
//! | Build blocks over a store of your own | [`Verified`], [`PendingBlock`] |
//!
//! The default features `proofs` and `tournaments` can be turned off for a quicker build.
//!
//! # The source
//!
//! `genesis`, `block` and `state` are the ledger's data. A transaction is signed by `key`, checked
//! by `verify`, run over `overlay` and added to a block by `pending`. `simulator` joins those in
//! one object, whose failures are in `error`. Above it are the modules of the table, and `league`.
//! Tournaments and leagues choose moves with `strategy`, sign in bulk with `planned`, and count
//! with `tally` and `winnings`. `values` parses what people type.

// Only the proofs write scenarios.
#![cfg_attr(not(feature = "proofs"), allow(dead_code))]

mod block;
mod error;
mod genesis;
mod key;
#[cfg(feature = "tournaments")]
pub mod league;
pub mod log;
mod overlay;
mod pending;
#[cfg(feature = "tournaments")]
mod planned;
#[cfg(feature = "proofs")]
pub mod proof;
pub mod scenario;
mod simulator;
mod state;
mod strategy;
mod tally;
#[cfg(feature = "proofs")]
pub mod target;
#[cfg(feature = "tournaments")]
pub mod tournament;
pub mod values;
mod verify;
mod winnings;

pub use block::{Block, Head, Header};
pub use error::SimulatorError;
pub use genesis::{Genesis, GenesisError};
pub use key::Key;
pub use overlay::dry_run;
pub use pending::{BadTime, PendingBlock, Receipt, SealedBlock};
pub use rps_contract as contract;
pub use simulator::{Simulator, Snapshot};
pub use state::State;
pub use strategy::{Bot, Strategy};
pub use tally::Tally;
pub use verify::{Verified, verify_signatures};
pub use winnings::winnings;

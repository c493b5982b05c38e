//! An rps ledger that lasts: on disk, over HTTP with its page, and replicated.
//!
//! [`Ledger`] is the one interface, whether the ledger is a [`LocalLedger`] in SQLite, a verified
//! log, or a [`RemoteLedger`] behind a [`Node`]. Its [`reports`] are the JSON of both the command
//! line and the HTTP routes.
//!
//! ```
//! use rps_contract::Amount;
//! use rps_node::{Clock, Ledger, LocalLedger};
//! use rps_simulator::Key;
//!
//! let home = tempfile::tempdir()?;
//! let (alice, bob) = (Key::named("alice"), Key::named("bob"));
//! let ledger = LocalLedger::create(home.path(), Clock::Manual, &[alice.address()])?;
//! ledger.fund(bob.address(), Amount::coins(5))?;
//! assert_eq!(LocalLedger::open(home.path())?.account(bob.address())?.balance, Amount::coins(5));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # The source
//!
//! Each folder imports only from those below it.
//!
//! | Folder | Its job |
//! |---|---|
//! | `server` | [`Node`]: the JSON routes, their limits, and the sequencer that makes a lone node's blocks |
//! | `consensus` | A validator's replica, as an ABCI application of CometBFT |
//! | `page` | The HTML pages, both a node's public ones and the [`Page`] on which a user plays |
//! | `http` | Accepting and limiting connections, for `server` and `page` |
//! | `store` | [`LocalLedger`]: the ledger in SQLite |
//! | [`fs`] | Writing files and making folders so that they survive a crash |
//!
//! Any of them may use two small files: `tasks.rs` runs work on other tasks and threads, and
//! `writing.rs` holds what the writers of blocks share.

mod consensus;
pub mod fs;
mod http;
mod page;
mod server;
mod store;
mod tasks;
mod writing;

pub use consensus::{ENGINE_SOCKET, ValidatorConfig, configure_validators, restrict_validator};
pub use page::{GuestRegistry, GuestSettings, NewGuest, Page, PagePlayer, PageSettings, TokenKind};
pub use rps_client::{Clock, Ledger, RemoteLedger, reports};
pub use server::{ClockDriver, Limits, Node, Rate};
pub use store::{IndexScope, LocalLedger};
use tasks::{run_blocking, run_blocking_with, run_to_completion};

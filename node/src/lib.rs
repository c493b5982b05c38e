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

mod error;
mod ledger;
mod local;
mod page;
pub mod plot;
mod remote;
mod replica;
pub mod reports;
mod server;
pub mod words;

pub use error::{Error, Problem};
pub use ledger::{GameFilter, Ledger, Paging};
pub use local::{Clock, LocalLedger};
pub use page::{Page, Player};
pub use remote::RemoteLedger;
pub use replica::{ValidatorSite, configure_validators};
pub use server::Node;

/// Bytes from the operating system's generator.
fn random_bytes<const N: usize>() -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|why| Error::storage(format!("no randomness: {why}")))?;
    Ok(bytes)
}

/// Takes a lock even if a thread panicked with it, since nothing here is left half changed.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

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

mod consensus;
pub mod fs;
mod http;
mod page;
mod random;
mod server;
mod store;
mod writing;

pub use consensus::{ValidatorSite, configure_validators};
pub use page::Guests;
pub use page::{Page, Player};
use rps_client::Error;
pub use rps_client::{Clock, Ledger, RemoteLedger, reports};
pub use server::Timekeeper;
pub use server::{Limits, Node, Rate};
pub use store::IndexScope;
pub use store::LocalLedger;

/// Runs work that waits on the disk, the network or the processor, off the threads that serve.
async fn blocking<T: Send + 'static>(
    job: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    tokio::task::spawn_blocking(job).await.map_err(Error::storage)?
}

/// Finishes `work` even if the client hangs up, so that it holds its place until it is done.
async fn to_the_end<T: Send + 'static>(
    work: impl Future<Output = Result<T, Error>> + Send + 'static,
) -> Result<T, Error> {
    tokio::spawn(work).await.map_err(|_| Error::busy())?
}

//! A ledger served over HTTP.
//!
//! [`Node`] starts and stops the server. `routes/` holds the handlers and their middleware, and
//! `state.rs` holds everything that they share, which is made of the other files:
//!
//! - **Writes.** `submit.rs` takes a transaction through `admission.rs`, which limits how many may
//!   wait, and `rate_limiters.rs`, to `writer.rs`. The writer is `sequencer.rs` on a lone node, and
//!   the `consensus` folder on a validator. `faucet.rs` says what the faucet may pay.
//! - **Reads.** `read_pools.rs` runs them in separate pools by cost, and `json_cache.rs` keeps long
//!   responses that can never change.
//! - **Limits.** `limits.rs` has those that an operator sets, and `caller.rs` finds the network
//!   address that they apply to.
//! - **Operation.** `metrics.rs` counts refusals and latency, and `maintenance.rs` is the
//!   background task.
//!
//! `clock_driver.rs` runs the sequencer without a server, only to keep a ledger's time moving.

mod admission;
mod caller;
mod clock_driver;
mod faucet;
mod json_cache;
mod limits;
mod maintenance;
mod metrics;
mod rate_limiters;
mod read_pools;
mod routes;
mod sequencer;
mod state;
mod submit;
mod writer;

use std::fs::File;
use std::net::TcpListener;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rps_client::{Error, Ledger};
use rps_simulator::Key;
use tokio::sync::watch;

use crate::LocalLedger;
use crate::consensus::{Replica, ValidatorHome, restrict_validator};
use crate::http::connections;
use crate::writing::WriterStatus;
pub use clock_driver::ClockDriver;
pub use limits::{Limits, Rate};
use sequencer::Sequencer;
use state::ServerState;
use writer::BlockWriter;

/// A node that is listening, and ready to run.
pub struct Node {
    listener: TcpListener,
    ledger: LocalLedger,
    writer: BlockWriter,
    writer_status: watch::Receiver<WriterStatus>,
    limits: Limits,
    node_key: Key,
    /// Keeps a second node from serving the same ledger.
    _lock: File,
}

impl Node {
    /// Serves the ledger in `home` as its only operator, and makes one there if there is none.
    pub fn alone(home: &Path, listener: TcpListener) -> Result<Self, Error> {
        let ledger = LocalLedger::open_or_create(home)?;
        Self::new(ledger, listener, |ledger, status_sender| {
            Sequencer::start(ledger, status_sender).map(BlockWriter::Sequencer)
        })
    }

    /// Serves the replica of the CometBFT validator whose home is `dir`, as its ABCI application.
    /// The ABCI listener cannot be closed, so it lasts as long as the process.
    ///
    /// A socket's path has at most about 100 bytes. For a longer `dir`, make it the working
    /// directory first.
    pub fn validator(dir: &Path, listener: TcpListener) -> Result<Self, Error> {
        let home = ValidatorHome::read(dir)?;
        restrict_validator(dir)?;
        let ledger = home.open_ledger()?;
        Self::new(ledger, listener, |ledger, status_sender| {
            Replica::start(ledger, &home, status_sender).map(BlockWriter::Replica)
        })
    }

    /// Locks the ledger, and only then starts its writer.
    fn new(
        ledger: LocalLedger,
        listener: TcpListener,
        start_writer: impl FnOnce(
            &LocalLedger,
            watch::Sender<WriterStatus>,
        ) -> Result<BlockWriter, Error>,
    ) -> Result<Self, Error> {
        let lock = ledger.lock_for_node()?;
        ledger.add_missing_index()?;
        let node_key = ledger.node_key()?;
        let height = ledger.status()?.height;
        let (status_sender, writer_status) = watch::channel(WriterStatus { height, failure: None });
        let writer = start_writer(&ledger, status_sender)?;
        let limits = Limits::default();
        Ok(Self { listener, ledger, writer, writer_status, limits, node_key, _lock: lock })
    }

    /// The same node, with other limits than the default ones.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Serves until `stop` is set, then finishes the requests in progress.
    ///
    /// A failure of the disk also stops the node. Otherwise its clock would run on while no move
    /// could be written, and players would forfeit their games.
    pub fn run(self, stop: &AtomicBool) -> Result<(), Error> {
        let server = Arc::new(ServerState::new(
            &self.ledger,
            self.node_key,
            self.writer,
            self.writer_status,
            self.limits,
        )?);
        let mut writer_status = server.writer_status.clone();
        tracing::info!(
            address = %self.listener.local_addr()?,
            height = server.height(),
            key = %server.node_key.public_key(),
            "serving"
        );

        let shutdown = async {
            tokio::select! {
                () = connections::wait_until_set(stop) => {}
                () = maintenance::run_forever(&server, self.ledger) => {}
                _ = writer_status.wait_for(|status| status.failure.is_some()) => {}
            }
            // From here on no player can connect, so no deadline may pass.
            server.writer.stop_clock();
        };
        let router = routes::router(&server);
        connections::serve(self.listener, router, &server.connection_slots, shutdown)?;
        server.writer.stop();

        let failure = server.writer_status.borrow().failure.clone();
        match failure {
            Some(error) => Err(error),
            None => Ok(()),
        }
    }
}

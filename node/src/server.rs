//! A ledger served over HTTP.

mod admission;
mod budget;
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
mod submit;
mod writer;

use std::fs::File;
use std::net::{IpAddr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use rps_client::{Error, Ledger};
use rps_simulator::Key;
use tokio::sync::watch;

use crate::LocalLedger;
use crate::consensus::Replica;
use crate::http::connections;
use crate::http::places::Places;
use crate::writing::Pulse;
use admission::Admission;
use budget::Share;
pub use clock_driver::Timekeeper;
use faucet::Faucet;
use json_cache::Archive;
pub use limits::{Limits, Rate};
use metrics::Metrics;
use rate_limiters::Allowances;
use read_pools::Lanes;
use rps_client::reports::Status;
use sequencer::Sequencer;
use writer::Writer;

const MAX_STREAMS: usize = 200;
const MAX_DOWNLOADS: usize = 4;
/// For the long bodies of all requests together.
const MAX_BODY_BYTES: usize = 8 << 20;

/// A node that is listening, and ready to run.
pub struct Node {
    listener: TcpListener,
    ledger: LocalLedger,
    writer: Writer,
    pulse: watch::Receiver<Pulse>,
    limits: Limits,
    key: Key,
    _lock: File,
}

/// What every request can reach.
struct Shared {
    key: Key,
    writer: Writer,
    pulse: watch::Receiver<Pulse>,
    lanes: Lanes,
    archive: Archive,
    admission: Admission,
    allowances: Allowances,
    faucet: Result<Faucet, Error>,
    trusted_proxies: Vec<IpAddr>,
    allowed_origins: Vec<String>,
    places: Arc<Places>,
    body_bytes: Share,
    streams: Share,
    downloads: Share,
    metrics: Metrics,
}

impl Node {
    /// Serves the ledger in `home` as its only operator, and makes one there if there is none.
    pub fn alone(home: &Path, listener: TcpListener) -> Result<Self, Error> {
        Self::new(LocalLedger::open_or_create(home)?, listener, |ledger, pulse| {
            Sequencer::start(ledger, pulse).map(Writer::Alone)
        })
    }

    /// Serves the replica of the CometBFT validator whose home is `dir`, as its ABCI application.
    /// The ABCI listener cannot be closed, so it lasts as long as the process.
    pub fn validator(dir: &Path, listener: TcpListener) -> Result<Self, Error> {
        let (ledger, home) = Replica::open(dir)?;
        Self::new(ledger, listener, |ledger, pulse| {
            Replica::start(ledger, &home, pulse).map(Writer::Validator)
        })
    }

    fn new(
        ledger: LocalLedger,
        listener: TcpListener,
        start_writer: impl FnOnce(&LocalLedger, watch::Sender<Pulse>) -> Result<Writer, Error>,
    ) -> Result<Self, Error> {
        let (lock, key) = (ledger.lock_for_node()?, ledger.node_key()?);
        let (sender, pulse) =
            watch::channel(Pulse { height: ledger.status()?.height, failure: None });
        let writer = start_writer(&ledger, sender)?;
        Ok(Self { listener, ledger, writer, pulse, limits: Limits::default(), key, _lock: lock })
    }

    /// The same node, with other limits than the default ones.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Serves until `stop` is set, then finishes the requests under way. A disk that fails stops
    /// it too, since a clock that ran on while nothing could be written would forfeit games.
    pub fn run(self, stop: &AtomicBool) -> Result<(), Error> {
        let shared =
            Arc::new(Shared::new(&self.ledger, self.key, self.writer, self.pulse, self.limits)?);
        let (mut pulse, sequencer) = (shared.pulse.clone(), shared.writer.sequencer());
        tracing::info!(address = %self.listener.local_addr()?, height = pulse.borrow().height, key = %shared.key.public_key(), "serving");
        let until = async {
            tokio::select! {
                () = connections::raised(stop) => {}
                () = maintenance::keep_up(&shared, self.ledger) => {}
                _ = pulse.wait_for(|pulse| pulse.failure.is_some()) => {}
            }
            // From here on nobody new can connect, so no deadline may pass.
            sequencer.into_iter().for_each(Sequencer::stop_clock);
        };
        connections::serve(self.listener, routes::router(&shared), &shared.places, until)?;
        sequencer.into_iter().for_each(Sequencer::stop);
        shared.pulse.borrow().failure.clone().map_or(Ok(()), Err)
    }
}

impl Shared {
    fn new(
        ledger: &LocalLedger,
        key: Key,
        writer: Writer,
        pulse: watch::Receiver<Pulse>,
        limits: Limits,
    ) -> Result<Self, Error> {
        let places = Places::new();
        Ok(Self {
            key,
            writer,
            pulse,
            lanes: Lanes::new(ledger)?,
            archive: Archive::new(),
            admission: Admission::new(),
            allowances: Allowances::new(&limits),
            faucet: Faucet::of(ledger, &limits),
            trusted_proxies: limits.trusted_proxies,
            allowed_origins: limits.allowed_origins,
            body_bytes: Share::new("request_bytes", MAX_BODY_BYTES),
            streams: Share::new("event_streams", MAX_STREAMS.min(places.count / 4)),
            downloads: Share::new("log_downloads", MAX_DOWNLOADS),
            places,
            metrics: Metrics::new(),
        })
    }

    fn shares(&self) -> impl Iterator<Item = &Share> {
        let others = [&self.body_bytes, &self.streams, &self.downloads];
        self.admission.shares().into_iter().chain(self.lanes.shares()).chain(others)
    }

    async fn status(&self) -> Result<Status, Error> {
        let mut status = self.lanes.quick.read(Ledger::status).await?;
        status.faucet_amount = self.faucet.as_ref().ok().map(|faucet| faucet.amount);
        status.trouble = self.writer.trouble();
        Ok(status)
    }

    /// Returns once there is a block above `height`, or after `patience`.
    async fn wait_above(&self, height: u64, patience: Duration) {
        let mut pulse = self.pulse.clone();
        let _ = tokio::time::timeout(patience, pulse.wait_for(|pulse| pulse.height > height)).await;
    }
}

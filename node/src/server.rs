//! A ledger served over HTTP.

mod admission;
mod faucet;
mod reads;
mod routes;
mod sequencer;
mod streams;
mod writes;

use std::fs::File;
use std::net::TcpListener;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rps_contract::{Action, Hash, SignedTransaction};
use rps_simulator::{Key, Verified};
use tokio::sync::watch;

use crate::http::connections;
use crate::local::Order;
use crate::replica::Replica;
use crate::reports::TxReport;
use crate::writing::{Pulse, merge, only, sift};
use crate::{Error, Ledger, LocalLedger, blocking};
use admission::Admission;
use faucet::Faucet;
use sequencer::Sequencer;

const READ_CONNECTIONS: usize = 8;

/// A node that is listening, and ready to run.
pub struct Node {
    listener: TcpListener,
    shared: Arc<Shared>,
    _lock: File,
}

/// What every request can reach.
struct Shared {
    ledger: Arc<LocalLedger>,
    writer: Writer,
    pulse: watch::Receiver<Pulse>,
    admission: Admission,
    faucet: Faucet,
}

/// Who makes the blocks.
enum Writer {
    Alone(Sequencer),
    Validator(Replica),
}

impl Writer {
    async fn submit(&self, transactions: Vec<Verified>) -> Vec<Result<TxReport, Error>> {
        match self {
            Self::Alone(sequencer) => {
                sequencer.record(transactions.into_iter().map(Order::Signed).collect()).await
            }
            Self::Validator(replica) => replica.submit(transactions).await,
        }
    }

    /// Signs with the faucet's key, and sends. A repeat of `request` pays nothing more.
    async fn pay(&self, key: &Key, action: Action, request: Hash) -> Result<TxReport, Error> {
        match self {
            Self::Alone(sequencer) => {
                let order =
                    Order::Unsigned { key: Box::new(key.clone()), action, request: Some(request) };
                only(sequencer.record(vec![order]).await)
            }
            Self::Validator(replica) => replica.pay(key, action, request).await,
        }
    }

    fn sequencer(&self) -> Option<&Sequencer> {
        match self {
            Self::Alone(sequencer) => Some(sequencer),
            Self::Validator(_) => None,
        }
    }
}

impl Node {
    /// Serves the ledger in `home` as its only operator, and makes one there if there is none.
    pub fn alone(home: &Path, listener: TcpListener) -> Result<Self, Error> {
        let ledger = LocalLedger::open_or_create(home)?;
        Self::new(&ledger, listener, |pulse| {
            Sequencer::start(ledger.reopen(1)?, pulse).map(Writer::Alone)
        })
    }

    /// Serves the replica of the CometBFT validator whose home is `dir`, as its ABCI application.
    /// The ABCI listener cannot be closed, so it lasts as long as the process.
    pub fn validator(dir: &Path, listener: TcpListener) -> Result<Self, Error> {
        let (ledger, home) = Replica::open(dir)?;
        Self::new(&ledger, listener, |pulse| {
            Replica::start(&ledger, &home, pulse).map(Writer::Validator)
        })
    }

    fn new(
        ledger: &LocalLedger,
        listener: TcpListener,
        start_writer: impl FnOnce(watch::Sender<Pulse>) -> Result<Writer, Error>,
    ) -> Result<Self, Error> {
        let lock = ledger.lock_for_node()?;
        let (sender, pulse) =
            watch::channel(Pulse { height: ledger.status()?.height, failure: None });
        let shared = Shared {
            writer: start_writer(sender)?,
            faucet: Faucet::new(ledger.faucet()),
            ledger: Arc::new(ledger.reopen(READ_CONNECTIONS)?),
            pulse,
            admission: Admission::new(),
        };
        Ok(Self { listener, shared: Arc::new(shared), _lock: lock })
    }

    /// Serves until `stop` is set, then finishes the requests under way. A disk that fails stops
    /// it too, since a clock that ran on while nothing could be written would forfeit games.
    pub fn run(self, stop: &AtomicBool) -> Result<(), Error> {
        let (mut pulse, sequencer) = (self.shared.pulse.clone(), self.shared.writer.sequencer());
        tracing::info!(address = %self.listener.local_addr()?, height = pulse.borrow().height, "serving");
        let until = async {
            tokio::select! {
                () = connections::raised(stop) => {}
                _ = pulse.wait_for(|pulse| pulse.failure.is_some()) => {}
            }
            // From here on nobody new can connect, so no deadline may pass.
            sequencer.into_iter().for_each(Sequencer::stop_clock);
        };
        connections::serve(self.listener, routes::router(&self.shared), until)?;
        sequencer.into_iter().for_each(Sequencer::stop);
        self.shared.pulse.borrow().failure.clone().map_or(Ok(()), Err)
    }
}

impl Shared {
    async fn read<T: Send + 'static>(
        &self,
        job: impl FnOnce(&LocalLedger) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let ledger = Arc::clone(&self.ledger);
        blocking(move || job(&ledger)).await
    }

    /// Returns once there is a block above `height`, or after `patience`.
    async fn wait_above(&self, height: u64, patience: std::time::Duration) {
        let _ = tokio::time::timeout(
            patience,
            self.pulse.clone().wait_for(|pulse| pulse.height > height),
        )
        .await;
    }

    /// Admits, checks and records transactions, and gives each one's result in the same order.
    async fn submit(
        &self,
        decoded: Vec<Result<SignedTransaction, Error>>,
    ) -> Result<Vec<Result<TxReport, Error>>, Error> {
        let mut tickets = Vec::new();
        let admit = |signed: Result<SignedTransaction, Error>| {
            let signed = signed?;
            tickets.push(self.admission.transaction(&signed.transaction.action)?);
            Ok(signed)
        };
        let (admitted, after_admission) = sift(decoded.into_iter().map(admit));
        let verdicts = blocking(move || Ok(Verified::all(admitted))).await?;
        let (verified, after_checks) = sift(verdicts.into_iter().map(|verdict| Ok(verdict?)));
        Ok(merge(after_admission, merge(after_checks, self.writer.submit(verified).await)))
    }
}

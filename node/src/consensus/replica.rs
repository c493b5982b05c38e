//! A validator as the server sees it: something that takes transactions and returns their results.

use std::thread;
use std::time::{Duration, Instant};

use rps_client::reports::TxReport;
use rps_client::{Code, Error};
use rps_contract::{Action, Hash, RefusalCode};
use rps_simulator::{Key, Verified};
use tokio::sync::{Mutex, watch};
use tokio::time::timeout;

use super::application::Application;
use super::engine::EngineClient;
use super::home::ValidatorHome;
use super::monitor::EngineMonitor;
use super::pending_batch::PendingBatch;
use super::{abci, unix_socket};
use crate::writing::{TxResult, WriterStatus, single_result};
use crate::{LocalLedger, run_blocking};

/// How long to wait for the validators to decide. It is shorter than the server's request timeout,
/// so that the client learns why it must send again.
const DECISION_TIMEOUT: Duration = Duration::from_secs(25);
/// How often a pending batch is polled while no block comes.
const POLL_INTERVAL: Duration = Duration::from_millis(300);
const MAX_FAUCET_ATTEMPTS: usize = 5;

/// The running ABCI application, and the means to send its engine transactions.
pub(crate) struct Replica {
    application: Application,
    engine: EngineClient,
    monitor: EngineMonitor,
    status: watch::Receiver<WriterStatus>,
    /// Held from when a faucet payment takes its nonce until it has reached the engine.
    faucet_lock: Mutex<()>,
}

/// How far a call on the faucet has come.
enum FaucetPayment {
    /// An earlier call with the same id was paid, with this receipt.
    AlreadyPaid(Box<TxReport>),
    /// A new payment has been offered to the engine.
    Sent(PendingBatch),
}

impl Replica {
    /// Starts the threads that answer and monitor the engine. Each new height, and any failure, is
    /// published to `status_sender`.
    pub(crate) fn start(
        ledger: &LocalLedger,
        home: &ValidatorHome,
        status_sender: watch::Sender<WriterStatus>,
    ) -> Result<Self, Error> {
        let status = status_sender.subscribe();
        let engine = EngineClient::new(home.engine_socket.clone());
        let application = Application::new(ledger, home.rest_policy, status_sender)?;
        start_abci_server(home, application.clone())?;
        let monitor =
            EngineMonitor::start(application.clone(), engine.clone(), home.peers.clone())?;
        Ok(Self { application, engine, monitor, status, faucet_lock: Mutex::new(()) })
    }

    /// Why a transaction could not get into a block now, or `None` if it could.
    pub(crate) fn trouble(&self) -> Option<String> {
        self.application.write_trouble().or_else(|| self.monitor.trouble())
    }

    /// Offers transactions to the engine, block after block, until each is committed or refused.
    /// Any that is still undecided after [`DECISION_TIMEOUT`] gets the error `pending`.
    pub(crate) async fn submit(&self, transactions: Vec<Verified>) -> Result<Vec<TxResult>, Error> {
        let batch = PendingBatch::new(transactions, &self.application, &self.monitor);
        self.wait_for_results(batch, Instant::now()).await
    }

    /// Keeps blocks coming until a transaction with this expiry can no longer land.
    pub(crate) async fn stay_awake_past(&self, expires_ms: u64) -> Result<(), Error> {
        let application = self.application.clone();
        run_blocking(move || application.stay_awake_past(expires_ms)).await
    }

    /// `start` is when the request arrived.
    async fn wait_for_results(
        &self,
        mut batch: PendingBatch,
        start: Instant,
    ) -> Result<Vec<TxResult>, Error> {
        let mut status = self.status.clone();
        loop {
            // Done before the poll, so that a block which comes during it ends the wait below.
            status.mark_unchanged();
            let engine = self.engine.clone();
            batch = run_blocking(move || {
                batch.poll(&engine)?;
                Ok(batch)
            })
            .await?;
            if batch.is_decided() || batch.is_engine_down() || start.elapsed() >= DECISION_TIMEOUT {
                return Ok(batch.into_results());
            }
            // Poll again at the next block, or when the interval is over.
            let _ = timeout(POLL_INTERVAL, status.changed()).await;
        }
    }

    /// Signs `action` with this validator's faucet `key`, and submits it. Concurrent calls take
    /// consecutive nonces, and a repeat of `call_id` pays nothing more.
    pub(crate) async fn pay_from_faucet(
        &self,
        key: &Key,
        action: Action,
        call_id: Hash,
    ) -> TxResult {
        let start = Instant::now();
        for _ in 0..MAX_FAUCET_ATTEMPTS {
            let batch = match self.send_payment(key.clone(), action.clone(), call_id).await? {
                FaucetPayment::AlreadyPaid(receipt) => return Ok(*receipt),
                FaucetPayment::Sent(batch) => batch,
            };
            let result = single_result(self.wait_for_results(batch, start).await?);
            if !result.as_ref().is_err_and(needs_new_signature) {
                return result;
            }
        }
        Err(Error::busy())
    }

    /// Signs a payment and offers it to the engine once, unless `call_id` has been paid already.
    async fn send_payment(
        &self,
        key: Key,
        action: Action,
        call_id: Hash,
    ) -> Result<FaucetPayment, Error> {
        let application = self.application.clone();
        let engine = self.engine.clone();
        let monitor = self.monitor.clone();
        let _faucet_guard = self.faucet_lock.lock().await;
        run_blocking(move || {
            if let Some(receipt) = application.earlier_payment(call_id)? {
                return Ok(FaucetPayment::AlreadyPaid(Box::new(receipt)));
            }
            let payment = application.sign_payment(&key, action, call_id)?;
            let mut batch = PendingBatch::new(vec![payment], &application, &monitor);
            batch.poll(&engine)?;
            Ok(FaucetPayment::Sent(batch))
        })
        .await
    }
}

/// Whether a refused transaction might succeed if it were signed again, with a new nonce and
/// expiry.
fn needs_new_signature(error: &Error) -> bool {
    matches!(error.refusal(), Some(RefusalCode::BadNonce | RefusalCode::Expired))
}

/// Listens for the engine, and serves it from a new thread. If that fails later, the node stops.
///
/// The caller holds the ledger's lock, so any socket that is there already is a dead node's.
fn start_abci_server(home: &ValidatorHome, application: Application) -> Result<(), Error> {
    let listener = unix_socket::listen(&home.abci_socket).map_err(|error| {
        let socket = home.abci_socket.display();
        Error::new(Code::Network, format!("cannot listen for the engine on {socket}: {error}"))
    })?;
    let peers = home.peers.clone();
    thread::Builder::new().name("abci".into()).spawn(move || {
        if let Err(error) = abci::serve(&listener, &application, &peers) {
            application.stop_node(Error::new(Code::Network, error));
        }
    })?;
    Ok(())
}

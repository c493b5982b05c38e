//! A node under CometBFT: the engine orders transactions, and this replica runs them.

mod abci;
mod application;
mod engine;
mod mempool;
mod monitor;
mod pending_batch;
mod setup;
mod tracked;

use std::net::TcpListener;
use std::ops::ControlFlow;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use rps_client::{Clock, Code, Error, ErrorKind, Ledger};
use rps_contract::{Action, Hash, RefusalCode};
use rps_simulator::{Key, Verified};
use tokio::sync::watch;
use tokio::time::timeout;

use crate::writing::{Pulse, only};
use crate::{LocalLedger, blocking};
use application::Application;
use engine::Engine;
use monitor::Lookout;
use pending_batch::Wait;
use rps_client::reports::TxReport;
use setup::ValidatorHome;
pub use setup::{ValidatorSite, configure_validators};

/// Less than a request's timeout, so that the client hears why it must send again.
const PATIENCE: Duration = Duration::from_secs(25);
/// How often a transaction is looked at while no block comes.
const POLL: Duration = Duration::from_millis(300);
const FAUCET_ATTEMPTS: usize = 5;

pub(crate) struct Replica {
    application: Application,
    engine: Engine,
    lookout: Lookout,
    pulse: watch::Receiver<Pulse>,
    /// Held while a call on the faucet takes a nonce and reaches the engine.
    paying: tokio::sync::Mutex<()>,
}

impl Replica {
    /// Opens a validator's ledger, or makes it from the genesis. The engine then fills it.
    pub(crate) fn open(dir: &Path) -> Result<(LocalLedger, ValidatorHome), Error> {
        let home = ValidatorHome::read(dir)?;
        let ledger = match LocalLedger::exists(&home.ledger) {
            true => LocalLedger::open(&home.ledger)?,
            false => LocalLedger::from_genesis(
                &home.ledger,
                &home.genesis,
                Clock::Consensus,
                home.faucet.as_ref(),
            )?,
        };
        let status = ledger.status()?;
        if (status.chain_id, status.clock) != (home.genesis.chain_id(), Clock::Consensus) {
            let why = format!(
                "the ledger in {} is not a replica of this validator's chain: move it away",
                home.ledger.display()
            );
            return Err(Error::new(RefusalCode::WrongChain, why).with_kind(ErrorKind::Usage));
        }
        Ok((ledger, home))
    }

    pub(crate) fn start(
        ledger: &LocalLedger,
        home: &ValidatorHome,
        pulse: watch::Sender<Pulse>,
    ) -> Result<Self, Error> {
        let (listening, engine) = (pulse.subscribe(), Engine::new(&home.rpc, home.calls_at_once));
        let application = Application::new(ledger, home.may_rest, pulse)?;
        let listener = TcpListener::bind(&home.abci).map_err(|why| {
            let why = format!("cannot listen for the engine on {}: {why}", home.abci);
            Error::new(Code::Network, why)
        })?;
        let served = application.clone();
        thread::Builder::new().name("abci".into()).spawn(move || {
            abci::serve(&listener, &served)
                .map_err(|why| served.fail(Error::new(Code::Network, why)))
        })?;
        let lookout = Lookout::start(application.clone(), engine.clone(), home.peers.clone())?;
        Ok(Self { application, engine, lookout, pulse: listening, paying: Default::default() })
    }

    /// Why a transaction could not land now.
    pub(crate) fn trouble(&self) -> Option<String> {
        self.application.write_trouble().or_else(|| self.lookout.trouble())
    }

    /// Hands transactions to the engine, block after block, until each is committed or refused.
    pub(crate) async fn submit(
        &self,
        transactions: Vec<Verified>,
    ) -> Result<Vec<Result<TxReport, Error>>, Error> {
        self.follow(Wait::new(transactions, &self.application, &self.lookout)).await
    }

    async fn follow(&self, mut wait: Wait) -> Result<Vec<Result<TxReport, Error>>, Error> {
        let (start, mut pulse) = (Instant::now(), self.pulse.clone());
        loop {
            let engine = self.engine.clone();
            let answered;
            pulse.mark_unchanged();
            (answered, wait) = blocking(move || Ok((wait.poll(&engine)?, wait))).await?;
            if wait.is_over() || !answered || start.elapsed() >= PATIENCE {
                return Ok(wait.into_results());
            }
            let _ = timeout(POLL, pulse.changed()).await;
        }
    }

    /// Signs with this validator's faucet, and sends. Calls at the same time take consecutive
    /// nonces, and a repeat of `request` pays nothing more.
    pub(crate) async fn pay(
        &self,
        key: &Key,
        action: Action,
        request: Hash,
    ) -> Result<TxReport, Error> {
        for _ in 0..FAUCET_ATTEMPTS {
            let (application, engine) = (self.application.clone(), self.engine.clone());
            let (key, action, paying) = (key.clone(), action.clone(), self.paying.lock().await);
            let lookout = self.lookout.clone();
            let payment = blocking(move || {
                if let Some(receipt) = application.earlier_payment(request)? {
                    return Ok(ControlFlow::Break(receipt));
                }
                let verified = application.sign_payment(&key, action, request)?;
                let mut wait = Wait::new(vec![verified], &application, &lookout);
                wait.poll(&engine).map(|_| ControlFlow::Continue(wait))
            });
            let wait = match payment.await? {
                ControlFlow::Break(receipt) => return Ok(receipt),
                ControlFlow::Continue(wait) => wait,
            };
            drop(paying);
            match only(self.follow(wait).await?) {
                Err(why)
                    if matches!(
                        why.refusal(),
                        Some(RefusalCode::BadNonce | RefusalCode::Expired)
                    ) => {}
                result => return result,
            }
        }
        Err(Error::busy())
    }
}

//! A node under CometBFT: the engine orders transactions, and this replica runs them.

mod application;
mod engine;
mod setup;
mod waiting;
mod watchlist;

use std::ops::ControlFlow;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use rps_contract::{Action, Hash, RefusalCode};
use rps_simulator::{Key, Verified};
use tokio::sync::watch;
use tokio::time::timeout;

use crate::reports::TxReport;
use crate::writing::{Pulse, only};
use crate::{Clock, Error, Ledger, LocalLedger, blocking};
use application::Application;
use engine::Engine;
use setup::ValidatorHome;
pub use setup::{ValidatorSite, configure_validators};
use waiting::Wait;
use watchlist::pending;

/// Less than a request's timeout, so that the client hears why it must send again.
const PATIENCE: Duration = Duration::from_secs(25);
const FAUCET_ATTEMPTS: usize = 5;

pub(crate) struct Replica {
    application: Application,
    engine: Engine,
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
            return Err(Error::usage("wrong_chain", why));
        }
        Ok((ledger, home))
    }

    pub(crate) fn start(
        ledger: &LocalLedger,
        home: &ValidatorHome,
        pulse: watch::Sender<Pulse>,
    ) -> Result<Self, Error> {
        let (listening, engine) = (pulse.subscribe(), Engine::new(&home.rpc));
        let application = Application::new(ledger.reopen(2)?, pulse)?;
        let server =
            tendermint_abci::ServerBuilder::default().bind(&home.abci, application.clone());
        let server = server.map_err(|why| {
            Error::unavailable(
                "network",
                format!("cannot listen for the engine on {}: {why}", home.abci),
            )
        })?;
        let reporter = application.clone();
        thread::Builder::new().name("abci".into()).spawn(move || {
            server.listen().map_err(|why| reporter.fail(Error::unavailable("network", why)))
        })?;
        Ok(Self { application, engine, pulse: listening, paying: Default::default() })
    }

    /// Hands transactions to the engine, block after block, until each is committed or refused.
    pub(crate) async fn submit(&self, transactions: Vec<Verified>) -> Vec<Result<TxReport, Error>> {
        self.follow(
            transactions
                .into_iter()
                .map(|verified| Wait::new(verified, &self.application))
                .collect(),
        )
        .await
    }

    async fn follow(&self, mut waits: Vec<Wait>) -> Vec<Result<TxReport, Error>> {
        let (start, mut pulse) = (Instant::now(), self.pulse.clone());
        while start.elapsed() < PATIENCE && waits.iter().any(|wait| wait.result.is_none()) {
            let (application, engine) = (self.application.clone(), self.engine.clone());
            pulse.mark_unchanged();
            let Ok(polled) = blocking(move || {
                waits
                    .iter_mut()
                    .filter(|wait| wait.result.is_none())
                    .for_each(|wait| wait.poll(&application, &engine));
                Ok(waits)
            })
            .await
            else {
                return Vec::new();
            };
            waits = polled;
            if waits.iter().any(|wait| wait.result.is_none()) {
                let _ = timeout(Duration::from_secs(2), pulse.changed()).await;
            }
        }
        waits
            .into_iter()
            .map(|mut wait| wait.result.take().unwrap_or_else(|| Err(pending())))
            .collect()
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
            let payment = blocking(move || {
                if let Some(receipt) = application.earlier_payment(request)? {
                    return Ok(ControlFlow::Break(receipt));
                }
                let verified = application.sign_payment(&key, action, request)?;
                engine.broadcast_and_check(verified.signed());
                Ok(ControlFlow::Continue(Wait::new(verified, &application)))
            });
            let wait = match payment.await? {
                ControlFlow::Break(receipt) => return Ok(receipt),
                ControlFlow::Continue(wait) => wait,
            };
            drop(paying);
            match only(self.follow(vec![wait]).await) {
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

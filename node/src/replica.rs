//! A node under CometBFT: the engine orders transactions, and this replica runs them.

mod application;
mod engine;
mod setup;
mod waiting;

use std::collections::VecDeque;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use rps_contract::{Action, Hash};
use rps_simulator::{Key, Verified};
use tokio::sync::watch;
use tokio::time::timeout;

use crate::local::REMEMBERED_CALLS;
use crate::reports::TxReport;
use crate::server::{Pulse, blocking, only};
use crate::{Clock, Error, Ledger, LocalLedger};
use application::Application;
use engine::Engine;
use setup::ValidatorHome;
pub use setup::{ValidatorSite, configure_validators};
use waiting::Wait;

/// Less than a request's timeout, so that the client hears why it must send again.
const PATIENCE: Duration = Duration::from_secs(25);
const FAUCET_ATTEMPTS: usize = 5;

pub(crate) struct Replica {
    application: Application,
    engine: Engine,
    pulse: watch::Receiver<Pulse>,
    /// The faucet's latest calls. It is held while one takes a nonce and reaches the engine.
    payments: tokio::sync::Mutex<VecDeque<(Hash, Verified)>>,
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
        Ok(Self { application, engine, pulse: listening, payments: Default::default() })
    }

    /// Hands transactions to the engine, block after block, until each is committed or refused.
    pub(crate) async fn submit(&self, transactions: Vec<Verified>) -> Vec<Result<TxReport, Error>> {
        let (start, mut pulse) = (Instant::now(), self.pulse.clone());
        let mut waits: Vec<Wait> = transactions
            .into_iter()
            .map(|verified| Wait::new(verified, &self.application))
            .collect();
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
        let pending = || {
            Err(Error::unavailable(
                "pending",
                "the validators have not decided yet: send the same transaction again",
            ))
        };
        waits.into_iter().map(|mut wait| wait.result.take().unwrap_or_else(pending)).collect()
    }

    /// Signs with this validator's faucet, and sends. Calls at the same time take consecutive
    /// nonces, and a repeat of `request` sends the same bytes again.
    pub(crate) async fn pay(
        &self,
        key: &Key,
        action: Action,
        request: Hash,
    ) -> Result<TxReport, Error> {
        let mut stale = None;
        for _ in 0..FAUCET_ATTEMPTS {
            let verified = self.payment(key, action.clone(), request, stale).await?;
            stale = Some(verified.hash());
            match only(self.submit(vec![verified]).await) {
                Err(why) if matches!(why.code(), "bad_nonce" | "expired") => {}
                result => return result,
            }
        }
        Err(Error::busy())
    }

    /// The transaction for `request`: the one that it has, unless that is `stale`, or a new one.
    async fn payment(
        &self,
        key: &Key,
        action: Action,
        request: Hash,
        stale: Option<Hash>,
    ) -> Result<Verified, Error> {
        let mut payments = self.payments.lock().await;
        let latest = payments.iter().rev().find(|(known, _)| *known == request);
        if let Some((_, verified)) = latest.filter(|(_, verified)| Some(verified.hash()) != stale) {
            return Ok(verified.clone());
        }
        let (application, engine, key) =
            (self.application.clone(), self.engine.clone(), key.clone());
        let verified = blocking(move || {
            let verified = application.sign_next(&key, action, request)?;
            engine.broadcast_and_check(verified.signed());
            Ok(verified)
        })
        .await?;
        if payments.len() == REMEMBERED_CALLS {
            payments.pop_front();
        }
        payments.push_back((request, verified.clone()));
        Ok(verified)
    }
}

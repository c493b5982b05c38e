//! A node under CometBFT: the engine orders transactions, and this replica runs them.

mod application;
mod engine;
mod setup;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use rps_contract::{Action, Hash};
use rps_simulator::{Key, Verified};
use tokio::sync::watch;
use tokio::time::timeout;

use crate::reports::TxReport;
use crate::server::{Pulse, blocking, only};
use crate::{Clock, Error, Ledger, LocalLedger};
use application::Application;
use engine::Engine;
use setup::ValidatorHome;
pub use setup::{ValidatorSite, configure_validators};

/// Less than a request's timeout, so that the client hears why it must send again.
const PATIENCE: Duration = Duration::from_secs(25);
/// A refusal is final once it has been repeated a block later, and this much later. Until then
/// it may only mean that this validator is behind the one that the client last used.
const SETTLING_TIME: Duration = Duration::from_millis(1_500);
const FAUCET_ATTEMPTS: usize = 5;

pub(crate) struct Replica {
    application: Application,
    engine: Engine,
    pulse: watch::Receiver<Pulse>,
    /// Held while the faucet takes a nonce and hands its transaction to the engine.
    signing: tokio::sync::Mutex<()>,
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
        Ok(Self { application, engine, pulse: listening, signing: tokio::sync::Mutex::new(()) })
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

    /// Signs with this validator's own key. Calls at the same time take consecutive nonces.
    pub(crate) async fn send(&self, key: &Key, action: Action) -> Result<TxReport, Error> {
        for _ in 0..FAUCET_ATTEMPTS {
            let (application, engine, signer, action) =
                (self.application.clone(), self.engine.clone(), key.clone(), action.clone());
            let turn = self.signing.lock().await;
            let verified = blocking(move || {
                let verified = application.sign_next(&signer, action)?;
                engine.broadcast_and_check(verified.signed());
                Ok(verified)
            });
            let verified = verified.await?;
            drop(turn);
            match only(self.submit(vec![verified]).await) {
                Err(why) if matches!(why.code(), "bad_nonce" | "expired") => {}
                // Sending again would sign a second payment, which could land beside this one.
                Err(why) if why.code() == "pending" => {
                    return Err(Error::unavailable(
                        "undecided",
                        "the validators have not decided on the payment yet: check the balance later",
                    ));
                }
                result => return result,
            }
        }
        Err(Error::busy())
    }
}

/// How many clients wait for a transaction, and its latest refusal.
type Watch = (usize, Option<Error>);

#[derive(Clone, Default)]
struct Watchlist(Arc<Mutex<HashMap<Hash, Watch>>>);

impl Watchlist {
    fn entries(&self) -> MutexGuard<'_, HashMap<Hash, Watch>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes the engine's latest verdict, if anyone is waiting for it.
    fn note(&self, tx: Hash, refusal: Option<Error>) {
        self.entries().entry(tx).and_modify(|(_, latest)| *latest = refusal);
    }
}

/// One transaction on its way through consensus.
struct Wait {
    verified: Verified,
    watchlist: Watchlist,
    /// When, and at what height, it was first seen refused.
    refused_since: Option<(Instant, u64)>,
    result: Option<Result<TxReport, Error>>,
}

impl Wait {
    fn new(verified: Verified, application: &Application) -> Self {
        let watchlist = application.watchlist();
        watchlist.entries().entry(verified.hash()).or_default().0 += 1;
        Self { verified, watchlist, refused_since: None, result: None }
    }

    fn poll(&mut self, application: &Application, engine: &Engine) {
        let (tx, height) = (self.verified.hash(), application.height());
        let refusal = self.watchlist.entries().get(&tx).and_then(|(_, refusal)| refusal.clone());
        self.refused_since =
            refusal.as_ref().and(self.refused_since.or(Some((Instant::now(), height))));
        let settled = self
            .refused_since
            .is_some_and(|(since, at)| height > at && since.elapsed() >= SETTLING_TIME);
        self.result = application.receipt(tx).transpose().or_else(|| match refusal {
            Some(busy @ Error::Unavailable(_)) => Some(Err(busy)),
            Some(refusal) if settled && engine.is_in_step() => Some(Err(refusal)),
            _ => None,
        });
        if self.result.is_none() {
            engine.broadcast(self.verified.signed());
        }
    }
}

impl Drop for Wait {
    fn drop(&mut self) {
        let (mut entries, tx) = (self.watchlist.entries(), self.verified.hash());
        entries.entry(tx).and_modify(|(waiting, _)| *waiting -= 1);
        if entries.get(&tx).is_some_and(|(waiting, _)| *waiting == 0) {
            entries.remove(&tx);
        }
    }
}

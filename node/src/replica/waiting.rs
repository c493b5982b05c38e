//! Following a client's transaction until it is committed, or refused for sure.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use rps_contract::Hash;
use rps_simulator::Verified;

use super::application::Application;
use super::engine::Engine;
use crate::Error;
use crate::reports::TxReport;

/// A refusal is final once it has been made again at a greater height, and this much later. Until
/// then it may only mean that this validator is behind the one that the client last used.
const SETTLING_TIME: Duration = Duration::from_millis(500);

/// What CheckTx has said of each transaction that a client waits for.
#[derive(Clone, Default)]
pub(super) struct Watchlist(Arc<Mutex<HashMap<Hash, Watch>>>);

#[derive(Default)]
struct Watch {
    clients: usize,
    refused: Option<Refused>,
}

/// An unbroken run of refusals.
#[derive(Clone)]
struct Refused {
    first_at: Instant,
    first_height: u64,
    latest: Error,
    is_settled: bool,
}

impl Watchlist {
    fn entries(&self) -> MutexGuard<'_, HashMap<Hash, Watch>> {
        crate::lock(&self.0)
    }

    /// Notes a verdict that was reached at `height`, if anyone is waiting for it.
    pub(super) fn note(&self, tx: Hash, height: u64, refusal: Option<Error>) {
        let mut entries = self.entries();
        let Some(watch) = entries.get_mut(&tx) else { return };
        let earlier = watch.refused.take().map(|refused| (refused.first_at, refused.first_height));
        let (first_at, first_height) = earlier.unwrap_or((Instant::now(), height));
        let is_settled = height > first_height && first_at.elapsed() >= SETTLING_TIME;
        watch.refused =
            refusal.map(|latest| Refused { first_at, first_height, latest, is_settled });
    }
}

/// One transaction on its way through consensus.
pub(super) struct Wait {
    verified: Verified,
    watchlist: Watchlist,
    pub(super) result: Option<Result<TxReport, Error>>,
}

impl Wait {
    pub(super) fn new(verified: Verified, application: &Application) -> Self {
        let watchlist = application.watchlist();
        watchlist.entries().entry(verified.hash()).or_default().clients += 1;
        Self { verified, watchlist, result: None }
    }

    /// Offers the transaction to the engine again, unless it has landed, and looks for its end.
    pub(super) fn poll(&mut self, application: &Application, engine: &Engine) {
        let tx = self.verified.hash();
        let refused = || self.watchlist.entries().get(&tx).and_then(|watch| watch.refused.clone());
        self.result = application.receipt(tx).transpose();
        if self.result.is_some() {
            return;
        }
        match refused() {
            None => return engine.broadcast(self.verified.signed()),
            // Waiting for the new verdict saves the client a block.
            Some(_) => engine.broadcast_and_check(self.verified.signed()),
        }
        let is_final = |refused: &Refused| {
            refused.latest.is_transient() || (refused.is_settled && engine.is_in_step())
        };
        // It may have been refused because it has just landed.
        let refusal = refused().filter(is_final).map(|refused| Err(refused.latest));
        self.result = application.receipt(tx).transpose().or(refusal);
    }
}

impl Drop for Wait {
    fn drop(&mut self) {
        let (mut entries, tx) = (self.watchlist.entries(), self.verified.hash());
        entries.entry(tx).and_modify(|watch| watch.clients -= 1);
        if entries.get(&tx).is_some_and(|watch| watch.clients == 0) {
            entries.remove(&tx);
        }
    }
}

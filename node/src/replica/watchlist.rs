//! What the mempool has said of each transaction that a client waits for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use rps_contract::Hash;

use crate::Error;

/// A refusal is final once it has been made again at a greater height, and this much later. Until
/// then it may only mean that this validator is behind the one that the client last used.
const SETTLING_TIME: Duration = Duration::from_millis(500);

#[derive(Clone, Default)]
pub(super) struct Watchlist(Arc<Mutex<HashMap<Hash, Watch>>>);

#[derive(Default)]
struct Watch {
    clients: usize,
    refused: Option<Refused>,
}

/// An unbroken run of refusals.
#[derive(Clone)]
pub(super) struct Refused {
    first_at: Instant,
    first_height: u64,
    pub(super) latest: Error,
    pub(super) is_settled: bool,
}

impl Watchlist {
    fn entries(&self) -> MutexGuard<'_, HashMap<Hash, Watch>> {
        crate::lock(&self.0)
    }

    pub(super) fn watch(&self, tx: Hash) {
        self.entries().entry(tx).or_default().clients += 1;
    }

    pub(super) fn unwatch(&self, tx: Hash) {
        let mut entries = self.entries();
        entries.entry(tx).and_modify(|watch| watch.clients -= 1);
        if entries.get(&tx).is_some_and(|watch| watch.clients == 0) {
            entries.remove(&tx);
        }
    }

    pub(super) fn is_watched(&self, tx: Hash) -> bool {
        self.entries().contains_key(&tx)
    }

    pub(super) fn refusal(&self, tx: Hash) -> Option<Refused> {
        self.entries().get(&tx)?.refused.clone()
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

pub(super) fn pending() -> Error {
    Error::unavailable(
        "pending",
        "the validators have not decided yet: send the same request again",
    )
}

//! What the mempool has said of each transaction that a client waits for.

use std::collections::HashMap;
use std::time::Instant;

use parking_lot::{Mutex, MutexGuard};
use rps_client::{Code, Error};
use rps_contract::Hash;
use rps_simulator::Verified;

#[derive(Default)]
pub(super) struct Watchlist(Mutex<HashMap<Hash, Watch>>);

struct Watch {
    clients: usize,
    verified: Verified,
    latest: Option<Check>,
}

/// One verdict of the mempool.
#[derive(Clone)]
pub(super) struct Check {
    pub(super) at: Instant,
    pub(super) height: u64,
    pub(super) refusal: Option<Error>,
}

impl Watchlist {
    fn entries(&self) -> MutexGuard<'_, HashMap<Hash, Watch>> {
        self.0.lock()
    }

    pub(super) fn watch(&self, verified: &Verified) {
        let new = || Watch { clients: 0, verified: verified.clone(), latest: None };
        self.entries().entry(verified.hash()).or_insert_with(new).clients += 1;
    }

    pub(super) fn unwatch(&self, tx: Hash) {
        let mut entries = self.entries();
        entries.entry(tx).and_modify(|watch| watch.clients -= 1);
        if entries.get(&tx).is_some_and(|watch| watch.clients == 0) {
            entries.remove(&tx);
        }
    }

    pub(super) fn verified(&self, tx: Hash) -> Option<Verified> {
        Some(self.entries().get(&tx)?.verified.clone())
    }

    pub(super) fn latest(&self, tx: Hash) -> Option<Check> {
        self.entries().get(&tx)?.latest.clone()
    }

    /// Notes a verdict that was reached at `height`, if anyone is waiting for it.
    pub(super) fn note(&self, tx: Hash, height: u64, refusal: Option<Error>) {
        let check = Check { at: Instant::now(), height, refusal };
        self.entries().entry(tx).and_modify(|watch| watch.latest = Some(check));
    }
}

pub(super) fn pending() -> Error {
    Error::new(Code::Pending, "the validators have not decided yet: send the same request again")
}

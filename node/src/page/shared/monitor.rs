//! Knowing whether the ledger answers, and what it last said, so that no page waits for it or is
//! lost with it.

use std::any::Any;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use quick_cache::sync::Cache;
use rps_client::{Code, Error, Ledger};

use rps_client::reports::Status;

/// A ledger that is well answers every second; several nodes, of which one hangs, every three.
const LONGEST_SILENCE: Duration = Duration::from_millis(3_500);
const PAUSE: Duration = Duration::from_millis(50);
const READS_REMEMBERED: usize = 2_048;

pub(crate) struct Lookout {
    latest: Mutex<Sighting>,
    reads: Cache<String, Arc<dyn Any + Send + Sync>>,
}

struct Sighting {
    status: Option<Status>,
    at: Instant,
    failure: Option<Error>,
}

impl Lookout {
    /// Watches on a thread of its own, until it is dropped.
    pub(crate) fn start(ledger: Arc<dyn Ledger>) -> Result<Arc<Self>, Error> {
        let latest = Sighting { status: None, at: Instant::now(), failure: None };
        let lookout =
            Arc::new(Self { latest: Mutex::new(latest), reads: Cache::new(READS_REMEMBERED) });
        let (watched, mut height) = (Arc::downgrade(&lookout), None);
        thread::Builder::new().name("lookout".into()).spawn(move || {
            loop {
                let status =
                    height.map_or_else(|| ledger.status(), |height| ledger.status_after(height));
                let Some(lookout) = watched.upgrade() else { return };
                height = status.as_ref().ok().map(|status| status.height);
                lookout.note(status);
                thread::sleep(PAUSE);
            }
        })?;
        Ok(lookout)
    }

    fn note(&self, status: Result<Status, Error>) {
        let mut latest = self.latest.lock();
        match status {
            Ok(status) => {
                *latest = Sighting { status: Some(status), at: Instant::now(), failure: None }
            }
            Err(why) => latest.failure = Some(why),
        }
    }

    /// Why the ledger cannot be read now.
    pub(crate) fn outage(&self) -> Option<Error> {
        let latest = self.latest.lock();
        let is_silent = latest.at.elapsed() > LONGEST_SILENCE;
        latest
            .failure
            .clone()
            .or(is_silent.then(|| Error::new(Code::Network, "the ledger is not answering")))
    }

    /// The last status, and how old it is.
    pub(crate) fn status(&self) -> Option<(Status, Duration)> {
        let latest = self.latest.lock();
        Some((latest.status.clone()?, latest.at.elapsed()))
    }

    pub(crate) fn remember<T: Send + Sync + 'static>(&self, key: String, value: T) {
        self.reads.insert(key, Arc::new(value));
    }

    pub(crate) fn recall<T: Clone + 'static>(&self, key: &str) -> Option<T> {
        self.reads.get(key)?.downcast_ref().cloned()
    }
}

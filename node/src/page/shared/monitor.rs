//! Tracking whether the ledger answers and caching what it last said, so that in an outage a screen
//! neither waits nor goes blank.

use std::any::Any;
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use quick_cache::sync::Cache;
use rps_client::reports::Status;
use rps_client::{Code, Error, Ledger};

/// No status for this long is an outage. A healthy ledger answers every second, and several nodes
/// of which one hangs answer every three.
const OUTAGE_TIMEOUT: Duration = Duration::from_millis(3_500);
const PAUSE_BETWEEN_POLLS: Duration = Duration::from_millis(50);
const MAX_CACHED_READS: usize = 2_048;

pub(crate) struct LedgerMonitor {
    state: Mutex<PollState>,
    cached_reads: Cache<String, Arc<dyn Any + Send + Sync>>,
}

struct PollState {
    last_status: Option<Status>,
    /// When the last status arrived or, before the first, when the monitor started.
    updated_at: Instant,
    /// Set if the latest poll failed.
    error: Option<Error>,
}

/// The latest status that the ledger gave.
pub(crate) struct LastStatus {
    pub(crate) status: Status,
    pub(crate) age: Duration,
}

impl LedgerMonitor {
    /// Polls `ledger` on a thread of its own, until the monitor is dropped.
    pub(crate) fn start(ledger: Arc<dyn Ledger>) -> Result<Arc<Self>, Error> {
        let state = PollState { last_status: None, updated_at: Instant::now(), error: None };
        let monitor =
            Arc::new(Self { state: Mutex::new(state), cached_reads: Cache::new(MAX_CACHED_READS) });
        let weak_monitor = Arc::downgrade(&monitor);
        thread::Builder::new()
            .name("ledger-monitor".into())
            .spawn(move || poll_until_dropped(&*ledger, &weak_monitor))?;
        Ok(monitor)
    }

    fn record_poll(&self, result: Result<Status, Error>) {
        let mut state = self.state.lock();
        match result {
            Ok(status) => {
                *state = PollState {
                    last_status: Some(status),
                    updated_at: Instant::now(),
                    error: None,
                };
            }
            Err(error) => state.error = Some(error),
        }
    }

    /// Why the ledger cannot be read, or `None` if it can.
    pub(crate) fn outage(&self) -> Option<Error> {
        let state = self.state.lock();
        if let Some(error) = &state.error {
            return Some(error.clone());
        }
        if state.updated_at.elapsed() > OUTAGE_TIMEOUT {
            return Some(Error::new(Code::Network, "the ledger is not answering"));
        }
        None
    }

    pub(crate) fn last_status(&self) -> Option<LastStatus> {
        let state = self.state.lock();
        let status = state.last_status.clone()?;
        Some(LastStatus { status, age: state.updated_at.elapsed() })
    }

    /// Keeps the result of a read, to be shown in an outage.
    pub(crate) fn cache_read<T: Send + Sync + 'static>(&self, key: String, value: T) {
        self.cached_reads.insert(key, Arc::new(value));
    }

    pub(crate) fn cached_read<T: Clone + 'static>(&self, key: &str) -> Option<T> {
        self.cached_reads.get(key)?.downcast_ref().cloned()
    }
}

fn poll_until_dropped(ledger: &dyn Ledger, monitor: &Weak<LedgerMonitor>) {
    let mut known_height = None;
    loop {
        let result = match known_height {
            Some(height) => ledger.status_after(height),
            None => ledger.status(),
        };
        let Some(monitor) = monitor.upgrade() else { return };
        known_height = result.as_ref().ok().map(|status| status.height);
        monitor.record_poll(result);
        thread::sleep(PAUSE_BETWEEN_POLLS);
    }
}

//! Who keeps a connection when there are more clients than places.
//!
//! A newcomer may be a player with a deadline, so nobody waits for long: in a crowd each connection
//! ends with its reply, and with no place left the one that has been quiet longest is closed.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

const MAX_CONNECTIONS: u64 = 900;
/// Open files that are kept for the database, the engine and the process itself.
const OTHER_FILES: u64 = 100;
/// Every connection gets this long for each request, however great the crowd.
const LEAST_STAY: Duration = Duration::from_millis(250);

pub(crate) struct Places {
    pub(crate) count: usize,
    free: Arc<Semaphore>,
    /// The connections that may be closed, with the time of each one's latest request.
    closable: Mutex<HashMap<u64, (Instant, Arc<Notify>)>>,
    next_id: AtomicU64,
    cut_short: AtomicU64,
}

pub(super) struct Place {
    places: Arc<Places>,
    id: u64,
    pub(super) closing: Arc<Notify>,
    _permit: OwnedSemaphorePermit,
}

impl Places {
    /// As many as the process may open files for.
    pub(crate) fn new() -> Arc<Self> {
        #[cfg(unix)]
        let files = rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
        #[cfg(not(unix))]
        let files = None::<u64>;
        let spare = files.unwrap_or(u64::MAX).saturating_sub(OTHER_FILES);
        let count = spare.clamp(4, MAX_CONNECTIONS) as usize;
        let (closable, next_id, cut_short) = Default::default();
        let free = Arc::new(Semaphore::new(count));
        Arc::new(Self { count, free, closable, next_id, cut_short })
    }

    pub(crate) fn taken(&self) -> usize {
        self.count - self.free.available_permits()
    }

    /// How many connections have been closed for want of places.
    pub(crate) fn cut_short(&self) -> u64 {
        self.cut_short.load(Ordering::Relaxed)
    }

    pub(super) async fn take(self: &Arc<Self>) -> Place {
        loop {
            if self.taken() == self.count {
                self.close_quietest();
            }
            let free = timeout(LEAST_STAY / 10, Arc::clone(&self.free).acquire_owned());
            let Ok(Ok(permit)) = free.await else { continue };
            let (id, closing) = (self.next_id.fetch_add(1, Ordering::Relaxed), Arc::default());
            self.closable.lock().insert(id, (Instant::now(), Arc::clone(&closing)));
            return Place { places: Arc::clone(self), id, closing, _permit: permit };
        }
    }

    fn close_quietest(&self) {
        let mut closable = self.closable.lock();
        let quietest = closable.iter().map(|(&id, &(since, _))| (since, id)).min();
        let quietest = quietest.filter(|(since, _)| since.elapsed() >= LEAST_STAY);
        if let Some((_, closing)) = quietest.and_then(|(_, id)| closable.remove(&id)) {
            self.cut_short.fetch_add(1, Ordering::Relaxed);
            closing.notify_one();
        }
    }
}

impl Place {
    pub(super) fn note_request(&self) {
        self.places.closable.lock().entry(self.id).and_modify(|(since, _)| *since = Instant::now());
    }

    /// Whether the connection must end with this reply. A stream has a limit of its own, and keeps
    /// its place for as long as it lasts.
    pub(super) fn ends_with_reply(&self, is_stream: bool) -> bool {
        if is_stream {
            self.places.closable.lock().remove(&self.id);
            return true;
        }
        let is_crowded = 4 * self.places.taken() > 3 * self.places.count;
        self.places.cut_short.fetch_add(is_crowded.into(), Ordering::Relaxed);
        is_crowded
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.places.closable.lock().remove(&self.id);
    }
}

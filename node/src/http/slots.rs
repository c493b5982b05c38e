//! The limit on open connections, each of which holds one slot.
//!
//! A new client may be a player with a deadline, so it must never wait long for a slot. When most
//! slots are taken, each connection is closed after its response. When all are taken, the one that
//! has been idle longest is evicted.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

const MIN_CONNECTIONS: u64 = 4;
const MAX_CONNECTIONS: u64 = 900;
/// File descriptors that are kept for the database, the consensus engine and the process itself.
const RESERVED_FILES: u64 = 100;
/// A connection is safe from eviction for this long after each request, however many clients wait.
const MIN_IDLE_TIME: Duration = Duration::from_millis(250);
/// How often a client that waits for a slot tries again to evict another.
const EVICTION_RETRY_INTERVAL: Duration = Duration::from_millis(25);

/// The connection slots of one listener.
pub(crate) struct ConnectionSlots {
    capacity: usize,
    free: Arc<Semaphore>,
    /// The connections that may be evicted, by the id of their slot.
    evictable: Mutex<HashMap<u64, EvictableConnection>>,
    next_id: AtomicU64,
    early_closes: AtomicU64,
}

struct EvictableConnection {
    /// When its latest request came or, before the first, when it got its slot.
    last_active: Instant,
    close_signal: Arc<Notify>,
}

/// One connection's slot. Dropping it frees the slot.
pub(super) struct ConnectionSlot {
    pool: Arc<ConnectionSlots>,
    id: u64,
    /// Notified when the connection is evicted, and must close.
    pub(super) close_signal: Arc<Notify>,
    _permit: OwnedSemaphorePermit,
}

impl ConnectionSlots {
    /// As many slots as the process's limit on open files allows, up to [`MAX_CONNECTIONS`].
    pub(crate) fn new() -> Arc<Self> {
        #[cfg(unix)]
        let file_limit = rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
        #[cfg(not(unix))]
        let file_limit = None::<u64>;
        let spare_files = file_limit.unwrap_or(u64::MAX).saturating_sub(RESERVED_FILES);
        let capacity = spare_files.clamp(MIN_CONNECTIONS, MAX_CONNECTIONS) as usize;
        Arc::new(Self {
            capacity,
            free: Arc::new(Semaphore::new(capacity)),
            evictable: Mutex::default(),
            next_id: AtomicU64::new(0),
            early_closes: AtomicU64::new(0),
        })
    }

    /// How many connections may be open at once.
    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    /// How many connections are open.
    pub(crate) fn used(&self) -> usize {
        self.capacity - self.free.available_permits()
    }

    /// Whether more than three quarters of the slots are taken.
    pub(super) fn is_nearly_full(&self) -> bool {
        4 * self.used() > 3 * self.capacity
    }

    /// How many connections have been closed to make room for others.
    pub(crate) fn early_closes(&self) -> u64 {
        self.early_closes.load(Ordering::Relaxed)
    }

    /// Counts one more connection as closed to make room.
    pub(super) fn count_early_close(&self) {
        self.early_closes.fetch_add(1, Ordering::Relaxed);
    }

    /// Waits for a slot, and evicts another connection if none is free.
    pub(super) async fn acquire(self: &Arc<Self>) -> ConnectionSlot {
        let permit = loop {
            if self.used() == self.capacity {
                self.evict_longest_idle();
            }
            let next_free = Arc::clone(&self.free).acquire_owned();
            if let Ok(Ok(permit)) = timeout(EVICTION_RETRY_INTERVAL, next_free).await {
                break permit;
            }
        };
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let close_signal = Arc::new(Notify::new());
        let connection = EvictableConnection {
            last_active: Instant::now(),
            close_signal: Arc::clone(&close_signal),
        };
        self.evictable.lock().insert(id, connection);
        ConnectionSlot { pool: Arc::clone(self), id, close_signal, _permit: permit }
    }

    fn evict_longest_idle(&self) {
        let mut evictable = self.evictable.lock();
        let longest_idle =
            evictable.iter().min_by_key(|&(&id, connection)| (connection.last_active, id));
        let Some((&id, connection)) = longest_idle else { return };
        if connection.last_active.elapsed() < MIN_IDLE_TIME {
            return;
        }
        self.count_early_close();
        connection.close_signal.notify_one();
        evictable.remove(&id);
    }
}

impl ConnectionSlot {
    /// All the slots of the listener that this one belongs to.
    pub(super) fn pool(&self) -> &ConnectionSlots {
        &self.pool
    }

    /// Restarts the connection's idle time.
    pub(super) fn record_request(&self) {
        if let Some(connection) = self.pool.evictable.lock().get_mut(&self.id) {
            connection.last_active = Instant::now();
        }
    }

    /// Lets the connection keep this slot until it ends by itself.
    pub(super) fn exempt_from_eviction(&self) {
        self.pool.evictable.lock().remove(&self.id);
    }
}

impl Drop for ConnectionSlot {
    fn drop(&mut self) {
        self.pool.evictable.lock().remove(&self.id);
    }
}

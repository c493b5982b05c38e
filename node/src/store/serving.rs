//! What a ledger needs when a node keeps it open for months: connections of its own for each job, a
//! report of slow writes, and a write-ahead log that stays small.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rps_client::Error;
use rps_contract::format_duration;
use rusqlite::TransactionBehavior;

use super::database::OrStorage;
use super::lifecycle::DATABASE;
use super::{Database, LocalLedger};

/// A write that has taken this long makes the node unhealthy.
const SLOW_WRITE: Duration = Duration::from_secs(2);
/// The longest that SQLite can be told to wait, which is 24 days.
const MAX_BUSY_TIMEOUT: Duration = Duration::from_millis(i32::MAX as u64);
/// The block writer checkpoints only past 8,000 pages, which is 32 MB. A large block writes
/// thousands of pages, and the next writes many of them again.
const CHECKPOINT_RARELY: &str = "PRAGMA wal_autocheckpoint = 8000";
/// Every write empties the readers' caches, so those are small.
const SMALL_CACHE: &str = "PRAGMA cache_size = -2048";
const MAX_BUSY_WAL_BYTES: u64 = 48 << 20;
const MAX_IDLE_WAL_BYTES: u64 = 4 << 20;
/// How long a checkpoint may hold up writers, while it waits for readers to leave the write-ahead
/// log.
const CHECKPOINT_TIMEOUT: Duration = Duration::from_millis(100);

/// The write that is under way.
#[derive(Clone, Copy)]
pub(super) struct CurrentWrite {
    /// When it began to wait for the write lock, or once it has that, when it got it.
    since: Instant,
    has_lock: bool,
}

#[derive(Default)]
pub(crate) struct DiskUsage {
    pub(crate) database_bytes: u64,
    pub(crate) wal_bytes: u64,
    pub(crate) free_bytes: Option<u64>,
}

impl LocalLedger {
    /// The same ledger for the thread that writes blocks, which waits for the write lock without
    /// end.
    pub(crate) fn reopen_for_block_writer(&self) -> Result<Self, Error> {
        self.reopen_with(1, |db| {
            db.connection.busy_timeout(MAX_BUSY_TIMEOUT).or_storage(&db.path)?;
            db.run(CHECKPOINT_RARELY)
        })
    }

    /// The same ledger and clock, on `count` connections of its own.
    pub(crate) fn reopen(&self, count: usize) -> Result<Self, Error> {
        self.reopen_with(count, |db| db.run(SMALL_CACHE))
    }

    fn reopen_with(
        &self,
        count: usize,
        configure: impl Fn(&Database) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let path = self.home()?.join(DATABASE);
        let mut connections = Vec::with_capacity(count);
        for _ in 0..count {
            let db = Database::open(&path)?;
            configure(&db)?;
            connections.push(db);
        }
        let served_ms = Arc::clone(&self.served_ms);
        Ok(Self { served_ms, ..Self::new(self.home.clone(), connections) })
    }

    /// Runs a write on `db`, and records its progress for [`Self::write_trouble`].
    pub(super) fn write_on<T>(
        &self,
        db: &Database,
        job: impl FnOnce(&Database) -> Result<T, Error>,
    ) -> Result<T, Error> {
        *self.current_write.lock() = Some(CurrentWrite { since: Instant::now(), has_lock: false });
        let result = db.transact(TransactionBehavior::Immediate, |db| {
            *self.current_write.lock() =
                Some(CurrentWrite { since: Instant::now(), has_lock: true });
            job(db)
        });
        *self.current_write.lock() = None;
        result
    }

    /// What holds up the write that is under way, if that has lasted too long.
    pub(crate) fn write_trouble(&self) -> Option<String> {
        let write = (*self.current_write.lock())?;
        let elapsed = write.since.elapsed();
        if elapsed < SLOW_WRITE {
            return None;
        }
        let elapsed = format_duration(elapsed.as_secs() * 1_000);
        if write.has_lock {
            return Some(format!("writing one block has taken {elapsed}: check the disk"));
        }
        Some(format!(
            "another process has held the ledger's write lock for {elapsed}: \
             resume or end any suspended `rps` command on the node's home"
        ))
    }

    /// The sizes of the ledger's files, and the room left beside them.
    pub(crate) fn disk_usage(&self) -> DiskUsage {
        let Some(home) = &self.home else { return DiskUsage::default() };
        let database = home.join(DATABASE);
        let size = |path: &Path| fs::metadata(path).map_or(0, |file| file.len());
        DiskUsage {
            database_bytes: size(&database),
            wal_bytes: size(&database.with_extension("db-wal")),
            free_bytes: free_bytes(&database),
        }
    }

    /// Copies the write-ahead log into the database if there are new blocks, and empties it if it
    /// is large. SQLite never shrinks it by itself, and cannot reuse it while readers overlap
    /// without a gap.
    pub(crate) fn checkpoint(&self, has_new_blocks: bool) -> Result<(), Error> {
        let db = self.connection()?;
        let max_bytes = if has_new_blocks { MAX_BUSY_WAL_BYTES } else { MAX_IDLE_WAL_BYTES };
        let is_large = self.disk_usage().wal_bytes > max_bytes;
        db.connection.busy_timeout(CHECKPOINT_TIMEOUT).or_storage(&db.path)?;
        if has_new_blocks || is_large {
            db.run("PRAGMA wal_checkpoint(PASSIVE)")?;
        }
        if is_large {
            db.run("PRAGMA wal_checkpoint(TRUNCATE)")?;
        }
        Ok(())
    }
}

#[cfg(unix)]
fn free_bytes(path: &Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(path).ok()?;
    Some(disk.f_bavail.saturating_mul(disk.f_frsize))
}

#[cfg(not(unix))]
fn free_bytes(_: &Path) -> Option<u64> {
    None
}

//! What a ledger needs when a node keeps it open for months.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rps_client::Error;

use super::database::OrStorage;
use super::lifecycle::DATABASE;
use super::{Database, LocalLedger};

/// A write that has taken so long is trouble.
const SLOW_WRITE: Duration = Duration::from_secs(2);
/// The longest that SQLite can be told to wait, which is 24 days.
const FOR_EVER: Duration = Duration::from_millis(i32::MAX as u64);
/// A maker of blocks folds the write-ahead log in itself only past 32 MB. A large block writes
/// thousands of pages, and the next writes many of them again.
const FOLD_RARELY: &str = "PRAGMA wal_autocheckpoint = 8000";
const MAX_BUSY_WAL_BYTES: u64 = 48 << 20;
const MAX_IDLE_WAL_BYTES: u64 = 4 << 20;
/// How long writers may be held up for readers to leave the write-ahead log.
const TIME_TO_TRIM: Duration = Duration::from_millis(100);

/// The write that is under way.
#[derive(Clone, Copy)]
pub(super) struct Writing {
    since: Instant,
    has_lock: bool,
}

pub(crate) struct Disk {
    pub(crate) database_bytes: u64,
    pub(crate) wal_bytes: u64,
    pub(crate) free_bytes: Option<u64>,
}

impl LocalLedger {
    /// The same ledger for a maker of blocks, who outwaits any other holder of the write lock.
    pub(crate) fn reopen_to_write(&self) -> Result<Self, Error> {
        self.reopen_with(1, |db| db.0.busy_timeout(FOR_EVER).or_storage().and(db.run(FOLD_RARELY)))
    }

    /// The same ledger and clock, on so many connections of its own. Every write empties their
    /// caches, so those are small.
    pub(crate) fn reopen(&self, connections: usize) -> Result<Self, Error> {
        self.reopen_with(connections, |db| db.run("PRAGMA cache_size = -2048"))
    }

    fn reopen_with(
        &self,
        connections: usize,
        prepare: impl Fn(&Database) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let open = |_| Database::open(&self.path()).and_then(|db| prepare(&db).map(|()| db));
        let connections = (0..connections).map(open).collect::<Result<_, _>>()?;
        let served_ms = Arc::clone(&self.served_ms);
        Ok(Self { served_ms, ..Self::new(self.home.clone(), connections) })
    }

    fn path(&self) -> PathBuf {
        self.home.clone().unwrap_or_default().join(DATABASE)
    }

    /// Runs a write on `db`, and keeps [`Self::write_trouble`] told of it.
    pub(super) fn write_on<T>(
        &self,
        db: &Database,
        job: impl FnOnce(&Database) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let note = |has_lock| {
            *self.writing.lock() = Some(Writing { since: Instant::now(), has_lock });
        };
        note(false);
        let written = db.transact(rusqlite::TransactionBehavior::Immediate, |db| {
            note(true);
            job(db)
        });
        *self.writing.lock() = None;
        written
    }

    /// What holds up the write that is under way, if that has lasted too long.
    pub(crate) fn write_trouble(&self) -> Option<String> {
        let Writing { since, has_lock } = (*self.writing.lock())?;
        let seconds = Some(since.elapsed()).filter(|&waited| waited >= SLOW_WRITE)?.as_secs();
        Some(match has_lock {
            true => format!("the disk has taken {seconds} s over one block"),
            false => format!(
                "another process has held the ledger's write lock for {seconds} s: \
                 resume or end any suspended `rps` command on the node's home"
            ),
        })
    }

    pub(crate) fn disk(&self) -> Disk {
        let database = self.path();
        let size = |path: &Path| fs::metadata(path).map_or(0, |file| file.len());
        #[cfg(unix)]
        let free_bytes = rustix::fs::statvfs(&database)
            .ok()
            .map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize));
        #[cfg(not(unix))]
        let free_bytes = None;
        let wal_bytes = size(&database.with_extension("db-wal"));
        Disk { database_bytes: size(&database), wal_bytes, free_bytes }
    }

    /// Folds the write-ahead log into the database if it `has_news`, and empties it if it is large.
    /// SQLite never shrinks it unasked, and cannot reuse it while readers overlap without a gap.
    pub(crate) fn checkpoint(&self, has_news: bool) -> Result<(), Error> {
        let max_bytes = if has_news { MAX_BUSY_WAL_BYTES } else { MAX_IDLE_WAL_BYTES };
        let (db, is_large) = (self.connection()?, self.disk().wal_bytes > max_bytes);
        db.0.busy_timeout(TIME_TO_TRIM).or_storage()?;
        if has_news || is_large {
            db.run("PRAGMA wal_checkpoint(PASSIVE)")?;
        }
        if is_large { db.run("PRAGMA wal_checkpoint(TRUNCATE)") } else { Ok(()) }
    }
}

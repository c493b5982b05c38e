//! The lock that a command holds while it sends with a key: one file for each key, in `turns/`.
//!
//! The file also holds the last nonce that the key used on a node. The lock is best-effort, and
//! sending without it is safe: at worst a transaction is refused.

use std::fs::{File, TryLockError};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use rps_contract::Address;

const POLL_INTERVAL: Duration = Duration::from_millis(2);

/// The folder of a home's send locks.
#[derive(Clone)]
pub(crate) struct SendLocks {
    folder: PathBuf,
}

impl SendLocks {
    pub(crate) fn new(home: &Path) -> Self {
        Self { folder: home.join("turns") }
    }

    /// Opens the key's file and waits for its lock. After `timeout` the file is returned unlocked.
    /// `None` means that it cannot be opened.
    pub(crate) fn acquire(&self, address: Address, timeout: Duration) -> Option<SendLock> {
        rps_node::fs::create_folder(&self.folder).ok()?;
        let path = self.folder.join(address.to_string());
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(path).ok()?;
        let start = Instant::now();
        while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && start.elapsed() < timeout
        {
            thread::sleep(POLL_INTERVAL);
        }
        Some(SendLock { file })
    }
}

/// One key's lock. Dropping it releases the lock.
pub(crate) struct SendLock {
    file: File,
}

impl SendLock {
    /// The nonce that was last recorded, if that was less than `max_age` ago.
    pub(crate) fn recent_nonce(&mut self, max_age: Duration) -> Option<u64> {
        let modified = self.file.metadata().ok()?.modified().ok()?;
        let age = modified.elapsed().ok()?;
        let mut bytes = [0; 8];
        self.file.read_exact(&mut bytes).ok()?;
        (age < max_age).then_some(u64::from_le_bytes(bytes))
    }

    /// Records a used nonce for the next command, and releases the lock.
    pub(crate) fn record_nonce(mut self, nonce: u64) {
        // The transaction has landed, so a failure here must not fail the command.
        if self.file.rewind().is_ok() {
            let _ = self.file.write_all(&nonce.to_le_bytes());
        }
    }
}

//! The ledger time until which this validator keeps the others awake. It is stored, so that a
//! restart does not leave a refused transaction valid.

use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use rps_client::Error;
use serde::{Deserialize, Serialize};

use crate::fs::{self, IfExists, Readers, cannot_use};

const FILE_NAME: &str = "awake.json";
const VERSION: u32 = 1;
/// The time is rounded up to this, so that a flood of refusals costs few writes.
const STEP_MS: u64 = 1_000;

#[derive(Serialize, Deserialize)]
struct AwakeFile {
    version: u32,
    until_ms: u64,
}

pub(super) struct AwakeUntil {
    path: PathBuf,
    until_ms: Mutex<u64>,
}

impl AwakeUntil {
    /// Reads the time that is stored beside the ledger in `ledger_dir`, if any is.
    pub(super) fn open(ledger_dir: &Path) -> Result<Self, Error> {
        let path = ledger_dir.join(FILE_NAME);
        let until_ms = if path.exists() { read(&path)? } else { 0 };
        Ok(Self { path, until_ms: Mutex::new(until_ms) })
    }

    pub(super) fn time_ms(&self) -> u64 {
        *self.until_ms.lock()
    }

    /// Makes the time at least `time_ms`.
    pub(super) fn extend_to(&self, time_ms: u64) -> Result<(), Error> {
        let mut until_ms = self.until_ms.lock();
        if time_ms <= *until_ms {
            return Ok(());
        }
        let file = AwakeFile { version: VERSION, until_ms: time_ms.next_multiple_of(STEP_MS) };
        let bytes = serde_json::to_vec(&file).map_err(Error::storage)?;
        fs::write(&self.path, &bytes, Readers::Anyone, IfExists::Replace)
            .map_err(cannot_use(&self.path))?;
        *until_ms = file.until_ms;
        Ok(())
    }
}

fn read(path: &Path) -> Result<u64, Error> {
    let bytes = std::fs::read(path).map_err(cannot_use(path))?;
    match serde_json::from_slice(&bytes) {
        Ok(AwakeFile { version: VERSION, until_ms }) => Ok(until_ms),
        _ => Err(Error::storage(format!(
            "{} is damaged, or from a later rps: remove it",
            path.display()
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_of_release_0_2_0_opens() {
        let golden = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/golden");
        assert_eq!(AwakeUntil::open(&golden).unwrap().time_ms(), 61_000);
    }
}

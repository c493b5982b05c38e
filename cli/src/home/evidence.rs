//! What nodes have signed for this home: for each node, the block of the last receipt.
//!
//! This file reads and writes `evidence.json`. After each receipt, `recorder` gets a new signed
//! head from every node in the background. `tracker` decides whether that may replace the stored
//! one, and what to warn of if not.

pub(crate) mod recorder;
mod tracker;

use std::path::{Path, PathBuf};

use rps_client::reports::SignedHead;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::home::json_file::{self, JsonFile};
use crate::home::lock;

/// With more nodes than this, the least recently used is forgotten.
const MAX_NODES: usize = 500;
/// How a warning about a node that has changed ends.
pub(crate) const FORGET_HINT: &str = "`rps evidence forget --node URL` accepts that";

/// The latest head that one node has signed. Its public key is the one that the node must keep.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredHead {
    /// The URL at which the node was last reached.
    pub(crate) node: String,
    pub(crate) head: SignedHead,
    /// The same node's signature on another hash for that block.
    pub(crate) contradiction: Option<SignedHead>,
}

#[derive(Default, Serialize, Deserialize)]
struct EvidenceFile {
    heads: Vec<StoredHead>,
}

impl JsonFile for EvidenceFile {
    const VERSION: u32 = 1;
    const KIND: &str = "a home's signed heads";
    const REMEDY: &str = "move it away to start afresh, without what nodes have signed so far";
}

/// A home's `evidence.json`.
#[derive(Clone)]
pub(crate) struct HeadStore {
    path: PathBuf,
}

impl HeadStore {
    pub(crate) fn new(home: &Path) -> Self {
        Self { path: home.join("evidence.json") }
    }

    /// Every stored head, with the most recently used last.
    pub(crate) fn read(&self) -> Result<Vec<StoredHead>> {
        let file: EvidenceFile = json_file::read_or_default(&self.path)?;
        Ok(file.heads)
    }

    /// Reads the heads, applies `change` and writes them back, all under a lock.
    pub(crate) fn update<T>(&self, change: impl FnOnce(&mut Vec<StoredHead>) -> T) -> Result<T> {
        let _lock = lock::acquire(&self.path.with_extension("lock"))?;
        let mut heads = self.read()?;
        let value = change(&mut heads);
        let excess = heads.len().saturating_sub(MAX_NODES);
        heads.drain(..excess);
        json_file::write(&self.path, &EvidenceFile { heads })?;
        Ok(value)
    }

    /// Returns whether `other` contradicts the stored head. The first one that does is stored with
    /// it, as proof that the node has signed two histories.
    pub(crate) fn record_if_contradiction(
        &self,
        stored: &StoredHead,
        other: SignedHead,
    ) -> Result<bool> {
        if !stored.head.contradicts(&other) {
            return Ok(false);
        }
        if stored.contradiction.is_none() {
            self.update(|heads| {
                heads.retain(|head| head != stored);
                heads.push(StoredHead { contradiction: Some(other), ..stored.clone() });
            })?;
        }
        Ok(true)
    }
}

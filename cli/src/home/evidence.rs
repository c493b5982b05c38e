//! What nodes have signed for this home: for each, its pinned key and the head of the last receipt.

mod recorder;

use std::path::{Path, PathBuf};

use rps_client::reports::SignedHead;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::home::stored::{self, Stored};
pub(crate) use recorder::Witness;

/// Past this, the one that has been unused longest is forgotten.
const MAX_NODES: usize = 500;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Kept {
    /// Where the node was last reached.
    pub(crate) node: String,
    pub(crate) head: SignedHead,
    /// The same node's signature on another hash for that block.
    pub(crate) contradiction: Option<SignedHead>,
}

#[derive(Default, Serialize, Deserialize)]
struct Pages {
    heads: Vec<Kept>,
}

impl Stored for Pages {
    const VERSION: u32 = 1;
    const KIND: &str = "a home's signed heads";
    const REMEDY: &str = "move it away to start afresh, without what nodes have signed so far";
}

#[derive(Clone)]
pub(crate) struct Book(PathBuf);

impl Book {
    pub(crate) fn of(home: &Path) -> Self {
        Self(home.join("evidence.json"))
    }

    /// The one used last comes last.
    pub(crate) fn read(&self) -> Result<Vec<Kept>> {
        Ok(stored::read_if_there::<Pages>(&self.0)?.unwrap_or_default().heads)
    }

    /// Changes the book while no other command can.
    pub(crate) fn change<T>(&self, change: impl FnOnce(&mut Vec<Kept>) -> T) -> Result<T> {
        let _lock = stored::take_turn(&self.0.with_extension("lock"))?;
        let mut heads = self.read()?;
        let value = change(&mut heads);
        heads.drain(..heads.len().saturating_sub(MAX_NODES));
        stored::write(&self.0, &Pages { heads }).map(|()| value)
    }

    /// Keeps `again` if it proves that its signer has told two histories, and says whether it does.
    pub(crate) fn confront(&self, kept: &Kept, again: SignedHead) -> Result<bool> {
        let is_proof = kept.head.contradicts(&again);
        if is_proof && kept.contradiction.is_none() {
            self.change(|heads| {
                heads.retain(|other| other != kept);
                heads.push(Kept { contradiction: Some(again), ..kept.clone() });
            })?;
        }
        Ok(is_proof)
    }
}

//! Replacing one node's stored head with a newer one, as long as the node still confirms the old.

use rps_client::reports::SignedHead;
use rps_client::{Arena, Clock, Code, Error, ErrorKind, Ledger, RemoteLedger};

use super::{FORGET_HINT, HeadStore, StoredHead};
use crate::Result;

/// Other commands of this home may change the store while the node is being asked.
const MAX_ATTEMPTS: usize = 5;

/// What a node has done wrong, as the rest of a sentence that starts "the node at URL".
type NodeWarning = String;

/// Keeps the stored head of one node up to date.
pub(super) struct HeadTracker {
    store: HeadStore,
    node: RemoteLedger,
}

impl HeadTracker {
    pub(super) fn new(store: HeadStore, node: RemoteLedger) -> Self {
        Self { store, node }
    }

    pub(super) fn node_name(&self) -> &str {
        self.node.name()
    }

    /// Stores the node's signed head at `height`, unless the old one must stay.
    pub(super) fn record(&self, height: u64) -> Result<Option<NodeWarning>> {
        let new = match self.fetch_head(height) {
            Ok(head) => head,
            Err(error) => return self.check_failure_to_sign(&error),
        };
        for _ in 0..MAX_ATTEMPTS {
            let heads = self.store.read()?;
            let old = self.predecessor(&heads, &new);
            if let Some(old) = old {
                match self.check_still_confirmed(old, &new) {
                    Ok(None) => {}
                    Ok(Some(warning)) => return Ok(Some(warning)),
                    Err(error) if error.is_unavailable() => return Ok(None),
                    Err(error) => return Err(error),
                }
                if old.head.height >= new.height {
                    return Ok(None);
                }
            }
            if !self.replace_if_unchanged(old, &new)? {
                continue;
            }
            if old.is_none() && self.is_listed_in(&heads) {
                return Ok(Some("now serves another chain; what it signed before is kept".into()));
            }
            return Ok(None);
        }
        Ok(None)
    }

    fn fetch_head(&self, height: u64) -> Result<SignedHead> {
        match self.node.signed_head(height) {
            // One of several validators may not have the block yet.
            Err(error) if error.is_refused() => {
                self.node.await_block(height.saturating_sub(1))?;
                self.node.signed_head(height)
            }
            result => result,
        }
    }

    /// Warns only if the node used to sign and now declines to. An older node never signed, one
    /// that cannot be reached has declined nothing, and a validator that lacks the block may be
    /// behind.
    fn check_failure_to_sign(&self, error: &Error) -> Result<Option<NodeWarning>> {
        if !self.is_listed_in(&self.store.read()?) {
            return Ok(None);
        }
        let has_declined = matches!(error.kind(), ErrorKind::Usage | ErrorKind::Failed)
            || error.typed_code() == Code::NotANode
            || (error.is_refused() && self.is_standalone());
        if !has_declined {
            return Ok(None);
        }
        Ok(Some("has stopped signing its blocks, so you have no proof of this transaction".into()))
    }

    /// The stored head of the same chain that `new` would replace: the one with its key, or else
    /// with this node's URL. A chain without validators has only one node, whatever its URL.
    fn predecessor<'a>(&self, heads: &'a [StoredHead], new: &SignedHead) -> Option<&'a StoredHead> {
        let same_chain = || heads.iter().filter(|stored| stored.head.chain_id == new.chain_id);
        if let Some(stored) = same_chain().find(|stored| stored.head.public_key == new.public_key) {
            return Some(stored);
        }
        if let Some(stored) = same_chain().find(|stored| stored.node == self.node.name()) {
            return Some(stored);
        }
        let first = same_chain().next()?;
        self.is_standalone().then_some(first)
    }

    /// Has the node sign the old head's block again. A warning means that the old head must stay.
    fn check_still_confirmed(
        &self,
        old: &StoredHead,
        new: &SignedHead,
    ) -> Result<Option<NodeWarning>> {
        let height = old.head.height;
        let signed_again = match self.node.signed_head(height) {
            Ok(head) => head,
            Err(error) if error.is_refused() => {
                return Ok(Some(format!(
                    "no longer has block {height}, which it signed: it may have been restored from a backup. {FORGET_HINT}"
                )));
            }
            Err(error) => return Err(error),
        };
        let is_same_block =
            signed_again.chain_id == old.head.chain_id && signed_again.hash == old.head.hash;

        let is_contradiction = self.store.record_if_contradiction(old, signed_again)?;
        if is_contradiction || old.contradiction.is_some() {
            return Ok(Some(format!(
                "has signed two different blocks at height {height}: `rps evidence save FILE` saves the proof"
            )));
        }
        if new.public_key != old.head.public_key {
            let other_block = if is_same_block {
                String::new()
            } else {
                format!(", and has another block at height {height}")
            };
            return Ok(Some(format!(
                "has changed its key from {} to {}{other_block}. {FORGET_HINT}",
                old.head.public_key, new.public_key
            )));
        }
        if !is_same_block {
            return Ok(Some(format!(
                "does not confirm block {height}, which it signed. {FORGET_HINT}"
            )));
        }
        Ok(None)
    }

    /// Stores `new` in place of `old`. Returns false if another command has changed `old`
    /// meanwhile.
    fn replace_if_unchanged(&self, old: Option<&StoredHead>, new: &SignedHead) -> Result<bool> {
        self.store.update(|heads| {
            if self.predecessor(heads, new) != old {
                return false;
            }
            heads.retain(|stored| Some(stored) != old);
            heads.push(StoredHead {
                node: self.node.name().into(),
                head: new.clone(),
                contradiction: None,
            });
            true
        })
    }

    /// Whether one of `heads` came from this node's URL.
    fn is_listed_in(&self, heads: &[StoredHead]) -> bool {
        heads.iter().any(|stored| stored.node == self.node.name())
    }

    /// Whether the node says that its chain has no validators.
    fn is_standalone(&self) -> bool {
        self.node.status().is_ok_and(|status| status.clock != Clock::Consensus)
    }
}

//! Asking each node to sign for a receipt, on threads of their own, so that no move waits for it.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rps_client::reports::{SignedHead, TxReport};
use rps_client::{Arena, Clock, Code, Error, ErrorKind, Ledger, RemoteLedger};

use super::{Book, Kept};
use crate::Result;
use crate::terminal::output;

/// A bot gets receipts by the hundred, and only the last of each spell is signed for.
const PAUSE: Duration = Duration::from_secs(1);
/// How long a command that is done waits for a slow node.
const TIME_TO_FINISH: Duration = Duration::from_secs(3);
/// Other commands of this home may change the book while a node is being asked.
const TRIES: usize = 5;

pub(crate) struct Witness(Arc<Mutex<Clerks>>);

struct Clerks {
    book: Book,
    /// The nodes, until the first receipt starts a thread for each.
    urls: Vec<String>,
    heights: Vec<Sender<u64>>,
    /// Each is closed when its thread ends.
    endings: Vec<Receiver<()>>,
}

impl Witness {
    pub(crate) fn new(home: &Path, urls: Vec<String>) -> Self {
        Self(Arc::new(Mutex::new(Clerks {
            book: Book::of(home),
            urls,
            heights: Vec::new(),
            endings: Vec::new(),
        })))
    }

    pub(crate) fn listener(&self) -> impl Fn(&TxReport) + Send + Sync + use<> {
        let clerks = Arc::clone(&self.0);
        move |receipt| {
            let mut clerks = clerks.lock();
            std::mem::take(&mut clerks.urls).iter().for_each(|url| clerks.hire(url));
            clerks.heights.iter().for_each(|clerk| _ = clerk.send(receipt.height));
        }
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        let (mut clerks, start) = (self.0.lock(), Instant::now());
        clerks.heights.clear();
        for ending in clerks.endings.drain(..) {
            let _ = ending.recv_timeout(TIME_TO_FINISH.saturating_sub(start.elapsed()));
        }
    }
}

impl Clerks {
    fn hire(&mut self, url: &str) {
        let Ok(node) = RemoteLedger::new(url) else { return };
        let ((sender, heights), (is_running, ending)) = (mpsc::channel(), mpsc::channel());
        let clerk = Clerk { book: self.book.clone(), node, told: HashSet::new() };
        if thread::Builder::new().spawn(move || (clerk.work(&heights), is_running).0).is_ok() {
            self.heights.push(sender);
            self.endings.push(ending);
        }
    }
}

struct Clerk {
    book: Book,
    node: RemoteLedger,
    /// Each warning is given once.
    told: HashSet<String>,
}

impl Clerk {
    fn work(mut self, heights: &Receiver<u64>) {
        let mut rested = Instant::now();
        while let Ok(mut height) = heights.recv() {
            // This ends at once when the command does.
            while let Ok(later) =
                heights.recv_timeout(rested.saturating_duration_since(Instant::now()))
            {
                height = later;
            }
            let warning = self
                .keep(height)
                .unwrap_or_else(|why| Some(format!("cannot be held to its word: {why}")));
            if let Some(warning) = warning.filter(|warning| self.told.insert(warning.clone())) {
                output::warn(&format!("the node at {} {warning}", self.node.name()));
            }
            rested = Instant::now() + PAUSE;
        }
    }

    /// Keeps the signed head at `height`, or says what the node has done instead.
    fn keep(&self, height: u64) -> Result<Option<String>> {
        // One of several validators may not have the block yet.
        let signed = self.node.signed_head(height).or_else(|why| match why {
            why if why.is_refused() => self
                .node
                .await_block(height.saturating_sub(1))
                .and_then(|()| self.node.signed_head(height)),
            why => Err(why),
        });
        let new = match signed {
            Ok(head) => head,
            Err(why) => return self.unsigned(&why),
        };
        for _ in 0..TRIES {
            let heads = self.book.read()?;
            let old = self.predecessor(&heads, &new);
            if let Some(old) = old {
                match self.confirm(old, &new) {
                    Ok(None) if old.head.height < new.height => {}
                    Err(why) if why.is_unavailable() => return Ok(None),
                    objection => return objection,
                }
            }
            let is_replaced = self.book.change(|now| {
                let is_unchanged = self.predecessor(now, &new) == old;
                if is_unchanged {
                    now.retain(|kept| Some(kept) != old);
                    now.push(Kept {
                        node: self.node.name().into(),
                        head: new.clone(),
                        contradiction: None,
                    });
                }
                is_unchanged
            })?;
            if is_replaced {
                let had_another =
                    old.is_none() && heads.iter().any(|kept| kept.node == self.node.name());
                return Ok(had_another
                    .then(|| "now serves another chain; what it signed before is kept".into()));
            }
        }
        Ok(None)
    }

    /// An older node never signed, and one that cannot be reached has refused nothing.
    fn unsigned(&self, why: &Error) -> Result<Option<String>> {
        let has_signed = self.book.read()?.iter().any(|kept| kept.node == self.node.name());
        let has_refused = matches!(why.kind(), ErrorKind::Usage | ErrorKind::Failed)
            || why.typed_code() == Code::NotANode;
        let has_stopped = has_signed && (has_refused || (why.is_refused() && self.is_alone()));
        Ok(has_stopped
            .then(|| "has stopped signing its blocks, so this receipt is only its word".into()))
    }

    /// The head that `new` would take the place of: that of its key, or else of its address. A chain
    /// without validators has one node, wherever it is reached.
    fn predecessor<'a>(&self, heads: &'a [Kept], new: &SignedHead) -> Option<&'a Kept> {
        let of_chain = || heads.iter().filter(|kept| kept.head.chain_id == new.chain_id);
        let by_key = of_chain().find(|kept| kept.head.public_key == new.public_key);
        by_key
            .or_else(|| of_chain().find(|kept| kept.node == self.node.name()))
            .or_else(|| of_chain().next().filter(|_| self.is_alone()))
    }

    fn is_alone(&self) -> bool {
        self.node.status().is_ok_and(|status| status.clock != Clock::Consensus)
    }

    /// Why the old head must stay, if it must.
    fn confirm(&self, old: &Kept, new: &SignedHead) -> Result<Option<String>> {
        let (height, forget) = (old.head.height, "`rps evidence forget` accepts that");
        let again = match self.node.signed_head(height) {
            Err(why) if why.is_refused() => {
                return Ok(Some(format!(
                    "no longer has block {height}, which it signed: it may have been restored from a backup. {forget}"
                )));
            }
            again => again?,
        };
        let is_same = (again.chain_id, again.hash) == (old.head.chain_id, old.head.hash);
        Ok(if self.book.confront(old, again)? || old.contradiction.is_some() {
            Some(format!(
                "has signed two different blocks at height {height}: `rps evidence save FILE` saves the proof"
            ))
        } else if new.public_key != old.head.public_key {
            let also = if is_same {
                String::new()
            } else {
                format!(", and has another block at height {height}")
            };
            Some(format!(
                "has changed its key from {} to {}{also}. {forget}",
                old.head.public_key, new.public_key
            ))
        } else {
            (!is_same)
                .then(|| format!("does not confirm block {height}, which it signed. {forget}"))
        })
    }
}

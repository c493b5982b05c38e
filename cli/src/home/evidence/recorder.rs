//! Recording signed heads on one background thread for each node, so that no move waits for them.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{mem, thread};

use parking_lot::Mutex;
use rps_client::RemoteLedger;
use rps_client::reports::TxReport;

use super::HeadStore;
use super::tracker::HeadTracker;
use crate::terminal::output;

/// The shortest time between two recordings. A bot gets hundreds of receipts in that time, and only
/// the last of them is signed for.
const RECORDING_INTERVAL: Duration = Duration::from_secs(1);
/// How long a command that is done waits for slow nodes, in total.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(3);

/// Has each node sign the block of each receipt. Dropping it waits for the last of those
/// signatures.
pub(crate) struct HeadRecorder {
    threads: Arc<Mutex<RecorderThreads>>,
}

impl HeadRecorder {
    /// No thread starts until the first receipt.
    pub(crate) fn new(home: &Path, urls: Vec<String>) -> Self {
        let threads = RecorderThreads {
            store: HeadStore::new(home),
            unstarted_urls: urls,
            height_senders: Vec::new(),
            exit_signals: Vec::new(),
        };
        Self { threads: Arc::new(Mutex::new(threads)) }
    }

    /// The function to call with each receipt.
    pub(crate) fn receipt_listener(&self) -> impl Fn(&TxReport) + Send + Sync + use<> {
        let threads = Arc::clone(&self.threads);
        move |receipt| threads.lock().request_head(receipt.height)
    }
}

impl Drop for HeadRecorder {
    fn drop(&mut self) {
        self.threads.lock().shut_down();
    }
}

struct RecorderThreads {
    store: HeadStore,
    /// The nodes that have no thread yet.
    unstarted_urls: Vec<String>,
    /// One for each thread. Closing it tells the thread to finish.
    height_senders: Vec<Sender<u64>>,
    /// One for each thread, closed when the thread ends. Unlike a join, waiting on it can time out.
    exit_signals: Vec<Receiver<()>>,
}

impl RecorderThreads {
    fn request_head(&mut self, height: u64) {
        for url in mem::take(&mut self.unstarted_urls) {
            self.start_thread(&url);
        }
        for sender in &self.height_senders {
            // The transaction has landed, whatever became of this thread.
            let _ = sender.send(height);
        }
    }

    /// A node whose thread cannot start is left out.
    fn start_thread(&mut self, url: &str) {
        let Ok(node) = RemoteLedger::new(url) else { return };
        let tracker = HeadTracker::new(self.store.clone(), node);
        let (height_sender, heights) = mpsc::channel();
        let (exit_guard, exit_signal) = mpsc::channel();
        let spawned = thread::Builder::new().spawn(move || {
            record_until_closed(tracker, &heights);
            drop(exit_guard);
        });
        if spawned.is_ok() {
            self.height_senders.push(height_sender);
            self.exit_signals.push(exit_signal);
        }
    }

    fn shut_down(&mut self) {
        let start = Instant::now();
        self.height_senders.clear();
        for exit_signal in self.exit_signals.drain(..) {
            // Nothing is ever sent: this returns when the thread ends or the time is up.
            let _ = exit_signal.recv_timeout(SHUTDOWN_TIMEOUT.saturating_sub(start.elapsed()));
        }
    }
}

/// The body of one node's thread. It shows each distinct warning once.
fn record_until_closed(tracker: HeadTracker, heights: &Receiver<u64>) {
    let mut shown_warnings = HashSet::new();
    let mut next_recording = Instant::now();
    while let Ok(first) = heights.recv() {
        let height = last_received_by(next_recording, heights).unwrap_or(first);
        let warning = match tracker.record(height) {
            Ok(warning) => warning,
            Err(error) => Some(format!(
                "gave a receipt, but its signature could not be checked or saved: {error}"
            )),
        };
        if let Some(warning) = warning
            && !shown_warnings.contains(&warning)
        {
            output::warn(&format!("the node at {} {warning}", tracker.node_name()));
            shown_warnings.insert(warning);
        }
        next_recording = Instant::now() + RECORDING_INTERVAL;
    }
}

/// The last height to arrive by `deadline`. It returns early when the command closes the channel.
fn last_received_by(deadline: Instant, heights: &Receiver<u64>) -> Option<u64> {
    let mut last = None;
    while let Ok(height) = heights.recv_timeout(deadline.saturating_duration_since(Instant::now()))
    {
        last = Some(height);
    }
    last
}

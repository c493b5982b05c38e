//! The thread that makes a lone node's blocks, and runs its clock.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rps_client::{Clock, Code, Error};
use tokio::sync::{oneshot, watch};

use crate::LocalLedger;
use crate::store::IncomingTransaction;
use crate::writing::{TxResult, WriterStatus};

/// How often the clock advances while no transactions come.
const TICK_INTERVAL: Duration = Duration::from_millis(100);
/// How often the time is stored, for other processes to see.
const PUBLISH_INTERVAL: Duration = Duration::from_secs(1);
/// The most that the clock advances in one tick. A longer gap means that the process was frozen or
/// the machine asleep, so that no player could move.
const MAX_TICK_MS: u64 = 1_000;
const STOP_POLL_INTERVAL: Duration = Duration::from_millis(5);

/// The transactions of one request, and where to send their results.
struct WriteRequest {
    incoming: Vec<IncomingTransaction>,
    reply: oneshot::Sender<Vec<TxResult>>,
}

enum SequencerMessage {
    Write(WriteRequest),
    StopClock,
    Stop,
}

/// The handle of the sequencer's thread.
pub(super) struct Sequencer {
    ledger: Arc<LocalLedger>,
    messages: Sender<SequencerMessage>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

impl Sequencer {
    /// Starts the thread, which publishes each new height, and any failure, to `status`.
    pub(super) fn start(
        ledger: &LocalLedger,
        status: watch::Sender<WriterStatus>,
    ) -> Result<Self, Error> {
        let clock = ledger.start_serving()?;
        let ledger = Arc::new(ledger.reopen_for_block_writer()?);
        let (messages, inbox) = mpsc::channel();
        let mut worker = SequencerThread {
            ledger: Arc::clone(&ledger),
            is_clock_running: clock == Clock::Served,
            counted_until: Instant::now(),
            published_at: Instant::now(),
            status,
        };
        let thread = thread::Builder::new().name("sequencer".into()).spawn(move || {
            if let Err(error) = worker.run(&inbox) {
                worker.status.send_modify(|status| status.failure = Some(error));
            }
        })?;
        Ok(Self { ledger, messages, thread: Mutex::new(Some(thread)) })
    }

    /// What holds up the write in progress, if it has taken too long.
    pub(super) fn trouble(&self) -> Option<String> {
        self.ledger.write_trouble()
    }

    /// Puts `incoming` into the next block, and returns their results once that is synced to disk.
    pub(super) async fn record(&self, incoming: Vec<IncomingTransaction>) -> Vec<TxResult> {
        let count = incoming.len();
        let (reply, results) = oneshot::channel();
        self.send(SequencerMessage::Write(WriteRequest { incoming, reply }));
        match results.await {
            Ok(results) => results,
            // The thread has ended, and so the request was dropped with its `reply`.
            Err(_) => vec![Err(Error::new(Code::Pending, "the node is stopping")); count],
        }
    }

    /// Stops the ledger's time. Transactions are still recorded.
    pub(super) fn stop_clock(&self) {
        self.send(SequencerMessage::StopClock);
    }

    /// Ends the thread, and waits for it unless it is stuck in a write. That is safe, since no
    /// client has been told that the write succeeded.
    pub(super) fn stop(&self) {
        self.send(SequencerMessage::Stop);
        let Some(thread) = self.thread.lock().take() else { return };
        while !thread.is_finished() && self.trouble().is_none() {
            thread::sleep(STOP_POLL_INTERVAL);
        }
    }

    /// Drops the message if the thread has ended.
    fn send(&self, message: SequencerMessage) {
        let _ = self.messages.send(message);
    }
}

/// The state of the sequencer's thread.
struct SequencerThread {
    ledger: Arc<LocalLedger>,
    is_clock_running: bool,
    /// The instant up to which real time has been added to the ledger's.
    counted_until: Instant,
    published_at: Instant,
    status: watch::Sender<WriterStatus>,
}

impl SequencerThread {
    fn run(&mut self, inbox: &Receiver<SequencerMessage>) -> Result<(), Error> {
        let mut is_stopping = false;
        while !is_stopping {
            let first_message = match inbox.recv_timeout(TICK_INTERVAL) {
                Ok(message) => Some(message),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => Some(SequencerMessage::Stop),
            };
            self.advance_clock()?;
            // All the requests that arrived during the last sync share one block, and one sync.
            let mut requests = Vec::new();
            for message in first_message.into_iter().chain(inbox.try_iter()) {
                match message {
                    SequencerMessage::Write(request) => requests.push(request),
                    SequencerMessage::StopClock => self.stop_clock()?,
                    SequencerMessage::Stop => is_stopping = true,
                }
            }
            self.write_block(requests)?;
        }
        Ok(())
    }

    fn advance_clock(&mut self) -> Result<(), Error> {
        if !self.is_clock_running {
            return Ok(());
        }
        // Only whole milliseconds are counted. The fraction is left for the next tick.
        let elapsed_ms = self.counted_until.elapsed().as_millis() as u64;
        self.counted_until += Duration::from_millis(elapsed_ms);
        self.ledger.advance_served_clock(elapsed_ms.min(MAX_TICK_MS));
        if self.published_at.elapsed() >= PUBLISH_INTERVAL {
            self.published_at = Instant::now();
            self.ledger.publish_time()?;
        }
        Ok(())
    }

    fn stop_clock(&mut self) -> Result<(), Error> {
        if self.is_clock_running {
            self.is_clock_running = false;
            self.ledger.publish_time()?;
        }
        Ok(())
    }

    /// Records `requests` in one block, and answers each. With no requests, this still makes an
    /// empty block if a deadline has passed.
    fn write_block(&self, mut requests: Vec<WriteRequest>) -> Result<(), Error> {
        let mut incoming = Vec::new();
        let mut counts = Vec::new();
        for request in &mut requests {
            counts.push(request.incoming.len());
            incoming.extend(std::mem::take(&mut request.incoming));
        }
        // Admission ensures that all the waiting transactions fit into one block.
        let results = self.ledger.write_block(incoming)?;

        let height = self.ledger.read(|db, _| db.head())?.height;
        let is_new_head = self.status.send_if_modified(|status| {
            let has_changed = status.height != height;
            status.height = height;
            has_changed
        });
        if is_new_head {
            tracing::debug!(height, transactions = results.iter().flatten().count(), "new head");
        }

        let mut results = results.into_iter();
        for (request, count) in requests.into_iter().zip(counts) {
            // This fails only if nobody waits for the results any more.
            let _ = request.reply.send(results.by_ref().take(count).collect());
        }
        Ok(())
    }
}

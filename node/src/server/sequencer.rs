//! The thread that makes a lone node's blocks, and runs its clock.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rps_client::{Clock, Code, Error};
use tokio::sync::{oneshot, watch};

use crate::LocalLedger;
use crate::store::Order;
use crate::writing::Pulse;
use rps_client::reports::TxReport;

const TICK: Duration = Duration::from_millis(100);
const PUBLISH_EVERY: Duration = Duration::from_secs(1);
/// A longer gap between ticks means that the process was frozen or asleep, and served nobody.
const LONGEST_GAP: Duration = Duration::from_secs(1);

type Results = Vec<Result<TxReport, Error>>;

struct Job {
    orders: Vec<Order>,
    reply: oneshot::Sender<Results>,
}

enum Message {
    Job(Job),
    StopClock,
    Stop,
}

pub(super) struct Sequencer {
    ledger: Arc<LocalLedger>,
    messages: Sender<Message>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

impl Sequencer {
    pub(super) fn start(ledger: &LocalLedger, pulse: watch::Sender<Pulse>) -> Result<Self, Error> {
        let keeps_time = ledger.start_serving()? == Clock::Served;
        let (ledger, (messages, queue)) = (Arc::new(ledger.reopen_to_write()?), mpsc::channel());
        let mut worker = Worker {
            ledger: Arc::clone(&ledger),
            keeps_time,
            counted: Instant::now(),
            published: Instant::now(),
            pulse,
        };
        let thread = thread::Builder::new().name("sequencer".into()).spawn(move || {
            if let Err(failure) = worker.run(&queue) {
                worker.pulse.send_modify(|pulse| pulse.failure = Some(failure));
            }
        })?;
        Ok(Self { ledger, messages, thread: Mutex::new(Some(thread)) })
    }

    pub(super) fn trouble(&self) -> Option<String> {
        self.ledger.write_trouble()
    }

    /// Answers only once the block that holds the orders is synced.
    pub(super) async fn record(&self, orders: Vec<Order>) -> Results {
        let (count, (reply, results)) = (orders.len(), oneshot::channel());
        // If the thread has gone, the job is dropped, and so is its end of the reply.
        let _ = self.messages.send(Message::Job(Job { orders, reply }));
        results
            .await
            .unwrap_or_else(|_| vec![Err(Error::new(Code::Pending, "the node is stopping")); count])
    }

    pub(super) fn stop_clock(&self) {
        let _ = self.messages.send(Message::StopClock);
    }

    pub(super) fn stop(&self) {
        let _ = self.messages.send(Message::Stop);
        // One that is stuck has acknowledged nothing since, and is not waited for.
        let Some(thread) = self.thread.lock().take() else { return };
        while !thread.is_finished() && self.trouble().is_none() {
            thread::sleep(Duration::from_millis(5));
        }
    }
}

struct Worker {
    ledger: Arc<LocalLedger>,
    keeps_time: bool,
    /// The instant up to which time has been counted.
    counted: Instant,
    published: Instant,
    pulse: watch::Sender<Pulse>,
}

impl Worker {
    fn run(&mut self, queue: &Receiver<Message>) -> Result<(), Error> {
        let mut running = true;
        while running {
            let first = match queue.recv_timeout(TICK) {
                Err(RecvTimeoutError::Disconnected) => Some(Message::Stop),
                received => received.ok(),
            };
            self.keep_time()?;
            // Whatever arrived during the last sync shares the next one.
            let mut jobs = Vec::new();
            for message in first.into_iter().chain(queue.try_iter()) {
                match message {
                    Message::Job(job) => jobs.push(job),
                    Message::StopClock if self.keeps_time => {
                        self.keeps_time = false;
                        self.ledger.publish_time()?;
                    }
                    Message::StopClock => {}
                    Message::Stop => running = false,
                }
            }
            self.record(jobs)?;
        }
        Ok(())
    }

    fn keep_time(&mut self) -> Result<(), Error> {
        if !self.keeps_time {
            return Ok(());
        }
        let elapsed_ms = self.counted.elapsed().as_millis() as u64;
        self.counted += Duration::from_millis(elapsed_ms);
        self.ledger.tick(elapsed_ms.min(LONGEST_GAP.as_millis() as u64));
        if self.published.elapsed() >= PUBLISH_EVERY {
            self.published = Instant::now();
            self.ledger.publish_time()?;
        }
        Ok(())
    }

    /// With no jobs, this still makes an empty block if a deadline has passed.
    fn record(&self, jobs: Vec<Job>) -> Result<(), Error> {
        let (mut orders, mut replies) = (Vec::new(), Vec::new());
        for job in jobs {
            replies.push((job.orders.len(), job.reply));
            orders.extend(job.orders);
        }
        // Admission keeps all that is waiting within one block.
        let results = self.ledger.record(orders)?;
        let height = self.ledger.read(|db, _| db.head())?.height;
        if self
            .pulse
            .send_if_modified(|pulse| std::mem::replace(&mut pulse.height, height) != height)
        {
            tracing::debug!(height, transactions = results.iter().flatten().count(), "new head");
        }
        let mut results = results.into_iter();
        for (count, reply) in replies {
            let _ = reply.send(results.by_ref().take(count).collect());
        }
        Ok(())
    }
}

//! Running jobs on many threads, and using their results in the order of the jobs.

use std::num::NonZeroUsize;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Mutex, PoisonError};
use std::{io, thread};

/// How many jobs may be started while the result of an earlier, slow one is awaited.
const MAX_QUEUED_RESULTS: usize = 1_024;

/// Calls `run_job` on `threads` threads, and `on_result` on this one, in the order of `jobs`.
/// After an error no more jobs are started, and those that are running are waited for.
pub(super) fn map_in_order<Job, Output: Send, E: From<io::Error>>(
    jobs: impl Iterator<Item = Job> + Send,
    threads: NonZeroUsize,
    run_job: impl Fn(Job) -> Output + Sync,
    mut on_result: impl FnMut(Output) -> Result<(), E>,
) -> Result<(), E> {
    let jobs = &Mutex::new(jobs);
    let run_job = &run_job;
    thread::scope(|scope| {
        // Each job has a channel for its result, and the queue holds their receivers in order.
        let (queue_sender, queue) = mpsc::sync_channel(MAX_QUEUED_RESULTS);
        for _ in 0..threads.get() {
            let queue_sender = queue_sender.clone();
            thread::Builder::new().spawn_scoped(scope, move || {
                while let Some((job, result_sender)) = take_job(jobs, &queue_sender) {
                    // Sending fails only after an error, when no result is wanted any more.
                    let _ = result_sender.send(run_job(job));
                }
            })?;
        }
        drop(queue_sender);
        for result_receiver in queue {
            // A job has no result only if it panicked, and the scope then passes that panic on.
            if let Ok(output) = result_receiver.recv() {
                on_result(output)?;
            }
        }
        Ok(())
    })
}

/// The next job, and where to send its result. `None` if no job is left, or the queue is closed.
fn take_job<Job, Output>(
    jobs: &Mutex<impl Iterator<Item = Job>>,
    queue: &SyncSender<Receiver<Output>>,
) -> Option<(Job, SyncSender<Output>)> {
    // The lock is held until the job is in the queue, which keeps the queue in the jobs' order.
    let mut jobs = jobs.lock().unwrap_or_else(PoisonError::into_inner);
    let job = jobs.next()?;
    let (result_sender, result_receiver) = mpsc::sync_channel(1);
    queue.send(result_receiver).ok()?;
    Some((job, result_sender))
}

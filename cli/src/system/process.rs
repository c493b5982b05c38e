//! Child processes: the one place that starts them, talks to them and ends them.
//!
//! This file has [`ChildProcess`], which is killed with its process group when it is dropped or a
//! signal ends this process. `lines` adds an exchange of lines with timeouts, and `stderr`
//! keeps the start and the end of a child's standard error. `orphans` ends the processes that a child leaves
//! behind, and `watchdog` ends them all if this process is killed. Those two find processes in the
//! `table`, and `kill` sends the signals.

mod kill;
mod lines;
mod orphans;
mod stderr;
mod table;
pub(crate) mod watchdog;

use std::process::{Child, Command, ExitStatus, Output};
use std::time::{Duration, Instant};
use std::{io, mem, thread};

use parking_lot::Mutex;
#[cfg(unix)]
use rustix::io::Errno;

use crate::system::signals;
use kill::kill;
pub(super) use kill::kill_group;
pub(crate) use lines::{LineProcess, ReadLineError};
pub(crate) use orphans::kill_orphans;
pub(crate) use stderr::{CapturedStderr, StderrCapture};

/// On Linux, this path works even if the program has been replaced since it was started.
pub(super) const THIS_PROGRAM: &str = "/proc/self/exe";
const EXIT_POLL_INTERVAL: Duration = Duration::from_millis(2);

/// The id of every [`ChildProcess`] that has not been dropped.
static CHILDREN: Mutex<Vec<u32>> = Mutex::new(Vec::new());

/// A child that is killed, with any process group that it leads, when this is dropped or this
/// process ends.
pub(crate) struct ChildProcess {
    child: Child,
}

impl ChildProcess {
    /// Starts the command with the standard streams that it was given.
    pub(crate) fn spawn(command: &mut Command) -> io::Result<Self> {
        // Setting the same hook again changes nothing.
        signals::set_exit_hook(kill_all_children);
        watchdog::mark(command)?;
        let child = command.spawn()?;
        watchdog::add_child(child.id());
        CHILDREN.lock().push(child.id());
        Ok(Self { child })
    }

    /// Its process id.
    pub(crate) fn id(&self) -> u32 {
        self.child.id()
    }

    /// How it exited, or `None` if it is running or the system cannot tell. This does not wait.
    pub(crate) fn exit_status(&mut self) -> Option<ExitStatus> {
        self.wait_for_exit(Duration::ZERO)
    }

    /// How it exited, if it does so within `timeout`.
    fn wait_for_exit(&mut self, timeout: Duration) -> Option<ExitStatus> {
        let start = Instant::now();
        loop {
            let status = self.child.try_wait().ok()?;
            if status.is_some() || start.elapsed() >= timeout {
                return status;
            }
            thread::sleep(EXIT_POLL_INTERVAL);
        }
    }
}

impl Drop for ChildProcess {
    fn drop(&mut self) {
        let own_id = self.id();
        // The lock is held until the group is dead. Otherwise a signal could end this process after
        // the child has left the list, and before it is killed.
        let mut children = CHILDREN.lock();
        children.retain(|&id| id != own_id);
        kill_group(own_id);
        drop(children);

        // These fail only if the child is gone already.
        let _ = self.child.kill();
        watchdog::remove_child(own_id);
        let _ = self.child.wait();
        orphans::reap_group(own_id);
    }
}

/// Runs a short, trusted command to its end, and collects what it prints.
pub(crate) fn run_to_end(command: &mut Command) -> io::Result<Output> {
    watchdog::mark(command)?;
    command.output()
}

/// Makes the command lead a new process group, so that whatever it starts is killed with it.
pub(crate) fn use_own_group(command: &mut Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
}

/// After this call, a descendant whose parent exits becomes a child of this process, so that
/// [`kill_orphans`] or a signal can end it. This works only on Linux.
pub(crate) fn adopt_orphans() -> io::Result<()> {
    signals::set_exit_hook(kill_all_children);
    // Only children from before the next call are spared.
    watchdog::start()?;
    orphans::become_subreaper();
    Ok(())
}

/// Whether a child failed to start because this machine ran out of memory, processes or files.
pub(crate) fn is_out_of_resources(error: &io::Error) -> bool {
    #[cfg(unix)]
    if matches!(Errno::from_io_error(error), Some(Errno::MFILE | Errno::NFILE)) {
        return true;
    }
    // `fork` reports the limit on processes as `EAGAIN`, which is `WouldBlock`.
    matches!(error.kind(), io::ErrorKind::OutOfMemory | io::ErrorKind::WouldBlock)
}

/// Kills every child, its group and the orphans, when a signal is about to end this process.
fn kill_all_children() {
    let children = CHILDREN.lock();
    for &id in children.iter() {
        kill_group(id);
        kill(id);
    }
    kill_orphans();
    // Never unlock the list. Any thread that notices its child's death will block in `drop`, and so
    // cannot go on to report that the child failed.
    mem::forget(children);
}

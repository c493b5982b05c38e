//! Stopping cleanly on Ctrl-C, a termination signal or a closed terminal.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::Result;

static STOP: AtomicBool = AtomicBool::new(false);
/// The ids of the programs that must not outlive this process.
static CHILDREN: Mutex<Vec<u32>> = Mutex::new(Vec::new());

/// From now on a first signal only sets the flag. A second one ends the process at once.
pub(crate) fn listen() -> Result<&'static AtomicBool> {
    let handler = || {
        if STOP.swap(true, Ordering::Relaxed) {
            children().drain(..).for_each(kill);
            std::process::exit(130);
        }
    };
    ctrlc::set_handler(handler).map_err(io::Error::other)?;
    Ok(&STOP)
}

pub(crate) fn stopped() -> bool {
    STOP.load(Ordering::Relaxed)
}

/// Makes sure that a child ends with this process, even if a second signal skips every `Drop`.
pub(crate) fn end_on_exit(child: u32) {
    children().push(child);
}

pub(crate) fn end_now(child: u32) {
    children().extract_if(.., |known| *known == child).for_each(kill);
}

fn children() -> MutexGuard<'static, Vec<u32>> {
    CHILDREN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Kills the group that a child leads. One that leads none gets the terminal's signals as we do.
fn kill(child: u32) {
    #[cfg(unix)]
    if let Some(leader) = rustix::process::Pid::from_raw(child.cast_signed()) {
        let _ = rustix::process::kill_process_group(leader, rustix::process::Signal::KILL);
    }
}

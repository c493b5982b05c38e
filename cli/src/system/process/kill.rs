//! Killing a process or a process group by its id.

#[cfg(unix)]
use rustix::process::{Pid, Signal};

/// Kills the process, if it still exists.
pub(super) fn kill(id: u32) {
    #[cfg(unix)]
    if let Some(pid) = Pid::from_raw(id.cast_signed()) {
        let _ = rustix::process::kill_process(pid, Signal::KILL);
    }
}

/// Kills the group that the process leads, if it leads one.
pub(crate) fn kill_group(leader_id: u32) {
    #[cfg(unix)]
    if let Some(group) = Pid::from_raw(leader_id.cast_signed()) {
        let _ = rustix::process::kill_process_group(group, Signal::KILL);
    }
}

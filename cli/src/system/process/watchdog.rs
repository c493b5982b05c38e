//! Ending this process's descendants even if it is killed outright, and so can do nothing itself.
//!
//! The watchdog is a second run of this program. It reads the ids of this process's children from a
//! pipe. When that pipe closes, for whatever reason, it kills those children, their groups, their
//! descendants, and each process that has inherited a marker in its environment.
//!
//! It finds them in `/proc`, so it runs only on Linux.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::io::{self, BufRead, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::SystemTime;

use parking_lot::Mutex;

use super::THIS_PROGRAM;
use super::kill::{kill, kill_group};
use super::table::ids_and_parents;

/// The name under which this program is started to be a watchdog.
const PROGRAM_NAME: &str = "rps-watchdog";

/// The name of the environment variable that marks this process's descendants. It is a name and not
/// a value, so that an `rps` among them adds its own marker without replacing this one.
static MARKER: LazyLock<String> = LazyLock::new(|| {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    format!("RPS_STARTED_BY_{}_{}", std::process::id(), now.as_nanos())
});
static WATCHDOG: Mutex<Option<Child>> = Mutex::new(None);

/// Starts the watchdog, unless it is running or the system has no `/proc`.
pub(super) fn start() -> io::Result<()> {
    let mut watchdog = WATCHDOG.lock();
    if watchdog.is_some() || !Path::new(THIS_PROGRAM).exists() {
        return Ok(());
    }
    let mut command = Command::new(THIS_PROGRAM);
    command.arg(format!("--{}", *MARKER));
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    {
        use std::os::unix::process::CommandExt;
        // In a group of its own, it outlives a signal to this process's whole group.
        command.arg0(PROGRAM_NAME).process_group(0);
    }
    *watchdog = Some(command.spawn()?);
    Ok(())
}

/// Has the watchdog end whatever `command` starts, unless that drops its environment.
pub(super) fn mark(command: &mut Command) -> io::Result<()> {
    start()?;
    command.env(&*MARKER, "1");
    Ok(())
}

/// Tells the watchdog of a new child.
pub(super) fn add_child(id: u32) {
    send(&format!("+{id}\n"));
}

/// Tells the watchdog that a child has been killed, so that its id may be given to a stranger.
pub(super) fn remove_child(id: u32) {
    send(&format!("-{id}\n"));
}

fn send(line: &str) {
    if let Some(Child { stdin: Some(pipe), .. }) = &mut *WATCHDOG.lock() {
        // This fails only if someone has killed the watchdog.
        let _ = pipe.write_all(line.as_bytes());
    }
}

/// Has any watchdog do its work now, and waits for it.
pub(crate) fn finish() {
    if let Some(mut watchdog) = WATCHDOG.lock().take() {
        // This closes the pipe first.
        let _ = watchdog.wait();
    }
}

/// If these are the arguments of a watchdog, does a watchdog's work and returns true.
pub(crate) fn run_if_asked(arguments: &[OsString]) -> bool {
    let [program, option] = arguments else { return false };
    let Some(marker) = option.to_str().and_then(|option| option.strip_prefix("--")) else {
        return false;
    };
    if program != PROGRAM_NAME {
        return false;
    }
    let children = read_children_until_closed();
    kill_descendants(children, format!("{marker}=1").as_bytes());
    true
}

fn read_children_until_closed() -> BTreeSet<u32> {
    let mut children = BTreeSet::new();
    for line in io::stdin().lock().lines().map_while(Result::ok) {
        let Ok(change) = line.parse::<i32>() else { continue };
        if change > 0 {
            children.insert(change.unsigned_abs());
        } else {
            children.remove(&change.unsigned_abs());
        }
    }
    children
}

/// Looks again after each round, since a process may start another just before it is killed.
fn kill_descendants(mut found: BTreeSet<u32>, marker: &[u8]) {
    let mut killed = BTreeSet::new();
    loop {
        // All are found before any is killed, since a process loses its parent's id with its parent.
        let processes = list_processes(marker);
        let mut count = None;
        while count != Some(found.len()) {
            count = Some(found.len());
            for process in &processes {
                if process.is_marked || found.contains(&process.parent_id) {
                    found.insert(process.id);
                }
            }
        }
        if found == killed {
            return;
        }
        for &id in found.difference(&killed) {
            kill_group(id);
            kill(id);
        }
        killed.clone_from(&found);
    }
}

struct ListedProcess {
    id: u32,
    parent_id: u32,
    is_marked: bool,
}

fn list_processes(marker: &[u8]) -> Vec<ListedProcess> {
    let mut processes = Vec::new();
    for (id, parent_id) in ids_and_parents() {
        // Another user's environment cannot be read.
        let environment = fs::read(format!("/proc/{id}/environ")).unwrap_or_default();
        let is_marked = environment.split(|&byte| byte == 0).any(|variable| variable == marker);
        processes.push(ListedProcess { id, parent_id, is_marked });
    }
    processes
}

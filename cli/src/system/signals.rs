//! Stopping cleanly on Ctrl-C, a termination signal or a closed terminal.

use std::ffi::c_int;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{fs, io, thread};

use parking_lot::Mutex;
use rps_node::fs::draft_prefix;
#[cfg(unix)]
use rustix::process::{Pid, Signal};
use signal_hook::{consts, flag, low_level};

use crate::Result;
use crate::system::process::orphans;

#[cfg(unix)]
const SIGNALS: [c_int; 4] = [consts::SIGINT, consts::SIGTERM, consts::SIGHUP, consts::SIGQUIT];
#[cfg(not(unix))]
const SIGNALS: [c_int; 2] = [consts::SIGINT, consts::SIGTERM];
const POLL: Duration = Duration::from_millis(20);

static STOP: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static WATCH: Mutex<Watch> = Mutex::new(Watch {
    is_on: false,
    spares_first: false,
    children: Vec::new(),
    draft_folders: Vec::new(),
});

/// What to do at a signal, since ending at once skips every `Drop`.
struct Watch {
    is_on: bool,
    /// Whether the command stops by itself at the first one.
    spares_first: bool,
    children: Vec<u32>,
    draft_folders: Vec<PathBuf>,
}

/// From now on a first signal only sets the flag. A second one ends the process at once.
pub(crate) fn listen() -> Result<&'static AtomicBool> {
    WATCH.lock().spares_first = true;
    start_watching()?;
    Ok(&STOP)
}

pub(crate) fn stopped() -> bool {
    STOP.load(Ordering::Relaxed)
}

/// Stops the command as a first signal would.
pub(crate) fn stop() {
    STOP.store(true, Ordering::Relaxed);
}

/// Has a signal that ends the process first remove its unfinished files in `folder`.
pub(crate) fn remove_drafts_on_exit(folder: &Path) -> io::Result<()> {
    let mut watch = WATCH.lock();
    if !watch.draft_folders.iter().any(|known| known == folder) {
        watch.draft_folders.push(folder.into());
    }
    drop(watch);
    start_watching()
}

/// Makes sure that a child ends with this process.
pub(crate) fn end_on_exit(child: u32) {
    WATCH.lock().children.push(child);
}

pub(crate) fn end_now(child: u32) {
    WATCH.lock().children.extract_if(.., |known| *known == child).for_each(kill_group);
}

fn start_watching() -> io::Result<()> {
    if std::mem::replace(&mut WATCH.lock().is_on, true) {
        return Ok(());
    }
    let (latest, ignored) = (Arc::new(AtomicUsize::new(0)), ignored_signals());
    for signal in SIGNALS.into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0) {
        flag::register(signal, Arc::clone(&STOP))?;
        flag::register_usize(signal, Arc::clone(&latest), signal as usize)?;
    }
    let watch = move || {
        loop {
            thread::sleep(POLL);
            match latest.swap(0, Ordering::Relaxed) {
                0 => {}
                _ if std::mem::take(&mut WATCH.lock().spares_first) => {}
                signal => exit(signal as c_int),
            }
        }
    };
    thread::Builder::new().name("signals".into()).spawn(watch).map(drop)
}

/// The signals that this process was started to ignore, as by `nohup`: one bit each. Only Linux
/// tells this to safe code.
fn ignored_signals() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0)
}

fn exit(signal: c_int) {
    let (watch, prefix) = (WATCH.lock(), draft_prefix());
    for &child in &watch.children {
        kill_group(child);
        #[cfg(unix)]
        pid(child).map(|child| rustix::process::kill_process(child, Signal::KILL));
    }
    orphans::end_all();
    let files = watch.draft_folders.iter().flat_map(fs::read_dir).flatten().flatten();
    for draft in files.filter(|file| file.file_name().to_string_lossy().starts_with(&prefix)) {
        let _ = fs::remove_file(draft.path());
    }
    let _ = low_level::emulate_default_handler(signal);
}

/// Kills the process group that a child leads, if it leads one.
fn kill_group(child: u32) {
    #[cfg(unix)]
    pid(child).map(|child| rustix::process::kill_process_group(child, Signal::KILL));
}

#[cfg(unix)]
fn pid(child: u32) -> Option<Pid> {
    Pid::from_raw(child.cast_signed())
}

//! Stopping cleanly on Ctrl-C, a termination signal or a closed terminal.
//!
//! A signal that ends the process skips every `Drop`. So the handlers only set flags, and a watcher
//! thread cleans up before it lets the signal take its default effect.

use std::ffi::c_int;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{fs, io, thread};

use parking_lot::Mutex;
use rps_node::fs::{draft_prefix, remove_drafts};
use signal_hook::{consts, flag, low_level};

use crate::Result;

#[cfg(unix)]
const SIGNALS: [c_int; 4] = [consts::SIGINT, consts::SIGTERM, consts::SIGHUP, consts::SIGQUIT];
#[cfg(not(unix))]
const SIGNALS: [c_int; 2] = [consts::SIGINT, consts::SIGTERM];
/// No signal has this number.
const NO_SIGNAL: usize = 0;
const POLL_INTERVAL: Duration = Duration::from_millis(20);

static STOP: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static WATCHER: Mutex<SignalWatcher> = Mutex::new(SignalWatcher {
    is_started: false,
    next_signal_only_stops: false,
    kill_children: None,
    draft_folders: Vec::new(),
});

/// What the watcher thread is to do at a signal.
struct SignalWatcher {
    is_started: bool,
    /// The command polls the stop flag, so the next signal need not end the process.
    next_signal_only_stops: bool,
    kill_children: Option<fn()>,
    draft_folders: Vec<PathBuf>,
}

/// After this call a first signal only sets the stop flag, which is returned. A second one ends the
/// process at once.
pub(crate) fn stop_gracefully() -> Result<&'static AtomicBool> {
    WATCHER.lock().next_signal_only_stops = true;
    start_watcher()?;
    Ok(&STOP)
}

/// Whether a signal, or [`request_stop`], has asked the command to stop.
pub(crate) fn is_stop_requested() -> bool {
    STOP.load(Ordering::Relaxed)
}

/// Stops the command as a first signal would.
pub(crate) fn request_stop() {
    STOP.store(true, Ordering::Relaxed);
}

/// Removes this process's unfinished files from `folder` before a signal ends the process.
pub(crate) fn remove_drafts_on_exit(folder: &Path) -> io::Result<()> {
    let mut watcher = WATCHER.lock();
    if !watcher.draft_folders.iter().any(|known| known == folder) {
        watcher.draft_folders.push(folder.into());
    }
    drop(watcher);
    start_watcher()
}

/// Calls `kill_children` before a signal ends the process. This does not start the watcher, so it
/// takes effect only with [`stop_gracefully`] or [`remove_drafts_on_exit`].
pub(super) fn set_exit_hook(kill_children: fn()) {
    WATCHER.lock().kill_children = Some(kill_children);
}

/// Installs the handlers and starts the watcher thread, on the first call only.
fn start_watcher() -> io::Result<()> {
    let mut watcher = WATCHER.lock();
    if watcher.is_started {
        return Ok(());
    }
    watcher.is_started = true;
    drop(watcher);

    let latest_signal = Arc::new(AtomicUsize::new(NO_SIGNAL));
    let ignored_mask = ignored_signals().unwrap_or(0);
    for signal in SIGNALS {
        let is_ignored = ignored_mask & (1 << (signal - 1)) != 0;
        if !is_ignored {
            flag::register(signal, Arc::clone(&STOP))?;
            flag::register_usize(signal, Arc::clone(&latest_signal), signal as usize)?;
        }
    }
    thread::Builder::new().name("signals".into()).spawn(move || watch(&latest_signal))?;
    Ok(())
}

/// The signals that this process was started to ignore, as by `nohup`, with bit 0 for signal 1.
/// Only Linux tells this to safe code.
fn ignored_signals() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    u64::from_str_radix(mask.trim(), 16).ok()
}

fn watch(latest_signal: &AtomicUsize) {
    loop {
        thread::sleep(POLL_INTERVAL);
        let signal = latest_signal.swap(NO_SIGNAL, Ordering::Relaxed);
        if signal == NO_SIGNAL {
            continue;
        }
        // The lock is held until the process ends, so that nothing is registered after the cleanup.
        let mut watcher = WATCHER.lock();
        if watcher.next_signal_only_stops {
            watcher.next_signal_only_stops = false;
            continue;
        }
        if let Some(kill_children) = watcher.kill_children {
            kill_children();
        }
        for folder in &watcher.draft_folders {
            remove_drafts(folder, &draft_prefix());
        }
        // This fails only for an unknown signal.
        let _ = low_level::emulate_default_handler(signal as c_int);
    }
}

//! Holding a whole process group to its limits: memory, tasks, and the size of its folder.
//!
//! The kernel limits each process and each file, and would let a program have many of both.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io, thread};

use bytesize::ByteSize;
use nix::unistd::{Pid, getpgid};
use parking_lot::Mutex;
use walkdir::WalkDir;

use crate::system::process::kill_group;
use crate::system::sandbox::{MAX_FILE_SIZE, MAX_FILES, MAX_TASKS};

const CHECK_INTERVAL: Duration = Duration::from_millis(20);
/// A child briefly seems to have all of its parent's memory, so one check is not enough.
const CHECKS_OVER_MEMORY: u32 = 3;

static MONITOR: Mutex<Monitor> = Mutex::new(Monitor { is_started: false, groups: BTreeMap::new() });

struct Monitor {
    is_started: bool,
    /// By the id of each group's leader.
    groups: BTreeMap<u32, WatchedGroup>,
}

struct WatchedGroup {
    folder: PathBuf,
    memory: ByteSize,
    checks_over_memory: u32,
    passed_limit: Option<String>,
}

/// What the processes of a group use together.
#[derive(Clone, Copy, Default)]
struct Usage {
    tasks: u64,
    memory_kib: u64,
}

/// A process group that is being checked, until this is dropped.
pub(super) struct Watch {
    leader_id: u32,
}

impl Watch {
    pub(super) fn start(leader_id: u32, folder: PathBuf, memory: ByteSize) -> io::Result<Self> {
        let mut monitor = MONITOR.lock();
        if !monitor.is_started {
            thread::Builder::new().name("sandboxes".into()).spawn(check_for_ever)?;
            monitor.is_started = true;
        }
        let group = WatchedGroup { folder, memory, checks_over_memory: 0, passed_limit: None };
        monitor.groups.insert(leader_id, group);
        Ok(Self { leader_id })
    }

    /// The limit for which the group was killed, if it was.
    pub(super) fn passed_limit(&self) -> Option<String> {
        MONITOR.lock().groups.get(&self.leader_id)?.passed_limit.clone()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        MONITOR.lock().groups.remove(&self.leader_id);
    }
}

fn check_for_ever() {
    loop {
        thread::sleep(CHECK_INTERVAL);
        let groups = &mut MONITOR.lock().groups;
        let usages = usage_by_group(|leader_id| groups.contains_key(&leader_id));
        for (leader_id, usage) in usages {
            if let Some(group) = groups.get_mut(&leader_id)
                && let Some(limit) = group.check(usage)
            {
                group.passed_limit.get_or_insert(limit);
                kill_group(leader_id);
            }
        }
    }
}

impl WatchedGroup {
    /// The limit that the group has passed, if any.
    fn check(&mut self, usage: Usage) -> Option<String> {
        if usage.tasks > MAX_TASKS {
            return Some(format!("{MAX_TASKS} processes and threads"));
        }
        let is_over_memory = ByteSize::kib(usage.memory_kib) > self.memory;
        self.checks_over_memory = if is_over_memory { self.checks_over_memory + 1 } else { 0 };
        if self.checks_over_memory >= CHECKS_OVER_MEMORY {
            return Some(format!("{} of memory", self.memory));
        }
        is_too_full(&self.folder).then(|| format!("{MAX_FILE_SIZE}, or {MAX_FILES} files, on disk"))
    }
}

/// What each watched group uses, by its leader's id. Only their processes' files are read.
fn usage_by_group(is_watched: impl Fn(u32) -> bool) -> BTreeMap<u32, Usage> {
    let mut usages: BTreeMap<u32, Usage> = BTreeMap::new();
    for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let id = entry.file_name().to_str().and_then(|name| name.parse().ok());
        let Some(leader_id) = id.and_then(group_of).filter(|&leader_id| is_watched(leader_id))
        else {
            continue;
        };
        // The process may have ended since it was listed.
        let Some(status) = read_status(&entry.path()) else { continue };
        let usage = usages.entry(leader_id).or_default();
        usage.tasks += number_in(&status, "Threads:");
        for field in ["RssAnon:", "RssShmem:", "VmSwap:"] {
            usage.memory_kib += number_in(&status, field);
        }
    }
    usages
}

/// Once a process's first thread has ended, only its other threads show its memory.
fn read_status(process: &Path) -> Option<String> {
    let read = |task: &Path| {
        Some(String::from_utf8_lossy(&fs::read(task.join("status")).ok()?).into_owned())
    };
    let shows_memory = |status: &String| status.contains("\nRssAnon:");
    let status = read(process)?;
    if shows_memory(&status) {
        return Some(status);
    }
    let threads = fs::read_dir(process.join("task")).ok()?.flatten();
    threads.filter_map(|thread| read(&thread.path())).find(shows_memory).or(Some(status))
}

fn group_of(id: i32) -> Option<u32> {
    let group = getpgid(Some(Pid::from_raw(id))).ok()?;
    Some(group.as_raw().cast_unsigned())
}

fn number_in(status: &str, field: &str) -> u64 {
    let value = status.lines().find_map(|line| line.strip_prefix(field));
    value.and_then(|value| value.split_whitespace().next()?.parse().ok()).unwrap_or(0)
}

fn is_too_full(folder: &Path) -> bool {
    let mut bytes: u64 = 0;
    for (index, entry) in WalkDir::new(folder).min_depth(1).into_iter().enumerate() {
        match entry.and_then(|entry| entry.metadata()) {
            Ok(metadata) => bytes = bytes.saturating_add(metadata.len()),
            // Files could be hidden below a path that is too long to follow.
            Err(error) if is_too_long(&error) => return true,
            // It has been removed since it was listed.
            Err(_) => {}
        }
        if index >= MAX_FILES || bytes > MAX_FILE_SIZE.as_u64() {
            return true;
        }
    }
    false
}

fn is_too_long(error: &walkdir::Error) -> bool {
    error.io_error().is_some_and(|error| error.kind() == io::ErrorKind::InvalidFilename)
}

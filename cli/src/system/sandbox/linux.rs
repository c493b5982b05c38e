//! The sandbox on Linux.
//!
//! This file is the parent's side, and `child` is the process that confines itself: `files` with
//! Landlock, `system_calls` with seccomp, and `resources` with limits. Those limits are for one
//! process or one file, so the parent's `monitor` holds all of a program's together to the same.

mod child;
mod files;
mod monitor;
mod resources;
mod system_calls;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{fs, io};

use bytesize::ByteSize;
use tempfile::TempDir;

use super::{Permissions, SandboxFailure};
use crate::system::process;
pub(crate) use child::run_if_asked;
use monitor::Watch;

/// The place for one run of one program. Dropping it removes all that the program wrote.
pub(crate) struct Sandbox {
    watch: Option<Watch>,
    /// It holds the working folder, and beside that the file in which the child reports a failure.
    root: TempDir,
}

impl Sandbox {
    /// Makes a new, empty working folder.
    pub(crate) fn new() -> io::Result<Self> {
        let root = tempfile::Builder::new().prefix("rps-sandbox-").tempdir()?;
        let sandbox = Self { watch: None, root };
        fs::create_dir(sandbox.working_folder())?;
        Ok(sandbox)
    }

    /// The only folder in which the program may change anything.
    pub(crate) fn working_folder(&self) -> PathBuf {
        self.root.path().join("work")
    }

    /// A command that runs the program and arguments in `words` here, with no environment, as the
    /// leader of a process group that nothing can leave.
    pub(crate) fn command(&self, permissions: &Permissions, words: &[OsString]) -> Command {
        let mut command = child::command(&self.report_file(), permissions, words);
        command.current_dir(self.working_folder()).env_clear();
        process::use_own_group(&mut command);
        command
    }

    /// Kills the process with this id, and its group, if together they pass a limit.
    pub(crate) fn watch(&mut self, id: u32, permissions: &Permissions) -> io::Result<()> {
        self.watch = Some(Watch::start(id, self.working_folder(), permissions.memory)?);
        Ok(())
    }

    /// Call this before the process is waited for, since its id may then be given to a stranger.
    pub(crate) fn stop_watching(&mut self) {
        self.watch = None;
    }

    /// Why the program has ended, if the sandbox knows.
    pub(crate) fn failure(&self) -> Option<SandboxFailure> {
        let passed_limit = self.watch.as_ref().and_then(Watch::passed_limit);
        passed_limit
            .map(SandboxFailure::OverLimit)
            .or_else(|| child::read_report(&self.report_file()))
    }

    fn report_file(&self) -> PathBuf {
        self.root.path().join("failure")
    }
}

impl Drop for Sandbox {
    /// Moves every folder to the top, since removing nested ones takes a file descriptor for each
    /// level, and a program can nest more than this process may open.
    fn drop(&mut self) {
        let mut unchecked = vec![self.working_folder()];
        let mut moved_count = 0;
        while let Some(folder) = unchecked.pop() {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            for entry in entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())) {
                moved_count += 1;
                let moved = self.root.path().join(moved_count.to_string());
                if fs::rename(entry.path(), &moved).is_ok() {
                    unchecked.push(moved);
                }
            }
        }
    }
}

/// Confines a process, to see whether this system can. The error says why not.
pub(crate) fn check_support() -> Result<(), String> {
    let sandbox = Sandbox::new().map_err(|error| format!("it has no temporary folder: {error}"))?;
    let permissions =
        Permissions { readable: Vec::new(), memory: ByteSize::gib(1), sandboxes_at_once: 1 };
    let mut command = sandbox.command(&permissions, &["/no/such/program".into()]);
    let output = process::run_to_end(command.stdin(Stdio::null()))
        .map_err(|error| format!("rps cannot start itself from /proc: {error}"))?;
    match sandbox.failure() {
        // It got as far as looking for the program.
        Some(SandboxFailure::NotStarted(_)) => Ok(()),
        Some(SandboxFailure::NotConfined(reason)) => Err(reason),
        _ => Err(format!("a trial ended with {}", output.status)),
    }
}

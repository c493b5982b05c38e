//! The second run of this program, which confines itself and then becomes the untrusted one.
//!
//! Its arguments are: the report file, the memory, the number of sandboxes, the readable paths,
//! `--`, and the program with its own. It reports a failure in a file that is closed by `exec`, so
//! that the program cannot forge a report.

use std::error::Error;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{files, resources, system_calls};
use crate::system::process::THIS_PROGRAM;
use crate::system::sandbox::{Permissions, SandboxFailure};

/// The name under which this program is started to confine itself.
const PROGRAM_NAME: &str = "rps-sandbox";
/// No path is taken for this, since all are absolute.
const END_OF_PATHS: &str = "--";
/// Those below it are standard input, output and error.
const FIRST_OTHER_DESCRIPTOR: i32 = 3;

pub(super) fn command(report: &Path, permissions: &Permissions, words: &[OsString]) -> Command {
    let mut command = Command::new(THIS_PROGRAM);
    command.arg0(PROGRAM_NAME).arg(report);
    command.arg(permissions.memory.as_u64().to_string());
    command.arg(permissions.sandboxes_at_once.to_string());
    command.args(&permissions.readable).arg(END_OF_PATHS).args(words);
    command
}

/// A report is the number of `exec`'s error, or else why the process could not be confined.
pub(super) fn read_report(report: &Path) -> Option<SandboxFailure> {
    let text = fs::read_to_string(report).ok().filter(|text| !text.is_empty())?;
    Some(match text.parse() {
        Ok(number) => SandboxFailure::NotStarted(io::Error::from_raw_os_error(number)),
        Err(_) => SandboxFailure::NotConfined(text),
    })
}

/// If these arguments come from [`command`], becomes the program that they name, or returns true
/// after reporting why not.
pub(crate) fn run_if_asked(arguments: &[OsString]) -> bool {
    let [name, report, rest @ ..] = arguments else { return false };
    if name != PROGRAM_NAME {
        return false;
    }
    let Ok(mut report) = File::create_new(report) else { return true };
    let text = match confine(rest) {
        Ok(mut program) => program.exec().raw_os_error().unwrap_or(libc::EINVAL).to_string(),
        Err(error) => error.to_string(),
    };
    // Without a report, the parent still sees that the program has ended.
    let _ = report.write_all(text.as_bytes());
    true
}

/// Confines this process, and returns the command that it is to become.
fn confine(arguments: &[OsString]) -> Result<Command, Box<dyn Error>> {
    let mut parts = arguments.splitn(2, |argument| argument == END_OF_PATHS);
    let (Some([memory, sandboxes, paths @ ..]), Some([program, program_arguments @ ..])) =
        (parts.next(), parts.next())
    else {
        return Err("the sandbox was given too few arguments".into());
    };
    let memory_bytes = memory.to_string_lossy().parse()?;
    let sandboxes_at_once = sandboxes.to_string_lossy().parse()?;
    let readable: Vec<PathBuf> = paths.iter().map(PathBuf::from).collect();
    let mut command = Command::new(program);
    command.args(program_arguments);

    // The shell that started the league may have left files open, as with `3> grades`.
    close_fds::set_fds_cloexec(FIRST_OTHER_DESCRIPTOR, &[]);
    resources::limit(memory_bytes, sandboxes_at_once)?;
    files::restrict(&readable)?;
    resources::drop_privileges()?;
    system_calls::restrict().map_err(|error| format!("seccomp does not work: {error}"))?;
    Ok(command)
}

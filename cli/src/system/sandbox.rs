//! Running a program that is not trusted.
//!
//! Changing a child between `fork` and `exec` needs `unsafe`. So this program starts itself again,
//! confines itself, and then becomes the other program. `linux` does that, and `unsupported` stands
//! in for it on other systems. `readable` works out which paths a program is given.

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod linux;
pub(crate) mod readable;
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
mod unsupported;

use std::io;
use std::path::PathBuf;

use bytesize::ByteSize;

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub(crate) use linux::{Sandbox, check_support, run_if_asked};
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
pub(crate) use unsupported::{Sandbox, check_support, run_if_asked};

/// The most processes and threads that a program may have at a time.
pub(crate) const MAX_TASKS: u64 = 256;
/// The most that one of its files, and all of them together, may hold.
pub(crate) const MAX_FILE_SIZE: ByteSize = ByteSize::mib(64);
/// The most files and folders that it may have.
pub(crate) const MAX_FILES: usize = 1_000;

/// What a program may use, apart from its own folder.
pub(crate) struct Permissions {
    /// The files and folders that it may read and run.
    pub(crate) readable: Vec<PathBuf>,
    pub(crate) memory: ByteSize,
    /// How many sandboxes may run at a time. The kernel counts a user's processes together.
    pub(crate) sandboxes_at_once: usize,
}

/// Why a sandbox ended its program, or never ran it.
pub(crate) enum SandboxFailure {
    /// The kernel did not confine it. That is no fault of the program's.
    NotConfined(String),
    /// The program could not be run.
    NotStarted(io::Error),
    /// It used more than this, which completes "more than".
    OverLimit(String),
}

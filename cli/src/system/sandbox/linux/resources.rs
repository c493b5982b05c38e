//! Limiting this process's resources and privileges.

use std::{fs, io};

use bytesize::ByteSize;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::{CapabilitySet, CapabilitySets, capabilities, set_capabilities};

use crate::system::sandbox::{MAX_FILE_SIZE, MAX_TASKS};

const MAX_OPEN_FILES: u64 = 1_024;
const MAX_STACK_SIZE: ByteSize = ByteSize::mib(64);

/// Sets limits that the process and its children cannot raise again.
pub(super) fn limit(memory_bytes: u64, sandboxes_at_once: u64) -> io::Result<()> {
    // Not the address space, of which Java and Node.js reserve far more than they use.
    lower(Resource::Data, memory_bytes)?;
    lower(Resource::Stack, MAX_STACK_SIZE.as_u64())?;
    lower(Resource::Fsize, MAX_FILE_SIZE.as_u64())?;
    lower(Resource::Nofile, MAX_OPEN_FILES)?;
    lower(Resource::Core, 0)?;
    // This one counts all of the user's tasks, and does not bind root. The monitor holds each
    // program to its own share, so this only stops a burst between two of its checks.
    let spare_tasks = MAX_TASKS.saturating_mul(sandboxes_at_once).saturating_mul(2);
    lower(Resource::Nproc, running_tasks()?.saturating_add(spare_tasks))
}

/// Gives up root's capabilities, except for reading other users' files. Landlock decides which
/// those are, and has already kept `exec` from granting any again.
pub(super) fn drop_privileges() -> io::Result<()> {
    let kept = capabilities(None)?.effective & CapabilitySet::DAC_READ_SEARCH;
    let inheritable = CapabilitySet::empty();
    set_capabilities(None, CapabilitySets { effective: kept, permitted: kept, inheritable })?;
    Ok(())
}

/// Lowers the soft and the hard limit to `most`, unless they are lower already.
fn lower(resource: Resource, most: u64) -> io::Result<()> {
    let old = getrlimit(resource);
    let capped = |limit: Option<u64>| Some(limit.map_or(most, |limit| limit.min(most)));
    setrlimit(resource, Rlimit { current: capped(old.current), maximum: capped(old.maximum) })?;
    Ok(())
}

/// How many processes and threads the system has. The file reads like `0.1 0.2 0.3 1/345 6789`.
fn running_tasks() -> io::Result<u64> {
    let text = fs::read_to_string("/proc/loadavg")?;
    let count = text.split(['/', ' ']).nth(4).and_then(|count| count.parse().ok());
    count.ok_or_else(|| io::Error::other("/proc/loadavg has no count of tasks"))
}

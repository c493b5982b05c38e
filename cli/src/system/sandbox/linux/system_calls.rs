//! Restricting this process's system calls, with seccomp.
//!
//! A call that is not listed here fails as if the kernel lacked it, so libraries fall back to older
//! ones, and a call that a later kernel adds opens nothing. Some that are listed fail as "not
//! permitted", always or with certain arguments. Those cover what Landlock does not, or does only
//! on a recent kernel.

use std::collections::BTreeMap;
use std::env::consts::ARCH;

use libc::*;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    // Memory.
    SYS_brk, SYS_get_mempolicy, SYS_madvise, SYS_mbind, SYS_membarrier, SYS_mincore, SYS_mlock,
    SYS_mmap, SYS_mprotect, SYS_mremap, SYS_msync, SYS_munlock, SYS_munmap, SYS_pkey_alloc,
    SYS_pkey_free, SYS_pkey_mprotect,
    // Open files and pipes.
    SYS_close, SYS_close_range, SYS_copy_file_range, SYS_dup, SYS_dup3, SYS_fdatasync, SYS_flock,
    SYS_fstat, SYS_fstatfs, SYS_fsync, SYS_ftruncate, SYS_getdents64, SYS_lseek, SYS_pipe2,
    SYS_pread64, SYS_preadv, SYS_pwrite64, SYS_pwritev, SYS_read, SYS_readv, SYS_splice, SYS_write,
    SYS_writev, SYS_sendfile, SYS_fadvise64,
    // Paths, which Landlock checks.
    SYS_chdir, SYS_execve, SYS_execveat, SYS_faccessat, SYS_faccessat2, SYS_fchdir, SYS_getcwd,
    SYS_linkat, SYS_mknodat, SYS_newfstatat, SYS_readlinkat, SYS_renameat2, SYS_statfs,
    SYS_statx, SYS_symlinkat, SYS_unlinkat,
    // A pair of connected sockets, which runtimes use as a pipe.
    SYS_getpeername, SYS_getsockname, SYS_getsockopt, SYS_recvfrom, SYS_recvmsg, SYS_sendmsg,
    SYS_sendto, SYS_setsockopt, SYS_shutdown,
    // Waiting, and time.
    SYS_clock_getres, SYS_clock_gettime, SYS_clock_nanosleep, SYS_epoll_create1, SYS_epoll_ctl,
    SYS_epoll_pwait, SYS_eventfd2, SYS_futex, SYS_getitimer, SYS_gettimeofday, SYS_nanosleep,
    SYS_ppoll, SYS_pselect6, SYS_restart_syscall, SYS_sched_yield, SYS_setitimer, SYS_timer_create,
    SYS_timer_delete, SYS_timer_gettime, SYS_timer_settime, SYS_timerfd_create,
    SYS_timerfd_gettime, SYS_timerfd_settime, SYS_wait4, SYS_waitid,
    // Receiving signals.
    SYS_rt_sigaction, SYS_rt_sigpending, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend,
    SYS_rt_sigtimedwait, SYS_sigaltstack, SYS_signalfd4,
    // The process itself. Without capabilities, it can take no other user's or group's id.
    SYS_capget, SYS_exit, SYS_exit_group, SYS_getcpu, SYS_getegid, SYS_geteuid, SYS_getgid,
    SYS_getgroups, SYS_getpgid, SYS_getpid, SYS_getppid, SYS_getpriority, SYS_getrandom,
    SYS_getresgid, SYS_getresuid, SYS_getrusage, SYS_getsid, SYS_gettid, SYS_getuid, SYS_prctl,
    SYS_rseq, SYS_sched_get_priority_max, SYS_sched_get_priority_min, SYS_sched_getaffinity,
    SYS_sched_getparam, SYS_sched_getscheduler, SYS_set_robust_list, SYS_set_tid_address,
    SYS_setgid, SYS_setresgid, SYS_setresuid, SYS_setuid, SYS_sysinfo, SYS_times, SYS_uname,
];

/// Mostly older forms of the calls above.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const ALLOWED_ON_THIS_PROCESSOR: &[c_long] = &[
    SYS_access, SYS_alarm, SYS_arch_prctl, SYS_creat, SYS_dup2, SYS_epoll_create, SYS_epoll_wait,
    SYS_eventfd, SYS_fork, SYS_getdents, SYS_getpgrp, SYS_getrlimit, SYS_link,
    SYS_lstat, SYS_pause, SYS_pipe, SYS_poll, SYS_readlink, SYS_rename, SYS_renameat, SYS_rmdir,
    SYS_select, SYS_setrlimit, SYS_stat, SYS_symlink, SYS_time, SYS_unlink, SYS_vfork,
];
/// `renameat`, `getrlimit` and `setrlimit`, which the `libc` crate does not name there.
#[cfg(target_arch = "aarch64")]
const ALLOWED_ON_THIS_PROCESSOR: &[c_long] = &[38, 163, 164];

#[rustfmt::skip]
const NOT_PERMITTED: &[c_long] = &[
    // The network.
    SYS_socket,
    // Leaving the process group, by which all of the program is counted and killed.
    SYS_setpgid, SYS_setsid,
    // A file's mode, owner, times and length, which can be changed without opening it.
    SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_truncate, SYS_utimensat,
    #[cfg(target_arch = "x86_64")] SYS_chmod,
    #[cfg(target_arch = "x86_64")] SYS_chown,
];

/// Only these ask about a pipe or a terminal. Others can change a file that is open for reading.
const ALLOWED_IOCTLS: [Ioctl; 7] =
    [FIOCLEX, FIONBIO, FIONCLEX, FIONREAD, TCGETS, TCGETS2, TIOCGWINSZ];
/// The kernel's numbers for what the `libc` crate does not name.
const F_SETOWN_EX: c_int = 15;
const SOCKET_TYPE_MASK: c_int = 0xf;
const OWNERS_PERMISSIONS: [c_int; 3] = [0o400, 0o200, 0o100];

/// A call is refused if it meets any one of its rules, or always if it has none.
type Refusals = BTreeMap<c_long, Vec<SeccompRule>>;

/// After this, the process and its children can make only the calls that this file allows.
pub(super) fn restrict() -> Result<(), seccompiler::Error> {
    let mut refusals = Refusals::new();
    refusals.extend(NOT_PERMITTED.iter().map(|&call| (call, Vec::new())));
    refusals.extend(refusals_for_other_processes()?);
    refusals.extend(refusals_for_files()?);
    let known_calls = ALLOWED.iter().chain(ALLOWED_ON_THIS_PROCESSOR).chain(refusals.keys());
    let known_calls = known_calls.map(|&call| (call, Vec::new())).collect();

    let not_permitted = SeccompAction::Errno(EPERM.cast_unsigned());
    let not_implemented = SeccompAction::Errno(ENOSYS.cast_unsigned());
    let arch = ARCH.try_into()?;
    // The second filter refuses the call that installs one, so it comes last.
    let filters = [
        SeccompFilter::new(refusals, SeccompAction::Allow, not_permitted, arch)?,
        SeccompFilter::new(known_calls, not_implemented, SeccompAction::Allow, arch)?,
    ];
    for filter in filters {
        seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?;
    }
    Ok(())
}

/// A filter sees only numbers, so a signal may go to the first process or to its whole group, and
/// not to one child.
fn refusals_for_other_processes() -> Result<Refusals, BackendError> {
    let own_id = std::process::id().cast_signed();
    let aims_at_another = |index| when(&[(index, Ne, 0), (index, Ne, own_id)]);
    let mut refusals = Refusals::new();
    refusals.insert(SYS_kill, vec![when(&[(0, Ne, 0), (0, Ne, own_id), (0, Ne, -own_id)])?]);
    refusals.insert(SYS_tgkill, vec![aims_at_another(0)?]);
    refusals.insert(SYS_tkill, vec![aims_at_another(0)?]);
    refusals.insert(SYS_prlimit64, vec![aims_at_another(0)?]);
    refusals.insert(SYS_sched_setaffinity, vec![aims_at_another(0)?]);
    let is_for_a_group_or_user = when(&[(0, Ne, PRIO_PROCESS as c_int)])?;
    refusals.insert(SYS_setpriority, vec![is_for_a_group_or_user, aims_at_another(1)?]);
    // A file's owner is sent signals, and a lease makes others wait to open the file.
    let commands = [F_SETOWN, F_SETOWN_EX, F_SETLEASE].map(|command| when(&[(1, Eq, command)]));
    refusals.insert(SYS_fcntl, commands.into_iter().collect::<Result<_, _>>()?);
    // A namespace would give the process capabilities again.
    refusals.insert(SYS_clone, vec![has_bit(0, CLONE_NEWUSER)?, has_bit(0, CLONE_PARENT)?]);
    // A socket for datagrams can send to any address, even if it is one of a pair.
    let has_type = |kind| when(&[(1, masked(SOCKET_TYPE_MASK), kind)]);
    let is_not_local = when(&[(0, Ne, AF_UNIX)])?;
    refusals.insert(SYS_socketpair, vec![is_not_local, has_type(SOCK_DGRAM)?, has_type(SOCK_RAW)?]);
    Ok(refusals)
}

fn refusals_for_files() -> Result<Refusals, BackendError> {
    // Before Linux 6.2, Landlock lets a file be emptied by opening it for reading. It never checks
    // the mode that asks neither to read nor to write.
    let odd_openings = |index| -> Result<Vec<SeccompRule>, BackendError> {
        let empties_to_read = when(&[(index, masked(O_RDWR | O_WRONLY | O_TRUNC), O_TRUNC)])?;
        let asks_for_neither = when(&[(index, masked(O_RDWR | O_WRONLY), O_RDWR | O_WRONLY)])?;
        Ok(vec![empties_to_read, asks_for_neither])
    };
    // A folder that its owner cannot enter could be neither measured nor removed.
    let lacks_permission = |index| -> Result<Vec<SeccompRule>, BackendError> {
        OWNERS_PERMISSIONS.iter().map(|&bit| when(&[(index, masked(bit), 0)])).collect()
    };
    let hides_permission = OWNERS_PERMISSIONS.iter().map(|&bit| has_bit(0, bit));
    let is_another_ioctl = ALLOWED_IOCTLS.map(|request| (1, Ne, request as c_int));

    let mut refusals = Refusals::new();
    refusals.insert(SYS_openat, odd_openings(2)?);
    refusals.insert(SYS_mkdirat, lacks_permission(2)?);
    #[cfg(target_arch = "x86_64")]
    refusals.extend([(SYS_open, odd_openings(1)?), (SYS_mkdir, lacks_permission(1)?)]);
    refusals.insert(SYS_umask, hides_permission.collect::<Result<_, _>>()?);
    refusals.insert(SYS_ioctl, vec![when(&is_another_ioctl)?]);
    Ok(refusals)
}

/// A rule that is met if all of these hold: an argument's index, a comparison, and a value.
fn when(conditions: &[(u8, SeccompCmpOp, c_int)]) -> Result<SeccompRule, BackendError> {
    let conditions = conditions.iter().map(|(index, comparison, value)| {
        // The kernel reads only the low half of these arguments, so the filter must too.
        let value = value.cast_unsigned().into();
        SeccompCondition::new(*index, SeccompCmpArgLen::Dword, comparison.clone(), value)
    });
    SeccompRule::new(conditions.collect::<Result<_, _>>()?)
}

fn has_bit(index: u8, bit: c_int) -> Result<SeccompRule, BackendError> {
    when(&[(index, masked(bit), bit)])
}

fn masked(mask: c_int) -> SeccompCmpOp {
    MaskedEq(mask.cast_unsigned().into())
}

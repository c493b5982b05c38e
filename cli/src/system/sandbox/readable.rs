//! The paths that a confined program is given to read.

use std::fs;
use std::path::{Path, PathBuf};

/// Programs, libraries, harmless devices, and what runtimes read about the machine.
const SYSTEM_PATHS: &str = "/bin /lib /lib32 /lib64 /sbin /usr /gnu/store /nix/store /snap \
    /home/linuxbrew/.linuxbrew /dev/random /dev/urandom /dev/zero /proc/cpuinfo /proc/meminfo \
    /proc/stat /sys/devices/system/cpu /etc/ssl/certs /etc/ssl/openssl.cnf /etc/pki/tls/openssl.cnf";
/// How the names start of what may be read in `/etc`. Much of the rest is secret from all but root,
/// who may be the one that runs the program.
const SETTINGS: &str = "R crypto-policies fonts group host java ld. ld-musl locale localtime lua \
    mime.types mono nsswitch.conf os-release passwd perl php pypy python timezone";
/// The program's own entry in `/proc`. It must be resolved by that process, and not by this one.
pub(crate) const OWN_PROCESS: &str = "/proc/self";

/// What any program needs of the system.
pub(crate) fn system_paths() -> Vec<PathBuf> {
    let is_setting = |name: &str| SETTINGS.split_whitespace().any(|start| name.starts_with(start));
    let entries = fs::read_dir("/etc").into_iter().flatten().flatten();
    let settings = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_setting));
    let mut paths: Vec<PathBuf> = SYSTEM_PATHS.split_whitespace().map(PathBuf::from).collect();
    paths.extend(settings.map(|entry| entry.path()));
    paths
}

/// Those of `paths` that exist, with their links resolved.
pub(crate) fn resolved(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<PathBuf> {
    paths.into_iter().filter_map(|path| fs::canonicalize(path).ok()).collect()
}

/// Paths that cover `paths`, but for whatever of `hidden` lies inside them. Both must be resolved.
///
/// Landlock can only allow a whole folder. So one that holds something hidden is replaced by its
/// other entries, and can itself no longer be listed.
pub(crate) fn without(paths: Vec<PathBuf>, hidden: &[PathBuf]) -> Vec<PathBuf> {
    let mut allowed = Vec::new();
    let mut unchecked = paths;
    while let Some(path) = unchecked.pop() {
        if !hidden.iter().any(|secret| *secret != path && secret.starts_with(&path)) {
            allowed.push(path);
            continue;
        }
        let entries = fs::read_dir(&path).into_iter().flatten().flatten();
        // A link would allow its target, wherever that is.
        let entries =
            entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()));
        unchecked.extend(entries.map(|entry| entry.path()).filter(|path| !hidden.contains(path)));
    }
    allowed.sort();
    allowed.dedup();
    allowed
}

//! Processes that a bot has started and left. Only Linux can hand these to us; elsewhere they end
//! with the bot's process group, if they have stayed in it.

#[cfg(target_os = "linux")]
pub(crate) use linux::{adopt, end_all, reap_group};

#[cfg(not(target_os = "linux"))]
pub(crate) fn adopt() {}
#[cfg(not(target_os = "linux"))]
pub(crate) fn end_all() {}
#[cfg(not(target_os = "linux"))]
pub(crate) fn reap_group(_: u32) {}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs;
    use std::sync::OnceLock;

    use rustix::process::{self, Pid, Signal, WaitOptions};

    /// Children that came with this process, such as the reader of `>(gzip)`. They are not ours.
    static INHERITED: OnceLock<Vec<Pid>> = OnceLock::new();

    /// From now on, a descendant whose parent ends becomes a child of this process.
    pub(crate) fn adopt() {
        INHERITED.get_or_init(children);
        let _ = process::set_child_subreaper(Some(process::getpid()));
    }

    /// Collects the adopted members of a group that has been killed.
    pub(crate) fn reap_group(leader: u32) {
        let Some(group) = Pid::from_raw(leader.cast_signed()) else { return };
        while process::waitpgid(group, WaitOptions::empty()).is_ok() {}
    }

    /// Ends every child since [`adopt`], and then the children that those leave behind.
    pub(crate) fn end_all() {
        let Some(inherited) = INHERITED.get() else { return };
        loop {
            let mut ours = children();
            ours.retain(|&child| {
                !inherited.contains(&child) && process::kill_process(child, Signal::KILL).is_ok()
            });
            if ours.is_empty() {
                return;
            }
            ours.into_iter()
                .for_each(|child| _ = process::waitpid(Some(child), WaitOptions::empty()));
        }
    }

    fn children() -> Vec<Pid> {
        let parent = format!("\nPPid:\t{}\n", std::process::id());
        let child = |entry: fs::DirEntry| {
            let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
            let status = fs::read(entry.path().join("status")).ok()?;
            String::from_utf8_lossy(&status).contains(&parent).then_some(pid)
        };
        fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).collect()
    }
}

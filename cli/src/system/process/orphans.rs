//! Ending the processes that a child has started and left behind.
//!
//! Only Linux can make these children of this process. Elsewhere the functions here do nothing, and
//! an orphan is killed only if it has stayed in its parent's process group.

#[cfg(target_os = "linux")]
pub(crate) use linux::{become_subreaper, kill_orphans, reap_group};

#[cfg(not(target_os = "linux"))]
pub(crate) fn become_subreaper() {}
#[cfg(not(target_os = "linux"))]
pub(crate) fn kill_orphans() {}
#[cfg(not(target_os = "linux"))]
pub(crate) fn reap_group(_leader_id: u32) {}

#[cfg(target_os = "linux")]
mod linux {
    use std::sync::OnceLock;

    use rustix::process::{self, Pid, Signal, WaitOptions};

    use crate::system::process::table::ids_and_parents;

    /// The children that this process had before it became a subreaper, such as the reader of a
    /// shell's `>(gzip)`. They must not be killed.
    static INHERITED_CHILDREN: OnceLock<Vec<Pid>> = OnceLock::new();

    /// After this call, a descendant whose parent exits becomes a child of this process.
    pub(crate) fn become_subreaper() {
        INHERITED_CHILDREN.get_or_init(list_children);
        // If the kernel refuses, orphans are treated as on other systems.
        let _ = process::set_child_subreaper(Some(process::getpid()));
    }

    /// Waits for the adopted members of a group that has been killed, so that no zombie remains.
    pub(crate) fn reap_group(leader_id: u32) {
        let Some(group) = Pid::from_raw(leader_id.cast_signed()) else { return };
        while process::waitpgid(group, WaitOptions::empty()).is_ok() {}
    }

    /// Kills every child that was started or adopted since [`become_subreaper`], and then the
    /// children that those leave behind. Before that call, this does nothing.
    pub(crate) fn kill_orphans() {
        let Some(inherited) = INHERITED_CHILDREN.get() else { return };
        loop {
            let mut killed = Vec::new();
            for child in list_children() {
                if inherited.contains(&child) {
                    continue;
                }
                if process::kill_process(child, Signal::KILL).is_ok() {
                    killed.push(child);
                }
            }
            if killed.is_empty() {
                return;
            }
            for child in killed {
                // Another thread may have waited for it first.
                let _ = process::waitpid(Some(child), WaitOptions::empty());
            }
        }
    }

    fn list_children() -> Vec<Pid> {
        let own_id = std::process::id();
        let children = ids_and_parents().into_iter().filter(|&(_, parent_id)| parent_id == own_id);
        children.filter_map(|(id, _)| Pid::from_raw(id.cast_signed())).collect()
    }
}

//! The system's processes, as Linux lists them in `/proc`.

use std::fs::{self, DirEntry};

/// The id of each process, and of its parent. Without `/proc`, there are none.
pub(super) fn ids_and_parents() -> Vec<(u32, u32)> {
    let Ok(entries) = fs::read_dir("/proc") else { return Vec::new() };
    entries.flatten().filter_map(|entry| id_and_parent(&entry)).collect()
}

fn id_and_parent(entry: &DirEntry) -> Option<(u32, u32)> {
    let id = entry.file_name().to_str()?.parse().ok()?;
    let status = fs::read(entry.path().join("status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    let parent_id = status.lines().find_map(|line| line.strip_prefix("PPid:"))?;
    Some((id, parent_id.trim().parse().ok()?))
}

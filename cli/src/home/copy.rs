//! Copying the files of a home, apart from its ledger.

use std::fs;
use std::path::Path;

use rps_node::fs::IfExists;
use zeroize::Zeroizing;

use crate::Result;
use crate::system::files;

/// Each folder of a home, and how the names of its stored files end. Locks, drafts and the page's
/// address are left out. The ledger and the node's key are copied separately.
const STORED_FILES: [(&str, &str); 4] =
    [("keys", ".key"), ("guests", ".json"), ("ui", ".json"), (".", "evidence.json")];

/// Copies each stored file byte for byte, even a damaged one. Returns how many there were.
pub(crate) fn copy_stored_files(home: &Path, new_home: &Path) -> Result<usize> {
    let mut count = 0;
    for (folder_name, ending) in STORED_FILES {
        let folder = home.join(folder_name);
        if !folder.exists() {
            continue;
        }
        let unreadable = |error| files::unreadable(&folder, error);
        for entry in fs::read_dir(&folder).map_err(unreadable)? {
            let name = entry.map_err(unreadable)?.file_name();
            if name.to_string_lossy().ends_with(ending) {
                copy_file(&folder.join(&name), &new_home.join(folder_name).join(&name))?;
                count += 1;
            }
        }
    }
    Ok(count)
}

fn copy_file(from: &Path, to: &Path) -> Result<()> {
    let bytes = Zeroizing::new(fs::read(from).map_err(|error| files::unreadable(from, error))?);
    files::write_private(to, &bytes, IfExists::Fail).map_err(|error| files::unwritable(to, error))
}

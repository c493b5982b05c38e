//! Making a folder that appears with all of its content, or not at all.
//!
//! A new folder is built beside its place, and renamed. An empty one that exists is never replaced,
//! since it may be a mount point or someone's working directory. Its content is built inside it,
//! and then moved up. If that move is interrupted, [`finish_interrupted_move`] completes it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{create_folder, draft_prefix, folder_of, sync_folder};

/// The name of a draft that is complete, while its content is being moved up.
const COMPLETE_DRAFT: &str = ".moving-in";

/// A folder that is being filled under a temporary name. Dropping it removes the folder.
pub struct DraftFolder {
    folder: TempDir,
    target: PathBuf,
    is_inside_target: bool,
}

impl DraftFolder {
    /// An empty draft of `target`, which must be [vacant](super::is_vacant).
    pub fn new(target: &Path) -> io::Result<Self> {
        // This drops a trailing `/.`, to which nothing can be renamed.
        let target: PathBuf = target.components().collect();
        let is_inside_target = target.exists();
        let parent = if is_inside_target { &target } else { folder_of(&target) };
        create_folder(parent)?;
        let folder = tempfile::Builder::new().prefix(&draft_prefix()).tempdir_in(parent)?;
        Ok(Self { folder, target, is_inside_target })
    }

    /// The temporary name. What is written there need not be synced.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Syncs everything in the draft, and puts it in its place.
    pub fn finish(mut self) -> io::Result<()> {
        sync_tree(self.path())?;
        let new_name = if self.is_inside_target {
            self.target.join(COMPLETE_DRAFT)
        } else {
            self.target.clone()
        };
        fs::rename(self.path(), &new_name)?;
        self.folder.disable_cleanup(true);
        sync_folder(folder_of(&new_name))?;
        finish_interrupted_move(&self.target)
    }
}

/// If `target` holds a complete draft, moves the rest of that up into `target`.
pub fn finish_interrupted_move(target: &Path) -> io::Result<()> {
    let draft = target.join(COMPLETE_DRAFT);
    if !draft.is_dir() {
        return Ok(());
    }
    let mut entries = fs::read_dir(&draft)?.collect::<io::Result<Vec<_>>>()?;
    // Folders go first, so that a file such as `ledger.db` is never there without them.
    entries.sort_by_key(|entry| entry.path().is_file());
    for entry in entries {
        fs::rename(entry.path(), target.join(entry.file_name()))?;
    }
    sync_folder(target)?;
    fs::remove_dir(&draft)?;
    sync_folder(target)
}

fn sync_tree(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            sync_tree(&path)?;
        } else {
            // Windows syncs only a file that is open for writing.
            File::options().append(true).open(path)?.sync_all()?;
        }
    }
    sync_folder(folder)
}

//! Making a folder that appears with all of its content, or not at all.
//!
//! A new folder is built beside its place, and renamed. An empty one that exists is never replaced,
//! since it may be a mount point or someone's working directory. Its content is built inside it,
//! and then moved up. If that move is interrupted, [`finish_interrupted_move`] completes it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{
    ANY_DRAFT_PREFIX, FolderLock, create_folder, draft_prefix, folder_of, is_vacant, remove_drafts,
    sync_folder,
};

/// The name of a draft that is complete, while its content is being moved up.
const COMPLETE_DRAFT: &str = ".moving-in";

/// A folder that is being filled under a temporary name. Dropping it removes the folder.
pub struct DraftFolder {
    folder: TempDir,
    target: PathBuf,
    /// Held if the draft is inside its target, so that no second one is.
    target_lock: Option<FolderLock>,
}

impl DraftFolder {
    /// An empty draft of `target`, which must be [vacant](is_vacant).
    pub fn new(target: &Path) -> io::Result<Self> {
        // This drops a trailing `/.`, to which nothing can be renamed.
        let target: PathBuf = target.components().collect();
        let mut target_lock = None;
        let mut parent = folder_of(&target);
        if target.exists() {
            target_lock = Some(FolderLock::try_acquire(&target)?);
            check_vacant(&target)?;
            remove_drafts(&target, ANY_DRAFT_PREFIX);
            parent = &target;
        }
        create_folder(parent)?;
        let folder = tempfile::Builder::new().prefix(&draft_prefix()).tempdir_in(parent)?;
        Ok(Self { folder, target, target_lock })
    }

    /// The temporary name. What is written there need not be synced.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Syncs everything in the draft, and puts it in its place, unless that has been taken.
    pub fn finish(mut self) -> io::Result<()> {
        sync_tree(self.path())?;
        check_vacant(&self.target)?;
        let new_name = match self.target_lock {
            Some(_) => self.target.join(COMPLETE_DRAFT),
            None => self.target.clone(),
        };
        fs::rename(self.path(), &new_name)?;
        self.folder.disable_cleanup(true);
        sync_folder(folder_of(&new_name))?;
        move_up(&self.target)
    }
}

/// If a complete draft in `target` has lost its maker, moves the rest of it up into `target`.
pub fn finish_interrupted_move(target: &Path) -> io::Result<()> {
    if !target.join(COMPLETE_DRAFT).is_dir() {
        return Ok(());
    }
    let _lock = FolderLock::try_acquire(target)?;
    move_up(target)
}

fn move_up(target: &Path) -> io::Result<()> {
    let draft = target.join(COMPLETE_DRAFT);
    if !draft.is_dir() {
        return Ok(());
    }
    let mut entries = fs::read_dir(&draft)?.collect::<io::Result<Vec<_>>>()?;
    // Folders go first, so that a file such as `ledger.db` is never there without them.
    entries.sort_by_key(|entry| entry.path().is_file());
    for entry in entries {
        let new_name = target.join(entry.file_name());
        if new_name.exists() {
            let message = format!(
                "{} would replace {}: move one of them away",
                entry.path().display(),
                new_name.display()
            );
            return Err(io::Error::new(io::ErrorKind::AlreadyExists, message));
        }
        fs::rename(entry.path(), new_name)?;
    }
    sync_folder(target)?;
    fs::remove_dir(&draft)?;
    sync_folder(target)
}

fn check_vacant(target: &Path) -> io::Result<()> {
    if is_vacant(target) {
        return Ok(());
    }
    let message = "another command has stored something there meanwhile: choose another folder";
    Err(io::Error::new(io::ErrorKind::DirectoryNotEmpty, message))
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

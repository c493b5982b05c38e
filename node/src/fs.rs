//! The one way to write a file or make a folder so that it survives a crash or a power cut.
//!
//! A file is written under a temporary name as a [`DraftFile`], synced, and renamed. Its folder is
//! then synced too. So the file appears whole or not at all, and is on the disk once the call
//! returns. A [`DraftFolder`] does the same for a folder with all that is in it.

mod draft_folder;

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rps_client::Error;
use tempfile::NamedTempFile;

pub use draft_folder::{DraftFolder, finish_interrupted_move};

/// How the name of any process's draft starts.
const ANY_DRAFT_PREFIX: &str = ".unfinished-";

/// Who may read a new file.
#[derive(Clone, Copy, Debug)]
pub enum Readers {
    /// Only its owner: mode 0600.
    Owner,
    /// Whoever the user's umask allows.
    Anyone,
}

/// What to do if a file has the name already.
#[derive(Clone, Copy, Debug)]
pub enum IfExists {
    /// Replace it in one step.
    Replace,
    /// Leave it, and fail with [`io::ErrorKind::AlreadyExists`].
    Fail,
}

/// A file that is being written under a temporary name. Dropping it removes the file.
pub struct DraftFile {
    file: NamedTempFile,
    target: PathBuf,
}

impl DraftFile {
    /// An empty draft in the folder of `target`, which must exist.
    pub fn new(target: &Path, readers: Readers) -> io::Result<Self> {
        let prefix = draft_prefix();
        let mut builder = tempfile::Builder::new();
        builder.prefix(&prefix);
        let file = match readers {
            // A temporary file has mode 0600 from the start.
            Readers::Owner => builder.tempfile_in(folder_of(target))?,
            Readers::Anyone => builder.make_in(folder_of(target), |path| File::create_new(path))?,
        };
        Ok(Self { file, target: target.to_owned() })
    }

    /// The open file, to write to.
    pub fn file(&mut self) -> &mut File {
        self.file.as_file_mut()
    }

    /// The temporary name, for a writer such as SQLite that opens the file itself.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Syncs the file, gives it its real name, and syncs that name.
    pub fn finish(self, if_exists: IfExists) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        match if_exists {
            IfExists::Replace => self.file.persist(&self.target)?,
            IfExists::Fail => self.file.persist_noclobber(&self.target)?,
        };
        sync_folder(folder_of(&self.target))
    }
}

/// Keeps other processes from locking a folder, until this is dropped or the process ends.
pub struct FolderLock {
    /// Only Unix can open a folder.
    _folder: Option<File>,
}

impl FolderLock {
    /// Fails with [`io::ErrorKind::WouldBlock`] if another process has the lock.
    pub fn try_acquire(path: &Path) -> io::Result<Self> {
        if !cfg!(unix) {
            return Ok(Self { _folder: None });
        }
        let folder = File::open(path)?;
        if let Err(TryLockError::WouldBlock) = folder.try_lock() {
            return Err(io::Error::new(io::ErrorKind::WouldBlock, "another command is using it"));
        }
        // Some network file systems cannot lock a folder, which is no reason to refuse them.
        Ok(Self { _folder: Some(folder) })
    }
}

/// Writes a whole file, in a folder that must exist.
pub fn write(path: &Path, bytes: &[u8], readers: Readers, if_exists: IfExists) -> io::Result<()> {
    let mut draft = DraftFile::new(path, readers)?;
    draft.file().write_all(bytes)?;
    draft.finish(if_exists)
}

/// Makes a folder and any missing parents, and syncs the name of each that it made.
pub fn create_folder(path: &Path) -> io::Result<()> {
    let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
    let missing: Vec<&Path> = path.ancestors().take_while(is_missing).collect();
    fs::create_dir_all(path)?;
    for folder in missing {
        sync_folder(folder_of(folder))?;
    }
    Ok(())
}

/// Removes a file, and syncs its folder.
pub fn remove_file(path: &Path) -> io::Result<()> {
    fs::remove_file(path)?;
    sync_folder(folder_of(path))
}

/// Syncs the names in a folder. Only Unix can open a folder, and only Unix needs to.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

/// A function for `map_err` that names the file in an error about it.
pub(crate) fn cannot_use(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| {
        let fix = match error.kind() {
            io::ErrorKind::PermissionDenied => "; check who owns it, and its folder",
            _ => "",
        };
        Error::storage(format!("cannot use {}: {error}{fix}", path.display()))
    }
}

/// The folder that holds `path`, which for a bare name is the working directory.
pub fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}

/// How the names of this process's drafts start, so that a signal handler can remove them.
pub fn draft_prefix() -> String {
    format!("{ANY_DRAFT_PREFIX}{}-", std::process::id())
}

/// Removes the drafts in `folder` whose names start with `prefix`. One that cannot be removed is
/// left, since it is in nobody's way.
pub fn remove_drafts(folder: &Path, prefix: &str) {
    let Ok(entries) = fs::read_dir(folder) else { return };
    for entry in entries.flatten() {
        if entry.file_name().to_string_lossy().starts_with(prefix) {
            let path = entry.path();
            let _ = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
        }
    }
}

/// Whether there is nothing at `path`, or only a folder with nothing but drafts in it.
pub fn is_vacant(path: &Path) -> bool {
    match fs::read_dir(path) {
        Ok(mut entries) => entries.all(|entry| {
            entry.is_ok_and(|entry| {
                entry.file_name().to_string_lossy().starts_with(ANY_DRAFT_PREFIX)
            })
        }),
        Err(error) => error.kind() == io::ErrorKind::NotFound,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(folder: &Path) -> Vec<String> {
        let entries = fs::read_dir(folder).unwrap();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }

    #[test]
    fn a_file_is_replaced_only_when_that_is_asked_for() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("new/nested");
        let path = folder.join("file");
        create_folder(&folder).unwrap();
        write(&path, b"first", Readers::Owner, IfExists::Fail).unwrap();

        let refused = write(&path, b"second", Readers::Owner, IfExists::Fail).unwrap_err();
        assert_eq!(refused.kind(), io::ErrorKind::AlreadyExists);
        assert_eq!(fs::read(&path).unwrap(), b"first");

        write(&path, b"third", Readers::Owner, IfExists::Replace).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"third");
        assert_eq!(names(&folder), ["file"]);
    }

    #[test]
    fn a_draft_folder_never_replaces_what_was_stored_in_its_place_meanwhile() {
        let root = tempfile::tempdir().unwrap();
        for target in [root.path().to_owned(), root.path().join("new")] {
            let draft = DraftFolder::new(&target).unwrap();
            fs::write(draft.path().join("file"), "draft").unwrap();
            fs::create_dir_all(&target).unwrap();
            fs::write(target.join("file"), "mine").unwrap();

            assert!(draft.finish().is_err());
            assert_eq!(fs::read(target.join("file")).unwrap(), b"mine");
            assert_eq!(names(&target), ["file"]);
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_folder_has_one_draft_at_a_time() {
        let folder = tempfile::tempdir().unwrap();
        let _first = DraftFolder::new(folder.path()).unwrap();
        assert!(DraftFolder::new(folder.path()).is_err());
    }

    #[test]
    fn an_unfinished_draft_leaves_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let mut draft = DraftFile::new(&folder.path().join("file"), Readers::Anyone).unwrap();
        draft.file().write_all(b"half").unwrap();
        drop(draft);
        assert_eq!(names(folder.path()), [""; 0]);
    }
}

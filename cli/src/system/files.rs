//! Reading and writing files, with errors that name them. To the readers, `-` is standard input.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use rps_client::{Code, Error};
use rps_node::fs::{
    DraftFile, DraftFolder, IfExists, Readers, create_folder, finish_interrupted_move, folder_of,
};
use zeroize::Zeroizing;

use crate::Result;
use crate::system::signals;

/// Ledgers, keys, programs and scenarios, which a mistyped name must never replace with output.
const PROTECTED_EXTENSIONS: [&str; 5] = ["db", "db-wal", "key", "py", "rps"];

/// An open file, or standard input.
pub(crate) struct InputFile {
    pub(crate) reader: Box<dyn Read>,
    /// In bytes. Only a regular file has one.
    pub(crate) length: Option<u64>,
}

/// Opens a file for reading, and refuses a folder.
pub(crate) fn open(path: &Path) -> io::Result<InputFile> {
    if path == Path::new("-") {
        return Ok(InputFile { reader: Box::new(io::stdin()), length: None });
    }
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let length = metadata.is_file().then_some(metadata.len());
    Ok(InputFile { reader: Box::new(file), length })
}

/// Reads a file, up to one byte more than `limit`, so that the caller can tell if it is too long.
pub(crate) fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let input = open(path).map_err(|error| unreadable(path, error))?;
    let mut limited = input.reader.take(limit as u64 + 1);
    let mut bytes = Vec::new();
    limited.read_to_end(&mut bytes).map_err(|error| unreadable(path, error))?;
    Ok(bytes)
}

/// Like [`read`], for text that is wiped from memory after use. The encoding is UTF-8, unless a
/// byte order mark says otherwise, and malformed characters are replaced.
pub(crate) fn read_secret_text(path: &Path, limit: usize) -> Result<Zeroizing<String>> {
    let bytes = Zeroizing::new(read(path, limit)?);
    let (text, _encoding, _is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    Ok(Zeroizing::new(text.into_owned()))
}

/// The error for a file that cannot be read.
pub(crate) fn unreadable(path: &Path, cause: impl Display) -> Error {
    Error::new(Code::Unreadable, format!("cannot read {}: {cause}", path.display()))
}

/// The error for a file that cannot be written.
pub(crate) fn unwritable(path: &Path, error: impl Into<Error>) -> Error {
    error.into().reworded(|cause| format!("cannot write {}: {cause}", path.display()))
}

/// A function for `map_err` that puts `path` before the message of an error about the file's
/// content.
pub(crate) fn prefix_with_path(path: &Path) -> impl Fn(Error) -> Error {
    move |error| match error.typed_code() {
        Code::LedgerExists | Code::Storage | Code::Unreadable => error,
        _ => error.reworded(|message| format!("{}: {message}", path.display())),
    }
}

/// Checks that output may be written to `path`, and returns the path with any links resolved.
pub(crate) fn check_output_path(path: &Path) -> Result<PathBuf> {
    let target = resolve(path);
    let reason = if has_protected_extension(&target) && target.exists() {
        "it looks like a ledger, a key, a program or a scenario"
    } else if target.is_dir() {
        "it is a folder"
    } else if !folder_of(&target).is_dir() && !target.exists() {
        "its folder does not exist"
    } else {
        return Ok(target);
    };
    let message = format!("will not write {}, as {reason}: choose another name", path.display());
    Err(Error::new(Code::BadPath, message))
}

/// A file that does not exist yet has no canonical path, but its folder may have.
fn resolve(path: &Path) -> PathBuf {
    if let Ok(resolved) = fs::canonicalize(path) {
        return resolved;
    }
    match (fs::canonicalize(folder_of(path)), path.file_name()) {
        (Ok(folder), Some(name)) => folder.join(name),
        _ => path.to_owned(),
    }
}

fn has_protected_extension(path: &Path) -> bool {
    PROTECTED_EXTENSIONS.contains(&extension(path).as_str())
}

/// Writes an output file with `fill`. The file takes its name only once it is complete and synced.
///
/// If that would replace any content, `check_replacing` is first called with the path of the
/// complete draft, and an error from it leaves the old file as it is.
pub(crate) fn write<T>(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
    check_replacing: impl FnOnce(&Path) -> Result<()>,
) -> Result<T> {
    let target = check_output_path(path)?;
    write_to_target(&target, fill, check_replacing).map_err(|error| match error.typed_code() {
        Code::Storage => unwritable(path, error),
        _ => error,
    })
}

/// Like [`write()`], for text that is already complete.
pub(crate) fn write_text(
    path: &Path,
    text: &str,
    check_replacing: impl FnOnce(&Path) -> Result<()>,
) -> Result<()> {
    write(path, |out| Ok(out.write_all(text.as_bytes())?), check_replacing)
}

fn write_to_target<T>(
    target: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
    check_replacing: impl FnOnce(&Path) -> Result<()>,
) -> Result<T> {
    // A device or a pipe must not be replaced, so it is written directly.
    if target.exists() && !target.is_file() {
        return fill(&mut File::create(target)?);
    }
    signals::remove_drafts_on_exit(folder_of(target))?;
    let mut draft = DraftFile::new(target, Readers::Anyone)?;
    let value = fill(draft.file())?;
    if has_content(target) {
        check_replacing(draft.path())?;
    }
    draft.finish(IfExists::Replace)?;
    Ok(value)
}

/// Whether `path` is a regular file that is not empty.
pub(crate) fn has_content(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > 0)
}

/// Whether the file at `path` can be read, and holds exactly `text`.
pub(crate) fn holds(path: &Path, text: &str) -> bool {
    read(path, text.len()).is_ok_and(|existing| existing == text.as_bytes())
}

/// Writes `text` to a new file, and leaves an existing one alone. Returns whether the file holds
/// `text` afterwards.
pub(crate) fn write_if_absent(path: &Path, text: &str) -> Result<bool> {
    if path.exists() {
        return Ok(holds(path, text));
    }
    let refuse = |_: &Path| Err(io::Error::from(io::ErrorKind::AlreadyExists).into());
    write_text(path, text, refuse)?;
    Ok(true)
}

/// Writes a small file that only its owner can read, and makes its folder if there is none.
pub(crate) fn write_private(path: &Path, bytes: &[u8], if_exists: IfExists) -> io::Result<()> {
    let folder = folder_of(path);
    create_folder(folder)?;
    signals::remove_drafts_on_exit(folder)?;
    rps_node::fs::write(path, bytes, Readers::Owner, if_exists)
}

/// Begins a folder that takes the name `path` only once it is complete. `path` must be vacant.
pub(crate) fn draft_folder(path: &Path) -> Result<DraftFolder> {
    let draft = DraftFolder::new(path).map_err(|error| unwritable(path, error))?;
    signals::remove_drafts_on_exit(folder_of(draft.path()))?;
    Ok(draft)
}

/// Completes a folder whose maker was killed while it put the folder's content in place.
pub(crate) fn finish_interrupted(path: &Path) -> Result<()> {
    finish_interrupted_move(path).map_err(|error| unwritable(path, error))
}

/// Makes a folder that the user has named, and any missing parents.
pub(crate) fn make_folder(path: &Path) -> Result<()> {
    create_folder(path).map_err(|error| {
        let message =
            format!("cannot make the folder {}: {error}; choose another name", path.display());
        Error::new(Code::BadPath, message)
    })
}

/// The last part of a path, or nothing.
pub(crate) fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// What follows the last dot of a file's name, in lower case, or nothing.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether this user may run the file. Only Unix has such a permission.
pub(crate) fn has_run_bit(path: &Path) -> bool {
    #[cfg(unix)]
    return rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok();
    #[cfg(not(unix))]
    return false;
}

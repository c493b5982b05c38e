//! Files that the user names. `-` is standard input.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use rps_client::{Code, Error};
use rps_node::fs::{Draft, IfExists, Readers, create_folder, folder_of};

use crate::Result;
use crate::system::signals;

/// Files that a slip of the hand must never replace with a log or a plot.
const PRECIOUS_EXTENSIONS: [&str; 5] = ["db", "db-wal", "key", "py", "rps"];

/// The input, and its length if it is an ordinary file.
pub(crate) fn open(path: &Path) -> io::Result<(Box<dyn Read>, Option<u64>)> {
    if path == Path::new("-") {
        return Ok((Box::new(io::stdin()), None));
    }
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    Ok((Box::new(file), metadata.is_file().then_some(metadata.len())))
}

pub(crate) fn unreadable(path: &Path, why: impl std::fmt::Display) -> Error {
    Error::new(Code::Unreadable, format!("cannot read {}: {why}", path.display()))
}

/// Reads a whole file, and at most one byte more than `limit`, so the caller can refuse it.
pub(crate) fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read =
        open(path).and_then(|(input, _)| input.take(limit as u64 + 1).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|why| unreadable(path, why))
}

/// Names the file in an error that is about its content.
pub(crate) fn about(path: &Path) -> impl Fn(Error) -> Error {
    move |error| match error.typed_code() {
        Code::LedgerExists | Code::Storage | Code::Unreadable => error,
        _ => error.reworded(|why| format!("{}: {why}", path.display())),
    }
}

/// The file that writing to `path` would replace, unless that must not or cannot be done.
pub(crate) fn check_target(path: &Path) -> Result<PathBuf> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let precious = target
        .extension()
        .is_some_and(|extension| PRECIOUS_EXTENSIONS.iter().any(|kind| extension == *kind));
    let objection = match () {
        () if precious && target.exists() => {
            Some("it looks like a ledger, a key, a program or a scenario")
        }
        () if target.is_dir() => Some("it is a folder"),
        () if !folder_of(&target).is_dir() && !target.exists() => Some("its folder does not exist"),
        () => None,
    };
    if let Some(why) = objection {
        return Err(Error::new(
            Code::BadPath,
            format!("will not write {}, as {why}: choose another name", path.display()),
        ));
    }
    Ok(target)
}

/// Writes a file that takes its name only once it is whole and synced.
pub(crate) fn write<T>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let target = check_target(path)?;
    let folder = folder_of(&target);
    let written = || {
        // A device or a pipe cannot be replaced, and must not be.
        if target.exists() && !target.is_file() {
            return fill(&mut File::create(&target)?);
        }
        signals::remove_drafts_on_exit(folder)?;
        let mut draft = Draft::new(&target, Readers::Anyone)?;
        let value = fill(draft.file())?;
        draft.finish(IfExists::Replace)?;
        Ok(value)
    };
    written().map_err(|error| match error.typed_code() {
        Code::Storage => error.reworded(|why| format!("cannot write {}: {why}", path.display())),
        _ => error,
    })
}

/// Whether there is nothing at `path`, or only an empty folder.
pub(crate) fn is_vacant(path: &Path) -> bool {
    match fs::read_dir(path) {
        Ok(mut entries) => entries.next().is_none(),
        Err(why) => why.kind() == io::ErrorKind::NotFound,
    }
}

pub(crate) fn make_folder(path: &Path) -> Result<()> {
    create_folder(path).map_err(|why| {
        Error::new(
            Code::BadPath,
            format!("cannot make the folder {}: {why}; choose another name", path.display()),
        )
    })
}

/// Writes a new file. If there is one already it is left alone, and this says whether it is the same.
pub(crate) fn keep(path: &Path, text: &str) -> Result<bool> {
    if path.exists() {
        return Ok(read(path, text.len()).is_ok_and(|found| found == text.as_bytes()));
    }
    write(path, |out| Ok(out.write_all(text.as_bytes())?)).map(|()| true)
}

/// Writes a small file that only its owner can read, and makes its folder if there is none.
pub(crate) fn write_private(path: &Path, bytes: &[u8], if_exists: IfExists) -> io::Result<()> {
    let folder = folder_of(path);
    create_folder(folder)?;
    signals::remove_drafts_on_exit(folder)?;
    rps_node::fs::write(path, bytes, Readers::Owner, if_exists)
}

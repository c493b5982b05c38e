//! Files that the user names. `-` is standard input.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use rps_client::{Code, Error};
use rps_node::LocalLedger;
use rps_simulator::log::Format;

use crate::{Result, output, signals, usage};

/// Files that a slip of the hand must never replace with a log or a plot.
const PRECIOUS_EXTENSIONS: [&str; 4] = ["db", "db-wal", "key", "rps"];

/// The input, and its length if it is an ordinary file.
fn open(path: &Path) -> io::Result<(Box<dyn Read>, Option<u64>)> {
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

fn unreadable(path: &Path, why: impl std::fmt::Display) -> Error {
    usage("unreadable", format!("cannot read {}: {why}", path.display()))
}

/// Opens a log, with a progress bar that follows the reading.
pub(crate) fn open_log(path: &Path) -> Result<impl Read + use<>> {
    let (input, length) = open(path).map_err(|why| unreadable(path, why))?;
    Ok(output::progress("verifying", length).wrap_read(input))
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

pub(crate) fn log_format(path: &Path) -> Format {
    let is_jsonl =
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jsonl"));
    if is_jsonl { Format::JsonLines } else { Format::Binary }
}

/// Writes a file that takes its name only once it is whole and synced.
pub(crate) fn write<T>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder =
        target.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
    let precious = target
        .extension()
        .is_some_and(|extension| PRECIOUS_EXTENSIONS.iter().any(|kind| extension == *kind));
    let objection = match () {
        () if precious && target.exists() => Some("it looks like a ledger, a key or a scenario"),
        () if target.is_dir() => Some("it is a folder"),
        () if !folder.is_dir() && !target.exists() => Some("its folder does not exist"),
        () => None,
    };
    if let Some(why) = objection {
        return Err(usage(
            "bad_path",
            format!("will not write {}, as {why}: choose another name", path.display()),
        ));
    }
    let written = || {
        // A device or a pipe cannot be replaced, and must not be.
        if target.exists() && !target.is_file() {
            return fill(&mut File::create(&target)?);
        }
        signals::remove_drafts_on_exit(folder)?;
        let mut draft = tempfile::Builder::new()
            .prefix(&LocalLedger::draft_prefix())
            .make_in(folder, |path| File::create_new(path))?;
        let value = fill(draft.as_file_mut())?;
        draft.as_file().sync_all()?;
        draft.persist(&target).map_err(io::Error::from)?;
        sync_folder(folder)?;
        Ok(value)
    };
    written().map_err(|error| match error.typed_code() {
        Code::Storage => error.reworded(|why| format!("cannot write {}: {why}", path.display())),
        _ => error,
    })
}

pub(crate) fn make_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|why| {
        usage(
            "bad_path",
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

/// Makes a new name in `folder` last. Only Unix can open a folder, and only it needs to.
pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

//! Small JSON files, each with the version of its format.

use std::fs::{File, TryLockError};
use std::path::Path;

use rps_client::{Code, Error};
use rps_node::fs::{IfExists, create_folder, folder_of};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::Result;
use crate::system::files;

const MAX_BYTES: usize = 1 << 20;

/// What such a file holds.
pub(crate) trait Stored: Serialize + DeserializeOwned {
    const VERSION: u32;
    /// What it is, for a message.
    const KIND: &str;
    /// What to do if it is damaged.
    const REMEDY: &str = "use a copy that has not been edited";
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

#[derive(Deserialize)]
struct Anything {}

pub(crate) fn to_json<T: Stored>(content: &T) -> serde_json::Value {
    serde_json::to_value(Versioned { version: T::VERSION, content }).unwrap_or_default()
}

pub(crate) fn read<T: Stored>(path: &Path) -> Result<T> {
    let bytes = Zeroizing::new(files::read(path, MAX_BYTES)?);
    let text = Zeroizing::new(encoding_rs::UTF_8.decode(&bytes).0.into_owned());
    // The parser's own words could repeat a secret.
    let damaged = |why: serde_json::Error| {
        Error::new(
            Code::Unreadable,
            format!(
                "{} is not {} as rps wrote it: see line {}, column {}, or {}",
                path.display(),
                T::KIND,
                why.line(),
                why.column(),
                T::REMEDY
            ),
        )
    };
    let Versioned::<Anything> { version, .. } = serde_json::from_str(&text).map_err(damaged)?;
    if version != T::VERSION {
        let why = format!(
            "it has format version {version}, and this rps reads only version {}: upgrade rps",
            T::VERSION
        );
        return Err(files::about(path)(Error::new(Code::NewerVersion, why)));
    }
    serde_json::from_str(&text).map(|file: Versioned<T>| file.content).map_err(damaged)
}

pub(crate) fn read_if_there<T: Stored>(path: &Path) -> Result<Option<T>> {
    path.exists().then(|| read(path)).transpose()
}

pub(crate) fn write<T: Stored>(path: &Path, content: &T) -> Result<()> {
    let text = Zeroizing::new(format!("{}\n", to_json(content)));
    files::write_private(path, text.as_bytes(), IfExists::Replace)
        .map_err(|why| unwritable(path, why))
}

/// A lock that lasts until it is dropped or the process ends, unless another process has it.
pub(crate) fn claim(path: &Path) -> Result<Option<File>> {
    let file = lock_file(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(why)) => Err(unwritable(path, why)),
    }
}

/// The same, waiting for any other process to be done.
pub(crate) fn take_turn(path: &Path) -> Result<File> {
    let file = lock_file(path)?;
    file.lock().map(|()| file).map_err(|why| unwritable(path, why))
}

fn lock_file(path: &Path) -> Result<File> {
    let file = create_folder(folder_of(path)).and_then(|()| File::create(path));
    file.map_err(|why| unwritable(path, why))
}

fn unwritable(path: &Path, why: std::io::Error) -> Error {
    Error::from(why).reworded(|why| format!("cannot write {}: {why}", path.display()))
}

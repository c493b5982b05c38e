//! Small JSON files, each with the version of its format.

use std::path::Path;

use rps_client::{Code, Error};
use rps_node::fs::IfExists;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::Result;
use crate::system::files;

const MAX_FILE_BYTES: usize = 1 << 20;

/// The content of one kind of file. It must be a struct with named fields, since `version` is
/// written beside them.
pub(crate) trait JsonFile: Serialize + DeserializeOwned {
    /// The only format version that this program reads and writes.
    const VERSION: u32;
    /// What an error message calls such a file.
    const KIND: &str;
    /// What an error message advises if the file is damaged.
    const REMEDY: &str = "use a copy that has not been edited";
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

/// Matches any fields, so that the version of an unknown format can be read.
#[derive(Deserialize)]
struct AnyContent {}

/// The content as its file holds it, with the version.
#[expect(clippy::expect_used, reason = "no value of a `Stored` type fails to serialize")]
pub(crate) fn to_json<T: JsonFile>(content: &T) -> serde_json::Value {
    let versioned = Versioned { version: T::VERSION, content };
    serde_json::to_value(versioned).expect("a stored type is a struct with named fields")
}

/// Reads a file, and refuses any other format version than `T`'s.
pub(crate) fn read<T: JsonFile>(path: &Path) -> Result<T> {
    let text = files::read_secret_text(path, MAX_FILE_BYTES)?;
    let header: Versioned<AnyContent> =
        serde_json::from_str(&text).map_err(|error| damaged::<T>(path, &error))?;
    if header.version != T::VERSION {
        let message = format!(
            "it has format version {}, and this rps reads only version {}: upgrade rps",
            header.version,
            T::VERSION
        );
        return Err(files::prefix_with_path(path)(Error::new(Code::NewerVersion, message)));
    }
    let file: Versioned<T> =
        serde_json::from_str(&text).map_err(|error| damaged::<T>(path, &error))?;
    Ok(file.content)
}

/// Like [`read`], but a missing file gives the default content.
pub(super) fn read_or_default<T: JsonFile + Default>(path: &Path) -> Result<T> {
    if path.exists() { read(path) } else { Ok(T::default()) }
}

/// Creates or replaces a file that only its owner can read.
pub(super) fn write<T: JsonFile>(path: &Path, content: &T) -> Result<()> {
    let text = Zeroizing::new(format!("{}\n", to_json(content)));
    files::write_private(path, text.as_bytes(), IfExists::Replace)
        .map_err(|error| files::unwritable(path, error))
}

/// Gives only the position of a parse error, since the parser's message could quote a secret.
fn damaged<T: JsonFile>(path: &Path, error: &serde_json::Error) -> Error {
    let message = format!(
        "{} is not {} as rps wrote it: see line {}, column {}, or {}",
        path.display(),
        T::KIND,
        error.line(),
        error.column(),
        T::REMEDY
    );
    Error::new(Code::Unreadable, message)
}

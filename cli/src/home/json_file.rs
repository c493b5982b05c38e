//! Small JSON files, each with the version of its format.

use std::path::Path;

use rps_client::{Code, Error};
use rps_node::fs::IfExists;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_value::DeserializerError;
use zeroize::Zeroizing;

use crate::Result;
use crate::system::files;

const MAX_FILE_BYTES: usize = 1 << 20;

/// The content of one kind of file. It must be a struct with named fields, since `version` is
/// written beside them, and it must ignore that field when it is read.
pub(crate) trait JsonFile: Serialize + DeserializeOwned {
    /// The only format version that this program reads and writes.
    const VERSION: u32;
    /// What an error message calls such a file.
    const KIND: &str;
    /// What an error message advises if the file is damaged.
    const REMEDY: &str = "use a copy that has not been edited";
}

#[derive(Serialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

/// Matches any fields, so that the version of an unknown format can be read.
#[derive(Deserialize)]
struct Version {
    version: u32,
}

/// The content as its file holds it, with the version.
#[expect(clippy::expect_used, reason = "no value of a `JsonFile` type fails to serialize")]
pub(crate) fn to_json<T: JsonFile>(content: &T) -> serde_json::Value {
    let versioned = Versioned { version: T::VERSION, content };
    serde_json::to_value(versioned).expect("a stored type is a struct with named fields")
}

/// Reads a file, and refuses any other format version than `T`'s.
pub(crate) fn read<T: JsonFile>(path: &Path) -> Result<T> {
    let text = files::read_secret_text(path, MAX_FILE_BYTES)?;
    if text.len() > MAX_FILE_BYTES {
        return Err(damaged::<T>(path, "it is over 1 MiB"));
    }
    let header = parse::<Version>(&text).map_err(|fault| damaged::<T>(path, &fault))?;
    if header.version != T::VERSION {
        let message = format!(
            "it has format version {}, and this rps reads only version {}: upgrade rps",
            header.version,
            T::VERSION
        );
        return Err(files::prefix_with_path(path)(Error::new(Code::NewerVersion, message)));
    }
    parse(&text).map_err(|fault| damaged::<T>(path, &fault))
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

/// The error says what is wrong. It is not the parser's own message, which could quote a secret.
fn parse<T: DeserializeOwned>(text: &str) -> std::result::Result<T, String> {
    if text.trim().is_empty() {
        return Err("it is empty".into());
    }
    serde_json::from_str(text).map_err(|error| {
        let position =
            format!("its JSON is wrong at line {}, column {}", error.line(), error.column());
        faulty_field::<T>(text).unwrap_or(position)
    })
}

/// Which field keeps `text` from being a `T`, or `None` if no one field does.
fn faulty_field<T: DeserializeOwned>(text: &str) -> Option<String> {
    let value: serde_value::Value = serde_json::from_str(text).ok()?;
    let error = serde_path_to_error::deserialize::<_, T>(value).err()?;
    let is_nested = error.path().iter().next().is_some();
    let path = error.path();
    match error.inner() {
        DeserializerError::MissingField(name) if is_nested => {
            Some(format!("`{path}` lacks the field `{name}`"))
        }
        DeserializerError::MissingField(name) => Some(format!("it lacks the field `{name}`")),
        DeserializerError::UnknownField(name, _) => {
            Some(format!("it has an unknown field `{name}`"))
        }
        _ if is_nested => Some(format!("the value of `{path}` is not valid")),
        _ => None,
    }
}

fn damaged<T: JsonFile>(path: &Path, fault: &str) -> Error {
    let message =
        format!("{} is not {} as rps wrote it: {fault}; {}", path.display(), T::KIND, T::REMEDY);
    Error::new(Code::Unreadable, message)
}

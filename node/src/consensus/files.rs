//! The files in a validator's folder, and errors that name them.

use std::fmt::Display;
use std::path::Path;

use rps_client::{Code, Error};

use crate::fs::{self, IfExists, Readers, cannot_use};

pub(super) const CONFIG_FILE: &str = "config/config.toml";
pub(super) const GENESIS_FILE: &str = "config/genesis.json";
pub(super) const FAUCET_KEY_FILE: &str = "config/faucet.key";

/// Reads and parses `file` in the validator's folder `dir`. Either step fails as `bad_validator`.
pub(super) fn parse_file<T, E: Display>(
    dir: &Path,
    file: &str,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Result<T, Error> {
    let text =
        std::fs::read_to_string(dir.join(file)).map_err(|error| bad_file(dir, file, error))?;
    parse(&text).map_err(|error| bad_file(dir, file, error))
}

pub(super) fn replace_file(
    dir: &Path,
    file: &str,
    text: &str,
    readers: Readers,
) -> Result<(), Error> {
    let path = dir.join(file);
    fs::write(&path, text.as_bytes(), readers, IfExists::Replace).map_err(cannot_use(&path))
}

pub(super) fn bad_file(dir: &Path, file: &str, cause: impl Display) -> Error {
    let path = dir.join(file);
    let message = format!("{}: {cause}; `rps devnet` makes a validator's folder", path.display());
    Error::new(Code::BadValidator, message)
}

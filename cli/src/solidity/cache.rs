//! The folder in which compilers and builds are kept between runs. Deleting it loses nothing.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::bad_contract;
use crate::Result;
use crate::system::files;

/// One of the cache's folders, which is made if it is missing.
pub(super) fn folder(name: &str) -> Result<PathBuf> {
    let cache = dirs::cache_dir()
        .ok_or_else(|| bad_contract("this user has no folder for a cache: set XDG_CACHE_HOME"))?;
    let folder = cache.join("rps").join(name);
    files::make_folder(&folder).map_err(|error| {
        error.reworded(|cause| format!("{cause} for a cache in XDG_CACHE_HOME"))
    })?;
    Ok(folder)
}

/// Where the latest build of this file is kept. There is one for each file, so that the cache does
/// not grow with every edit.
pub(super) fn build_of(path: &Path) -> Result<PathBuf> {
    Ok(folder("builds")?.join(digest(path.as_os_str().as_encoded_bytes())))
}

pub(super) fn digest(bytes: &[u8]) -> String {
    const_hex::encode(&Sha256::digest(bytes)[..16])
}

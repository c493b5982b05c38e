//! Reading a contract's files, and naming them to the compiler and to the user.

use std::path::{Component, Path, PathBuf};
use std::{env, iter, path};

use super::bad_contract;
use crate::Result;
use crate::system::files;

const MAX_SOURCE_MEBIBYTES: usize = 4;

pub(crate) fn read_source(path: &Path) -> Result<String> {
    read_text(path, MAX_SOURCE_MEBIBYTES)
}

pub(super) fn read_text(path: &Path, max_mebibytes: usize) -> Result<String> {
    let bytes = files::read(Path::new(&shown(path)), max_mebibytes << 20)?;
    if bytes.len() > max_mebibytes << 20 {
        let message =
            format!("{} is over {max_mebibytes} MiB: give a file with just the game", shown(path));
        return Err(bad_contract(message));
    }
    // This also removes a byte order mark.
    let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
    Ok(text.into_owned())
}

/// A file's name in a build. A remapping cannot hold a `:` or an `=`, so those are escaped.
pub(super) fn name_of(path: &Path) -> String {
    with_slashes(path).replace(':', "%3A").replace('=', "%3D")
}

pub(super) fn path_of(name: &str) -> PathBuf {
    name.replace("%3A", ":").replace("%3D", "=").into()
}

fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(path::MAIN_SEPARATOR, "/")
}

/// The absolute path, with no `.` or `..`. As in solc, links are not followed.
pub(crate) fn absolute(path: &Path) -> Result<PathBuf> {
    Ok(normalized(&path::absolute(path).map_err(|error| files::unreadable(path, error))?))
}

pub(super) fn normalized(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(normalized.pop()),
            other => normalized.push(other),
        }
    }
    normalized
}

/// The way from one absolute path to another, as an import writes it.
pub(crate) fn relative_path(folder: &Path, file: &Path) -> String {
    let shared = iter::zip(folder, file).take_while(|(a, b)| a == b).count();
    let upwards = "../".repeat(folder.iter().count() - shared);
    let downwards = with_slashes(&file.iter().skip(shared).collect::<PathBuf>());
    if upwards.is_empty() { format!("./{downwards}") } else { upwards + &downwards }
}

/// An absolute path as the user would type it.
pub(crate) fn shown(path: &Path) -> String {
    let current = env::current_dir().unwrap_or_default();
    path.strip_prefix(current).unwrap_or(path).display().to_string()
}

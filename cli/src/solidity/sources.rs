//! Collecting a file and all that it imports, as the input of solc.
//!
//! The compiler knows each file by its absolute path, and reads none itself.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::{env, iter, path};

use rps_evm::{Contract, stand_in_source};

use super::build_json::{is_build_json, read_contracts};
use super::versions::AllowedVersions;
use super::{SourceFile, bad_contract, directives};
use crate::Result;
use crate::system::files;

const MAX_SOURCE_MEBIBYTES: usize = 4;
const MAX_FILES: usize = 1_000;

#[derive(Default)]
pub(super) struct Sources {
    /// The text of each file, by its name.
    pub(super) texts: BTreeMap<String, String>,
    /// What leads the compiler from each import of a package to its file.
    pub(super) remappings: BTreeSet<String>,
    pub(super) versions: AllowedVersions,
    /// Each pragma, with the first file that has it.
    pub(super) pragmas: BTreeMap<String, String>,
    /// The contracts of each build's JSON, by its name.
    pub(super) json_builds: BTreeMap<String, Vec<Contract>>,
}

impl Sources {
    pub(super) fn collect(main: SourceFile<'_>) -> Result<Self> {
        let mut sources = Self::default();
        let mut unread = vec![main.path.to_owned()];
        while let Some(path) = unread.pop() {
            let name = name_of(&path);
            if sources.texts.contains_key(&name) {
                continue;
            }
            if sources.texts.len() == MAX_FILES {
                let message = format!(
                    "{} imports over {MAX_FILES} files: give its build's JSON",
                    shown(main.path)
                );
                return Err(bad_contract(message));
            }
            let text = match main.unsaved_text {
                Some(text) if path == main.path => text.to_owned(),
                _ if is_build_json(&path) => sources.read_json_build(&path, &name)?,
                _ => read_source(&path)?,
            };
            unread.extend(sources.follow_directives(&path, &text)?);
            sources.texts.insert(name, text);
        }
        Ok(sources)
    }

    fn read_json_build(&mut self, path: &Path, name: &str) -> Result<String> {
        let contracts = read_contracts(path, name)?;
        let text = stand_in_source(&contracts);
        self.json_builds.insert(name.to_owned(), contracts);
        Ok(text)
    }

    /// Notes a file's pragmas, and returns the files that it imports.
    fn follow_directives(&mut self, path: &Path, text: &str) -> Result<Vec<PathBuf>> {
        let directives = directives::read(text);
        for range in directives.version_ranges {
            if !self.versions.add(&range) {
                return Err(bad_contract(format!(
                    "{} has `pragma solidity {range}`, which names no version: write one such as ^0.8.20",
                    shown(path)
                )));
            }
            self.pragmas.entry(range).or_insert_with(|| shown(path));
        }
        let mut imported = Vec::new();
        for import in directives.imports {
            let is_relative = import.starts_with("./") || import.starts_with("../");
            let found = find_import(path, &import, is_relative)?;
            if !is_relative {
                self.remappings.insert(format!("{}:{import}={}", name_of(path), name_of(&found)));
            }
            imported.push(found);
        }
        Ok(imported)
    }
}

/// An import that is not relative names a package, or a path from the top of the project.
fn find_import(importer: &Path, import: &str, is_relative: bool) -> Result<PathBuf> {
    let folders = importer.ancestors().skip(1);
    let mut places: Vec<PathBuf> =
        folders.clone().take(1).map(|folder| folder.join(import)).collect();
    if !is_relative {
        places = folders
            .flat_map(|folder| [folder.join("node_modules").join(import), folder.join(import)])
            .collect();
    }
    if let Some(found) = places.iter().map(|place| normalized(place)).find(|place| place.is_file())
    {
        return Ok(found);
    }
    let fix = if is_relative {
        "correct the path".to_owned()
    } else if import.contains("://") {
        "install the package with npm, and import it by its name".to_owned()
    } else {
        let parts = if import.starts_with('@') { 2 } else { 1 };
        let package = import.split('/').take(parts).collect::<Vec<_>>().join("/");
        format!(
            "run `npm install {package}` in its folder or above. Remappings are read only in a Foundry project"
        )
    };
    Err(bad_contract(format!("{} imports {import}, which is not there: {fix}", shown(importer))))
}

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

fn normalized(path: &Path) -> PathBuf {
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

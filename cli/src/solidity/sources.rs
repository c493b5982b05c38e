//! Collecting a file and all that it imports, as the input of solc.
//!
//! The compiler knows each file by its absolute path, and reads none itself.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rps_evm::{Contract, stand_in_source};

use super::build_json::{is_build_json, read_contracts};
use super::paths::{name_of, normalized, read_source, shown};
use super::versions::AllowedVersions;
use super::{SoliditySource, bad_contract, directives};
use crate::Result;

const MAX_FILES: usize = 1_000;

#[derive(Default)]
pub(super) struct SoliditySources {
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

impl SoliditySources {
    pub(super) fn collect(main: SoliditySource<'_>) -> Result<Self> {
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

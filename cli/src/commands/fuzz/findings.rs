//! Findings outside a search: saved as files, read back, and summed up as the command's error.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use rps_client::{Code, Error};
use rps_simulator::target::{Finding, Property, SavedCase};
use serde_json::json;

use crate::Result;
use crate::system::files;

const MAX_FILE_BYTES: usize = 1_024 * 1_024;

/// Saves a finding as `PROPERTY.json`, and returns the path.
pub(super) fn save(folder: &Path, finding: &Finding) -> Result<PathBuf> {
    save_numbered(folder, finding.property, "json", &format!("{:#}\n", json!(finding.case())))
}

/// Saves the text as `PROPERTY.EXTENSION`. An earlier file may be someone's regression test, so it
/// is never replaced: a different one gets a number in its name.
pub(super) fn save_numbered(
    folder: &Path,
    property: Property,
    extension: &str,
    text: &str,
) -> Result<PathBuf> {
    let mut path = folder.join(format!("{property}.{extension}"));
    let mut number = 1;
    while !files::write_if_absent(&path, text)? {
        number += 1;
        path.set_file_name(format!("{property}-{number}.{extension}"));
    }
    Ok(path)
}

/// The paths, with each folder replaced by its `.json` files in order.
pub(super) fn list_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut all_files = Vec::new();
    for path in paths {
        let Ok(entries) = fs::read_dir(path) else {
            all_files.push(path.clone());
            continue;
        };
        let mut json_files: Vec<PathBuf> = entries
            .flatten()
            .map(|entry| entry.path())
            .filter(|file| files::extension(file) == "json")
            .collect();
        if json_files.is_empty() {
            let message = format!(
                "{} holds no .json file: `rps fuzz --out DIR` saves findings",
                path.display()
            );
            return Err(Error::new(Code::Unreadable, message));
        }
        json_files.sort();
        all_files.append(&mut json_files);
    }
    Ok(all_files)
}

/// The case in each of these files.
pub(super) fn read_cases(paths: &[PathBuf]) -> Result<Vec<SavedCase>> {
    paths.iter().map(|path| read_case(path)).collect()
}

fn read_case(path: &Path) -> Result<SavedCase> {
    let bytes = files::read(path, MAX_FILE_BYTES)?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(not_a_finding(path, "it is over 1 MiB"));
    }
    // This also removes a byte order mark.
    let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
    if text.trim().is_empty() {
        return Err(not_a_finding(path, "it is empty"));
    }
    serde_json::from_str(&text).map_err(|error| not_a_finding(path, error))
}

fn not_a_finding(path: &Path, cause: impl Display) -> Error {
    let message =
        format!("{} is not a finding as `rps fuzz --out DIR` saves one: {cause}", path.display());
    Error::new(Code::BadFinding, message)
}

/// The error that names each broken property once, or `None` if there is no finding.
pub(super) fn broken_properties_error<'a>(
    findings: impl IntoIterator<Item = &'a Finding>,
) -> Option<Error> {
    let properties: BTreeSet<Property> =
        findings.into_iter().map(|finding| finding.property).collect();
    if properties.is_empty() {
        return None;
    }
    let names: Vec<String> = properties.iter().map(Property::to_string).collect();
    Some(Error::new(Code::PropertyBroken, format!("the contract breaks {}", names.join(", "))))
}

//! Compiling with `forge`, and so with a Foundry project's own settings and remappings.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use rps_evm::Build;
use serde::Deserialize;
use serde_json::json;

use super::build_json::read_json;
use super::paths::shown;
use super::{SoliditySource, bad_contract, cache, tool};
use crate::Result;
use crate::system::files;

/// What forge records of the files that it has compiled.
#[derive(Deserialize)]
struct ForgeIndex {
    files: BTreeMap<PathBuf, IndexedFile>,
}

#[derive(Deserialize)]
struct IndexedFile {
    imports: Vec<PathBuf>,
    /// By contract, compiler and profile.
    artifacts: BTreeMap<String, BTreeMap<String, BTreeMap<String, IndexedArtifact>>>,
}

#[derive(Deserialize)]
struct IndexedArtifact {
    path: PathBuf,
}

/// The root of the Foundry project that holds this file.
pub(super) fn project_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join("foundry.toml").is_file())
}

pub(super) fn compile(root: &Path, main: SoliditySource<'_>) -> Result<Build> {
    // The project's own `out` and `cache` are left as they are.
    let folder = cache::build_of(main.path)?;
    let mut path = main.path.to_owned();
    let mut unsaved_file = None;
    if let Some(text) = main.unsaved_text {
        let beside = main.path.parent().unwrap_or(root);
        let file = tempfile::Builder::new().prefix("RpsDraft").suffix(".sol").tempfile_in(beside);
        let file = unsaved_file.insert(file.map_err(|error| files::unwritable(beside, error))?);
        file.write_all(text.as_bytes())?;
        path = file.path().to_owned();
    }

    let mut forge = Command::new("forge");
    forge.current_dir(root).arg("build").arg(&path).arg("--ast");
    forge.arg("--out").arg(folder.join("out")).arg("--cache-path").arg(&folder);
    // The first would replace `new` by a cheatcode.
    forge
        .env("FOUNDRY_DYNAMIC_TEST_LINKING", "false")
        .env("FOUNDRY_LINT_LINT_ON_BUILD", "false")
        .env("FOUNDRY_CACHE", "true");
    let if_missing = format!(
        "{} makes this a Foundry project, so install Foundry, or give the JSON of a build",
        shown(&root.join("foundry.toml"))
    );
    let output = tool::run(&mut forge, &if_missing)?;
    // The forge that npm installs exits with 0 whatever happens.
    let has_an_error =
        String::from_utf8_lossy(&output.stderr).lines().any(|line| line.starts_with("Error"));
    if has_an_error || !output.status.success() {
        let complaint = tool::complaint(&output);
        return Err(bad_contract(format!(
            "forge cannot build {}. Fix it, so that `forge build` passes.\n{complaint}",
            shown(main.path)
        )));
    }
    read_build(&folder, path.strip_prefix(root).unwrap_or(&path))
}

/// Reads what forge made of one file and of all that it imports.
fn read_build(folder: &Path, main: &Path) -> Result<Build> {
    let unusable = |cause: String| {
        bad_contract(format!(
            "cannot use forge's build ({cause}): upgrade Foundry, or give the build's JSON"
        ))
    };
    let index = ForgeIndex::deserialize(read_json(&folder.join("solidity-files-cache.json"))?)
        .map_err(|error| unusable(error.to_string()))?;
    let main_file =
        index.files.get(main).ok_or_else(|| unusable(format!("it skips {}", main.display())))?;
    let compiler = main_file.artifacts.values().find_map(|compilers| compilers.keys().next_back());

    let mut output = json!({});
    let mut unread = vec![main];
    let mut seen = Vec::new();
    while let Some(path) = unread.pop() {
        let Some(file) = index.files.get(path).filter(|_| !seen.contains(&path)) else { continue };
        seen.push(path);
        unread.extend(file.imports.iter().map(PathBuf::as_path));
        let file_name = path.to_string_lossy();
        for (name, compilers) in &file.artifacts {
            let profiles = compiler.and_then(|compiler| compilers.get(compiler));
            let Some(artifact) = profiles.and_then(|profiles| profiles.values().next()) else {
                continue;
            };
            let mut artifact = read_json(&folder.join("out").join(&artifact.path))?;
            output["sources"][&*file_name] =
                json!({ "ast": artifact.get_mut("ast").map(serde_json::Value::take) });
            output["contracts"][&*file_name][name] = artifact;
        }
    }
    let compiler = compiler.ok_or_else(|| {
        bad_contract(format!("{} has no contract: give the game's file", main.display()))
    })?;
    Build::from_solc_output(&output, compiler.parse().map_err(bad_contract)?).map_err(bad_contract)
}

//! Reading a build's JSON, which may be named or imported in place of source.

use std::path::Path;

use rps_evm::Contract;
use serde_json::Value;

use super::bad_contract;
use super::paths::{read_text, shown};
use crate::Result;
use crate::system::files;

const MAX_JSON_MEBIBYTES: usize = 256;

pub(crate) fn is_build_json(path: &Path) -> bool {
    files::extension(path) == "json"
}

pub(super) fn read_json(path: &Path) -> Result<Value> {
    serde_json::from_str(&read_text(path, MAX_JSON_MEBIBYTES)?).map_err(|error| {
        bad_contract(format!("{} is not JSON ({error}): build it again", shown(path)))
    })
}

/// The contracts in the file that have code, and the libraries that they call. `name` is the file's
/// name in the build.
pub(super) fn read_contracts(path: &Path, name: &str) -> Result<Vec<Contract>> {
    let mut contracts = Contract::all_in_json(name, &read_json(path)?).map_err(bad_contract)?;
    contracts.retain(Contract::can_be_deployed);
    if contracts.is_empty() {
        return Err(bad_contract(format!(
            "{} has no contract with an `abi` and a `bytecode`: give a .sol file, or the game's JSON \
             from Foundry's out/, Hardhat's artifacts/ or `vyper -f combined_json`",
            shown(path)
        )));
    }
    let mut index = 0;
    while let Some(caller) = contracts.get(index).cloned() {
        for (file, library) in caller.libraries() {
            if contracts.iter().all(|contract| contract.name != library) {
                contracts.extend(read_library(path, file, library)?);
            }
        }
        index += 1;
    }
    Ok(contracts)
}

/// A library's build is in a folder that is named after its source: by the whole path in Hardhat,
/// and by the file's name in Foundry.
fn read_library(caller: &Path, source: &str, library: &str) -> Result<Option<Contract>> {
    let file_name = format!("{library}.json");
    let source_folders = [source, source.rsplit('/').next().unwrap_or(source), ""];
    let mut places = caller
        .ancestors()
        .flat_map(|above| source_folders.map(|folder| above.join(folder).join(&file_name)));
    let Some(path) = places.find(|place| place.is_file()) else { return Ok(None) };
    let contracts = Contract::all_in_json(&file_name, &read_json(&path)?).map_err(bad_contract)?;
    Ok(contracts.into_iter().find(|contract| contract.name == library))
}

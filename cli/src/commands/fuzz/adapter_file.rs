//! From the file that the user names to a deployed adapter: that file itself, the adapter beside
//! it, or a new draft.

use std::path::{Path, PathBuf};

use rps_client::{Code, Error};
use rps_evm::{Adapter, Contract};

use super::drafts;
use crate::Result;
use crate::solidity::{self, Compiled, SoliditySource, Toolchain, bad_contract, shown};
use crate::system::files;

/// A file, and perhaps one of its contracts, as in `Games.sol:Duel`.
pub(super) struct ContractArgument {
    path: PathBuf,
    name: Option<String>,
}

pub(super) struct LoadedAdapter {
    pub(super) adapter: Adapter,
    pub(super) compiled: Compiled,
    pub(super) path: PathBuf,
    /// What it assumes, if it has just been drafted.
    pub(super) assumptions: Option<Vec<String>>,
}

impl ContractArgument {
    pub(super) fn parse(argument: &Path) -> Result<Self> {
        let text = argument.to_string_lossy();
        let (path, name) = match text.rsplit_once(':') {
            Some((path, name)) if !argument.exists() && is_contract_file(Path::new(path)) => {
                (Path::new(path), Some(name.to_owned()))
            }
            _ => (argument, None),
        };
        if !is_contract_file(path) {
            let fix = if files::extension(path) == "vy" {
                "build it with `vyper -f combined_json`, and give that as a .json file"
            } else {
                "a program goes after `--`, as in `rps fuzz -- python3 adapter.py`"
            };
            let message =
                format!("{} is neither a .sol file nor a build's .json: {fix}", path.display());
            return Err(Error::new(Code::BadUsage, message));
        }
        Ok(Self { path: solidity::absolute(path)?, name })
    }

    pub(super) fn load(&self) -> Result<LoadedAdapter> {
        let toolchain = Toolchain::of(&self.path)?;
        let compiled =
            toolchain.compile(SoliditySource { path: &self.path, unsaved_text: None })?;
        let contract = self.choose_contract(&compiled)?.clone();
        if contract.is_adapter() {
            drafts::require_finished(&self.path)?;
            return deploy(compiled, &contract, &self.path);
        }

        let places = self.places_for_the_adapter(&toolchain)?;
        let (taken, vacant): (Vec<&PathBuf>, Vec<&PathBuf>) =
            places.iter().partition(|place| place.exists());
        for path in &taken {
            let loaded = load_adapter(path)?;
            let in_its_build =
                loaded.compiled.contracts_in(&self.path).find(|other| other.name == contract.name);
            if in_its_build.is_some_and(|game| loaded.adapter.plays(game)) {
                return Ok(loaded);
            }
        }
        let Some(&path) = vacant.first() else {
            return Err(bad_contract(format!(
                "{} is not an adapter for {} of {}: move it away, to have one drafted",
                shown(taken[0]),
                contract.name,
                shown(&self.path)
            )));
        };
        let drafted = drafts::draft(&toolchain, &compiled, &contract, path)?;
        files::write_if_absent(Path::new(&shown(path)), &drafted.source)?;
        Ok(LoadedAdapter { assumptions: Some(drafted.assumptions), ..load_adapter(path)? })
    }

    /// The contract that is named; or else the file's only adapter, or its only game.
    fn choose_contract<'a>(&self, compiled: &'a Compiled) -> Result<&'a Contract> {
        let file = shown(&self.path);
        let mut contracts: Vec<&Contract> = compiled
            .contracts_in(&self.path)
            .filter(|contract| contract.can_be_deployed())
            .collect();
        let names = |contracts: &[&Contract]| {
            contracts.iter().map(|contract| contract.name.clone()).collect::<Vec<_>>().join(", ")
        };
        if contracts.is_empty() {
            return Err(bad_contract(format!(
                "{file} has no contract that can be deployed: give the game's own file"
            )));
        }
        if let Some(name) = &self.name {
            let named = contracts.iter().copied().find(|contract| contract.name == *name);
            return named.ok_or_else(|| {
                bad_contract(format!(
                    "{file} has no contract {name}: name one of {}",
                    names(&contracts)
                ))
            });
        }
        for is_preferred in [Contract::is_adapter, rps_evm::looks_like_a_game] {
            if contracts.iter().copied().any(is_preferred) {
                contracts.retain(|contract| is_preferred(contract));
            }
        }
        match contracts[..] {
            [only] => Ok(only),
            _ => Err(bad_contract(format!(
                "{file} has several contracts ({}): name one, as in `rps fuzz {file}:{}`",
                names(&contracts),
                contracts[0].name
            ))),
        }
    }

    /// Where the game's adapter may be. A new one goes in the first place: not among a Foundry
    /// project's sources, nor in a build's folder, which its tool may empty.
    fn places_for_the_adapter(&self, toolchain: &Toolchain) -> Result<Vec<PathBuf>> {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let file_name = format!("{}Adapter.sol", self.name.as_deref().unwrap_or(&stem));
        let mut places = Vec::new();
        match toolchain {
            Toolchain::Forge(root) if root.join("test").is_dir() => {
                places.push(root.join("test").join(&file_name))
            }
            _ if solidity::is_build_json(&self.path) => {
                places.push(solidity::absolute(Path::new(&file_name))?)
            }
            _ => {}
        }
        places.push(self.path.with_file_name(file_name));
        places.dedup();
        Ok(places)
    }
}

fn load_adapter(path: &Path) -> Result<LoadedAdapter> {
    drafts::require_finished(path)?;
    let compiled = Toolchain::of(path)?.compile(SoliditySource { path, unsaved_text: None })?;
    let adapter = compiled.contracts_in(path).find(|contract| contract.is_adapter()).cloned();
    let Some(adapter) = adapter else {
        let message = format!(
            "{} has no contract with a `shape`: add one, or move the file away, to have an adapter drafted",
            shown(path)
        );
        return Err(bad_contract(message));
    };
    deploy(compiled, &adapter, path)
}

fn is_contract_file(path: &Path) -> bool {
    solidity::is_build_json(path) || files::extension(path) == "sol"
}

fn deploy(compiled: Compiled, contract: &Contract, path: &Path) -> Result<LoadedAdapter> {
    drafts::require_up_to_date(&compiled, path)?;
    let adapter = Adapter::deploy(&compiled.build, contract)
        .map_err(|error| bad_contract(format!("{}: {error}", shown(path))))?;
    Ok(LoadedAdapter { adapter, compiled, path: path.to_owned(), assumptions: None })
}

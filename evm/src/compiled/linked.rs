//! A build whose code can be run: each library has an address, and the code that calls it knows it.

use std::collections::BTreeMap;

use alloy_json_abi::JsonAbi;
use revm::primitives::{Address, Bytes, hex, keccak256};

use super::{Build, Contract, Link};
use crate::{Error, SolcVersion};

pub(crate) struct LinkedBuild {
    pub(crate) programs: Vec<Program>,
    /// The address of each library that some program calls, with its index in `programs`.
    pub(crate) libraries: BTreeMap<Address, usize>,
    pub(crate) compiler: SolcVersion,
    pub(crate) enums: BTreeMap<String, Vec<String>>,
}

/// A contract that can be deployed.
pub(crate) struct Program {
    pub(crate) name: String,
    pub(crate) file: String,
    pub(crate) abi: JsonAbi,
    pub(crate) creation_code: Bytes,
    /// Set if it comes from a build's JSON.
    pub(crate) from_json: Option<JsonOrigin>,
}

pub(crate) struct JsonOrigin {
    /// The creation code that an adapter sends when it deploys this program.
    pub(crate) stand_in_code: Bytes,
    /// The keys that lead to the real code in the file.
    pub(crate) code_keys: Vec<String>,
}

impl LinkedBuild {
    pub(crate) fn new(build: &Build) -> Result<Self, Error> {
        let contracts: Vec<&Contract> =
            build.contracts.iter().filter(|contract| contract.can_be_deployed()).collect();
        let mut libraries = BTreeMap::new();
        let mut link = |contract: &Contract| {
            let mut code = contract.code.clone().into_bytes();
            for link in &contract.links {
                let index = find_library(&contracts, link, &contract.name)?;
                let address =
                    Address::from_word(keccak256(format!("{}:{}", link.file, link.library)));
                libraries.insert(address, index);
                let digits = hex::encode(address);
                let start = link.byte_offset.saturating_mul(2);
                if let Some(place) = code.get_mut(start..start.saturating_add(digits.len())) {
                    place.copy_from_slice(digits.as_bytes());
                }
            }
            hex::decode(code).map(Bytes::from).map_err(|_| unlinked(&contract.name))
        };

        let mut programs = Vec::new();
        for &contract in &contracts {
            let real = contract.real();
            let mut from_json = None;
            if contract.original.is_some() {
                let code_keys = real.code_keys.clone();
                from_json = Some(JsonOrigin { stand_in_code: link(contract)?, code_keys });
            }
            programs.push(Program {
                name: contract.name.clone(),
                file: contract.file.clone(),
                abi: real.abi.clone(),
                creation_code: link(real)?,
                from_json,
            });
        }
        Ok(Self { programs, libraries, compiler: build.compiler, enums: build.enums.clone() })
    }

    /// The index of the program of one of the build's contracts.
    pub(crate) fn index_of(&self, contract: &Contract) -> Result<usize, Error> {
        let is_its_program =
            |program: &Program| program.name == contract.name && program.file == contract.file;
        self.programs.iter().position(is_its_program).ok_or_else(|| {
            Error(format!("{} has no code: name a contract that is not abstract", contract.name))
        })
    }

    /// The index of the program that this code deploys, and the constructor's arguments.
    pub(crate) fn identify<'a>(&self, code: &'a [u8]) -> Option<(usize, &'a [u8])> {
        let mut programs = self.programs.iter().enumerate();
        programs.find_map(|(index, program)| {
            Some((index, code.strip_prefix(&program.creation_code[..])?))
        })
    }

    /// If this code deploys a stand-in, the code that deploys its original with the same arguments.
    pub(crate) fn original_code(&self, code: &[u8]) -> Option<Bytes> {
        self.programs.iter().find_map(|program| {
            let arguments = code.strip_prefix(&program.from_json.as_ref()?.stand_in_code[..])?;
            Some([&program.creation_code, arguments].concat().into())
        })
    }
}

/// A library from a build's JSON is in another file than the one that its callers name.
fn find_library(contracts: &[&Contract], link: &Link, caller: &str) -> Result<usize, Error> {
    let has_the_name = |contract: &&Contract| contract.name == link.library;
    let in_its_file = |contract: &&Contract| has_the_name(contract) && contract.file == link.file;
    let index = contracts.iter().position(in_its_file).or(contracts.iter().position(has_the_name));
    index.ok_or_else(|| {
        Error(format!(
            "{caller} calls the library {}, which is not in its build: give the .sol file",
            link.library
        ))
    })
}

fn unlinked(name: &str) -> Error {
    Error(format!(
        "the code of {name} is not hexadecimal, or needs a library that its build does not name: \
         give the .sol file"
    ))
}

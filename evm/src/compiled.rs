//! Compiled contracts, as a compiler's JSON has them.
//!
//! `syntax` adds what only the syntax tree says. `stand_in` lets an adapter import a build's JSON
//! as if it were source. `linked` gives libraries their addresses, so that the code can be run.

mod linked;
mod stand_in;
mod syntax;

use std::collections::BTreeMap;
use std::path::Path;
use std::slice;

use alloy_json_abi::JsonAbi;
use revm::primitives::{hex, keccak256};
use serde::Deserialize;
use serde_json::Value;

use crate::solidity::is_identifier;
use crate::{Error, SolcVersion};
pub(crate) use linked::{LinkedBuild, Program};
pub use stand_in::stand_in_source;

/// Where each tool keeps a contract's creation code: Foundry, then Hardhat, Truffle and Vyper, then
/// solc, and then Ape.
const CODE_POINTERS: [&str; 4] =
    ["/bytecode/object", "/bytecode", "/evm/bytecode/object", "/deploymentBytecode/bytecode"];
const LINK_POINTERS: [&str; 3] =
    ["/bytecode/linkReferences", "/linkReferences", "/evm/bytecode/linkReferences"];
/// The deepest is `contracts.FILE.NAME`, under `output` in a build-info file.
const MAX_CONTRACT_DEPTH: usize = 4;

/// The contracts of one compilation.
#[derive(Clone, Debug)]
pub struct Build {
    contracts: Vec<Contract>,
    compiler: SolcVersion,
    /// The members of each enum, by a name such as `Game.Move`.
    enums: BTreeMap<String, Vec<String>>,
}

/// One compiled contract, library or interface.
#[derive(Clone, Debug)]
pub struct Contract {
    /// Its name in its source.
    pub name: String,
    /// The file that defines it, as the compiler names it.
    pub file: String,
    pub(crate) abi: JsonAbi,
    /// Its creation code in hexadecimal, with a placeholder for each library's address.
    code: String,
    links: Vec<Link>,
    /// If this stands in for a contract of a build's JSON, that contract.
    original: Option<Box<Contract>>,
    /// Where it is in its file, if that is a build's JSON: the keys that lead to its code.
    code_keys: Vec<String>,
    /// The names that its file declares, private ones too. A build's JSON gives none.
    pub(crate) names_in_file: Vec<String>,
}

/// A place in a contract's code that takes a library's address.
#[derive(Clone, Debug)]
struct Link {
    file: String,
    library: String,
    byte_offset: usize,
}

#[derive(Deserialize)]
struct LinkJson {
    start: usize,
}

impl Build {
    /// Reads the output of `solc --standard-json`, which must have each contract's `abi` and
    /// `evm.bytecode`. With each source's `ast`, moves can be named.
    pub fn from_solc_output(output: &Value, compiler: SolcVersion) -> Result<Self, Error> {
        let mut build = Self { contracts: Vec::new(), compiler, enums: BTreeMap::new() };
        for (file, contracts) in output["contracts"].as_object().into_iter().flatten() {
            for (name, json) in contracts.as_object().into_iter().flatten() {
                build.contracts.extend(Contract::from_json(file, name, json)?);
            }
        }
        for (file, source) in output["sources"].as_object().into_iter().flatten() {
            for contract in build.contracts.iter_mut().filter(|contract| contract.file == *file) {
                contract.names_in_file = syntax::declared_names(&source["ast"]);
            }
            syntax::read_enums(&source["ast"], &mut build.enums);
            syntax::name_parameter_types(&source["ast"], &mut build.contracts);
        }
        Ok(build)
    }

    /// Says that `file` was compiled from the [`stand_in_source`] of these contracts. Whatever
    /// deploys one of its contracts then deploys the original.
    pub fn replace_stand_ins(&mut self, file: &str, originals: &[Contract]) {
        for contract in self.contracts.iter_mut().filter(|contract| contract.file == file) {
            let original = originals.iter().find(|original| original.name == contract.name);
            contract.original = original.cloned().map(Box::new);
        }
    }

    /// Every contract, in the order of their files.
    pub fn contracts(&self) -> &[Contract] {
        &self.contracts
    }

    /// The version that compiled them.
    pub fn compiler(&self) -> SolcVersion {
        self.compiler
    }
}

impl Contract {
    /// The contracts in a JSON file from Foundry, Hardhat, Truffle, Ape, Vyper or solc.
    pub fn all_in_json(file: &str, json: &Value) -> Result<Vec<Self>, Error> {
        let mut contracts = Vec::new();
        let mut unread = vec![(Vec::<String>::new(), json)];
        while let Some((keys, json)) = unread.pop() {
            // A key is a contract's name or its file's.
            let key = Path::new(keys.last().map_or(file, String::as_str)).file_name();
            let stem = key.and_then(|key| key.to_str()?.split('.').next()).unwrap_or_default();
            let name = json["contractName"].as_str().unwrap_or(stem);
            if let Some(mut contract) = Self::from_json(file, &as_identifier(name), json)? {
                contract.code_keys.splice(0..0, keys);
                contracts.push(contract);
            } else if keys.len() < MAX_CONTRACT_DEPTH {
                let fields = json.as_object().into_iter().flatten().rev();
                unread.extend(
                    fields.map(|(key, json)| ([&keys[..], slice::from_ref(key)].concat(), json)),
                );
            }
        }
        Ok(contracts)
    }

    /// `None` if the JSON has no ABI or no code.
    fn from_json(file: &str, name: &str, json: &Value) -> Result<Option<Self>, Error> {
        let code_at = |pointer| Some((pointer, json.pointer(pointer)?.as_str()?));
        let (Some(abi), Some((pointer, code))) =
            (json.get("abi"), CODE_POINTERS.into_iter().find_map(code_at))
        else {
            return Ok(None);
        };
        let damaged = |cause: serde_json::Error| {
            Error(format!("the build of {name} is damaged ({cause}): build it again"))
        };
        // Some names in an ABI can be read only from text.
        let abi = serde_json::from_str(&abi.to_string()).map_err(damaged)?;

        let mut links = Vec::new();
        let references = LINK_POINTERS.into_iter().find_map(|pointer| json.pointer(pointer));
        for (library_file, libraries) in references.and_then(Value::as_object).into_iter().flatten()
        {
            for (library, places) in libraries.as_object().into_iter().flatten() {
                for place in Vec::<LinkJson>::deserialize(places).map_err(damaged)? {
                    let file = library_file.clone();
                    links.push(Link { file, library: library.clone(), byte_offset: place.start });
                }
            }
        }
        Ok(Some(Self {
            name: name.to_owned(),
            file: file.to_owned(),
            abi,
            code: code.trim_start_matches("0x").to_owned(),
            links,
            original: None,
            code_keys: pointer.split('/').skip(1).map(str::to_owned).collect(),
            names_in_file: Vec::new(),
        }))
    }

    /// The contract for which it stands in, or else itself.
    fn real(&self) -> &Self {
        self.original.as_deref().unwrap_or(self)
    }

    /// Its ABI, or that of the contract for which it stands in.
    pub(crate) fn real_abi(&self) -> &JsonAbi {
        &self.real().abi
    }

    /// Whether it stands in for a contract of a build's JSON.
    pub(crate) fn is_stand_in(&self) -> bool {
        self.original.is_some()
    }

    /// Whether it has code: it is no interface, and not abstract.
    pub fn can_be_deployed(&self) -> bool {
        !self.real().code.is_empty()
    }

    /// Eight hexadecimal digits that change whenever its code does.
    pub(crate) fn short_code_hash(&self) -> String {
        let hash = keccak256(&self.real().code);
        hex::encode(&hash[..4])
    }

    /// A contract with a `shape` is an adapter.
    pub fn is_adapter(&self) -> bool {
        let is_text_getter = |function: &alloy_json_abi::Function| {
            function.inputs.is_empty()
                && function.outputs.iter().any(|output| output.ty == "string")
        };
        self.can_be_deployed()
            && self.abi.function("shape").into_iter().flatten().any(is_text_getter)
    }

    /// The file and the name of each library that it calls.
    pub fn libraries(&self) -> impl Iterator<Item = (&str, &str)> {
        self.links.iter().map(|link| (link.file.as_str(), link.library.as_str()))
    }
}

/// A Vyper contract is named by its file, which may have any name.
fn as_identifier(name: &str) -> String {
    let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    if is_identifier(&name) { name } else { format!("Game{name}") }
}

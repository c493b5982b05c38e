//! Solidity that stands in for a build's JSON.
//!
//! An adapter may write `import {Game} from "./Game.json"`. The compiler is given a contract with
//! the same functions and no behaviour, and when that is deployed the chain runs the build's code
//! in its place. So the adapter holds no copy of the code, and stays true when the game is rebuilt.

use alloy_json_abi::{Function, Param, StateMutability};

use super::Contract;
use crate::solidity::{block, is_identifier, separated, string_literal};

/// Names that Vyper allows for a function, and Solidity does not.
const RESERVED_NAMES: [&str; 12] = [
    "after", "apply", "copyof", "days", "final", "hours", "match", "minutes", "new", "seconds",
    "switch", "weeks",
];

/// The source to compile in place of a JSON file that holds these contracts.
pub fn stand_in_source(contracts: &[Contract]) -> String {
    let header = vec!["pragma solidity ^0.8.0;".to_owned()];
    separated([header].into_iter().chain(contracts.iter().map(stand_in))).join("\n")
}

fn stand_in(contract: &Contract) -> Vec<String> {
    let mut structs = Structs::default();
    let inputs = contract.abi.constructor().map_or(&[][..], |constructor| &constructor.inputs);
    let mut members = vec![
        // The chain tells stand-ins apart by their code.
        format!("string public constant STAND_IN_FOR = {};", string_literal(&contract.name)),
        format!("constructor({}) payable {{}}", structs.parameters(inputs)),
    ];
    let has_usable_name = |function: &&Function| {
        is_identifier(&function.name) && !RESERVED_NAMES.contains(&function.name.as_str())
    };
    // A library's functions may take types that only its own source knows.
    let has_usable_types = |function: &&Function| {
        let mut parameters = function.inputs.iter().chain(&function.outputs);
        parameters.all(|parameter| alloy_dyn_abi::Specifier::resolve(parameter).is_ok())
    };
    for function in contract.abi.functions().filter(has_usable_name).filter(has_usable_types) {
        let mutability = match function.state_mutability {
            StateMutability::Pure => " pure",
            StateMutability::View => " view",
            StateMutability::NonPayable => "",
            StateMutability::Payable => " payable",
        };
        let inputs = structs.parameters(&function.inputs);
        let outputs = structs.parameters(&function.outputs);
        let returns = if outputs.is_empty() { outputs } else { format!(" returns ({outputs})") };
        let name = &function.name;
        members.push(format!(
            "function {name}({inputs}) external{mutability}{returns} {{ revert(); }}"
        ));
    }
    block(&format!("contract {}", contract.name), [structs.declarations, members].concat())
}

/// A struct for each tuple in an ABI: `Tuple1`, `Tuple2` and so on, with the fields `item1`, `item2`.
#[derive(Default)]
struct Structs {
    declarations: Vec<String>,
}

impl Structs {
    fn parameters(&mut self, parameters: &[Param]) -> String {
        let with_location = |parameter: &Param| {
            let ty = parameter.ty.as_str();
            let is_reference = matches!(ty, "string" | "bytes" | "tuple") || ty.ends_with(']');
            self.type_name(parameter) + if is_reference { " memory" } else { "" }
        };
        parameters.iter().map(with_location).collect::<Vec<_>>().join(", ")
    }

    fn type_name(&mut self, parameter: &Param) -> String {
        let Some(array_suffix) = parameter.ty.strip_prefix("tuple") else {
            return parameter.ty.clone();
        };
        let mut fields = String::new();
        for (number, field) in (1..).zip(&parameter.components) {
            fields += &format!("{} item{number}; ", self.type_name(field));
        }
        let name = format!("Tuple{}", self.declarations.len() + 1);
        self.declarations.push(format!("struct {name} {{ {fields}}}"));
        name + array_suffix
    }
}

//! Reading solc's syntax tree, for what an ABI leaves out.

use std::collections::BTreeMap;
use std::iter;

use alloy_json_abi::{InternalType, Param};
use serde_json::Value;

use super::Contract;

/// The declarations at the top of a file, and those directly inside its contracts.
fn declarations(file: &Value) -> impl Iterator<Item = &Value> {
    list(&file["nodes"]).flat_map(|node| iter::once(node).chain(list(&node["nodes"])))
}

fn list(json: &Value) -> impl Iterator<Item = &Value> {
    json.as_array().into_iter().flatten()
}

pub(super) fn declared_names(file: &Value) -> Vec<String> {
    declarations(file).filter_map(|node| node["name"].as_str()).map(str::to_owned).collect()
}

pub(super) fn read_enums(file: &Value, enums: &mut BTreeMap<String, Vec<String>>) {
    for node in declarations(file).filter(|node| node["nodeType"] == "EnumDefinition") {
        let members = list(&node["members"]).filter_map(|member| member["name"].as_str());
        if let Some(name) = node["canonicalName"].as_str() {
            enums.insert(name.to_owned(), members.map(str::to_owned).collect());
        }
    }
}

/// Before 0.5.11, an ABI does not say that a parameter is an enum, a contract or a payable address.
/// A function may be inherited, so it is recognised by its own name and those of its parameters.
pub(super) fn name_parameter_types(file: &Value, contracts: &mut [Contract]) {
    for node in declarations(file).filter(|node| node["nodeType"] == "FunctionDefinition") {
        let declared: Vec<&Value> = list(&node["parameters"]["parameters"]).collect();
        let is_constructor = node["kind"] == "constructor" || node["isConstructor"] == true;
        for contract in contracts.iter_mut() {
            if is_constructor && let Some(constructor) = &mut contract.abi.constructor {
                name_types(&mut constructor.inputs, &declared);
            }
            let name = node["name"].as_str().unwrap_or_default();
            for function in contract.abi.functions.get_mut(name).into_iter().flatten() {
                name_types(&mut function.inputs, &declared);
            }
        }
    }
}

fn name_types(parameters: &mut [Param], declared: &[&Value]) {
    let names = parameters.iter().map(|parameter| Some(parameter.name.as_str()));
    if !names.eq(declared.iter().map(|node| node["name"].as_str())) {
        return;
    }
    for (parameter, node) in iter::zip(parameters, declared) {
        if parameter.internal_type.is_none() {
            let type_name = node["typeDescriptions"]["typeString"].as_str();
            parameter.internal_type = type_name.and_then(InternalType::parse);
        }
    }
}

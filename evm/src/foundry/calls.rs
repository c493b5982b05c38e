//! Writing a recorded call as a statement of a test.
//!
//! Calls are written by their signatures. So a test needs none of the contract's types, and still
//! compiles after a fix has changed a function.

use std::collections::{BTreeMap, BTreeSet};

use alloy_dyn_abi::{DynSolValue, JsonAbiExt};
use revm::primitives::{Address, U256};

use crate::chain::accounts::name_of;
use crate::chain::{CallKind, SentCall};
use crate::compiled::Program;
use crate::describe::Describer;
use crate::solidity::{block, hex_literal, number_literal, string_literal};

pub(super) struct CallWriter<'a> {
    describer: Describer<'a>,
    locate: &'a dyn Fn(&str) -> String,
    /// The variable that holds each contract that the test deploys.
    variables: BTreeMap<Address, String>,
    imports: BTreeSet<String>,
    /// An account that is written as the parameter `player`.
    pub(super) player: Option<Address>,
}

impl<'a> CallWriter<'a> {
    pub(super) fn new(describer: Describer<'a>, locate: &'a dyn Fn(&str) -> String) -> Self {
        Self {
            describer,
            locate,
            variables: BTreeMap::new(),
            imports: BTreeSet::new(),
            player: None,
        }
    }

    pub(super) fn imports(&self) -> Vec<String> {
        self.imports.iter().cloned().collect()
    }

    pub(super) fn variables(&self) -> impl Iterator<Item = String> {
        self.variables.values().map(|name| format!("address {name};"))
    }

    /// The calls that one action sent. If one that had an effect is refused, `otherwise` is run.
    pub(super) fn statements(
        &mut self,
        calls: &[SentCall],
        otherwise: Option<&str>,
    ) -> Vec<String> {
        let mut lines = Vec::new();
        let mut latest_read = None;
        for call in calls.iter().filter(|call| !call.is_inside_a_payment) {
            if self.describer.is_sent(call) {
                lines.extend(self.statement(
                    call,
                    latest_read,
                    otherwise.filter(|_| call.has_effect),
                ));
            } else {
                latest_read = Some(call);
            }
        }
        lines
    }

    /// The calls of an action that was undone when one of them failed.
    pub(super) fn all_or_nothing(&mut self, calls: &[SentCall]) -> Vec<String> {
        let mut body = vec!["uint256 snapshot = vm.snapshotState();".to_owned()];
        for call in calls
            .iter()
            .filter(|call| !call.is_inside_a_payment && self.describer.is_sent(call))
            .collect::<Vec<_>>()
        {
            body.extend(self.statement(call, None, Some("{ vm.revertToState(snapshot); break; }")));
        }
        body.push("break;".into());
        block("while (true)", body)
    }

    /// One call. `read` is the latest that the adapter read before it.
    pub(super) fn statement(
        &mut self,
        call: &SentCall,
        read: Option<&SentCall>,
        otherwise: Option<&str>,
    ) -> Vec<String> {
        let sender = self.address(call.sender);
        let value = number_literal(call.value);
        if call.kind == CallKind::Creation {
            let (variable, code) = self.creation(call);
            let mut lines = vec![format!("{variable} = deploy({sender}, {value}, {code});")];
            lines.extend(
                otherwise.map(|otherwise| format!("if ({variable} == address(0)) {otherwise}")),
            );
            return lines;
        }
        let send = format!("send({sender}, {value}, {})", self.target_and_data(call, read));
        vec![
            otherwise.map_or_else(
                || format!("{send};"),
                |otherwise| format!("if (!{send}) {otherwise}"),
            ),
        ]
    }

    /// Such as `game, abi.encodeWithSignature("claim(uint256)", 1)`.
    pub(super) fn target_and_data(&self, call: &SentCall, read: Option<&SentCall>) -> String {
        let readable = self.describer.function_of(call).and_then(|(_, function)| {
            let values = function.abi_decode_input(&call.data[4..]).ok()?;
            if function.abi_encode_input(&values).ok()? != call.data[..] {
                return None;
            }
            let mut arguments = self.literals(&values)?;
            // An amount to withdraw may be another once the fault is fixed.
            if let Some(read) = read
                && let Some(index) = values.iter().rposition(|value| is_result_of(read, value))
            {
                arguments[index] = format!("read({})", self.target_and_data(read, None));
            }
            arguments.insert(0, string_literal(&function.signature()));
            Some(format!("abi.encodeWithSignature({})", arguments.join(", ")))
        });
        format!(
            "{}, {}",
            self.address(call.to),
            readable.unwrap_or_else(|| hex_literal(&call.data))
        )
    }

    /// The variable for a new contract, and the code that deploys it.
    fn creation(&mut self, call: &SentCall) -> (String, String) {
        let build = self.describer.build;
        let Some((index, arguments)) = build.identify(&call.data) else {
            return (self.new_variable(call.to, "other"), hex_literal(&call.data));
        };
        let program = &build.programs[index];
        let mut code = self.creation_code(program);
        if !arguments.is_empty() {
            let readable = program.abi.constructor().and_then(|constructor| {
                let values = constructor.abi_decode_input(arguments).ok()?;
                let is_exact = constructor.abi_encode_input(&values).ok()? == arguments;
                Some(format!(
                    "abi.encode({})",
                    self.literals(&values).filter(|_| is_exact)?.join(", ")
                ))
            });
            code = format!(
                "abi.encodePacked({code}, {})",
                readable.unwrap_or_else(|| hex_literal(arguments))
            );
        }
        (self.new_variable(call.to, &program.name), code)
    }

    fn creation_code(&mut self, program: &Program) -> String {
        let path = (self.locate)(&program.file);
        if let Some(origin) = &program.from_json {
            let keys: String = origin.code_keys.iter().map(|key| format!("['{key}']")).collect();
            return format!(
                "vm.parseJsonBytes(vm.readFile({}), {})",
                string_literal(&path),
                string_literal(&format!("${keys}"))
            );
        }
        self.imports.insert(format!("import {{{}}} from {};", program.name, string_literal(&path)));
        if self.describer.build.compiler.is_at_least(5, 3) {
            return format!("type({}).creationCode", program.name);
        }
        let file_name = path.rsplit('/').next().unwrap_or_default();
        format!("vm.getCode({})", string_literal(&format!("{file_name}:{}", program.name)))
    }

    fn new_variable(&mut self, address: Address, contract: &str) -> String {
        let is_taken = |name: &String| {
            self.variables.iter().any(|(other, taken)| *other != address && taken == name)
        };
        let numbered = (2..).map(|number| format!("the{contract}{number}"));
        let name = [format!("the{contract}")]
            .into_iter()
            .chain(numbered)
            .find(|name| !is_taken(name))
            .unwrap_or_default();
        self.variables.entry(address).or_insert(name).clone()
    }

    fn address(&self, address: Address) -> String {
        if self.player == Some(address) {
            return "player".into();
        }
        let known =
            name_of(address).map(str::to_uppercase).or(self.variables.get(&address).cloned());
        known.unwrap_or_else(|| {
            if address.is_zero() { "address(0)".into() } else { address.to_string() }
        })
    }

    /// Literals that `abi.encode` turns into these values, if each has one.
    fn literals(&self, values: &[DynSolValue]) -> Option<Vec<String>> {
        let literal = |value: &DynSolValue| match value {
            DynSolValue::Bool(flag) => Some(flag.to_string()),
            DynSolValue::Int(number, _) => Some(number.to_string()),
            DynSolValue::Uint(number, _) => Some(number_literal(*number)),
            DynSolValue::FixedBytes(word, _) => Some(word.to_string()),
            DynSolValue::Address(address) => Some(self.address(*address)),
            DynSolValue::Bytes(bytes) => Some(format!("bytes({})", hex_literal(bytes))),
            DynSolValue::String(text) => Some(string_literal(text)),
            _ => None,
        };
        values.iter().map(literal).collect()
    }
}

fn is_result_of(read: &SentCall, value: &DynSolValue) -> bool {
    let result =
        read.result.as_ref().ok().and_then(|output| <[u8; 32]>::try_from(&output[..]).ok());
    value.as_uint().is_some_and(|(number, _)| Some(number) == result.map(U256::from_be_bytes))
}

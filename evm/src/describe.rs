//! Putting calls and failures into Solidity's words.

use std::iter;

use alloy_dyn_abi::{DynSolType, DynSolValue, JsonAbiExt};
use alloy_json_abi::{Function, InternalType, Param, StateMutability};
use revm::primitives::{Address, U256, hex};

use crate::chain::accounts::name_of;
use crate::chain::{CallKind, Failure, SentCall, State};
use crate::compiled::{LinkedBuild, Program};
use crate::solidity::{hex_literal, number_literal};

/// The selectors of `Error(string)` and `Panic(uint256)`.
const ERROR_SELECTOR: [u8; 4] = [0x08, 0xc3, 0x79, 0xa0];
const PANIC_SELECTOR: [u8; 4] = [0x4e, 0x48, 0x7b, 0x71];
/// A contract's text can have any length, so a line is cut to this.
const MAX_LINE_CHARS: usize = 500;

/// Knows the names of the contracts in one state.
#[derive(Clone, Copy)]
pub(crate) struct Describer<'a> {
    pub(crate) build: &'a LinkedBuild,
    pub(crate) state: &'a State,
}

impl<'a> Describer<'a> {
    /// The function that a call runs, and the program that has it. Behind a proxy, that is another
    /// program than the one that is called.
    pub(crate) fn function_of(self, call: &SentCall) -> Option<(&'a Program, &'a Function)> {
        let selector = call.data.first_chunk::<4>()?;
        let mut deployed: Vec<usize> = self.state.deployed_programs().collect();
        deployed.sort_unstable();
        // A contract is gone again if the transaction that made it has reverted.
        let any = 0..self.build.programs.len();
        self.state.program_at(call.to).into_iter().chain(deployed).chain(any).find_map(|index| {
            let program = &self.build.programs[index];
            Some((program, program.abi.function_by_selector(selector.into())?))
        })
    }

    /// Whether a player would send it, and not just ask a node. Solidity 0.4 has no static call.
    pub(crate) fn is_sent(self, call: &SentCall) -> bool {
        let only_reads = |(_, function): (&Program, &Function)| only_reads(function);
        match call.kind {
            CallKind::Read => false,
            CallKind::Creation => true,
            CallKind::Call => call.has_effect || !self.function_of(call).is_some_and(only_reads),
        }
    }

    /// The call as Solidity writes it, such as `Game.join{value: 1 ether}(7)`.
    pub(crate) fn call(self, call: &SentCall) -> String {
        let (callee, arguments) = match call.kind {
            CallKind::Creation => self.creation(&call.data),
            CallKind::Call | CallKind::Read => self.function_call(call),
        };
        let mut value = String::new();
        if !call.value.is_zero() {
            value = format!("{{value: {}}}", number_literal(call.value));
        }
        format!("{callee}{value}({arguments})").chars().take(MAX_LINE_CHARS).collect()
    }

    fn creation(self, code: &[u8]) -> (String, String) {
        let Some((index, arguments)) = self.build.identify(code) else {
            return ("new Contract".into(), "...".into());
        };
        let program = &self.build.programs[index];
        let arguments = program.abi.constructor().and_then(|constructor| {
            Some(self.arguments(&constructor.inputs, constructor.abi_decode_input(arguments).ok()?))
        });
        (format!("new {}", program.name), arguments.unwrap_or_default())
    }

    fn function_call(self, call: &SentCall) -> (String, String) {
        let decoded = self.function_of(call).and_then(|(program, function)| {
            let values = function.abi_decode_input(&call.data[4..]).ok()?;
            Some((
                format!("{}.{}", program.name, function.name),
                self.arguments(&function.inputs, values),
            ))
        });
        decoded
            .unwrap_or_else(|| (format!("{}.call", self.address(call.to)), hex_literal(&call.data)))
    }

    fn arguments(self, parameters: &[Param], values: Vec<DynSolValue>) -> String {
        let argument = |(parameter, value): (&Param, DynSolValue)| {
            self.enum_member(parameter, &value).unwrap_or_else(|| self.value(&value))
        };
        iter::zip(parameters, values).map(argument).collect::<Vec<_>>().join(", ")
    }

    fn enum_member(self, parameter: &Param, value: &DynSolValue) -> Option<String> {
        let members = self.build.enums.get(&enum_name(parameter)?)?;
        let member = members.get(usize::try_from(value.as_uint()?.0).ok()?)?;
        Some(format!("{}.{member}", parameter.internal_type()?.as_enum()?.1))
    }

    fn value(self, value: &DynSolValue) -> String {
        let list = |items: &[DynSolValue]| {
            items.iter().map(|item| self.value(item)).collect::<Vec<_>>().join(", ")
        };
        match value {
            DynSolValue::Bool(flag) => flag.to_string(),
            DynSolValue::Int(number, _) => number.to_string(),
            DynSolValue::Uint(number, _) => number_literal(*number),
            DynSolValue::FixedBytes(word, size) => hex::encode_prefixed(&word[..*size]),
            DynSolValue::Address(address) => self.address(*address),
            DynSolValue::Function(function) => function.to_string(),
            DynSolValue::Bytes(bytes) => hex_literal(bytes),
            DynSolValue::String(text) => format!("{text:?}"),
            DynSolValue::Array(items) | DynSolValue::FixedArray(items) => {
                format!("[{}]", list(items))
            }
            DynSolValue::Tuple(items) => format!("({})", list(items)),
        }
    }

    fn address(self, address: Address) -> String {
        if let Some(name) = name_of(address) {
            return name.into();
        }
        match self.state.program_at(address) {
            Some(index) => self.build.programs[index].name.clone(),
            None if address.is_zero() => "address(0)".into(),
            None => address.to_string(),
        }
    }

    /// Why a call failed, unless it reverted with no reason.
    pub(crate) fn failure(self, failure: &Failure) -> Option<String> {
        match failure {
            Failure::Revert(data) => self.revert_reason(data),
            Failure::OutOfGas => Some("out of gas".into()),
            Failure::OutOfFunds => Some("the sender has too little ether".into()),
            Failure::NoContract => Some("there is no contract at that address".into()),
            Failure::Halt => Some("an invalid instruction, as from `assert` or a bad index".into()),
        }
    }

    fn revert_reason(self, data: &[u8]) -> Option<String> {
        let (&selector, fields) = data.split_first_chunk::<4>()?;
        let decoded = match selector {
            ERROR_SELECTOR => {
                let text = DynSolType::String.abi_decode(fields).ok();
                text.and_then(|text| text.as_str().map(str::to_owned))
            }
            PANIC_SELECTOR => U256::try_from_be_slice(fields).map(describe_panic),
            _ => self.custom_error(selector, fields),
        };
        let reason = decoded.unwrap_or_else(|| hex::encode_prefixed(data));
        Some(reason.chars().take(MAX_LINE_CHARS).collect())
    }

    fn custom_error(self, selector: [u8; 4], fields: &[u8]) -> Option<String> {
        let mut errors = self.build.programs.iter().flat_map(|program| program.abi.errors());
        let error = errors.find(|error| error.selector() == selector)?;
        let values = error.abi_decode_input(fields).ok()?;
        Some(format!("{}({})", error.name, self.arguments(&error.inputs, values)))
    }
}

fn describe_panic(code: U256) -> String {
    let cause = match code.saturating_to::<u8>() {
        0x01 => "an assertion failed",
        0x11 => "arithmetic overflow or underflow",
        0x12 => "division by zero",
        0x21 => "a value is outside its enum",
        0x31 => "pop on an empty array",
        0x32 => "an index is out of bounds",
        0x41 => "too much memory",
        _ => "an internal error",
    };
    format!("Panic({code:#04x}): {cause}")
}

pub(crate) fn only_reads(function: &Function) -> bool {
    matches!(function.state_mutability, StateMutability::View | StateMutability::Pure)
}

/// The parameter's type, such as `Game.Move`, if that is an enum.
pub(crate) fn enum_name(parameter: &Param) -> Option<String> {
    match parameter.internal_type()? {
        InternalType::Enum { contract: Some(contract), ty } => Some(format!("{contract}.{ty}")),
        InternalType::Enum { contract: None, ty } => Some(ty.clone()),
        _ => None,
    }
}

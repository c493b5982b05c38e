//! A draft's calls and its commitment, as Solidity expressions.

use std::iter;

use alloy_dyn_abi::{DynSolType, Specifier};
use alloy_json_abi::{InternalType, Param};
use revm::primitives::U256;

use super::commitment::{Part, Recipe};
use super::model::{Argument, Call, Draft, IdKind};
use super::moves::MoveCodes;
use crate::SolcVersion;
use crate::chain::accounts::name_of;
use crate::chain::{CHAIN_ID, HashFunction};
use crate::describe::enum_name;
use crate::solidity::{hex_literal, number_literal, period_literal, string_literal};

#[derive(Clone, Copy)]
pub(super) struct Expressions<'a> {
    pub(super) draft: &'a Draft,
    pub(super) compiler: SolcVersion,
    pub(super) game_name: &'a str,
    /// A stand-in for a build's JSON has only the types of the ABI.
    pub(super) has_source_types: bool,
    /// The variable that holds the stake: `bet`, or in `join` its parameter.
    pub(super) stake: &'static str,
    /// The account that a hash names.
    pub(super) account: &'static str,
}

impl Expressions<'_> {
    /// Such as `game.join{value: stake}(id, seal(owner, move, salt))`.
    pub(super) fn call(self, call: &Call) -> String {
        let arguments = self.arguments(call).join(", ");
        let callee = match call.is_constructor() {
            true => format!("new {}", self.game_name),
            false => format!("game.{}", call.function.name),
        };
        let value = self.amount(call.value);
        if call.is_a_transfer() {
            format!("pay({value})")
        } else if call.value.is_zero() {
            format!("{callee}({arguments})")
        } else if self.compiler.is_at_least(6, 2) {
            format!("{callee}{{value: {value}}}({arguments})")
        } else if call.is_constructor() {
            format!("({callee}).value({value})({arguments})")
        } else {
            format!("{callee}.value({value})({arguments})")
        }
    }

    pub(super) fn arguments(self, call: &Call) -> Vec<String> {
        let pairs = iter::zip(&call.function.inputs, &call.arguments);
        pairs
            .map(|(parameter, argument)| {
                self.as_source_type(parameter, self.argument(argument, &parameter.ty))
            })
            .collect()
    }

    /// An argument, as a value of this ABI type.
    pub(super) fn argument(self, argument: &Argument, ty: &str) -> String {
        let converted = |expression: String, own_type: &str| convert(expression, own_type, ty);
        match argument {
            Argument::Id => {
                converted("id".into(), self.draft.id_kind().unwrap_or(IdKind::Number).type_name())
            }
            Argument::Move if ty.starts_with("int") => format!("int8({MOVE})"),
            Argument::Move if ty == "bytes" => format!("bytes({MOVE})"),
            Argument::Move if ty == "string" && self.move_as_text() != MOVE => {
                format!("string(abi.encodePacked({}))", self.move_as_text())
            }
            Argument::Move => MOVE.into(),
            Argument::Salt => salt_as(&ty.resolve().unwrap_or(DynSolType::Bytes)),
            Argument::MoveAndSalt => {
                format!(r#"string(abi.encodePacked({}, "-", text(salt)))"#, self.move_as_text())
            }
            Argument::Commitment => converted("seal(owner, move, salt)".into(), "bytes32"),
            Argument::Amount(amount) => converted(self.amount(*amount), "uint256"),
            Argument::Period(seconds) => period_literal(*seconds),
            Argument::Deadline(seconds) => {
                converted(format!("block.timestamp + {}", period_literal(*seconds)), "uint256")
            }
            Argument::Number(number) if ty == "bytes32" => format!("bytes32(uint256({number}))"),
            Argument::Number(number) => number_literal(*number),
            Argument::Flag(flag) => flag.to_string(),
            Argument::Text => "NAME".into(),
            Argument::Seat(first) if ty.starts_with("int") => {
                format!("msg.sender == creator ? int8({first}) : int8({})", first + 1)
            }
            Argument::Seat(first) => format!("msg.sender == creator ? {first} : {}", first + 1),
            // In a commitment the account is the hand's owner, and here it is the sender.
            Argument::Hash(recipe) => {
                converted(Self { account: "msg.sender", ..self }.hash(recipe), "bytes32")
            }
            Argument::Sender => "msg.sender".into(),
            Argument::Opponent => "opponent()".into(),
            Argument::Creator => "creator".into(),
            Argument::Account(address) => {
                name_of(*address).map_or("address(0)".into(), str::to_uppercase)
            }
            Argument::Token => "address(token)".into(),
            Argument::Read(getter) => converted(self.call(getter), &getter.function.outputs[0].ty),
        }
    }

    /// What `abi.encodePacked` turns into the move's word or digit.
    fn move_as_text(self) -> &'static str {
        if matches!(self.draft.moves, MoveCodes::Numbers(_)) {
            "bytes1(48 + code(move))"
        } else {
            MOVE
        }
    }

    /// An amount in terms of the stake, so that a short stake changes it.
    fn amount(self, amount: U256) -> String {
        let bet = self.draft.bet();
        match amount.checked_sub(bet) {
            Some(U256::ZERO) => self.stake.into(),
            Some(deposit) if !bet.is_zero() => {
                format!("{} + {}", self.stake, number_literal(deposit))
            }
            _ => number_literal(amount),
        }
    }

    fn as_source_type(self, parameter: &Param, expression: String) -> String {
        let payable = |expression: String| match self.compiler.minor {
            ..=4 => expression,
            5 => format!("address(uint160({expression}))"),
            _ => format!("payable({expression})"),
        };
        match parameter.internal_type().filter(|_| self.has_source_types) {
            Some(InternalType::AddressPayable(_)) => payable(expression),
            Some(InternalType::Contract(name)) => format!("{name}({})", payable(expression)),
            Some(InternalType::Enum { .. }) => {
                format!("{}({expression})", enum_name(parameter).unwrap_or_default())
            }
            _ => expression,
        }
    }

    /// Such as `keccak256(abi.encode(owner, code(move), salt))`.
    pub(super) fn hash(self, recipe: &Recipe) -> String {
        let is_padded = recipe.parts.iter().all(fills_words);
        let parts: Vec<String> =
            recipe.parts.iter().map(|part| self.part(part, is_padded)).collect();
        let function = match recipe.function {
            HashFunction::Keccak256 => "keccak256",
            HashFunction::Sha256 => "sha256",
        };
        format!(
            "{function}(abi.{}({}))",
            if is_padded { "encode" } else { "encodePacked" },
            parts.join(", ")
        )
    }

    /// One part, for `abi.encode` if `is_padded`, and otherwise for `abi.encodePacked`.
    fn part(self, part: &Part, is_padded: bool) -> String {
        let as_word = |expression: &str| {
            if is_padded { expression.to_owned() } else { format!("abi.encode({expression})") }
        };
        match part {
            Part::Move(DynSolType::Uint(256)) if !is_padded => format!("uint256({MOVE})"),
            Part::Move(DynSolType::String) => self.move_as_text().into(),
            Part::Move(_) => MOVE.into(),
            Part::Salt(ty) => salt_as(ty),
            Part::PaddedSalt(ty) => as_word(&salt_as(ty)),
            Part::Owner { is_padded: true } => as_word(self.account),
            Part::Owner { is_padded: false } => self.account.into(),
            Part::Game { is_padded: true } => as_word("address(game)"),
            Part::Game { is_padded: false } => "address(game)".into(),
            Part::Id if self.draft.id.as_ref().is_some_and(|id| id.kind == IdKind::Address) => {
                as_word("id")
            }
            Part::Id => "id".into(),
            Part::ChainId if self.compiler.is_at_least(8, 0) => "block.chainid".into(),
            Part::ChainId => format!("uint256({CHAIN_ID})"),
            Part::Seat { first } => format!("uint8(owner == creator ? {first} : {})", first + 1),
            Part::Timestamp => "block.timestamp".into(),
            Part::BlockNumber => "block.number".into(),
            Part::Opponent { is_padded: true } => as_word("opponent()"),
            Part::Opponent { is_padded: false } => "opponent()".into(),
            Part::Commitment => "seal(owner, move, salt)".into(),
            Part::Hash(recipe) => self.hash(recipe),
            Part::Constant(bytes) if bytes.len() == 32 => {
                format!("uint256({})", number_literal(U256::from_be_slice(bytes)))
            }
            Part::Constant(bytes) => match str::from_utf8(bytes) {
                Ok(text) if bytes.iter().all(u8::is_ascii_graphic) => string_literal(text),
                _ => hex_literal(bytes),
            },
        }
    }
}

/// The adapter's function `code` gives the contract's own value for a move.
const MOVE: &str = "code(move)";

fn fills_words(part: &Part) -> bool {
    match part {
        Part::Move(ty) | Part::Salt(ty) => {
            matches!(ty, DynSolType::Uint(256) | DynSolType::FixedBytes(32))
        }
        Part::Owner { is_padded } | Part::Opponent { is_padded } | Part::Game { is_padded } => {
            *is_padded
        }
        Part::Constant(bytes) => bytes.len() == 32,
        Part::Seat { .. } => false,
        _ => true,
    }
}

fn salt_as(ty: &DynSolType) -> String {
    match *ty {
        DynSolType::FixedBytes(32) => "salt".into(),
        DynSolType::FixedBytes(size) => format!("bytes{size}(salt << {})", 256 - 8 * size),
        DynSolType::Uint(256) => "uint256(salt)".into(),
        DynSolType::Uint(bits) => format!("uint{bits}(uint256(salt))"),
        DynSolType::String => "text(salt)".into(),
        _ => "abi.encodePacked(salt)".into(),
    }
}

fn convert(expression: String, from: &str, to: &str) -> String {
    match to {
        _ if from == to => expression,
        "bytes" => format!("abi.encodePacked({expression})"),
        _ => format!("{to}({expression})"),
    }
}

//! How the contract names a game, and where a draft gets that name.

use alloy_json_abi::Function;
use revm::primitives::U256;

use super::call::Argument;

/// How the contract names a game.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::draft) struct GameId {
    pub(in crate::draft) kind: IdKind,
    pub(in crate::draft) source: IdSource,
    /// Its value until the game is created.
    pub(in crate::draft) initial: U256,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::draft) enum IdKind {
    Number,
    Hash,
    Address,
}

impl IdKind {
    pub(in crate::draft) fn of(abi_type: &str) -> Option<Self> {
        match abi_type {
            "bytes32" => Some(Self::Hash),
            "address" => Some(Self::Address),
            _ if abi_type.starts_with("uint") && !abi_type.ends_with(']') => Some(Self::Number),
            _ => None,
        }
    }

    /// The kind of what the function returns, if that is one value which could name a game.
    pub(in crate::draft) fn returned_by(function: &Function) -> Option<Self> {
        let [output] = &function.outputs[..] else { return None };
        Self::of(&output.ty)
    }

    pub(in crate::draft) fn type_name(self) -> &'static str {
        match self {
            Self::Number => "uint256",
            Self::Hash => "bytes32",
            Self::Address => "address",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::draft) enum IdSource {
    /// It keeps its initial value.
    Constant,
    /// A call in `create` returns it.
    Returned,
    /// It is known before `create` makes its calls.
    Before(Argument),
    /// It can be read once it has made them.
    After(Argument),
}

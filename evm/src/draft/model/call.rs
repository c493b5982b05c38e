//! One call to the game, and what each of its arguments means.

use alloy_json_abi::{Function, Param};
use revm::primitives::{Address, U256};
use rps_simulator::target::Shape;

use crate::draft::commitment::Recipe;

/// The name under which a plain transfer stands among a contract's functions. It is no identifier,
/// since an ordinary function may be called `receive` too.
pub(in crate::draft) const RECEIVE: &str = "receive()";

/// What a draft passes for one parameter.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::draft) enum Argument {
    Id,
    Move,
    Salt,
    /// One string, such as `2-secret`.
    MoveAndSalt,
    Commitment,
    /// A stake, or a part of one.
    Amount(U256),
    /// So many seconds.
    Period(u64),
    /// The time so many seconds from now.
    Deadline(u64),
    Number(U256),
    Flag(bool),
    /// Any name or label.
    Text,
    Sender,
    /// The sender's seat, where the creator's has this number and the joiner's the next.
    Seat(u8),
    Opponent,
    Creator,
    Account(Address),
    Token,
    /// A hash of the kind by which the contract names a game.
    Hash(Recipe),
    /// What one of the game's getters returns.
    Read(Box<Call>),
}

/// A call to one of the game's functions, or to its constructor, which has no name.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::draft) struct Call {
    pub(in crate::draft) function: Function,
    pub(in crate::draft) arguments: Vec<Argument>,
    pub(in crate::draft) value: U256,
}

impl Call {
    pub(in crate::draft) fn without_value(function: &Function, arguments: Vec<Argument>) -> Self {
        Self { function: function.clone(), arguments, value: U256::ZERO }
    }

    /// Whether it needs the hand that its sender has committed to.
    pub(in crate::draft) fn opens_a_hand(&self) -> bool {
        self.takes(&Argument::Move) || self.takes(&Argument::Salt)
    }

    pub(in crate::draft) fn is_constructor(&self) -> bool {
        self.function.name.is_empty()
    }

    /// Whether it only sends ether, which the contract's `receive` takes.
    pub(in crate::draft) fn is_a_transfer(&self) -> bool {
        self.function.name == RECEIVE
    }

    pub(in crate::draft) fn takes(&self, argument: &Argument) -> bool {
        self.arguments.iter().any(|own| match own {
            Argument::Read(getter) => getter.takes(argument),
            own => own == argument,
        })
    }

    /// Whether it fixes its sender's move, hidden or not.
    pub(in crate::draft) fn carries_a_hand(&self) -> bool {
        self.takes(&Argument::Commitment) || self.takes(&Argument::Move)
    }

    /// The shape of a game in which the joiner makes this call.
    pub(in crate::draft) fn shape_as_a_join(&self) -> Shape {
        if self.takes(&Argument::Commitment) || self.takes(&Argument::Salt) {
            Shape::Sealed
        } else if self.takes(&Argument::Move) {
            Shape::Open
        } else {
            Shape::Separate
        }
    }

    pub(in crate::draft) fn move_parameter(&self) -> Option<&Param> {
        let is_the_move =
            |argument: &Argument| matches!(argument, Argument::Move | Argument::MoveAndSalt);
        self.function.inputs.get(self.arguments.iter().position(is_the_move)?)
    }

    /// The ether that it sends, and the amounts that it names.
    pub(in crate::draft) fn amounts(&self) -> impl Iterator<Item = U256> {
        let named = self.arguments.iter().filter_map(|argument| match argument {
            Argument::Amount(amount) => Some(*amount),
            _ => None,
        });
        [self.value].into_iter().chain(named).filter(|amount| !amount.is_zero())
    }
}

//! The values of a call's arguments, and the transaction that sends them.

use std::iter;

use alloy_dyn_abi::{DynSolType, DynSolValue, JsonAbiExt, Specifier};
use revm::primitives::{Address, B256, I256, U256, keccak256};

use super::{ANY_TEXT, Prober};
use crate::chain::{Destination, Transaction};
use crate::draft::commitment::{Creation, Opening};
use crate::draft::model::{Argument, Call, Draft};
use crate::draft::player::Player;
use crate::draft::table::Table;

impl Prober {
    pub(super) fn transaction(
        &mut self,
        draft: &Draft,
        table: &Table,
        player: Player,
        call: &Call,
    ) -> Option<Transaction> {
        let mut values = Vec::new();
        for (parameter, argument) in iter::zip(&call.function.inputs, &call.arguments) {
            values.push(self.value(draft, table, player, argument, &parameter.resolve().ok()?)?);
        }
        let arguments = call.function.abi_encode_input_raw(&values).ok()?;
        let (destination, prefix) = if call.is_constructor() {
            (Destination::Create, self.game().creation_code.to_vec())
        } else if call.is_a_transfer() {
            (Destination::Call(table.game), Vec::new())
        } else {
            (Destination::Call(table.game), call.function.selector().to_vec())
        };
        let data = [prefix, arguments].concat().into();
        Some(Transaction {
            sender: player.address,
            destination,
            value: call.value,
            data,
            ..Transaction::default()
        })
    }

    fn value(
        &mut self,
        draft: &Draft,
        table: &Table,
        player: Player,
        argument: &Argument,
        ty: &DynSolType,
    ) -> Option<DynSolValue> {
        let opening = table.opening(draft, player);
        match (argument, ty) {
            (Argument::Move, _) => opening.move_value(ty),
            (Argument::Salt, _) => opening.salt_value(ty),
            (Argument::MoveAndSalt, _) => {
                let gesture = opening.move_value(&DynSolType::String)?;
                Some(format!("{}-{}", gesture.as_str()?, opening.salt_text()).into())
            }
            (Argument::Text, _) => Some(ANY_TEXT.to_owned().into()),
            (Argument::Flag(flag), _) => Some((*flag).into()),
            (Argument::Commitment, DynSolType::Bytes) => {
                Some(self.word(draft, table, player, argument)?.to_vec().into())
            }
            (_, DynSolType::Address) => {
                Some(Address::from_word(self.word(draft, table, player, argument)?).into())
            }
            (_, &DynSolType::FixedBytes(32)) => {
                Some(DynSolValue::FixedBytes(self.word(draft, table, player, argument)?, 32))
            }
            (Argument::Seat(_), &DynSolType::Int(bits)) => Some(DynSolValue::Int(
                I256::from_raw(self.word(draft, table, player, argument)?.into()),
                bits,
            )),
            (_, &DynSolType::Uint(bits)) => {
                let number: U256 = self.word(draft, table, player, argument)?.into();
                (number.bit_len() <= bits).then_some(DynSolValue::Uint(number, bits))
            }
            _ => None,
        }
    }

    /// All that the id of a game which the player creates now may depend on.
    pub(in crate::draft) fn creation<'a>(
        &mut self,
        draft: &'a Draft,
        table: &Table,
        player: Player,
    ) -> Option<Opening<'a>> {
        let creation = Creation {
            timestamp: table.state.timestamp(),
            block_number: table.state.block_number(),
            opponent: table.joiner,
            commitment: self.word(draft, table, player, &Argument::Commitment)?,
        };
        Some(Opening { creation: Some(creation), ..table.opening(draft, player) })
    }

    /// An argument that fits in one word.
    pub(in crate::draft) fn word(
        &mut self,
        draft: &Draft,
        table: &Table,
        player: Player,
        argument: &Argument,
    ) -> Option<B256> {
        let is_creator = player.address == table.creator;
        Some(match argument {
            Argument::Id => table.id,
            Argument::Commitment => {
                let opening = table.opening(draft, player);
                match &draft.recipe {
                    Some(recipe) => recipe.digest(&opening)?,
                    None => keccak256(player.salt),
                }
            }
            Argument::Amount(number) | Argument::Number(number) => (*number).into(),
            Argument::Period(seconds) => U256::from(*seconds).into(),
            Argument::Deadline(seconds) => U256::from(table.state.timestamp() + seconds).into(),
            Argument::Seat(first) => U256::from(first + u8::from(!is_creator)).into(),
            Argument::Hash(recipe) => recipe.digest(&self.creation(draft, table, player)?)?,
            Argument::Sender => player.address.into_word(),
            Argument::Opponent => if is_creator { table.joiner } else { table.creator }.into_word(),
            Argument::Creator => table.creator.into_word(),
            Argument::Account(address) => address.into_word(),
            Argument::Token => table.token?.into_word(),
            Argument::Read(getter) => {
                self.outcome(draft, table, player, getter)?.result.ok()?.first_chunk::<32>()?.into()
            }
            _ => return None,
        })
    }
}

//! The ways in which a contract may name a game.

use alloy_json_abi::{Function, Param};
use revm::primitives::U256;

use super::arguments::is_named_as_id;
use super::{Guesses, Purpose};
use crate::draft::model::{Argument, Call, GameId, IdKind, IdSource};
use crate::draft::names;

impl Guesses {
    /// The ways in which the contract may name a game, the likeliest first.
    pub(in crate::draft) fn game_ids(&self) -> Vec<Option<GameId>> {
        let reveal_inputs: Vec<&Param> = self
            .functions_for(Purpose::Reveal)
            .into_iter()
            .take(1)
            .flat_map(|function| &function.inputs)
            .collect();
        let all_inputs = || self.functions.iter().flat_map(|function| &function.inputs);
        let mut kinds = [None, Some(IdKind::Number), Some(IdKind::Hash), Some(IdKind::Address)];
        kinds.sort_by_key(|&kind| {
            let is_id = |input: &Param| {
                kind.is_some() && IdKind::of(&input.ty) == kind && is_named_as_id(input)
            };
            (!reveal_inputs.iter().copied().any(is_id), !all_inputs().any(is_id))
        });
        let mut ids = Vec::new();
        for kind in kinds {
            match kind {
                None => ids.push(None),
                Some(kind) if all_inputs().any(|input| IdKind::of(&input.ty) == Some(kind)) => {
                    ids.extend(self.ids_of_kind(kind).into_iter().map(Some));
                }
                Some(_) => {}
            }
        }
        ids
    }

    fn ids_of_kind(&self, kind: IdKind) -> Vec<GameId> {
        let id = |source, initial: u8| GameId { kind, source, initial: U256::from(initial) };
        if kind == IdKind::Address {
            return vec![id(IdSource::Before(Argument::Sender), 0)];
        }
        let returns_kind = |function: &Function| IdKind::returned_by(function) == Some(kind);
        let mut ids = Vec::from_iter(
            self.functions.iter().any(returns_kind).then(|| id(IdSource::Returned, 0)),
        );
        if kind == IdKind::Number {
            ids.extend([1, 0].map(|initial| id(IdSource::Constant, initial)));
        }
        let mut getters: Vec<&Function> =
            self.getters.iter().filter(|getter| returns_kind(getter)).collect();
        getters.retain(|getter| names::ID.are_in(&getter.name) || names::GAME.are_in(&getter.name));
        for getter in getters {
            let arguments = match getter.inputs.len() {
                0 => vec![vec![]],
                1 => vec![vec![Argument::Sender], vec![Argument::Opponent]],
                _ => vec![vec![Argument::Sender, Argument::Opponent]],
            };
            let takes_only_players =
                getter.inputs.len() <= 2 && getter.inputs.iter().all(|input| input.ty == "address");
            for arguments in arguments.into_iter().filter(|_| takes_only_players) {
                let read = Argument::Read(Box::new(Call::without_value(getter, arguments)));
                ids.extend([id(IdSource::After(read.clone()), 0), id(IdSource::Before(read), 0)]);
            }
        }
        ids.push(id(IdSource::Before(Argument::Commitment), 0));
        if kind == IdKind::Hash {
            ids.push(id(IdSource::Constant, 1));
        }
        ids
    }
}

//! The calls that are worth trying for each purpose, the likeliest first.

use std::collections::BTreeMap;

use alloy_json_abi::{Function, JsonAbi, Param, StateMutability};
use revm::bytecode::opcode::{PUSH1, PUSH6, PUSH9};
use revm::primitives::{Address, U256};

use super::model::{Argument, Call, GameId, IdKind, IdSource, ONE_ETHER};
use super::moves::is_move_enum;
use super::names::{self, Words};
use super::table::Prober;
use crate::chain::START_TIME;
use crate::chain::accounts::{ALICE, BOB, OWNER};
use crate::describe::{enum_name, only_reads};

/// The most ways in which one function's arguments are filled in.
const MAX_VARIANTS: usize = 300;
/// A contract with more functions than this has only the first of them tried.
const MAX_FUNCTIONS: usize = 200;
const HOUR: u64 = 3_600;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// The owner's constructor or initializer.
    SetUp,
    Create,
    Join,
    Commit,
    Reveal,
    /// Any way to end a game, or to get coins out.
    Exit,
}

/// What is known when a call's arguments are guessed.
#[derive(Clone, Copy)]
pub(super) struct Situation<'a> {
    pub(super) purpose: Purpose,
    pub(super) id_kind: Option<IdKind>,
    /// What a stake may be, the likeliest first.
    pub(super) amounts: &'a [U256],
}

pub(super) struct Guesses {
    /// It has no name.
    pub(super) constructor: Function,
    /// Those that can change something.
    pub(super) functions: Vec<Function>,
    /// Those that only read, and return one word.
    pub(super) getters: Vec<Function>,
    pub(super) enums: BTreeMap<String, Vec<String>>,
    /// The round amounts of ether in the code, one of which may be a bet that has no getter.
    pub(super) amounts_in_code: Vec<U256>,
}

/// Whether the ABI has a function that takes a hand, and does not merely set something.
pub(super) fn has_a_reveal(abi: &JsonAbi) -> bool {
    abi.functions().filter(|function| !only_reads(function)).any(|function| {
        let has = |words: Words| function.inputs.iter().any(|input| words.are_in(&input.name));
        let is_named_so = names::REVEAL.are_in(&function.name) && !function.inputs.is_empty();
        is_named_so || has(names::MOVE)
    })
}

/// Whether a draft may deploy a token or a proxy.
pub(super) fn may_need_helpers(abi: &JsonAbi) -> bool {
    let constructor_inputs =
        abi.constructor().into_iter().flat_map(|constructor| &constructor.inputs);
    let is_address = |input: &Param| input.ty == "address";
    constructor_inputs.clone().any(is_address)
        || abi.functions().any(|function| names::INITIALIZE.are_all_of(&function.name))
        || abi.functions().flat_map(|function| &function.inputs).any(is_token)
}

fn is_token(parameter: &Param) -> bool {
    let contract_type = parameter.internal_type().and_then(|ty| ty.as_contract());
    parameter.ty == "address" && (names::TOKEN.are_in(&parameter.name) || contract_type.is_some())
}

pub(super) fn is_payable(function: &Function) -> bool {
    function.state_mutability == StateMutability::Payable
}

impl Guesses {
    pub(super) fn new(prober: &Prober) -> Self {
        let abi = &prober.game().abi;
        let constructor = Function {
            name: String::new(),
            inputs: abi
                .constructor()
                .map(|constructor| constructor.inputs.clone())
                .unwrap_or_default(),
            outputs: Vec::new(),
            state_mutability: abi
                .constructor()
                .map(|constructor| constructor.state_mutability)
                .unwrap_or_default(),
        };
        let (mut getters, mut functions): (Vec<_>, Vec<_>) =
            abi.functions().cloned().partition(only_reads);
        getters.retain(
            |getter| matches!(&getter.outputs[..], [output] if IdKind::of(&output.ty).is_some()),
        );
        getters.truncate(MAX_FUNCTIONS);
        functions.truncate(MAX_FUNCTIONS);
        let amounts_in_code = round_amounts(&prober.game().creation_code);
        Self {
            constructor,
            functions,
            getters,
            enums: prober.build().enums.clone(),
            amounts_in_code,
        }
    }

    /// The functions that may serve the purpose, the likeliest first.
    pub(super) fn functions_for(&self, purpose: Purpose) -> Vec<&Function> {
        let mut functions: Vec<(u8, &Function)> = self
            .functions
            .iter()
            .filter_map(|function| Some((rank(function, purpose)?, function)))
            .collect();
        functions.sort_by_key(|(rank, _)| *rank);
        functions.into_iter().map(|(_, function)| function).collect()
    }

    /// The ways to call a function, the likeliest first. There is none if some parameter has no
    /// meaning here.
    pub(super) fn calls(&self, function: &Function, situation: Situation<'_>) -> Vec<Call> {
        let mut values = vec![U256::ZERO];
        if is_payable(function) && !matches!(situation.purpose, Purpose::Exit | Purpose::Reveal) {
            let position = usize::from(situation.purpose == Purpose::SetUp);
            values.splice(position..position, situation.amounts.iter().copied());
        }
        let call = |value| Call { function: function.clone(), arguments: Vec::new(), value };
        // Each has the sum of its choices' places in their lists.
        let mut calls: Vec<(usize, Call)> = values.into_iter().map(call).enumerate().collect();
        for (index, parameter) in function.inputs.iter().enumerate() {
            let choices = self.choices(parameter, &function.inputs[..index], situation);
            let mut longer = Vec::new();
            for (rank, call) in &calls {
                for (place, choice) in
                    choices.iter().enumerate().filter(|(_, choice)| may_add(call, choice))
                {
                    let mut call = call.clone();
                    call.arguments.push(choice.clone());
                    longer.push((rank + place, call));
                }
            }
            longer.sort_by_key(|(rank, _)| *rank);
            longer.truncate(MAX_VARIANTS);
            calls = longer;
        }
        calls.into_iter().map(|(_, call)| call).collect()
    }

    /// What may be passed for a parameter: what its name suggests, and if that is nothing, all that
    /// its type allows.
    fn choices(
        &self,
        parameter: &Param,
        earlier: &[Param],
        situation: Situation<'_>,
    ) -> Vec<Argument> {
        let purpose = situation.purpose;
        if is_move_enum(parameter, &self.enums) {
            let takes_a_move = !matches!(purpose, Purpose::SetUp | Purpose::Exit);
            return Vec::from_iter(takes_a_move.then_some(Argument::Move));
        }
        let mut meanings = match parameter.ty.as_str() {
            "bool" => return vec![Argument::Flag(false), Argument::Flag(true)],
            "address" => address_meanings(parameter, purpose),
            "string" => text_meanings(parameter, purpose),
            ty if ty.ends_with(']') => Vec::new(),
            ty if ty.starts_with("bytes") => bytes_meanings(parameter, purpose),
            ty if ty.starts_with("uint") || ty.starts_with("int") => {
                self.number_meanings(parameter, earlier, situation)
            }
            _ => Vec::new(),
        };
        if situation.id_kind.is_some()
            && IdKind::of(&parameter.ty) == situation.id_kind
            && enum_name(parameter).is_none()
        {
            let is_named = is_named_as_id(parameter);
            // A game that is named by an address has it where a player's might be.
            meanings.insert(
                0,
                (is_named || situation.id_kind == Some(IdKind::Address), vec![Argument::Id]),
            );
            if is_named && names::ID.are_in(&parameter.name) && !names::SALT.are_in(&parameter.name)
            {
                meanings.retain(|(_, arguments)| {
                    matches!(arguments[..], [Argument::Id | Argument::Commitment])
                });
            }
        }
        if meanings.iter().any(|(is_suggested, _)| *is_suggested) {
            meanings.retain(|(is_suggested, _)| *is_suggested);
        }
        meanings.into_iter().flat_map(|(_, arguments)| arguments).collect()
    }

    fn number_meanings(
        &self,
        parameter: &Param,
        earlier: &[Param],
        situation: Situation<'_>,
    ) -> Vec<Meaning> {
        let named = |words: Words| words.are_in(&parameter.name);
        let numbers = |numbers: &[u64]| {
            numbers.iter().map(|&number| Argument::Number(U256::from(number))).collect()
        };
        let is_full_word = parameter.ty == "uint256";
        match situation.purpose {
            Purpose::Exit => {
                return vec![(named(names::AMOUNT), self.credit_getters(situation.id_kind))];
            }
            Purpose::Reveal => {
                return vec![
                    (named(names::MOVE), vec![Argument::Move]),
                    (named(names::SALT) && !named(names::PERIOD), vec![Argument::Salt]),
                    (named(names::PERIOD), numbers(&[START_TIME])),
                ];
            }
            _ => {}
        }
        // A later deadline may be counted from the same start as an earlier one.
        let length =
            1 + earlier.iter().filter(|earlier| names::PERIOD.are_in(&earlier.name)).count() as u64;
        let periods =
            [HOUR, 24 * HOUR, 300, 20, 1].map(|seconds| Argument::Period(length * seconds));
        let deadlines = [HOUR, 24 * HOUR].map(|seconds| Argument::Deadline(length * seconds));
        let mut meanings = vec![
            (named(names::FEE), numbers(&[0, 1])),
            (
                named(names::AMOUNT) || named(names::FEE),
                situation.amounts.iter().copied().map(Argument::Amount).collect(),
            ),
            (named(names::PERIOD) && !named(names::AMOUNT), [&periods[..], &deadlines].concat()),
            (named(names::ROUNDS), numbers(&[3, 1])),
        ];
        if situation.purpose != Purpose::SetUp {
            meanings.push((named(names::MOVE), vec![Argument::Move]));
            meanings.push((named(names::SALT), vec![Argument::Salt]));
            meanings.extend(is_full_word.then(|| {
                (named(names::COMMITMENT) || named(names::MOVE), vec![Argument::Commitment])
            }));
        }
        // Zero is seldom right for a number of unknown meaning, and may switch a deadline off.
        if !meanings.iter().any(|(is_suggested, _)| *is_suggested) {
            meanings.remove(0);
        }
        meanings
    }

    /// What may tell how much a player can withdraw.
    fn credit_getters(&self, id_kind: Option<IdKind>) -> Vec<Argument> {
        let is_known = |input: &Param| {
            input.ty == "address"
                || (IdKind::of(&input.ty) == id_kind && !names::AMOUNT.are_in(&input.name))
        };
        let mut getters: Vec<&Function> =
            self.getters.iter().filter(|getter| getter.outputs[0].ty == "uint256").collect();
        getters.retain(|getter| getter.inputs.len() <= 2 && getter.inputs.iter().all(is_known));
        getters.sort_by_key(|getter| !getter.inputs.iter().any(|input| input.ty == "address"));
        let read = |getter: &Function| {
            let argument =
                |input: &Param| if input.ty == "address" { Argument::Sender } else { Argument::Id };
            let arguments = getter.inputs.iter().map(argument).collect();
            Argument::Read(Box::new(Call {
                function: getter.clone(),
                arguments,
                value: U256::ZERO,
            }))
        };
        getters.into_iter().map(read).collect()
    }

    /// The ways in which the contract may name a game, the likeliest first.
    pub(super) fn game_ids(&self) -> Vec<Option<GameId>> {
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
        let returns_kind = |function: &Function| matches!(&function.outputs[..], [output] if IdKind::of(&output.ty) == Some(kind));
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
                let read = Argument::Read(Box::new(Call {
                    function: getter.clone(),
                    arguments,
                    value: U256::ZERO,
                }));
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

/// Whether a parameter's name suggests it, and the arguments that have this meaning.
type Meaning = (bool, Vec<Argument>);

fn is_named_as_id(parameter: &Param) -> bool {
    let name = &parameter.name;
    let is_a_game =
        names::GAME.are_in(name) && !names::AMOUNT.are_in(name) && !names::PERIOD.are_in(name);
    names::ID.are_in(name) || is_a_game
}

fn address_meanings(parameter: &Param, purpose: Purpose) -> Vec<Meaning> {
    let named = |words: Words| words.are_in(&parameter.name);
    let nobody = Argument::Account(Address::ZERO);
    match purpose {
        Purpose::SetUp => vec![
            (named(names::OWNER), vec![Argument::Account(OWNER)]),
            (is_token(parameter), vec![Argument::Token]),
            (false, vec![Argument::Account(ALICE)]),
            (named(names::OPPONENT), vec![Argument::Account(BOB)]),
        ],
        _ if is_token(parameter) => vec![(true, vec![Argument::Token, nobody])],
        Purpose::Create => {
            vec![
                (named(names::OPPONENT), vec![Argument::Opponent]),
                (false, vec![Argument::Sender]),
            ]
        }
        _ => vec![
            (false, vec![Argument::Sender]),
            (named(names::OPPONENT), vec![Argument::Opponent]),
            (false, vec![Argument::Creator]),
        ],
    }
}

fn text_meanings(parameter: &Param, purpose: Purpose) -> Vec<Meaning> {
    let named = |words: Words| words.are_in(&parameter.name);
    match purpose {
        Purpose::SetUp | Purpose::Exit => vec![(false, vec![Argument::Text])],
        Purpose::Reveal => vec![
            (named(names::MOVE), vec![Argument::Move, Argument::MoveAndSalt]),
            (named(names::SALT), vec![Argument::Salt, Argument::MoveAndSalt]),
            (false, vec![Argument::Text]),
        ],
        Purpose::Create | Purpose::Join | Purpose::Commit => vec![
            (false, vec![Argument::Text]),
            (named(names::MOVE), vec![Argument::Move]),
            (named(names::SALT), vec![Argument::Salt]),
        ],
    }
}

fn bytes_meanings(parameter: &Param, purpose: Purpose) -> Vec<Meaning> {
    let named = |words: Words| words.are_in(&parameter.name);
    let is_a_digest = parameter.ty == "bytes32";
    match purpose {
        Purpose::SetUp | Purpose::Exit => Vec::new(),
        Purpose::Reveal => vec![(named(names::SALT), vec![Argument::Salt])],
        _ if !is_a_digest => vec![(named(names::SALT), vec![Argument::Salt])],
        Purpose::Create | Purpose::Join | Purpose::Commit => vec![
            (named(names::COMMITMENT) || named(names::MOVE), vec![Argument::Commitment]),
            (named(names::SALT), vec![Argument::Salt]),
        ],
    }
}

/// A call has one game, one hand and one of each player.
fn may_add(call: &Call, argument: &Argument) -> bool {
    let may_repeat = matches!(
        argument,
        Argument::Amount(_)
            | Argument::Number(_)
            | Argument::Flag(_)
            | Argument::Text
            | Argument::Account(OWNER)
    );
    let is_in_a_hand = |argument: &Argument| matches!(argument, Argument::Move | Argument::Salt);
    if *argument == Argument::MoveAndSalt && call.arguments.iter().any(is_in_a_hand) {
        return false;
    }
    if is_in_a_hand(argument) && call.takes(&Argument::MoveAndSalt) {
        return false;
    }
    may_repeat || !call.arguments.contains(argument)
}

/// How likely the function is to serve the purpose, with 0 the likeliest. `None` if it does not.
fn rank(function: &Function, purpose: Purpose) -> Option<u8> {
    let named = |words: Words| words.are_in(&function.name);
    let is_an_exit = named(names::CLAIM) || named(names::CANCEL) || named(names::COLLECT);
    let takes_a_hand = function
        .inputs
        .iter()
        .any(|input| names::MOVE.are_in(&input.name) || names::COMMITMENT.are_in(&input.name));
    let is_initializer = names::INITIALIZE.are_all_of(&function.name);
    let is_entry = named(names::CREATE) || named(names::JOIN) || named(names::ENTER);
    match purpose {
        Purpose::SetUp => is_initializer.then_some(0),
        _ if is_initializer => None,
        Purpose::Reveal if function.inputs.is_empty() => None,
        Purpose::Reveal if named(names::REVEAL) => Some(0),
        Purpose::Reveal => Some(if takes_a_hand { 1 } else { 2 }),
        Purpose::Exit if is_an_exit => (!named(names::OTHER_BUSINESS)).then_some(0),
        Purpose::Exit => {
            (!is_entry && !named(names::OTHER_BUSINESS) && !is_payable(function)).then_some(1)
        }
        _ if (is_an_exit || named(names::OTHER_BUSINESS))
            && !takes_a_hand
            && !is_payable(function) =>
        {
            None
        }
        Purpose::Create if named(names::CREATE) => Some(0),
        Purpose::Join if named(names::JOIN) => Some(0),
        Purpose::Commit if takes_a_hand && !named(names::REVEAL) => Some(0),
        Purpose::Join | Purpose::Commit if named(names::CREATE) && !named(names::ENTER) => Some(3),
        _ if named(names::REVEAL) && !is_entry => None,
        _ => Some(if is_entry { 1 } else { 2 }),
    }
}

/// The constants that are a whole number of microether, up to 1,000 ether.
fn round_amounts(code: &[u8]) -> Vec<U256> {
    let mut amounts = Vec::new();
    let mut rest = code;
    while let Some((&opcode, after)) = rest.split_first() {
        let length =
            if (PUSH1..PUSH1 + 32).contains(&opcode) { usize::from(opcode - PUSH1) + 1 } else { 0 };
        let Some((operand, after)) = after.split_at_checked(length) else { break };
        let amount = U256::from_be_slice(operand);
        let is_round = (amount % U256::from(10_u64.pow(12))).is_zero()
            && amount <= ONE_ETHER * U256::from(1_000);
        if (PUSH6..=PUSH9).contains(&opcode) && is_round && !amounts.contains(&amount) {
            amounts.push(amount);
        }
        rest = after;
    }
    amounts
}

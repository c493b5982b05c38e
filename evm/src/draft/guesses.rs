//! The calls that are worth trying for each purpose, the likeliest first.
//!
//! `arguments` says what a parameter may mean, and `ids` how a contract may name a game.

mod arguments;
mod ids;

use std::collections::BTreeMap;

use alloy_json_abi::{Function, JsonAbi, Param, StateMutability};
use revm::bytecode::opcode::{PUSH1, PUSH6, PUSH9};
use revm::primitives::U256;

use super::model::{Argument, Call, Draft, IdKind, ONE_ETHER, RECEIVE, Stage};
use super::moves::MoveCodes;
use super::names::{self, Words};
use super::prober::Prober;
use crate::Contract;
use crate::describe::only_reads;
use crate::solidity::WEI_PER_MICROETHER;
use arguments::{is_token, may_add};

/// The most ways in which one function's arguments are filled in.
const MAX_VARIANTS: usize = 300;
/// A contract with more functions than this has only the first of them tried.
const MAX_FUNCTIONS: usize = 200;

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

/// Whether any of the contract's names says that the house keeps a fee.
pub(super) fn names_a_fee(game: &Contract) -> bool {
    let functions = game.real_abi().functions().map(|function| &function.name);
    let mut all_names = functions.chain(&game.names_in_file);
    all_names.any(|name| names::FEE.are_in(name) && !names::ENTRY.are_in(name))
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
        getters.retain(|getter| IdKind::returned_by(getter).is_some());
        getters.truncate(MAX_FUNCTIONS);
        functions.truncate(MAX_FUNCTIONS);
        let fallback_is_payable = abi
            .fallback
            .is_some_and(|fallback| fallback.state_mutability == StateMutability::Payable);
        if abi.receive.is_some() || fallback_is_payable {
            let state_mutability = StateMutability::Payable;
            functions.push(Function {
                name: RECEIVE.into(),
                inputs: Vec::new(),
                outputs: Vec::new(),
                state_mutability,
            });
        }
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

    /// Gives an unfinished draft the shape and the moves that the likeliest calls suggest.
    pub(super) fn fill_in(&self, draft: &mut Draft) {
        let situation =
            |purpose| Situation { purpose, id_kind: Some(IdKind::Number), amounts: &[ONE_ETHER] };
        let likeliest = |purpose| {
            let function = *self.functions_for(purpose).first()?;
            self.calls(function, situation(purpose)).into_iter().next()
        };
        if draft.stage < Stage::Joined
            && let Some(join) = likeliest(Purpose::Join)
        {
            draft.shape = join.shape_as_a_join();
        }
        if draft.stage < Stage::Revealed
            && let Some(reveal) = likeliest(Purpose::Reveal)
            && let Some(moves) = MoveCodes::candidates(reveal.move_parameter(), &self.enums).first()
        {
            draft.moves = moves.clone();
        }
    }

    /// The calls by which the owner may have to admit a token, if players choose theirs.
    pub(super) fn token_admissions(&self) -> Vec<Call> {
        let roles = self
            .getters
            .iter()
            .filter(|getter| getter.inputs.is_empty() && names::TOKEN.are_in(&getter.name));
        let role = roles
            .map(|getter| Argument::Read(Box::new(Call::without_value(getter, Vec::new()))))
            .next();
        let admission = |function: &Function| {
            let arguments = function.inputs.iter().map(|input| match input.ty.as_str() {
                "address" => Some(Argument::Token),
                "bool" => Some(Argument::Flag(true)),
                "bytes32" => role.clone(),
                _ => None,
            });
            Some(Call::without_value(function, arguments.collect::<Option<_>>()?))
        };
        let functions =
            self.functions.iter().filter(|function| names::ADMIT.are_in(&function.name));
        let is_about_a_token = |call: &Call| {
            let takes_a_role =
                call.arguments.iter().any(|argument| Some(argument) == role.as_ref());
            let is_named_so = names::TOKEN.are_in(&call.function.name)
                || call.function.inputs.iter().any(is_token);
            call.takes(&Argument::Token) && (takes_a_role || is_named_so)
        };
        functions.filter_map(admission).filter(is_about_a_token).collect()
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
}

/// Whether its name says that it starts a game, and nothing else.
pub(super) fn only_creates(function: &Function) -> bool {
    let named = |words: Words| words.are_in(&function.name);
    named(names::CREATE) && !named(names::JOIN) && !named(names::ENTER)
}

pub(super) fn is_named_as_an_entry(function: &Function) -> bool {
    [names::CREATE, names::JOIN, names::ENTER].iter().any(|words| words.are_in(&function.name))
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
    let is_entry = is_named_as_an_entry(function);
    match purpose {
        Purpose::SetUp => is_initializer.then_some(0),
        _ if is_initializer => None,
        Purpose::Reveal if function.inputs.is_empty() => None,
        Purpose::Reveal => {
            let takes =
                |words: Words| function.inputs.iter().any(|input| words.are_in(&input.name));
            let signs = [named(names::REVEAL), takes(names::MOVE), takes(names::SALT), !is_entry];
            Some(signs.into_iter().map(|is_there| u8::from(!is_there)).sum())
        }
        Purpose::Exit => (is_an_exit || !is_payable(function) || !is_entry).then_some(0),
        Purpose::Create if named(names::CREATE) && !is_an_exit => Some(0),
        _ if (is_an_exit || named(names::OTHER_BUSINESS))
            && !takes_a_hand
            && !is_payable(function) =>
        {
            None
        }
        Purpose::Join if named(names::JOIN) => Some(0),
        Purpose::Commit if takes_a_hand && !named(names::REVEAL) => Some(0),
        Purpose::Join | Purpose::Commit if only_creates(function) => Some(3),
        // A joiner who shows a move at once may do so in a call of its own.
        _ if named(names::REVEAL) && !is_entry => (purpose == Purpose::Join).then_some(3),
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
        let is_round = (amount % U256::from(WEI_PER_MICROETHER)).is_zero()
            && amount <= ONE_ETHER * U256::from(1_000);
        if (PUSH6..=PUSH9).contains(&opcode) && is_round && !amounts.contains(&amount) {
            amounts.push(amount);
        }
        rest = after;
    }
    amounts
}

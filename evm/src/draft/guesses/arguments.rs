//! What a parameter may mean, by its type and its name.

use alloy_json_abi::{Function, Param};
use revm::primitives::{Address, U256};

use super::{Guesses, Purpose, Situation};
use crate::chain::START_TIME;
use crate::chain::accounts::{ALICE, BOB, OWNER};
use crate::describe::enum_name;
use crate::draft::model::{Argument, Call, IdKind};
use crate::draft::moves::is_move_enum;
use crate::draft::names::{self, Words};

const HOUR: u64 = 3_600;

/// One thing that a parameter may be.
struct Meaning {
    /// Whether the parameter's name says so.
    is_suggested: bool,
    arguments: Vec<Argument>,
}

fn meaning(is_suggested: bool, arguments: impl IntoIterator<Item = Argument>) -> Meaning {
    Meaning { is_suggested, arguments: arguments.into_iter().collect() }
}

fn number(number: u64) -> Argument {
    Argument::Number(U256::from(number))
}

impl Guesses {
    /// What may be passed for a parameter: what its name suggests, and if that is nothing, all that
    /// its type allows. `earlier` has the parameters before it.
    pub(super) fn choices(
        &self,
        parameter: &Param,
        earlier: &[Param],
        situation: Situation<'_>,
    ) -> Vec<Argument> {
        let purpose = situation.purpose;
        if is_move_enum(parameter, &self.enums) {
            return Vec::from_iter((purpose != Purpose::SetUp).then_some(Argument::Move));
        }
        if let Some(members) = enum_name(parameter).and_then(|name| self.enums.get(&name)) {
            return enum_choices(parameter, members, purpose);
        }
        if is_only_an_id(parameter) && purpose != Purpose::SetUp {
            return id_choices(parameter, situation);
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
        if let Some(kind) =
            situation.id_kind.filter(|&kind| IdKind::of(&parameter.ty) == Some(kind))
        {
            add_id(&mut meanings, parameter, kind, purpose);
        }
        if meanings.iter().any(|meaning| meaning.is_suggested) {
            meanings.retain(|meaning| meaning.is_suggested);
        }
        meanings.into_iter().flat_map(|meaning| meaning.arguments).collect()
    }

    fn number_meanings(
        &self,
        parameter: &Param,
        earlier: &[Param],
        situation: Situation<'_>,
    ) -> Vec<Meaning> {
        let named = |words: Words| words.are_in(&parameter.name);
        let hand = [
            meaning(named(names::MOVE), [Argument::Move]),
            meaning(named(names::SALT) && !named(names::PERIOD), [Argument::Salt]),
        ];
        let is_a_seat = named(names::PLAYER)
            && !named(names::MOVE)
            && !named(names::AMOUNT)
            && !named(names::SALT)
            && !named(names::COMMITMENT)
            && !named(names::PERIOD);
        let mut meanings = Vec::new();
        match situation.purpose {
            Purpose::Create | Purpose::Join | Purpose::Commit | Purpose::Reveal if is_a_seat => {
                meanings.push(meaning(true, [Argument::Seat(1), Argument::Seat(0)]));
            }
            Purpose::Exit => {
                let may_be_an_amount =
                    !matches!(parameter.ty.as_str(), "uint8" | "uint16" | "uint32");
                let credits =
                    self.credit_getters(situation.id_kind).into_iter().filter(|_| may_be_an_amount);
                meanings.push(meaning(named(names::AMOUNT), credits));
                meanings.push(meaning(named(names::PLAYER), [0, 1, 2].map(number)));
                meanings.extend(hand.into_iter().filter(|meaning| meaning.is_suggested));
            }
            Purpose::Reveal => {
                meanings.extend(hand);
                meanings.push(meaning(named(names::PERIOD), [number(START_TIME)]));
            }
            Purpose::SetUp => meanings = term_meanings(parameter, earlier, situation.amounts),
            Purpose::Create | Purpose::Join | Purpose::Commit => {
                meanings = term_meanings(parameter, earlier, situation.amounts);
                meanings.extend(hand);
                let may_be_a_digest = parameter.ty == "uint256";
                meanings.extend(may_be_a_digest.then(|| {
                    meaning(named(names::COMMITMENT) || named(names::MOVE), [Argument::Commitment])
                }));
            }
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
        let is_a_setting = |getter: &Function| {
            [names::LIMIT, names::PERIOD].iter().any(|words| words.are_in(&getter.name))
        };
        getters.retain(|getter| !getter.inputs.is_empty() || !is_a_setting(getter));
        getters.sort_by_key(|getter| !getter.inputs.iter().any(|input| input.ty == "address"));
        let read = |getter: &Function| {
            let argument =
                |input: &Param| if input.ty == "address" { Argument::Sender } else { Argument::Id };
            let arguments = getter.inputs.iter().map(argument).collect();
            Argument::Read(Box::new(Call::without_value(getter, arguments)))
        };
        getters.into_iter().map(read).collect()
    }
}

/// A number that sets a game's terms. One of unknown meaning is first taken for a period: an hour
/// does no harm as a stake, but an ether as a period would switch a deadline off.
fn term_meanings(parameter: &Param, earlier: &[Param], amounts: &[U256]) -> Vec<Meaning> {
    let named = |words: Words| words.are_in(&parameter.name);
    // A later deadline may be counted from the same start as an earlier one.
    let length =
        1 + earlier.iter().filter(|earlier| names::PERIOD.are_in(&earlier.name)).count() as u64;
    let periods = [HOUR, 24 * HOUR, 300, 20, 1].map(|seconds| Argument::Period(length * seconds));
    let deadlines = [HOUR, 24 * HOUR].map(|seconds| Argument::Deadline(length * seconds));
    let amounts = amounts.iter().copied().map(Argument::Amount);
    if named(names::FEE) {
        // It is the house's cut, or else the stake.
        return vec![meaning(true, [number(0)].into_iter().chain(amounts).chain([number(1)]))];
    }
    let [likeliest_period, other_periods @ ..] = periods;
    let is_a_period = named(names::PERIOD) && !named(names::AMOUNT);
    vec![
        meaning(is_a_period, [likeliest_period]),
        meaning(named(names::AMOUNT), amounts),
        meaning(is_a_period, other_periods.into_iter().chain(deadlines)),
        meaning(named(names::ROUNDS), [3, 1].map(number)),
    ]
}

fn is_only_an_id(parameter: &Param) -> bool {
    let named = |words: Words| words.are_in(&parameter.name);
    let may_be_a_secret = named(names::SALT) && !named(names::GAME);
    named(names::ID) && !may_be_a_secret && !named(names::MOVE) && !named(names::PLAYER)
}

fn id_choices(parameter: &Param, situation: Situation<'_>) -> Vec<Argument> {
    if parameter.ty == "string" {
        return vec![Argument::Text];
    }
    let mut choices = Vec::new();
    if situation.id_kind.is_some() && situation.id_kind == IdKind::of(&parameter.ty) {
        let may_be_the_commitment =
            situation.purpose == Purpose::Create && parameter.ty == "bytes32";
        choices.extend(may_be_the_commitment.then_some(Argument::Commitment));
        choices.push(Argument::Id);
    } else if situation.purpose == Purpose::Create && parameter.ty == "bytes32" {
        // It is only a label.
        choices.push(number(1));
    }
    choices
}

/// Adds the game's id to what a parameter with some other name may be.
fn add_id(meanings: &mut Vec<Meaning>, parameter: &Param, kind: IdKind, purpose: Purpose) {
    let is_named = is_named_as_id(parameter);
    // A game that is named by its creator or its commitment has that under any name.
    let has_any_name =
        kind == IdKind::Hash || (kind == IdKind::Address && purpose != Purpose::Create);
    let is_likeliest =
        is_named || kind == IdKind::Address || meanings.iter().all(|meaning| !meaning.is_suggested);
    let is_suggested =
        is_named || (has_any_name && meanings.iter().any(|meaning| meaning.is_suggested));
    let position = if is_likeliest { 0 } else { meanings.len() };
    meanings.insert(position, meaning(is_suggested, [Argument::Id]));
}

pub(super) fn is_named_as_id(parameter: &Param) -> bool {
    let name = &parameter.name;
    let is_a_game =
        names::GAME.are_in(name) && !names::AMOUNT.are_in(name) && !names::PERIOD.are_in(name);
    names::ID.are_in(name) || is_a_game
}

pub(super) fn is_token(parameter: &Param) -> bool {
    let contract_type = parameter.internal_type().and_then(|ty| ty.as_contract());
    parameter.ty == "address" && (names::TOKEN.are_in(&parameter.name) || contract_type.is_some())
}

/// An enum whose members are not named as moves.
fn enum_choices(parameter: &Param, members: &[String], purpose: Purpose) -> Vec<Argument> {
    let may_be_a_move = !matches!(purpose, Purpose::SetUp | Purpose::Exit) && members.len() >= 3;
    let is_named_so = purpose == Purpose::Reveal || names::MOVE.are_in(&parameter.name);
    if may_be_a_move && is_named_so {
        return vec![Argument::Move];
    }
    let members = (0..).zip(members).filter(|(_, member)| !names::OTHER_BUSINESS.are_in(member));
    let numbers = members.map(|(index, _)| number(index));
    may_be_a_move.then_some(Argument::Move).into_iter().chain(numbers).collect()
}

fn address_meanings(parameter: &Param, purpose: Purpose) -> Vec<Meaning> {
    let named = |words: Words| words.are_in(&parameter.name);
    match purpose {
        Purpose::SetUp => vec![
            meaning(named(names::OWNER), [Argument::Account(OWNER)]),
            meaning(is_token(parameter), [Argument::Token]),
            meaning(false, [Argument::Account(ALICE)]),
            meaning(named(names::OPPONENT), [Argument::Account(BOB)]),
        ],
        _ if is_token(parameter) => {
            vec![meaning(true, [Argument::Token, Argument::Account(Address::ZERO)])]
        }
        Purpose::Create => vec![
            meaning(named(names::OPPONENT), [Argument::Opponent]),
            meaning(false, [Argument::Sender]),
        ],
        _ => vec![
            meaning(false, [Argument::Sender]),
            meaning(named(names::OPPONENT), [Argument::Opponent]),
            meaning(false, [Argument::Creator]),
        ],
    }
}

fn text_meanings(parameter: &Param, purpose: Purpose) -> Vec<Meaning> {
    let named = |words: Words| words.are_in(&parameter.name);
    match purpose {
        Purpose::SetUp => vec![meaning(false, [Argument::Text])],
        Purpose::Reveal => vec![
            meaning(named(names::MOVE), [Argument::Move, Argument::MoveAndSalt]),
            meaning(named(names::SALT), [Argument::Salt, Argument::MoveAndSalt]),
            meaning(false, [Argument::Text]),
        ],
        Purpose::Create | Purpose::Join | Purpose::Commit | Purpose::Exit => vec![
            meaning(false, [Argument::Text]),
            meaning(named(names::MOVE), [Argument::Move]),
            meaning(named(names::SALT), [Argument::Salt]),
        ],
    }
}

fn bytes_meanings(parameter: &Param, purpose: Purpose) -> Vec<Meaning> {
    let named = |words: Words| words.are_in(&parameter.name);
    let salt = meaning(named(names::SALT), [Argument::Salt]);
    let holds_32_bytes = matches!(parameter.ty.as_str(), "bytes32" | "bytes");
    match purpose {
        Purpose::SetUp => Vec::new(),
        Purpose::Exit => Vec::from_iter(salt.is_suggested.then_some(salt)),
        Purpose::Reveal => vec![salt, meaning(named(names::MOVE), [Argument::Move])],
        _ if !holds_32_bytes => vec![salt, meaning(named(names::MOVE), [Argument::Move])],
        Purpose::Create | Purpose::Join | Purpose::Commit => vec![
            meaning(named(names::COMMITMENT) || named(names::MOVE), [Argument::Commitment]),
            meaning(named(names::MOVE), [Argument::Move]),
            salt,
            meaning(false, [number(1)]),
        ],
    }
}

/// A call has one game, one move and one of each player. It may have two salts.
pub(super) fn may_add(call: &Call, argument: &Argument) -> bool {
    let has = |argument: Argument| call.arguments.contains(&argument);
    match argument {
        Argument::Amount(_) | Argument::Number(_) | Argument::Period(_) | Argument::Deadline(_) => {
            true
        }
        Argument::Flag(_) | Argument::Text | Argument::Account(OWNER) => true,
        Argument::Salt => !has(Argument::MoveAndSalt),
        Argument::Move => !has(Argument::Move) && !has(Argument::MoveAndSalt),
        Argument::MoveAndSalt => {
            !has(Argument::Move) && !has(Argument::Salt) && !has(Argument::MoveAndSalt)
        }
        other => !call.arguments.contains(other),
    }
}

//! Finding the calls that reveal a move, and with them the commitment and the moves' numbers.

use std::iter;

use alloy_dyn_abi::Specifier;
use revm::primitives::U256;
use rps_simulator::target::Shape;

use super::commitment::{Probe, Recipe, recipes};
use super::guesses::{Guesses, Purpose, Situation};
use super::model::{Argument, BySeat, Call, Draft, Gap, IdKind, IdSource, Stage};
use super::moves::MoveCodes;
use super::payouts;
use super::player::Player;
use super::prober::Prober;
use super::table::{Table, Turn, turns};
use crate::chain::accounts::{ALICE, BOB};

/// How many ways of calling one function are tried as the reveal.
const MAX_VARIANTS: usize = 12;

/// The best draft that goes on from one in which both players can commit.
pub(super) fn completed(
    prober: &mut Prober,
    guesses: &Guesses,
    committed: &Draft,
) -> Option<Draft> {
    let alone = with_best_reveal(prober, guesses, committed)?;
    if alone.stage < Stage::Paid {
        return Some(alone);
    }
    // With three more stakes in the contract, a whole pot can be paid twice.
    let mut beside_others = [3, 1].into_iter().filter_map(|count| {
        prober.start_attempt();
        with_best_reveal(prober, guesses, &with_owners_games(committed, count)?)
    });
    Some(beside_others.find(|draft| draft.merit() >= alone.merit()).unwrap_or(alone))
}

/// The same draft, with games of the owner's opened first. That also moves the id above 0, where a
/// commitment that holds it can be told from one that holds a zero.
fn with_owners_games(draft: &Draft, count: u8) -> Option<Draft> {
    let mut id = draft.id.clone().filter(|_| !draft.set_up.is_empty())?;
    let is_counted = match id.source {
        IdSource::Constant => !draft.create_chooses_the_id(),
        IdSource::Returned => id.kind == IdKind::Number,
        IdSource::Before(_) | IdSource::After(_) => false,
    };
    if is_counted {
        id.initial += U256::from(count);
    }
    Some(Draft { id: Some(id), owners_games: count, ..draft.clone() })
}

fn with_best_reveal(prober: &mut Prober, guesses: &Guesses, committed: &Draft) -> Option<Draft> {
    let start = prober.set_up(committed)?;
    let reveals = candidate_reveals(guesses, committed);
    let mut best: Option<Draft> = None;
    for reveal in &reveals {
        for moves in MoveCodes::candidates(reveal.move_parameter(), &guesses.enums) {
            let draft = Draft { moves, ..committed.clone() };
            for recipe in candidate_recipes(prober, &draft, &start, reveal) {
                let draft = Draft { recipe, ..draft.clone() };
                let Some(revealed) = with_both_reveals(prober, &draft, reveal, &reveals) else {
                    continue;
                };
                let mut draft = payouts::completed(prober, guesses, revealed);
                draft.gaps.extend(may_hide_a_salt(reveal).then_some(Gap::NoSalt));
                if draft.gaps.is_empty() {
                    return Some(draft);
                }
                if best.as_ref().is_none_or(|best| draft.merit() > best.merit()) {
                    best = Some(draft);
                }
            }
            if prober.must_end_attempt() {
                return best;
            }
        }
    }
    best
}

/// Whether the reveal is sent no salt, but has room for one beside the move.
fn may_hide_a_salt(reveal: &Call) -> bool {
    let has_a_salt = reveal.takes(&Argument::Salt) || reveal.takes(&Argument::MoveAndSalt);
    !has_a_salt && reveal.move_parameter().is_some_and(|parameter| parameter.ty != "uint8")
}

fn candidate_reveals(guesses: &Guesses, draft: &Draft) -> Vec<Call> {
    let situation = Situation { purpose: Purpose::Reveal, id_kind: draft.id_kind(), amounts: &[] };
    let mut reveals = Vec::new();
    for function in guesses.functions_for(Purpose::Reveal) {
        if draft.game_calls().all(|call| call.function != *function) {
            let calls = guesses.calls(function, situation).into_iter();
            let has_a_hand =
                |call: &Call| call.move_parameter().is_some() || call.takes(&Argument::Salt);
            reveals.extend(calls.filter(has_a_hand).take(MAX_VARIANTS));
        }
    }
    // A contract that takes only the salt would also take a string that begins with the move, and
    // one that takes such a string may take the move alone. So each comes before the other.
    reveals.sort_by_key(|call| {
        match [Argument::Move, Argument::Salt].map(|part| call.takes(&part)) {
            [true, true] => 0,
            [false, true] => 1,
            [false, false] => 2,
            [true, false] => 3,
        }
    });
    reveals
}

/// What the reveal hashes. There is no recipe if the contract is sent the move, and hashes it
/// itself.
fn candidate_recipes(
    prober: &mut Prober,
    draft: &Draft,
    start: &Table,
    reveal: &Call,
) -> Vec<Option<Recipe>> {
    if !draft.uses(&Argument::Commitment) {
        return Vec::from_iter(reveal.takes(&Argument::Salt).then_some(None));
    }
    let players = [ALICE, BOB].map(|address| Player::new(address, 1, 0));
    let Some(table) = prober.both_committed(draft, start, players) else { return Vec::new() };
    let mut salt_types = Vec::new();
    for (parameter, argument) in iter::zip(&reveal.function.inputs, &reveal.arguments) {
        if matches!(argument, Argument::Salt | Argument::MoveAndSalt) {
            salt_types.extend(parameter.resolve());
        }
    }
    let mut found = Vec::new();
    // Only both seats together show what depends on the seat. But a contract may let only one of
    // them reveal first, or have a function for each.
    for hands in [[(ALICE, 2), (BOB, 1)], [(ALICE, 1), (ALICE, 2)], [(BOB, 1), (BOB, 2)]] {
        let probes = hands.map(|(address, gesture)| {
            let player = Player::new(address, gesture, gesture);
            let opening = table.opening(draft, player);
            Probe {
                opening,
                hashes: prober.hashes(draft, &table, player, reveal).unwrap_or_default(),
            }
        });
        for recipe in recipes(&probes, &salt_types, draft.id.is_some()).into_iter().map(Some) {
            if !found.contains(&recipe) {
                found.push(recipe);
            }
        }
    }
    found
}

/// The draft in which `first` is the creator's reveal, if both players can then reveal.
fn with_both_reveals(
    prober: &mut Prober,
    draft: &Draft,
    first: &Call,
    others: &[Call],
) -> Option<Draft> {
    let start = prober.set_up(draft)?;
    let players = [ALICE, BOB].map(|address| Player::new(address, 1, 0));
    let table = prober.both_committed(draft, &start, players)?;
    let has_the_same_arguments = |other: &&Call| other.arguments == first.arguments;
    for second in iter::once(first).chain(others.iter().filter(has_the_same_arguments)) {
        let joiner = if draft.shape == Shape::Open { first } else { second };
        let reveal = BySeat { creator: vec![first.clone()], joiner: vec![joiner.clone()] };
        let draft = Draft { stage: Stage::Revealed, reveal, ..draft.clone() };
        for second_goes_first in [false, true] {
            let mut turns = turns(draft.shape, players, 0, second_goes_first);
            turns.retain(|(_, turn)| *turn == Turn::Reveal);
            if prober.take_turns(&draft, &table, &turns).is_some() {
                return Some(draft);
            }
        }
    }
    None
}

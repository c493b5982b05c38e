//! Placing each function that may end a game or pay out: in `claim`, `cancel` or `collect`.
//!
//! One that is left out could make a contract seem to lack a way out, and one that only costs its
//! caller coins could make an honest player lose. So a name decides only where play shows nothing.
//! A call is placed if some player needs it, or a cheat could use it.

use std::collections::BTreeMap;

use alloy_json_abi::{Function, Param};
use revm::primitives::{Address, Bytes, U256};

use super::guesses::{Guesses, Purpose, Situation, is_named_as_an_entry};
use super::model::{Argument, Call, Draft, Gap};
use super::names;
use super::player::Player;
use super::prober::Prober;
use super::table::Table;
use super::ways_out::{
    PLAYERS, Point, Progress, WayOut, WaysOut, points, points_after_a_rejection,
};
use crate::chain::Failure;
use crate::chain::accounts::{CAROL, OWNER};

const MAX_VARIANTS: usize = 12;

/// If a call has several uses, the first of these decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Collect,
    Claim,
    /// An honest player tries this last, so it also takes what they should seldom send.
    Cancel,
}

impl Role {
    pub(super) fn by_name(function: &Function) -> Option<Self> {
        let roles = [
            (names::CANCEL, Self::Cancel),
            (names::COLLECT, Self::Collect),
            (names::CLAIM, Self::Claim),
        ];
        roles.into_iter().find(|(words, _)| words.are_in(&function.name)).map(|(_, role)| role)
    }
}

/// Every call that may be an exit. Those whose names say that they pay come first.
pub(super) fn candidates(guesses: &Guesses, draft: &Draft) -> Vec<Call> {
    let situation = Situation { purpose: Purpose::Exit, id_kind: draft.id_kind(), amounts: &[] };
    let mut functions = exit_functions(guesses, draft);
    functions.sort_by_key(|function| {
        Role::by_name(function).map_or((true, None), |role| (false, Some(role)))
    });
    let mut calls = Vec::new();
    for function in functions {
        // Any other function that takes a hand is a way to show a move.
        let may_be_an_exit =
            |call: &Call| !call.opens_a_hand() || Role::by_name(function).is_some();
        calls.extend(
            guesses
                .calls(function, situation)
                .into_iter()
                .filter(may_be_an_exit)
                .take(MAX_VARIANTS),
        );
    }
    calls
}

pub(super) fn exit_functions<'a>(guesses: &'a Guesses, draft: &Draft) -> Vec<&'a Function> {
    let mut functions = guesses.functions_for(Purpose::Exit);
    functions.retain(|function| draft.game_calls().all(|call| call.function != **function));
    functions
}

pub(super) fn is_other_business(function: &Function) -> bool {
    names::OTHER_BUSINESS.are_in(&function.name)
        || (is_named_as_an_entry(function) && Role::by_name(function).is_none())
}

/// Fills in the draft's three exits from the `candidates`, and raises its fee to what they keep.
pub(super) fn place(
    prober: &mut Prober,
    guesses: &Guesses,
    draft: &mut Draft,
    start: &Table,
    candidates: &[Call],
) {
    let points = points(prober, draft, start);
    let ways = WaysOut { prober, draft, start, calls: candidates };
    let mut survey = Survey {
        ways,
        points: &points,
        best_gains: Vec::new(),
        roles: BTreeMap::new(),
        fee: 0,
        is_anyone_unpaid: false,
    };
    survey.place_needed_calls();

    let mut self_harming = Vec::new();
    let mut unknown = Vec::new();
    for function in exit_functions(guesses, draft) {
        match survey.place_function(function) {
            Placement::Done => {}
            Placement::OnlyHarmsItsCaller => self_harming.push(function.clone()),
            Placement::Unknown => unknown.push(function.clone()),
        }
    }
    survey.place_withdrawals_of_rejected_payments();
    unknown.retain(|function| {
        survey.roles.keys().all(|&index| candidates[index].function != *function)
    });
    unknown.extend(survey.reveal_that_claims());

    let Survey { roles, fee, is_anyone_unpaid, .. } = survey;
    let mut placed: Vec<(usize, Role)> = roles.into_iter().collect();
    // A game is settled before it is withdrawn from.
    placed.sort_by_key(|&(index, _)| !candidates[index].takes(&Argument::Id));
    for (index, role) in placed {
        let calls = match role {
            Role::Claim => &mut draft.claim,
            Role::Cancel => &mut draft.cancel,
            Role::Collect => &mut draft.collect,
        };
        calls.push(candidates[index].clone());
    }
    draft.self_harming = self_harming;
    draft.terms.fee = draft.terms.fee.max(U256::from(fee.unsigned_abs()));
    if is_anyone_unpaid {
        draft.gaps.extend(unknown.into_iter().map(Gap::UnplacedFunction));
    }
}

enum Placement {
    /// It is placed, or no player has a use for it.
    Done,
    OnlyHarmsItsCaller,
    /// It was never accepted, perhaps for want of the right arguments.
    Unknown,
}

/// What a call does to the best that each player can get.
#[derive(Default)]
struct Effects {
    is_accepted: bool,
    harms_its_caller: bool,
    harms_another: bool,
    /// Whether it leaves less to a caller who could have had the whole pot.
    forgoes_a_win: bool,
}

struct Survey<'a> {
    ways: WaysOut<'a>,
    points: &'a [Point],
    /// For each point, the best that each player can get alone.
    best_gains: Vec<[i128; 2]>,
    /// By the call's index.
    roles: BTreeMap<usize, Role>,
    fee: i128,
    /// Whether some player has no way to get what they are owed.
    is_anyone_unpaid: bool,
}

impl Survey<'_> {
    /// The best way out for the player in this seat. What that falls short by is a fee if it is
    /// small.
    fn best(&mut self, point: &Point, table: &Table, seat: usize) -> WayOut {
        let way = self.ways.best(table, PLAYERS[seat], point.owed[seat]);
        // A refund may be charged to both.
        let kept = (point.owed[seat] - way.gain) * if point.owed[seat] == 0 { 2 } else { 1 };
        if self.ways.draft.terms.is_a_likely_fee(kept) && point.owed[seat] >= 0 {
            self.fee = self.fee.max(kept);
        }
        way
    }

    fn falls_short(&self, gain: i128, expected: i128) -> bool {
        gain < expected && !self.ways.draft.terms.is_a_likely_fee(expected - gain)
    }

    fn place_needed_calls(&mut self) {
        for point in self.points {
            let ways = [0, 1].map(|seat| self.best(point, &point.table, seat));
            for (way, owed) in ways.iter().zip(point.owed) {
                self.is_anyone_unpaid |= self.falls_short(way.gain, owed);
                for (position, step) in way.steps.iter().enumerate() {
                    let role = role_in(point.progress, way, position);
                    self.roles
                        .entry(step.call)
                        .and_modify(|known| *known = role.min(*known))
                        .or_insert(role);
                }
            }
            self.best_gains.push([0, 1].map(|seat| ways[seat].gain.min(point.owed[seat])));
        }
    }

    /// Fair play has no use for these, so only a rejected payment shows what they are for.
    fn place_withdrawals_of_rejected_payments(&mut self) {
        for point in points_after_a_rejection(self.ways.prober, self.ways.draft, self.ways.start) {
            for step in self.ways.best(&point.table, PLAYERS[0], point.owed[0]).steps {
                self.roles.entry(step.call).or_insert(Role::Collect);
            }
        }
    }

    fn place_function(&mut self, function: &Function) -> Placement {
        let calls = self.ways.calls;
        let variants: Vec<usize> =
            (0..calls.len()).filter(|&index| calls[index].function == *function).collect();
        let needed: Vec<usize> =
            variants.iter().copied().filter(|index| self.roles.contains_key(index)).collect();
        for &index in &needed {
            if self.effects(&calls[index]).forgoes_a_win && self.roles[&index] == Role::Claim {
                self.roles.insert(index, Role::Cancel);
            }
        }
        if !needed.is_empty() {
            return Placement::Done;
        }

        let effects: Vec<(usize, Effects)> =
            variants.iter().map(|&index| (index, self.effects(&calls[index]))).collect();
        let harmful = effects.iter().find(|(_, effects)| effects.harms_another);
        let role = match harmful.or(effects.iter().find(|(_, effects)| effects.is_accepted)) {
            Some((index, effects)) if effects.harms_another => {
                Some((*index, effects.harms_its_caller))
            }
            Some((_, effects)) if effects.harms_its_caller => return Placement::OnlyHarmsItsCaller,
            _ if is_other_business(function) => None,
            Some((index, _)) => Some((*index, false)),
            None if self.is_the_owners(function) || self.is_a_getter(function) => None,
            // It may be meant for a state that fair play never reaches, or be broken.
            None => match variants[..] {
                [index]
                    if calls[index].arguments.iter().all(|argument| *argument == Argument::Id) =>
                {
                    Some((index, false))
                }
                _ => return Placement::Unknown,
            },
        };
        if let Some((index, harms_its_caller)) = role {
            self.roles.insert(
                index,
                Role::by_name(function).filter(|_| !harms_its_caller).unwrap_or(Role::Cancel),
            );
        }
        Placement::Done
    }

    fn effects(&mut self, call: &Call) -> Effects {
        let mut effects = Effects::default();
        for (point, before) in self.points.iter().zip(self.best_gains.clone()) {
            for sender in [PLAYERS[0], PLAYERS[1], CAROL] {
                let Some((after, _)) = self.ways.send_soonest(&point.table, sender, call) else {
                    continue;
                };
                effects.is_accepted = true;
                for seat in 0..2 {
                    let gain = self.best(point, &after, seat).gain;
                    let is_worse = self.falls_short(gain, before[seat]);
                    effects.harms_its_caller |= is_worse && PLAYERS[seat] == sender;
                    effects.forgoes_a_win |=
                        is_worse && PLAYERS[seat] == sender && before[seat] > 0;
                    effects.harms_another |= is_worse && PLAYERS[seat] != sender;
                }
            }
        }
        effects
    }

    /// The reveal, if it gets a win paid when it is sent again. Some contracts settle a timeout in
    /// it.
    fn reveal_that_claims(&mut self) -> Option<Function> {
        let reveal = self.ways.draft.reveal.creator.first()?;
        for (point, [best_gain, _]) in self.points.iter().zip(self.best_gains.clone()) {
            if point.owed[0] > 0
                && let Some((after, _)) = self.ways.send_soonest(&point.table, PLAYERS[0], reveal)
                && self.ways.best(&after, PLAYERS[0], point.owed[0]).gain.min(point.owed[0])
                    > best_gain
            {
                return Some(reveal.function.clone());
            }
        }
        None
    }

    /// Whether the owner gets another answer than an outsider.
    fn is_the_owners(&mut self, function: &Function) -> bool {
        self.answer_to_any_arguments(function, OWNER)
            != self.answer_to_any_arguments(function, CAROL)
    }

    /// Whether it only returns something, although it is not declared as a `view`.
    fn is_a_getter(&mut self, function: &Function) -> bool {
        let may_be_one = !function.outputs.is_empty() && Role::by_name(function).is_none();
        may_be_one
            && self.answer_to_any_arguments(function, CAROL).is_some_and(|answer| answer.is_ok())
    }

    fn answer_to_any_arguments(
        &mut self,
        function: &Function,
        sender: Address,
    ) -> Option<Result<Bytes, Failure>> {
        let any = |input: &Param| match input.ty.as_str() {
            "address" => Argument::Account(CAROL),
            "string" => Argument::Text,
            "bool" => Argument::Flag(false),
            _ => Argument::Number(U256::ONE),
        };
        let call = Call::without_value(function, function.inputs.iter().map(any).collect());
        let outcome = self.ways.prober.outcome(
            self.ways.draft,
            &self.points.last()?.table,
            Player::at(sender),
            &call,
        )?;
        // A custom error may name the sender.
        Some(outcome.result.map_err(|failure| failure.without(sender)))
    }
}

/// The role of one step of a way out.
fn role_in(progress: Progress, way: &WayOut, position: usize) -> Role {
    let is_a_withdrawal =
        way.steps[position].pays && position > 0 && !way.steps[position].needs_a_wait;
    let takes_time = way.steps[position..].iter().any(|step| step.needs_a_wait);
    match progress {
        Progress::PlayedThrough => Role::Collect,
        _ if is_a_withdrawal => Role::Collect,
        Progress::InPlay if takes_time || way.gain > 0 => Role::Claim,
        Progress::InPlay | Progress::Offered => Role::Cancel,
    }
}

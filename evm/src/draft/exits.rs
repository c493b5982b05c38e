//! Placing each function that may end a game or pay out: in `claim`, `cancel` or `collect`.
//!
//! One that is left out could make the contract seem to lack a way out. So each is placed, or is
//! shown to be the owner's or a resignation, or is a gap.

use std::cmp::Reverse;

use alloy_json_abi::{Function, Param};
use revm::primitives::{Address, U256};

use super::guesses::{Guesses, Purpose, Situation, is_named_as_an_entry};
use super::model::{Argument, Call, Draft, Gap};
use super::names;
use super::payouts::play_round;
use super::table::{Player, Prober, Table, turns};
use crate::chain::accounts::{ALICE, BOB, CAROL, OWNER};

const PLAYERS: [Address; 2] = [ALICE, BOB];
const MAX_VARIANTS: usize = 8;
/// The waits after which an exit is tried: a way out may open, and later close.
const WAITS: [u64; 6] = [90, 1_200, 5 * 3_600, 3 * 86_400, 40 * 86_400, 800 * 86_400];

/// For each function that may be an exit, the ways to call it. Those that pay come first.
pub(super) fn candidates(guesses: &Guesses, draft: &Draft) -> Vec<Vec<Call>> {
    let situation = Situation {
        purpose: Purpose::Exit,
        id_kind: draft.id.as_ref().map(|id| id.kind),
        amounts: &[],
    };
    let mut functions = exit_functions(guesses, draft);
    functions.sort_by_key(|function| {
        (!names::COLLECT.are_in(&function.name), names::CANCEL.are_in(&function.name))
    });
    let variants = |function: &Function| {
        let mut calls = guesses.calls(function, situation);
        // Any other function that takes a hand is a way to show a move.
        calls.retain(|call| !call.opens_a_hand() || Role::by_name(function).is_some());
        calls.truncate(MAX_VARIANTS);
        calls
    };
    functions.into_iter().map(variants).filter(|calls: &Vec<Call>| !calls.is_empty()).collect()
}

pub(super) fn exit_functions<'a>(guesses: &'a Guesses, draft: &Draft) -> Vec<&'a Function> {
    let mut functions = guesses.functions_for(Purpose::Exit);
    functions.retain(|function| draft.game_calls().all(|call| call.function != **function));
    functions
}

/// Fills in the draft's three exits from the `candidates`.
pub(super) fn place(
    prober: &mut Prober,
    guesses: &Guesses,
    draft: &mut Draft,
    start: &Table,
    candidates: &[Vec<Call>],
) {
    let all_calls: Vec<Call> = candidates.concat();
    let mut probes = Probes::new(prober, draft, start, &all_calls);
    let mut placed: Vec<(Role, Behaviour, Call)> = Vec::new();
    let mut gaps = Vec::new();
    for function in exit_functions(guesses, draft) {
        let variants = all_calls.iter().filter(|call| call.function == *function);
        let tried: Vec<(Behaviour, &Call)> =
            variants.map(|call| (probes.behaviour(call), call)).collect();
        let best = tried.iter().min_by_key(|(behaviour, _)| {
            Reverse((behaviour.payments, behaviour.is_ever_accepted()))
        });
        let is_an_entry = is_named_as_an_entry(function) && Role::by_name(function).is_none();
        match best {
            _ if is_an_entry && best.is_none_or(|(behaviour, _)| behaviour.payments == 0) => {}
            Some(&(behaviour, call)) if behaviour.is_ever_accepted() => {
                placed.push((behaviour.role(function), behaviour, call.clone()))
            }
            _ if probes.is_the_owners(function) => {}
            // It may be meant for a state that fair play never reaches, or be broken.
            Some(&(behaviour, call))
                if tried.len() == 1
                    || call.arguments.iter().all(|argument| *argument == Argument::Id) =>
            {
                placed.push((
                    Role::by_name(function).unwrap_or(Role::Cancel),
                    behaviour,
                    call.clone(),
                ));
            }
            _ if Role::by_name(function).is_some() => {
                gaps.push(Gap::UnplacedFunction(function.clone()))
            }
            _ => {}
        }
    }

    // A refund must not be claimed where a win can be.
    let can_claim_a_win =
        placed.iter().any(|(_, behaviour, _)| behaviour.gain_on_timeout > Some(0));
    placed.sort_by_key(|(_, behaviour, _)| behaviour.needs_another_exit());
    for (role, behaviour, call) in placed {
        let takes_less_than_a_win =
            can_claim_a_win && behaviour.gain_on_timeout.is_some_and(|gain| gain <= 0);
        match role {
            Role::Resignation => draft.resignations.push(call.function),
            Role::Claim if !takes_less_than_a_win => draft.claim.push(call),
            Role::Claim | Role::Cancel => draft.cancel.push(call),
            Role::Collect => draft.collect.push(call),
        }
    }
    draft.gaps.extend(gaps);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Claim,
    Cancel,
    Collect,
    Resignation,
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

/// When a call is accepted from a player, and what it does.
#[derive(Clone, Copy, Default)]
struct Behaviour {
    /// In a game that is not over, at once.
    acts_at_once: bool,
    /// Once both have a seat, only after a wait.
    acts_after_a_wait: bool,
    /// Before that, only after a wait.
    acts_on_an_old_offer: bool,
    /// In a game that is played through and not yet paid.
    settles: bool,
    /// Only after another exit.
    acts_after_an_exit: bool,
    /// How often it paid its sender.
    payments: u32,
    /// Whether it gave the game to the opponent each time that it was accepted in play.
    gives_up: bool,
    /// What a player who has shown a winning move ends with, if it is accepted after a timeout.
    gain_on_timeout: Option<i128>,
}

impl Behaviour {
    fn is_ever_accepted(self) -> bool {
        self.acts_after_an_exit || !self.needs_another_exit()
    }

    fn needs_another_exit(self) -> bool {
        !(self.acts_at_once || self.acts_after_a_wait || self.acts_on_an_old_offer || self.settles)
    }

    fn role(self, function: &Function) -> Role {
        let is_named_cancel = names::CANCEL.are_in(&function.name);
        if self.gives_up {
            Role::Resignation
        } else if (self.settles && !is_named_cancel) || self.needs_another_exit() {
            Role::Collect
        } else if self.acts_after_a_wait
            || (self.acts_at_once && !is_named_cancel && names::CLAIM.are_in(&function.name))
        {
            Role::Claim
        } else if self.acts_at_once || self.acts_on_an_old_offer {
            Role::Cancel
        } else {
            Role::Collect
        }
    }
}

/// A point of a fair game.
struct Point {
    table: Table,
    both_are_seated: bool,
    is_played_through: bool,
    /// The one player who has shown a move, which would win.
    has_shown: Option<Address>,
}

struct Probes<'a> {
    prober: &'a mut Prober,
    draft: &'a Draft,
    start: &'a Table,
    exits: &'a [Call],
    points: Vec<Point>,
}

impl<'a> Probes<'a> {
    fn new(prober: &'a mut Prober, draft: &'a Draft, start: &'a Table, exits: &'a [Call]) -> Self {
        let mut points = Vec::new();
        for (moves, second_goes_first) in [([1, 0], false), ([0, 1], true)] {
            let players = [0, 1].map(|seat| Player::new(PLAYERS[seat], moves[seat], 0));
            let turns = turns(draft.shape, players, 0, second_goes_first);
            for taken in 1..turns.len() {
                let Some(table) = prober.take_turns(draft, start, &turns[..taken]) else { break };
                let is_last = taken + 1 == turns.len();
                let waiting = if turns[taken].0.address == ALICE { BOB } else { ALICE };
                points.push(Point {
                    table,
                    both_are_seated: taken > 1,
                    is_played_through: false,
                    has_shown: is_last.then_some(waiting),
                });
            }
        }
        for moves in [[1, 0], [0, 1], [1, 1]] {
            let mut table = start.clone();
            let rounds = if moves[0] == moves[1] {
                draft.terms.rounds
            } else {
                draft.terms.wins.or(draft.terms.rounds)
            };
            let rounds = rounds.unwrap_or(u32::from(!draft.terms.is_match()));
            for round in 0..rounds as u8 {
                table = play_round(prober, draft, &table, PLAYERS, moves, round).unwrap_or(table);
            }
            points.extend((rounds > 0).then_some(Point {
                table,
                both_are_seated: true,
                is_played_through: true,
                has_shown: None,
            }));
        }
        Self { prober, draft, start, exits, points }
    }

    fn send(&mut self, table: &Table, sender: Address, call: &Call) -> Option<Table> {
        self.prober.send(self.draft, table, table.player(sender), call)
    }

    /// The table once `sender` has tried every exit but `except`.
    fn after_other_exits(&mut self, table: &Table, sender: Address, except: &Call) -> Table {
        let others: Vec<Call> =
            self.exits.iter().filter(|call| call.function != except.function).cloned().collect();
        self.prober.try_each(self.draft, table, table.player(sender), &others)
    }

    fn behaviour(&mut self, call: &Call) -> Behaviour {
        let mut behaviour = Behaviour::default();
        let mut results_in_play = Vec::new();
        for index in 0..self.points.len() {
            for sender in PLAYERS {
                results_in_play.extend(self.probe(index, sender, call, &mut behaviour));
            }
        }
        behaviour.gives_up =
            !results_in_play.is_empty() && results_in_play.iter().all(|&has_given_up| has_given_up);
        behaviour
    }

    /// Tries the call at one point. If it is accepted at once in play, returns whether its sender
    /// has thereby lost.
    fn probe(
        &mut self,
        index: usize,
        sender: Address,
        call: &Call,
        behaviour: &mut Behaviour,
    ) -> Option<bool> {
        let Point { both_are_seated, is_played_through, has_shown, .. } = self.points[index];
        let table = self.points[index].table.clone();
        let at_once = self.send(&table, sender, call);
        let after_a_wait =
            WAITS.iter().find_map(|&seconds| self.send(&table.after_wait(seconds), sender, call));
        let mut before = table.clone();
        let mut accepted = at_once.clone().or(after_a_wait.clone());

        if accepted.is_none() {
            for seconds in [0, WAITS[4]] {
                before = self.after_other_exits(&table.after_wait(seconds), sender, call);
                accepted = self.send(&before, sender, call);
                behaviour.acts_after_an_exit |= accepted.is_some();
                if accepted.is_some() {
                    break;
                }
            }
        } else if is_played_through {
            let unpaid: i128 =
                PLAYERS.iter().map(|&player| self.prober.gain(self.start, &table, player)).sum();
            behaviour.settles |= unpaid < -self.draft.terms.fee.saturating_to::<i128>();
            behaviour.acts_after_an_exit = true;
        } else if at_once.is_some() {
            behaviour.acts_at_once = true;
        } else if both_are_seated {
            behaviour.acts_after_a_wait = true;
        } else {
            behaviour.acts_on_an_old_offer = true;
        }
        let accepted = accepted?;
        behaviour.payments += u32::from(self.prober.gain(&before, &accepted, sender) > 0);
        if has_shown == Some(sender)
            && let Some(claimed) = after_a_wait
        {
            let gain = self.final_gain(&claimed, sender, call);
            behaviour.gain_on_timeout = behaviour.gain_on_timeout.max(Some(gain));
        }

        let resigned = at_once.filter(|_| both_are_seated && !is_played_through)?;
        let opponent = if sender == ALICE { BOB } else { ALICE };
        Some(self.final_gain(&resigned, opponent, call) > 0)
    }

    fn final_gain(&mut self, table: &Table, player: Address, after: &Call) -> i128 {
        let collected = self.after_other_exits(table, player, after);
        self.prober.gain(self.start, &collected, player)
    }

    /// Whether the owner gets another answer than an outsider, with any arguments.
    fn is_the_owners(&mut self, function: &Function) -> bool {
        let blank = |input: &Param| match input.ty.as_str() {
            "address" => Argument::Account(CAROL),
            "string" => Argument::Text,
            "bool" => Argument::Flag(false),
            _ => Argument::Number(U256::ONE << 7),
        };
        let call = Call::without_value(function, function.inputs.iter().map(blank).collect());
        let Some(table) = self.points.last().map(|point| point.table.clone()) else { return false };
        let [as_owner, as_outsider] = [OWNER, CAROL].map(|sender| {
            let outcome = self.prober.outcome(self.draft, &table, Player::at(sender), &call)?;
            // A custom error may name the sender.
            Some(outcome.result.map_err(|failure| failure.without(sender)))
        });
        as_owner != as_outsider
    }
}

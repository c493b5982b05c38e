//! The points of a fair game, and the best that a player can get at each by trying every call.

use std::collections::VecDeque;

use revm::primitives::Address;

use super::model::{Call, Draft};
use super::player::Player;
use super::prober::Prober;
use super::table::{Table, turns};
use crate::chain::accounts::{ALICE, BOB};

pub(super) const PLAYERS: [Address; 2] = [ALICE, BOB];
/// The waits after which a call is tried: a way out may open, and later close.
const WAITS: [u64; 7] = [0, 90, 1_200, 5 * 3_600, 3 * 86_400, 40 * 86_400, 800 * 86_400];
/// Enough to start a timer, claim, ask for a withdrawal, and withdraw.
const MAX_STEPS: usize = 4;
const MAX_TABLES: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    Offered,
    InPlay,
    PlayedThrough,
}

/// A point of a fair game at which play stops.
pub(super) struct Point {
    pub(super) table: Table,
    pub(super) progress: Progress,
    /// What each of the [`PLAYERS`] should end with, before any fee.
    pub(super) owed: [i128; 2],
}

/// Every point of a first round, with either player first, and the end of each kind of game.
pub(super) fn points(prober: &mut Prober, draft: &Draft, start: &Table) -> Vec<Point> {
    let bet: i128 = draft.terms.bet.saturating_to();
    let mut points = Vec::new();
    for (moves, second_goes_first) in [([1, 0], false), ([0, 1], true)] {
        let players = [0, 1].map(|seat| Player::new(PLAYERS[seat], moves[seat], 0));
        let turns = turns(draft.shape, players, 0, second_goes_first);
        for taken in 1..turns.len() {
            let Some(table) = prober.take_turns(draft, start, &turns[..taken]) else { break };
            // One move has been shown, and the other is withheld.
            let withholds = (taken + 1 == turns.len()).then(|| turns[taken].0.address);
            let owed = PLAYERS.map(|player| {
                withholds.map_or(0, |other| if player == other { -bet } else { bet })
            });
            points.push(Point {
                table,
                progress: if taken == 1 { Progress::Offered } else { Progress::InPlay },
                owed,
            });
        }
    }
    let terms = &draft.terms;
    let rounds_of_a_win = terms.wins.or(terms.rounds).unwrap_or(1);
    let rounds_of_a_draw = terms.rounds.or(terms.wins.is_none().then_some(1));
    for (moves, owed, rounds) in [
        ([1, 0], [bet, -bet], Some(rounds_of_a_win)),
        ([0, 1], [-bet, bet], Some(rounds_of_a_win)),
        ([1, 1], [0, 0], rounds_of_a_draw),
    ] {
        let table = rounds.and_then(|rounds| {
            (0..rounds as u8).try_fold(start.clone(), |table, round| {
                prober.play_round(draft, &table, PLAYERS, moves, round)
            })
        });
        points.extend(table.map(|table| Point { table, progress: Progress::PlayedThrough, owed }));
    }
    points
}

/// The end of each kind of game in which Alice rejected every payment. She now accepts them.
pub(super) fn points_after_a_rejection(
    prober: &mut Prober,
    draft: &Draft,
    start: &Table,
) -> Vec<Point> {
    let rejecting = Table { state: start.state.rejecting_payments(ALICE), ..start.clone() };
    let mut points = points(prober, draft, &rejecting);
    points.retain(|point| point.progress == Progress::PlayedThrough);
    for point in &mut points {
        point.table.state = point.table.state.accepting_payments(ALICE);
    }
    points
}

/// The calls by which a player does best.
#[derive(Clone)]
pub(super) struct WayOut {
    pub(super) gain: i128,
    pub(super) steps: Vec<Step>,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    /// Its index among the calls that were tried.
    pub(super) call: usize,
    pub(super) needs_a_wait: bool,
    pub(super) pays: bool,
}

pub(super) struct WaysOut<'a> {
    pub(super) prober: &'a mut Prober,
    pub(super) draft: &'a Draft,
    pub(super) start: &'a Table,
    pub(super) calls: &'a [Call],
}

impl WaysOut<'_> {
    /// The table after the call, at the first moment at which it is accepted, and whether that
    /// needs a wait.
    pub(super) fn send_soonest(
        &mut self,
        table: &Table,
        sender: Address,
        call: &Call,
    ) -> Option<(Table, bool)> {
        WAITS.into_iter().find_map(|seconds| {
            let after = self.prober.send(
                self.draft,
                &table.after_wait(seconds),
                table.player(sender),
                call,
            )?;
            Some((after, seconds > 0))
        })
    }

    /// The shortest way for a player alone to get what they are owed, or else the most that they can.
    pub(super) fn best(&mut self, table: &Table, player: Address, owed: i128) -> WayOut {
        let enough = owed - self.draft.terms.fee.saturating_to::<i128>();
        let mut best =
            WayOut { gain: self.prober.gain(self.start, table, player), steps: Vec::new() };
        let mut unexplored = VecDeque::from([(table.clone(), best.clone())]);
        for _ in 0..MAX_TABLES {
            let Some((table, so_far)) = unexplored.pop_front().filter(|_| best.gain < enough)
            else {
                break;
            };
            for (index, call) in self.calls.iter().enumerate() {
                let Some((after, needs_a_wait)) = self.send_soonest(&table, player, call) else {
                    continue;
                };
                let gain = self.prober.gain(self.start, &after, player);
                let step = Step { call: index, needs_a_wait, pays: gain > so_far.gain };
                let way = WayOut { gain, steps: [&so_far.steps[..], &[step]].concat() };
                if gain > best.gain && best.gain < enough {
                    best = way.clone();
                }
                if way.steps.len() < MAX_STEPS {
                    unexplored.push_back((after, way));
                }
            }
        }
        best
    }
}

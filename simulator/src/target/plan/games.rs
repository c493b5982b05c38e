//! The games of fair play from which the cases depart.

use std::collections::BTreeSet;
use std::iter;

use super::case_plan::{CasePlan, TurnOrder};
use crate::target::play::score::{HandRank, MatchLength, MatchResult, Score};
use crate::target::play::script::{CaseSetup, RoundMoves};
use crate::target::protocol::{Account, ActionKind, Shape};

/// The results of a round for the honest player, as the rank of the opponent's hand.
const WIN: HandRank = HandRank::Loses;
const DRAW: HandRank = HandRank::Draws;
const LOSS: HandRank = HandRank::Wins;
const RESULTS: [HandRank; 3] = [DRAW, LOSS, WIN];

const PLAYERS: [Account; 2] = [Account::Alice, Account::Bob];

/// Every sequence of results in this many rounds is played fairly.
const ROUNDS_WITH_EVERY_RESULT: usize = 4;

/// A game of fair play, and where the cases depart from it.
pub(crate) struct FairGame {
    pub(crate) plan: CasePlan,
    /// The slots at which to depart, in order.
    pub(crate) slots: Vec<usize>,
    /// A second departure is tried only if the first is at this slot or later.
    pub(crate) two_departures_from_slot: usize,
    /// Whether the honest player wins the round that has those slots.
    pub(crate) honest_wins_round: bool,
}

impl FairGame {
    /// A game in which the cases depart in one round, and after the end if that round brings it.
    fn departing_in(round: usize, plan: CasePlan, length: MatchLength) -> Self {
        let results: Vec<HandRank> = plan.setup.rounds[..=round]
            .iter()
            .map(|moves| HandRank::of_moves(moves.opponent, moves.honest))
            .collect();
        let mut slots = plan.slots_of_round(round);
        if score_after(&results, length).is_decided() {
            slots.push(plan.fair_steps.len());
        }
        let honest_wins_round = results.last() == Some(&WIN);
        Self { plan, slots, two_departures_from_slot: 0, honest_wins_round }
    }

    pub(crate) fn has_every_two_departures(&self) -> bool {
        !self.slots.is_empty() && self.two_departures_from_slot == 0
    }
}

/// Fair play from both seats.
///
/// A contract sees no move until one is shown. So before that it is enough to try two departures
/// in a win, a draw and a loss, which are played in `order` and in the reverse order, each time
/// with another move.
pub(crate) fn fair_games(shape: Shape, length: MatchLength, order: TurnOrder) -> Vec<FairGame> {
    // In an open game the creator commits first and reveals alone, so all orders are the same.
    let orders = if shape == Shape::Open { vec![order] } else { vec![order, order.reversed()] };
    let seatings = orders.iter().flat_map(|&order| PLAYERS.map(|honest| (order, honest)));
    let seatings: Vec<Seating> = iter::zip(seatings, (0..3).cycle())
        .map(|((order, honest), first_move)| Seating { shape, order, honest, first_move })
        .collect();

    let mut games = Vec::new();
    for earlier_results in scores_to_depart_at(length) {
        for seating in &seatings {
            for result in RESULTS {
                let results = [&earlier_results[..], &[result]].concat();
                let plan = seating.plan(&whole_match(results, length));
                games.push(FairGame::departing_in(earlier_results.len(), plan, length));
            }
        }
    }
    for seating in seatings.iter().filter(|seating| seating.order == order) {
        games.extend(games_with_other_first_moves(*seating, length));
        if length.has_later_rounds() {
            games.extend(games_with_every_result(*seating, length));
        }
    }
    games
}

/// Who is honest, who acts first, and the honest player's move in the first round.
#[derive(Clone, Copy)]
struct Seating {
    shape: Shape,
    order: TurnOrder,
    honest: Account,
    first_move: u8,
}

impl Seating {
    /// Fair play with these results. The honest player's move changes with each round.
    fn plan(self, results: &[HandRank]) -> CasePlan {
        let honest_moves = (0..3).cycle().skip(self.first_move.into());
        let rounds = iter::zip(honest_moves, results).map(|(honest, &result)| {
            let step = match result {
                LOSS => 1,
                WIN => 2,
                _ => 0,
            };
            RoundMoves { honest, opponent: (honest + step) % 3 }
        });
        let setup = CaseSetup { honest: self.honest, rounds: rounds.collect() };
        CasePlan::fair(self.shape, setup, self.order)
    }
}

/// The other pairs of moves in the first round get one departure anywhere in it, and two from the
/// first step that shows a move.
fn games_with_other_first_moves(seating: Seating, length: MatchLength) -> Vec<FairGame> {
    let showing_kind =
        if seating.shape == Shape::Open { ActionKind::Join } else { ActionKind::Reveal };
    let mut games = Vec::new();
    for first_move in (0..3).filter(|&gesture| gesture != seating.first_move) {
        for result in RESULTS {
            let plan = Seating { first_move, ..seating }.plan(&whole_match(vec![result], length));
            let steps_before = plan.fair_steps.iter().take_while(|step| step.kind != showing_kind);
            let two_departures_from_slot = steps_before.count();
            games.push(FairGame {
                two_departures_from_slot,
                ..FairGame::departing_in(0, plan, length)
            });
        }
    }
    games
}

/// Matches with no departure, which show a score that is kept wrongly.
fn games_with_every_result(seating: Seating, length: MatchLength) -> Vec<FairGame> {
    let mut openings = vec![Vec::new()];
    for _ in 0..ROUNDS_WITH_EVERY_RESULT {
        let longer = openings.into_iter().flat_map(|opening: Vec<HandRank>| {
            if score_after(&opening, length).is_decided() {
                return vec![opening];
            }
            RESULTS.map(|result| [&opening[..], &[result]].concat()).into()
        });
        openings = longer.collect();
    }
    let game = |opening| FairGame {
        plan: seating.plan(&whole_match(opening, length)),
        slots: Vec::new(),
        two_departures_from_slot: 0,
        honest_wins_round: false,
    };
    openings.into_iter().map(game).collect()
}

/// The results before each round in which cases depart, the shortest first: at the start, after a
/// draw, at a lead of one, one win from the end, in the last round, and once the match is decided.
fn scores_to_depart_at(length: MatchLength) -> Vec<Vec<HandRank>> {
    if !length.has_later_rounds() {
        return vec![Vec::new()];
    }
    let wins_needed = (length.wins as usize).min(length.most_rounds() / 2 + 1);
    let mut scores = BTreeSet::from([Vec::new(), vec![DRAW], [WIN, LOSS].repeat(wins_needed - 1)]);
    for result in [WIN, LOSS] {
        scores.extend([1, wins_needed - 1, wins_needed].map(|count| vec![result; count]));
    }
    if length.rounds.is_some() {
        let later_draws = vec![DRAW; length.most_rounds() - 2];
        scores.extend(RESULTS.map(|first| [&[first], &later_draws[..]].concat()));
    }
    let mut scores = Vec::from_iter(scores);
    scores.sort_by_key(Vec::len);
    scores
}

/// Continues a match so that the honest player wins it as narrowly as they can: one round that is
/// counted wrongly then changes the winner. After that, the opponent wins every round that the
/// contract still accepts, and enough of them to take the match if they were counted.
fn whole_match(mut results: Vec<HandRank>, length: MatchLength) -> Vec<HandRank> {
    let mut score = score_after(&results, length);
    while !score.is_decided() {
        let result = if can_still_win(score.after(LOSS)) { LOSS } else { WIN };
        results.push(result);
        score = score.after(result);
    }
    if length.has_later_rounds() {
        let extra_rounds = match length.rounds {
            Some(rounds) => rounds - score.played + 1,
            None => length.wins + 1,
        };
        results.extend(iter::repeat_n(LOSS, extra_rounds as usize));
    }
    results
}

fn can_still_win(mut score: Score) -> bool {
    while !score.is_decided() {
        score = score.after(WIN);
    }
    score.result() == MatchResult::Won
}

fn score_after(results: &[HandRank], length: MatchLength) -> Score {
    results.iter().fold(Score::new(length), |score, &result| score.after(result))
}

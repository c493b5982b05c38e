//! Whether the intervals are as sure as they claim, in leagues with the default number of matches.

use rps_contract::{Amount, Hash, Move, Terms, play_match};

use super::*;
use crate::league::schedule::round_robin;
use crate::league::{RoundAction, default_matches_per_pair, record_match};

const SEEDS: u8 = 100;

/// A bot whose expected margin against each of the others follows from the rules.
#[derive(Clone, Copy, PartialEq)]
enum Pattern {
    /// Picks a move at random, and keeps it.
    Locked,
    /// Starts at random, and then plays what beats the opponent's last move.
    Counter,
    /// Keeps rock, except in one match in eight, in which it keeps paper.
    MostlyRock,
    Scissors,
    Random,
}
use Pattern::*;

/// By symmetry it is 0, but for these pairs. Against a fixed move, Counter wins every round after
/// the first, and the match is decided after about 501.
fn true_margin(own: Pattern, other: Pattern) -> f64 {
    match (own, other) {
        (MostlyRock, Scissors) => 7.0 / 8.0 - 1.0 / 8.0,
        (Counter, Locked | MostlyRock | Scissors) => 500.0 / 501.0,
        (Scissors, MostlyRock) | (Locked | MostlyRock | Scissors, Counter) => {
            -true_margin(other, own)
        }
        _ => 0.0,
    }
}

fn player(pattern: Pattern, seed: Hash) -> impl FnMut(Option<[Move; 2]>) -> Move {
    // A linear congruential generator, since the strategies' own is slow in a test build.
    let mut state = u64::from_le_bytes(seed.0[..8].try_into().unwrap());
    let mut random_move = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        Move::ALL[(state >> 33) as usize % 3]
    };
    let first = match pattern {
        MostlyRock if seed.0[8].is_multiple_of(8) => Move::Paper,
        MostlyRock => Move::Rock,
        Scissors => Move::Scissors,
        Locked | Counter | Random => random_move(),
    };
    move |last_round| match (pattern, last_round) {
        (Random, _) => random_move(),
        (Counter, Some([_, theirs])) => Move::ALL[(theirs as usize + 1) % 3],
        _ => first,
    }
}

/// The ratings, in the order of the field. Nothing is signed, which would take a hundred times as
/// long.
fn play_league(field: &[Pattern], repeat: u32, seed: u8) -> Vec<PlayerRating> {
    let terms = Terms { rounds: 1_000, wins: 1_000, ..Terms::new(Amount(1)) };
    let names: Vec<String> = (0..field.len()).map(|index| index.to_string()).collect();
    let mut results = Vec::new();
    for fixture in round_robin(&names, repeat, Hash([seed; 32])) {
        let mut players = [0, 1].map(|at| player(field[fixture.players[at]], fixture.seeds[at]));
        let transcript = record_match(&terms, |seat, last| {
            RoundAction::Shows(seat.pick(players.each_mut())(last))
        });
        let rounds = transcript.completed_rounds;
        let (rounds_won, winner) = play_match(rounds.iter().map(|&[one, two]| (one, two)));
        results.push(MatchResult {
            players: fixture.players,
            winner,
            rounds_won,
            completed_rounds: rounds.len() as u16,
            scheduled_rounds: terms.rounds,
            is_cut_short: false,
        });
    }
    let mut ratings = rate_players(field.len(), repeat.into(), &results);
    ratings.sort_by_key(|rated| rated.player);
    ratings
}

#[test]
fn intervals_hold_the_true_rating_and_twins_are_seldom_told_apart() {
    // The first two of each field are twins. In the last, all their luck is in two matches.
    let fields = [
        vec![Locked; 2],
        vec![Locked; 6],
        vec![Counter, Counter, Locked, Random],
        vec![MostlyRock, MostlyRock, Scissors],
        vec![Locked, Locked, Counter, Counter, MostlyRock, Scissors, Random],
        [vec![Locked; 2], vec![Random; 14]].concat(),
    ];
    for (number, field) in fields.iter().enumerate() {
        let mut times_held = vec![0; field.len()];
        let mut times_told_apart = 0;
        for seed in 0..SEEDS {
            let ratings = play_league(field, default_matches_per_pair(field.len()), seed);
            for (rated, &own) in ratings.iter().zip(field) {
                let margins = field.iter().map(|&other| true_margin(own, other));
                let truth = margins.sum::<f64>() / field.len() as f64;
                times_held[rated.player] +=
                    u8::from((rated.rating - truth).abs() <= rated.uncertainty);
            }
            times_told_apart += u8::from(!ratings[0].is_close_to(&ratings[1]));
        }
        println!("field {number}: held {times_held:?}, told apart {times_told_apart}");
        assert!(times_held.iter().all(|&count| count >= 90), "field {number}: {times_held:?}");
        assert!(times_told_apart <= 10, "field {number}: {times_told_apart}");
    }
}

#[test]
fn unequal_players_are_told_apart_but_never_by_one_match() {
    let field = [Counter, Random, Locked];
    for seed in 0..SEEDS {
        let ratings = play_league(&field, default_matches_per_pair(field.len()), seed);
        assert!(!ratings[0].is_close_to(&ratings[1]) && !ratings[1].is_close_to(&ratings[2]));
    }
    let ratings = play_league(&field, 1, 0);
    assert!(ratings[0].is_close_to(&ratings[2]));
}

#[test]
fn the_t_distribution_agrees_with_its_table() {
    for (degrees, tabled) in [(3.0, 3.182), (5.0, 2.571), (10.0, 2.228), (30.0, 2.042)] {
        assert!((student_t_95(degrees) / tabled - 1.0).abs() < 0.01, "{degrees}");
    }
}

//! Tournaments, and how each built-in strategy does in them.

use rps_simulator::contract::{Hash, Move, Terms};
use rps_simulator::log::{Format, LogWriter};
use rps_simulator::tournament::{StrategyStanding, Tournament, TournamentOptions};
use rps_simulator::{Bot, Strategy};

use super::replay;

/// The bet and the bond of a tournament's default terms.
const BET: i128 = 100_000_000;
const BOND: i128 = 25_000_000;

/// The standing of `strategy` after it has played `games` games against `opponent`.
fn standing_against(strategy: Strategy, opponent: Strategy, games: u64) -> StrategyStanding {
    let options = TournamentOptions {
        players: Some(2),
        strategies: vec![strategy, opponent],
        ..TournamentOptions::new(games)
    };
    let mut tournament = Tournament::new(&options).unwrap();
    while !tournament.next_blocks().unwrap().is_empty() {}
    assert_eq!(tournament.games_finished(), games);
    assert_eq!(tournament.standings().iter().map(|row| row.net).sum::<i128>(), 0);
    tournament.standings()[0].clone()
}

#[test]
fn never_committing_and_copying_lose_the_bet_and_the_bond_every_time() {
    for cheat in [Strategy::NeverCommits, Strategy::Copies] {
        let fair = standing_against(Strategy::Random, cheat, 30);
        assert_eq!(fair.against[1].wins, 30);
        assert_eq!(fair.net, 30 * (BET + BOND));
    }
}

#[test]
fn withholding_a_losing_reveal_costs_the_bond_on_top() {
    let fair = standing_against(Strategy::Random, Strategy::Withholds, 90);
    let wins = i128::from(fair.against[1].wins);
    let losses = i128::from(fair.against[1].losses);
    assert!(wins > 0 && losses > 0);
    assert_eq!(fair.net, wins * (BET + BOND) - losses * BET);
    assert_eq!(fair.bonds, wins * BOND);
    assert_eq!(fair.stalled_games, 0);
}

#[test]
fn each_withheld_reveal_locks_the_winners_stake_for_about_the_timeout() {
    let cheat = standing_against(Strategy::Withholds, Strategy::Random, 90);
    assert_eq!(cheat.stalled_games, cheat.against[1].losses);
    // The five minutes run from the second commitment, which is a few seconds before the winner's
    // reveal. The claim comes one block after they end.
    let mean_stall_ms = cheat.stalled_ms / cheat.stalled_games;
    assert!((295_000..=301_000).contains(&mean_stall_ms));
}

#[test]
fn two_cheats_who_wait_for_each_other_abandon_every_game() {
    let copier = standing_against(Strategy::Copies, Strategy::NeverCommits, 10);
    assert_eq!(copier.against[1].draws, 10);
    assert_eq!(copier.net, 0);
}

#[test]
fn frequency_beats_the_commonest_move_and_markov_beats_a_cycle() {
    let mut frequency = Bot::new(Strategy::Frequency, Hash([0; 32]));
    let mut markov = Bot::new(Strategy::Markov, Hash([0; 32]));
    for opponent_move in [Move::Rock, Move::Paper, Move::Scissors, Move::Rock] {
        frequency.observe(opponent_move);
        markov.observe(opponent_move);
    }
    assert_eq!(frequency.choose(3), Move::Paper);
    assert_eq!(markov.choose(3), Move::Scissors);
}

#[test]
fn a_tournament_of_long_matches_replays_to_its_own_head() {
    let defaults = TournamentOptions::new(200);
    let terms =
        Terms { wins: 2, rounds: 5, gestures: 5, commit_timeout_ms: 10_000, ..defaults.terms };
    let options = TournamentOptions { players: Some(120), terms, ..defaults };
    let mut tournament = Tournament::new(&options).unwrap();
    let mut log = Vec::new();
    let mut writer = LogWriter::new(&mut log, Format::Binary, tournament.genesis()).unwrap();
    let blocks = tournament.next_blocks().unwrap();
    for block in &blocks {
        writer.block(block).unwrap();
    }
    writer.finish().unwrap();
    assert!(blocks.iter().any(|block| block.transactions.len() > 10));
    assert_eq!(tournament.games_finished(), 200);
    assert_eq!(replay(&log).unwrap(), tournament.head());
}

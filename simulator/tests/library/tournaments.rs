use rps_simulator::contract::{Hash, Move};
use rps_simulator::log::LogWriter;
use rps_simulator::tournament::{Standing, Tournament, TournamentOptions};
use rps_simulator::{Bot, Strategy};

use super::*;

const BET: i128 = 100_000_000;
const BOND: i128 = 25_000_000;

fn duel(games: u64, strategies: [Strategy; 2]) -> Standing {
    let mut options = TournamentOptions::new(games);
    (options.players, options.strategies) = (Some(2), strategies.into());
    let mut tournament = Tournament::new(&options).unwrap();
    while !tournament.next_blocks().unwrap().is_empty() {}
    assert_eq!(tournament.games_finished(), games);
    assert_eq!(tournament.standings().iter().map(|row| row.net).sum::<i128>(), 0);
    tournament.standings()[0].clone()
}

#[test]
fn never_committing_and_copying_lose_the_bet_and_the_bond_every_time() {
    for cheat in [Strategy::NeverCommits, Strategy::Copies] {
        let fair = duel(30, [Strategy::Random, cheat]);
        assert_eq!((fair.against[1].wins, fair.net), (30, 30 * (BET + BOND)));
    }
}

#[test]
fn withholding_a_losing_reveal_costs_the_bond_on_top() {
    let fair = duel(90, [Strategy::Random, Strategy::Withholds]);
    let (wins, losses) = (i128::from(fair.against[1].wins), i128::from(fair.against[1].losses));
    assert!(wins > 0 && losses > 0);
    assert_eq!(fair.net, wins * (BET + BOND) - losses * BET);
    assert_eq!((fair.bonds, fair.stalled_games), (wins * BOND, 0));
}

#[test]
fn each_withheld_reveal_locks_the_winners_stake_for_about_the_timeout() {
    let cheat = duel(90, [Strategy::Withholds, Strategy::Random]);
    assert_eq!(cheat.stalled_games, cheat.against[1].losses);
    // Five minutes from the second commitment, a few seconds before the reveal; then a block.
    assert!((295_000..=301_000).contains(&(cheat.stalled_ms / cheat.stalled_games)));
}

#[test]
fn two_cheats_who_wait_for_each_other_abandon_every_game() {
    let copier = duel(10, [Strategy::Copies, Strategy::NeverCommits]);
    assert_eq!((copier.against[1].draws, copier.net), (10, 0));
}

#[test]
fn frequency_beats_the_commonest_move_and_markov_beats_a_cycle() {
    let [mut frequency, mut markov] =
        [Strategy::Frequency, Strategy::Markov].map(|how| Bot::new(how, Hash([0; 32])));
    for seen in [Move::Rock, Move::Paper, Move::Scissors, Move::Rock] {
        frequency.observe(seen);
        markov.observe(seen);
    }
    assert_eq!((frequency.choose(3), markov.choose(3)), (Move::Paper, Move::Scissors));
}

#[test]
fn a_tournament_of_long_matches_replays_to_its_own_head() {
    let mut options = TournamentOptions::new(200);
    options.players = Some(120);
    options.terms =
        Terms { wins: 2, rounds: 5, gestures: 5, commit_timeout_ms: 10_000, ..options.terms };
    let (mut tournament, mut log) = (Tournament::new(&options).unwrap(), Vec::new());
    let mut writer = LogWriter::new(&mut log, Format::Binary, tournament.genesis()).unwrap();
    let blocks = tournament.next_blocks().unwrap();
    blocks.iter().for_each(|block| writer.block(block).unwrap());
    writer.finish().unwrap();
    assert!(blocks.iter().any(|block| block.transactions.len() > 10));
    assert_eq!((tournament.games_finished(), replay(&log).unwrap()), (200, tournament.head()));
}

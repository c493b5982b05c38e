//! The `iocaine` strategy, and the ratings of a league.

use std::error::Error;
use std::num::NonZeroUsize;

use rps_simulator::contract::{Amount, Hash, Score, Seat, Terms, play_match};
use rps_simulator::league::{BuiltInPlayer, League, PlayerRating, ScheduledMatch, record_match};
use rps_simulator::{Bot, Strategy};

/// The share of 1,000 rounds by which `iocaine` leads.
fn iocaine_lead_over(strategy: Strategy, gestures: u32, seed: u8) -> f64 {
    let mut iocaine = Bot::new(Strategy::Iocaine, Hash([seed; 32]));
    let mut opponent = Bot::new(strategy, Hash([!seed; 32]));
    let rounds = (0..1_000).map(|_| {
        let iocaine_move = iocaine.choose(gestures);
        let opponent_move = opponent.choose(gestures);
        iocaine.observe(opponent_move);
        opponent.observe(iocaine_move);
        (iocaine_move, opponent_move)
    });
    let (Score([won, lost]), _) = play_match(rounds);
    (f64::from(won) - f64::from(lost)) / 1_000.0
}

#[test]
fn iocaine_clearly_beats_each_predictable_strategy() {
    // Chance alone gives a lead with a standard deviation under 0.03.
    for opponent in [Strategy::Constant, Strategy::Frequency, Strategy::Markov] {
        for gestures in [3, 5] {
            for seed in 0..5 {
                let lead = iocaine_lead_over(opponent, gestures, seed);
                assert!(lead > 0.3, "{lead} against {opponent} with {gestures} gestures");
            }
        }
    }
}

/// The standings after one match for each pair of strategies.
fn play_league(strategies: &[Strategy], rounds: u32) -> Vec<PlayerRating> {
    let terms = Terms { rounds, wins: rounds, ..Terms::new(Amount(1)) };
    let names = (0..strategies.len()).map(|index| index.to_string()).collect();
    let mut league = League::new(names, terms, 1, 0).unwrap();
    let run_match = |fixture: &ScheduledMatch| -> Result<_, Box<dyn Error + Send + Sync>> {
        let mut players = Seat::BOTH.map(|seat| {
            BuiltInPlayer::new(strategies[seat.pick(fixture.players)], seat.pick(fixture.seeds))
        });
        Ok(record_match(&terms, |seat, last_round| {
            seat.pick(players.each_mut()).next_action(&terms, last_round)
        }))
    };
    league.play(NonZeroUsize::MIN, run_match, |_| Ok(())).unwrap();
    league.standings()
}

#[test]
fn equal_players_are_seldom_told_apart_and_unequal_ones_are() {
    let equals = play_league(&[Strategy::Random; 20], 20);
    let mut pairs_told_apart = 0;
    for one in &equals {
        for other in &equals {
            if one.player < other.player && !one.is_close_to(other) {
                pairs_told_apart += 1;
            }
        }
    }
    // Of the 190 pairs, one in twenty is expected.
    assert!((1..=25).contains(&pairs_told_apart));

    let unequals = [Strategy::Constant, Strategy::Frequency];
    let [best, worst]: [PlayerRating; 2] = play_league(&unequals, 20).try_into().unwrap();
    assert_eq!(best.player, 1);
    assert!(!best.is_close_to(&worst));

    let [best, worst]: [PlayerRating; 2] = play_league(&unequals, 1).try_into().unwrap();
    assert!(best.is_close_to(&worst), "one round proves nothing");
}

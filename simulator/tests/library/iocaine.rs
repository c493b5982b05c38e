//! The `iocaine` strategy.

use rps_simulator::contract::{Hash, Score, play_match};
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

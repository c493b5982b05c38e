use std::error::Error;
use std::num::NonZeroUsize;

use rps_simulator::Bot;
use rps_simulator::Strategy;
use rps_simulator::contract::{Amount, Hash, Move, Seat, Terms, play_match};
use rps_simulator::league::{BuiltIn, Fixture, League, Rated, referee};

/// The share of 1,000 rounds by which `iocaine` leads.
fn lead_over(opponent: Strategy, gestures: u32, seed: u8) -> f64 {
    let mut bots = [(Strategy::Iocaine, seed), (opponent, !seed)]
        .map(|(how, seed)| Bot::new(how, Hash([seed; 32])));
    let round = |_| {
        let [one, two]: [Move; 2] = bots.each_mut().map(|bot| bot.choose(gestures));
        bots[0].observe(two);
        bots[1].observe(one);
        (one, two)
    };
    let [won, lost] = play_match((0..1_000).map(round)).0.0;
    (f64::from(won) - f64::from(lost)) / 1_000.0
}

#[test]
fn iocaine_clearly_beats_each_strategy_that_has_a_habit() {
    // Chance alone gives a lead with a standard deviation under 0.03.
    for opponent in [Strategy::Constant, Strategy::Frequency, Strategy::Markov] {
        for (gestures, seed) in
            [3, 5].into_iter().flat_map(|gestures| (0..5).map(move |seed| (gestures, seed)))
        {
            let lead = lead_over(opponent, gestures, seed);
            assert!(lead > 0.3, "{lead} against {opponent} with {gestures} gestures");
        }
    }
}

fn league(strategies: &[Strategy], rounds: u32) -> Vec<Rated> {
    let terms = Terms { rounds, wins: rounds, ..Terms::new(Amount(1)) };
    let names = (0..strategies.len()).map(|place| place.to_string()).collect();
    let mut league = League::new(names, terms, 1, 0).unwrap();
    let host = |fixture: &Fixture| {
        let mut seats = Seat::BOTH.map(|seat| {
            BuiltIn::new(strategies[seat.pick(fixture.players)], seat.pick(fixture.seeds))
        });
        Ok::<_, Box<dyn Error + Send + Sync>>(referee(&terms, |seat, last| {
            seat.pick(seats.each_mut()).play(&terms, last)
        }))
    };
    league.play(NonZeroUsize::MIN, host, |_| Ok(())).unwrap();
    league.standings()
}

#[test]
fn equal_players_are_seldom_told_apart_and_unequal_ones_are() {
    let equals = league(&[Strategy::Random; 20], 20);
    let apart = equals
        .iter()
        .flat_map(|a| equals.iter().filter(|b| a.player < b.player && !a.is_close_to(b)));
    // One pair in twenty is expected, of 190.
    assert!((1..=25).contains(&apart.count()));

    let [best, worst] = &league(&[Strategy::Constant, Strategy::Frequency], 20)[..] else {
        panic!()
    };
    assert!(best.player == 1 && !best.is_close_to(worst));
    let [best, worst] = &league(&[Strategy::Constant, Strategy::Frequency], 1)[..] else {
        panic!()
    };
    assert!(best.is_close_to(worst), "one round proves nothing");
}

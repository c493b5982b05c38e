//! The real player and the real remote ledger, against nodes that misbehave, on simulated time.
//!
//! A seed makes a [`Weather`]: which nodes there are, and what goes wrong when. In all weathers no
//! action may take effect twice. In those where enough honest nodes can be reached in time, no move
//! may be shown early and no stake forfeited.

mod chain;
mod failure_plan;
mod games;
mod lies;
mod opponent;
mod planted;
mod routes;
mod single_actions;
mod world;

use std::ops::Range;
use std::time::Duration;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::Arena;
use crate::timer::Timer;
use failure_plan::Weather;

type Dice = ChaCha8Rng;

/// A property that did not hold.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Breach {
    TookEffectTwice(String),
    ShownEarly(String),
    Forfeited(String),
    /// A result that was reported is not what happened, or the player gave up.
    Misjudged(String),
}

fn dice(seed: u64, purpose: u64) -> Dice {
    let mut dice = Dice::seed_from_u64(seed);
    dice.set_stream(purpose);
    dice
}

/// Plays from one seed after another until so many games have ended, and gives the seeds used.
fn play_soundly(games: usize) -> Range<u64> {
    let (mut played, mut seed) = (0, 0);
    while played < games {
        let weather = Weather::bearable(seed);
        played += games::play(&weather, |arena, _| arena)
            .unwrap_or_else(|breach| panic!("seed {seed}: {breach:?}\n{weather:#?}"));
        seed += 1;
        assert!(seed < 20 || played as u64 > seed, "the player hardly plays");
    }
    0..seed
}

fn send_soundly(seeds: Range<u64>) {
    let mut landed = 0;
    for weather in seeds.clone().flat_map(|seed| [Weather::bearable(seed), Weather::foul(seed)]) {
        landed += single_actions::run(&weather, crate::Ledger::send)
            .unwrap_or_else(|breach| panic!("{breach:?}\n{weather:#?}"));
    }
    assert!(landed > seeds.count(), "only {landed} actions landed");
}

#[test]
fn a_player_loses_a_stake_only_by_losing_the_game() {
    play_soundly(300);
}

#[test]
fn no_action_takes_effect_twice() {
    send_soundly(0..100);
}

#[test]
#[ignore = "it takes minutes"]
fn ten_thousand_games() {
    let seeds = play_soundly(10_000);
    println!("10,000 games from {} seeds", seeds.end);
    send_soundly(seeds);
}

#[test]
fn a_seed_always_gives_the_same_games() {
    let outcomes = || {
        Vec::from_iter((0..8).map(|seed| games::play(&Weather::bearable(seed), |arena, _| arena)))
    };
    assert_eq!(outcomes(), outcomes());
}

#[test]
fn a_node_that_claims_to_be_ahead_cannot_make_a_player_spin() {
    let process = world::Process::first(&Weather::perfect(4));
    let ledger = process.connect();
    // Every node is above height 0, so each wait ends with the first reply.
    (0..5).for_each(|_| ledger.await_block(0).unwrap());
    assert!(process.now() >= Duration::from_secs(1));
}

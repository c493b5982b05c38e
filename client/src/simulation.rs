//! Tests of the real player and remote ledger against nodes that misbehave, on simulated time.
//!
//! A seed makes a [`FailurePlan`]: which nodes there are, and what goes wrong when. Under every
//! plan no action may take effect twice. Under those where enough honest nodes can be reached in
//! time, no move may be revealed early and no stake forfeited.
//!
//! This file holds the tests. `games` runs a player under one plan, `properties` checks that run,
//! and `transcript` records it. `single_actions` sends actions one at a time, as commands do.
//! `planted` shows that these checks catch real bugs. The client's transport and timer are a
//! `process`, which lives in a `world` that follows a `failure_plan`. The world holds the true
//! `chain` and the `opponent`, and answers requests with `routes` or with `lies`.

mod chain;
mod failure_plan;
mod games;
mod lies;
mod opponent;
mod planted;
mod process;
mod properties;
mod routes;
mod single_actions;
mod transcript;
mod world;

use std::ops::Range;
use std::time::Duration;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::timer::Timer;
use crate::{Arena, Ledger};
use failure_plan::FailurePlan;
use process::ClientProcess;
use transcript::RunTranscript;

/// A property that did not hold, with the details.
#[derive(Clone, Debug, PartialEq, Eq)]
enum ClientViolation {
    TookEffectTwice(String),
    RevealedEarly(String),
    Forfeited(String),
    /// A result that was reported is not what happened, or the player gave up.
    WrongResult(String),
}

/// Each user of randomness has its own stream, so that its draws do not shift those of the others.
enum RngStream {
    TolerablePlan,
    SeverePlan,
    Opponent,
    Network,
    Seek,
    /// The chooser of the process that is killed at this time.
    Chooser {
        killed_at: Duration,
    },
}

impl RngStream {
    fn rng(self, seed: u64) -> ChaCha8Rng {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(match self {
            Self::TolerablePlan => 0,
            Self::SeverePlan => 1,
            Self::Opponent => 2,
            Self::Network => 3,
            Self::Seek => 4,
            Self::Chooser { killed_at } => 10 + killed_at.as_secs(),
        });
        rng
    }
}

/// Plays under the seed's tolerable plan, and panics if a property does not hold.
fn play_seed(seed: u64) -> RunTranscript {
    let plan = FailurePlan::tolerable(seed);
    games::play(&plan, |arena, _| arena)
        .unwrap_or_else(|violation| panic!("seed {seed}: {violation:?}\n{plan:#?}"))
}

/// Plays one seed after another until `game_count` games have ended, and gives the seeds used.
fn check_games(game_count: usize) -> Range<u64> {
    let mut played = 0;
    let mut seed = 0;
    while played < game_count {
        played += play_seed(seed).finished_games.len();
        seed += 1;
        assert!(seed < 20 || played as u64 > seed, "the player hardly plays");
    }
    0..seed
}

fn check_single_actions(seeds: Range<u64>) {
    let mut landed = 0;
    for seed in seeds.clone() {
        for plan in [FailurePlan::tolerable(seed), FailurePlan::severe(seed)] {
            landed += single_actions::run(&plan, Ledger::send)
                .unwrap_or_else(|violation| panic!("{violation:?}\n{plan:#?}"));
        }
    }
    assert!(landed > seeds.count(), "only {landed} actions landed");
}

#[test]
fn a_player_loses_a_stake_only_by_losing_the_game() {
    check_games(300);
}

#[test]
fn no_action_takes_effect_twice() {
    check_single_actions(0..100);
}

#[test]
#[ignore = "it takes minutes"]
fn ten_thousand_games() {
    let seeds = check_games(10_000);
    println!("10,000 games from {} seeds", seeds.end);
    check_single_actions(seeds);
}

#[test]
fn a_seed_always_gives_the_same_games() {
    let mut earlier: Vec<RunTranscript> = Vec::new();
    for seed in 0..8 {
        let transcript = play_seed(seed);
        transcript.assert_same_as(&play_seed(seed), seed);
        let repeats_earlier = earlier.iter().any(|other| other.landed == transcript.landed);
        assert!(!repeats_earlier, "seed {seed} gives the same transactions as an earlier seed");
        earlier.push(transcript);
    }
    assert!(earlier.iter().any(|transcript| !transcript.finished_games.is_empty()));
}

#[test]
fn a_node_that_claims_to_be_ahead_cannot_make_a_player_spin() {
    let process = ClientProcess::in_new_world(&FailurePlan::healthy(4));
    let ledger = process.connect();
    // Every node is above height 0, so each wait ends with the first response.
    for _ in 0..5 {
        ledger.await_block(0).unwrap();
    }
    assert!(process.now() >= Duration::from_secs(1));
}

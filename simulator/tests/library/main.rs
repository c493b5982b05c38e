//! The simulator through its public interface. Property tests are seeded, so a run is repeatable.
#![cfg(test)]

mod iocaine;
mod ledger;
mod logs;
mod proof;
mod scenarios;
mod targets;
mod tournaments;
mod transactions;
mod values;

use proptest::test_runner::{Config, RngSeed};
use rps_simulator::contract::{Amount, GameId, Terms};
use rps_simulator::log::{Format, LogError, Replay, ReplayOptions};
use rps_simulator::{Head, Key, Simulator};

const GAME: GameId = GameId(1);
const TERMS: Terms = Terms::new(Amount(100));
const FORMATS: [Format; 2] = [Format::Binary, Format::JsonLines];

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A ledger on which Alice and Bob hold 1,000 units each.
fn table() -> (Simulator, Key, Key) {
    let (alice, bob) = (Key::named("alice"), Key::named("bob"));
    (Simulator::new([(&alice, Amount(1_000)), (&bob, Amount(1_000))]).unwrap(), alice, bob)
}

fn export(ledger: &Simulator, format: Format) -> Vec<u8> {
    let mut log = Vec::new();
    ledger.export(&mut log, format).unwrap();
    log
}

fn replay_with(log: impl std::io::Read, options: ReplayOptions) -> Result<Head, LogError> {
    let mut replay = Replay::new(log, options)?;
    while replay.next_block()?.is_some() {}
    Ok(replay.head())
}

fn replay(log: &[u8]) -> Result<Head, LogError> {
    replay_with(log, ReplayOptions::default())
}

//! Strategies and tournaments.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use rps_contract::{Hash, Move, Terms};
use rps_simulator::tournament::{Standing, Tally, Tournament, TournamentError, TournamentOptions};
use rps_simulator::values::ValueError;
use rps_simulator::{Block, Bot, Genesis, Head, SimulatorError, Strategy};
use serde::Serialize;

implements!(Standing: Clone + Debug + Eq + Send + Sync);
fields! { Standing {
    strategy: Strategy,
    net: i128,
    against: Vec<Tally>,
    history: Vec<(u64, i128)>,
} }

implements!(Tally: Copy + Debug + Default + Eq + Send + Sync + Serialize);
fields! { Tally { wins: u64, losses: u64, draws: u64 } }

implements!(TournamentOptions: Clone + Debug + Send + Sync);
fields! { TournamentOptions {
    games: u64,
    players: Option<usize>,
    seed: u64,
    strategies: Vec<Strategy>,
    terms: Terms,
} }
const _: fn(u64) -> TournamentOptions = TournamentOptions::new;

implements!(TournamentError: Clone + Eq + std::error::Error + Send + Sync + From<SimulatorError>);
const _: fn(&'static str) -> TournamentError = TournamentError::OutOfRange;
const _: fn(SimulatorError) -> TournamentError = TournamentError::Ledger;

implements!(Tournament: Send + Sync);
const _: fn(&TournamentOptions) -> Result<Tournament, TournamentError> = Tournament::new;
const _: fn(&mut Tournament) -> Result<Vec<Block>, TournamentError> = Tournament::next_blocks;
const _: fn(&Tournament) -> &Genesis = Tournament::genesis;
const _: fn(&Tournament) -> Head = Tournament::head;
const _: fn(&Tournament) -> u64 = Tournament::games_finished;
const _: fn(&Tournament) -> &[Standing] = Tournament::standings;

implements!(Bot: Clone + Debug + Send + Sync);
const _: fn(Strategy, Hash) -> Bot = Bot::new;
const _: fn(&mut Bot, Move) = Bot::observe;
const _: fn(&mut Bot, u32) -> Move = Bot::choose;

implements!(Strategy: Copy + Debug + Display + Eq + Send + Sync + Serialize);
implements!(Strategy: FromStr<Err = ValueError>);
const _: [Strategy; 7] = [
    Strategy::Random,
    Strategy::Constant,
    Strategy::Frequency,
    Strategy::Markov,
    Strategy::NeverCommits,
    Strategy::Withholds,
    Strategy::Copies,
];
const _: &[Strategy] = Strategy::ALL;
const _: fn(Strategy) -> bool = Strategy::plays_fair;

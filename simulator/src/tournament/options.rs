//! The options of a tournament, and their defaults.

use rps_contract::{Amount, Terms};

use crate::Strategy;

/// Do not add new strategies here: the same seed would then give a different log.
const DEFAULT_STRATEGIES: [Strategy; 7] = [
    Strategy::Random,
    Strategy::Constant,
    Strategy::Frequency,
    Strategy::Markov,
    Strategy::NeverCommits,
    Strategy::Withholds,
    Strategy::Copies,
];

/// The size, strategies and terms of a tournament.
#[derive(Clone, Debug)]
pub struct TournamentOptions {
    /// How many games: at most 10,000,000.
    pub games: u64,
    /// How many players, from 2 to 250,000. By default, two for each strategy.
    pub players: Option<usize>,
    /// Decides the pairings, the pauses and the moves.
    pub seed: u64,
    /// Assigned to the players in turn. By default, all but [`Strategy::Iocaine`].
    pub strategies: Vec<Strategy>,
    /// The terms of every game. By default one round for 1 RPS, with a bond of 0.25 RPS.
    pub terms: Terms,
}

impl TournamentOptions {
    /// This many games, with the default of every other option.
    pub fn new(games: u64) -> Self {
        let terms = Terms { bond: Amount(25_000_000), ..Terms::new(Amount::coins(1)) };
        Self { games, players: None, seed: 0, strategies: DEFAULT_STRATEGIES.into(), terms }
    }
}

//! Many interleaved, signed games between strategies. The same seed gives the same bytes.
//!
//! ```
//! use rps_simulator::Strategy;
//! use rps_simulator::tournament::{Tournament, TournamentOptions};
//!
//! let mut options = TournamentOptions::new(100);
//! options.strategies = vec![Strategy::Constant, Strategy::Frequency];
//! let mut tournament = Tournament::new(&options)?;
//! while !tournament.next_blocks()?.is_empty() {}
//! let standings = tournament.standings();
//! assert!(standings[1].net > 0 && standings[0].net == -standings[1].net);
//! # Ok::<(), rps_simulator::tournament::TournamentError>(())
//! ```

mod planner;
mod standings;

use rps_contract::{Amount, Terms};

use crate::planned::{Chain, TURNS_AT_ONCE};
use crate::{Block, Genesis, Head, SimulatorError, Strategy};
use planner::Planner;
pub use standings::Standing;

const MAX_GAMES: u64 = 10_000_000;
/// Fixed, whatever strategies are added, so that a seed goes on giving the same log.
const DEFAULT_STRATEGIES: [Strategy; 7] = [
    Strategy::Random,
    Strategy::Constant,
    Strategy::Frequency,
    Strategy::Markov,
    Strategy::NeverCommits,
    Strategy::Withholds,
    Strategy::Copies,
];

/// Who plays what.
#[derive(Clone, Debug)]
pub struct TournamentOptions {
    /// How many games: at most 10,000,000.
    pub games: u64,
    /// How many players, from 2 to 250,000. By default, two for each strategy.
    pub players: Option<usize>,
    /// Decides the pairings, the pauses and the moves.
    pub seed: u64,
    /// Dealt out to the players in turn. By default, all but [`Strategy::Iocaine`].
    pub strategies: Vec<Strategy>,
    /// The terms of every game. By default one round for 1 RPS, with a bond of 0.25 RPS.
    pub terms: Terms,
}

impl TournamentOptions {
    /// So many games, with every default.
    pub fn new(games: u64) -> Self {
        let terms = Terms { bond: Amount(25_000_000), ..Terms::new(Amount::coins(1)) };
        Self { games, players: None, seed: 0, strategies: DEFAULT_STRATEGIES.into(), terms }
    }
}

/// Why a tournament cannot be played.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TournamentError {
    /// An option is past its limit.
    #[error("{0}")]
    OutOfRange(&'static str),
    /// The ledger refused the terms or the balances.
    #[error(transparent)]
    Ledger(#[from] SimulatorError),
}

/// A tournament under way.
pub struct Tournament {
    /// Runs ahead of the chain, on a state of its own.
    planner: Planner,
    chain: Chain,
}

impl Tournament {
    /// Deals out the strategies, and gives each player enough for all of their games.
    pub fn new(options: &TournamentOptions) -> Result<Self, TournamentError> {
        let players = options.players.unwrap_or(2 * options.strategies.len());
        let limits = [
            (options.games <= MAX_GAMES, "a tournament has at most 10,000,000 games"),
            (!options.strategies.is_empty(), "a tournament needs a strategy"),
            (
                (2..=Genesis::MAX_ACCOUNTS).contains(&players),
                "a tournament has 2 to 250,000 players",
            ),
        ];
        if let Some((_, limit)) = limits.into_iter().find(|(holds, _)| !holds) {
            return Err(TournamentError::OutOfRange(limit));
        }
        let planner = Planner::new(options, players)?;
        Ok(Self { chain: Chain::new(&planner.genesis), planner })
    }

    /// Plays on, and returns some thousands of transactions in blocks. None is the end.
    pub fn next_blocks(&mut self) -> Result<Vec<Block>, TournamentError> {
        let (mut planned, mut count) = (Vec::new(), 0);
        while count < TURNS_AT_ONCE
            && let Some(block) = self.planner.next_block()?
        {
            count += block.turns.len();
            planned.push(block);
        }
        Ok(self.chain.append(&self.planner.keys, &planned)?)
    }

    /// The ledger's genesis.
    pub fn genesis(&self) -> &Genesis {
        &self.planner.genesis
    }

    /// The head after the blocks returned so far.
    pub fn head(&self) -> Head {
        self.chain.head
    }

    /// How many games have ended.
    pub fn games_finished(&self) -> u64 {
        self.planner.standings.finished
    }

    /// How each strategy has done, in the order in which they were first given.
    pub fn standings(&self) -> &[Standing] {
        &self.planner.standings.rows
    }
}

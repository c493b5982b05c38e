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
//!
//! `options` holds what the caller chooses, `planner` decides what every player does in each block,
//! and `standings` adds up the results.

mod options;
mod planner;
mod standings;

use crate::planned::{BlockProducer, TRANSACTIONS_TO_PLAN};
use crate::{Block, Genesis, Head, SimulatorError};
pub use options::TournamentOptions;
use planner::Planner;
pub use standings::StrategyStanding;

const MAX_GAMES: u64 = 10_000_000;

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

/// A tournament in progress.
pub struct Tournament {
    /// Runs ahead of the producer, on a state of its own.
    planner: Planner,
    producer: BlockProducer,
}

impl Tournament {
    /// Assigns the strategies, and gives each player enough coins for all of their games.
    pub fn new(options: &TournamentOptions) -> Result<Self, TournamentError> {
        let player_count = options.players.unwrap_or(2 * options.strategies.len());
        if options.games > MAX_GAMES {
            return Err(TournamentError::OutOfRange("a tournament has at most 10,000,000 games"));
        }
        if options.strategies.is_empty() {
            return Err(TournamentError::OutOfRange("a tournament needs a strategy"));
        }
        if !(2..=Genesis::MAX_ACCOUNTS).contains(&player_count) {
            return Err(TournamentError::OutOfRange("a tournament has 2 to 250,000 players"));
        }
        let planner = Planner::new(options, player_count)?;
        let producer = BlockProducer::new(&planner.genesis);
        Ok(Self { planner, producer })
    }

    /// Plays on, and returns blocks with some thousands of transactions in all. The list is empty
    /// once the tournament is over.
    pub fn next_blocks(&mut self) -> Result<Vec<Block>, TournamentError> {
        let mut planned = Vec::new();
        let mut transaction_count = 0;
        while transaction_count < TRANSACTIONS_TO_PLAN
            && let Some(block) = self.planner.next_block()?
        {
            transaction_count += block.transactions.len();
            planned.push(block);
        }
        Ok(self.producer.produce(&self.planner.keys, &planned)?)
    }

    /// The ledger's genesis.
    pub fn genesis(&self) -> &Genesis {
        &self.planner.genesis
    }

    /// The head after the blocks returned so far.
    pub fn head(&self) -> Head {
        self.producer.head
    }

    /// How many games have ended.
    pub fn games_finished(&self) -> u64 {
        self.planner.standings.games_finished
    }

    /// How each strategy has done, in the order in which they were first given.
    pub fn standings(&self) -> &[StrategyStanding] {
        &self.planner.standings.rows
    }
}

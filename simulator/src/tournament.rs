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

use rayon::prelude::*;
use rps_contract::{Amount, Context, Terms};

use crate::verify::BATCH_SIZE;
use crate::{Block, Genesis, Head, PendingBlock, SimulatorError, State, Strategy, Verified};
use planner::{PlannedBlock, Planner};
pub use standings::{Standing, Tally};

const MAX_GAMES: u64 = 10_000_000;

/// Who plays what.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TournamentOptions {
    /// How many games: at most 10,000,000.
    pub games: u64,
    /// How many players, from 2 to 250,000. By default, two for each strategy.
    pub players: Option<usize>,
    /// Decides the pairings, the pauses and the moves.
    pub seed: u64,
    /// Dealt out to the players in turn. By default, all of them.
    pub strategies: Vec<Strategy>,
    /// The terms of every game. By default one round for 1 RPS, with a bond of 0.25 RPS.
    pub terms: Terms,
}

impl TournamentOptions {
    /// So many games, with every default.
    pub fn new(games: u64) -> Self {
        let terms = Terms { bond: Amount(25_000_000), ..Terms::new(Amount::coins(1)) };
        Self { games, players: None, seed: 0, strategies: Strategy::ALL.to_vec(), terms }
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
    /// Runs ahead without signatures, so that many blocks can be signed and checked at once.
    planner: Planner,
    head: Head,
    state: State,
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
        Ok(Self { head: planner.genesis.head(), state: State::new(&planner.genesis), planner })
    }

    /// Plays on, and returns some thousands of transactions in blocks. None is the end.
    pub fn next_blocks(&mut self) -> Result<Vec<Block>, TournamentError> {
        let (mut planned, mut count) = (Vec::new(), 0);
        while count < 2 * BATCH_SIZE
            && let Some(block) = self.planner.next_block()?
        {
            count += block.turns.len();
            planned.push(block);
        }
        let mut verdicts = Verified::all(self.sign(&planned)).into_iter();
        let sealed = planned.iter().map(|block| {
            let mut pending = PendingBlock::new(self.head, block.time_ms)?;
            for verdict in verdicts.by_ref().take(block.turns.len()) {
                pending.push(&self.state, verdict?)?;
            }
            let sealed = pending.seal();
            self.state.commit(&sealed.writes);
            self.head = sealed.head;
            Ok(sealed.block)
        });
        Ok(sealed.collect::<Result<_, SimulatorError>>()?)
    }

    fn sign(&self, planned: &[PlannedBlock]) -> Vec<rps_contract::SignedTransaction> {
        let (chain_id, keys) = (self.head.chain_id, &self.planner.keys);
        let signed = planned.par_iter().flat_map(|block| {
            let context = Context { chain_id, now_ms: block.time_ms };
            let turns = block.turns.par_iter();
            turns.map(move |turn| {
                keys[turn.player].authorize(&context, turn.nonce, turn.action.clone())
            })
        });
        signed.collect()
    }

    /// The ledger's genesis.
    pub fn genesis(&self) -> &Genesis {
        &self.planner.genesis
    }

    /// The head after the blocks returned so far.
    pub fn head(&self) -> Head {
        self.head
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

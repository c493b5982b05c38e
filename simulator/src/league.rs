//! A round robin of named players, as signed matches on one ledger.
//!
//! Matches are played on many threads and written to the ledger in the order of the schedule, so
//! the log does not depend on which one ends first.
//!
//! `schedule` lists the matches, and `parallel` runs them on threads. `transcript` plays one match
//! as a list of moves, which `match_writer` turns into transactions. `standings` reads the finished
//! ledger: `result` scores each match, and `ratings` rates the players. `wording` puts the
//! standings into words.

mod match_writer;
mod parallel;
mod ratings;
mod result;
mod schedule;
mod standings;
mod transcript;
pub mod wording;

use std::io;
use std::num::NonZeroUsize;

use rayon::ThreadPoolBuilder;
use rps_contract::{Amount, Hash, Terms};

use crate::planned::{BlockProducer, PlannedBlock, TRANSACTIONS_TO_PLAN};
use crate::{Block, Genesis, GenesisError, Head, Key, SimulatorError};
use match_writer::MatchWriter;
pub use ratings::{HeadToHead, PlayerRating};
pub use schedule::{ScheduledMatch, default_matches_per_pair, pair_count};
pub use standings::{Forfeit, Standings, StandingsError};
pub use transcript::{BuiltInPlayer, MatchTranscript, RoundAction, record_match};

/// The most players in a league, whose table grows with their square.
pub const MAX_PLAYERS: usize = 500;

/// The key of the player called `name`. Anyone can derive it, so it identifies the name, and proves
/// nothing about who signed.
pub fn player_key(name: &str) -> Key {
    Key::named(name)
}

/// A league, and its ledger.
pub struct League {
    names: Vec<String>,
    /// The key of each name, in the same order.
    keys: Vec<Key>,
    terms: Terms,
    matches_per_pair: u32,
    genesis: Genesis,
    producer: BlockProducer,
}

impl League {
    /// Gives each player enough coins to lose every match.
    pub fn new(
        names: Vec<String>,
        terms: Terms,
        matches_per_pair: u32,
        seed: u64,
    ) -> Result<Self, SimulatorError> {
        let keys: Vec<Key> = names.iter().map(|name| player_key(name)).collect();
        let matches_per_player = names.len().saturating_sub(1) as u64 * u64::from(matches_per_pair);
        let stake = terms.stake().ok_or(GenesisError::SupplyOverflow)?;
        let balance =
            stake.0.checked_mul(matches_per_player).ok_or(GenesisError::SupplyOverflow)?;
        let seed = Hash::of(&[b"rps/league/v1", &seed.to_le_bytes()]);
        let genesis = Genesis::new(seed, keys.iter().map(|key| (key.address(), Amount(balance))))?;
        let producer = BlockProducer::new(&genesis);
        Ok(Self { names, keys, terms, matches_per_pair, genesis, producer })
    }

    /// The ledger's genesis.
    pub fn genesis(&self) -> &Genesis {
        &self.genesis
    }

    /// The head after the blocks so far.
    pub fn head(&self) -> Head {
        self.producer.head
    }

    /// The standings, once every match has been played.
    pub fn standings(&self) -> Result<Standings, StandingsError> {
        Standings::of(&self.genesis, &self.producer.state)
    }

    /// Calls `play_match` for every match, `threads` at a time, and `on_block` with each block.
    pub fn play<E: From<SimulatorError> + From<io::Error> + Send>(
        &mut self,
        threads: NonZeroUsize,
        play_match: impl Fn(&ScheduledMatch) -> Result<MatchTranscript, E> + Sync,
        mut on_block: impl FnMut(&Block) -> Result<(), E>,
    ) -> Result<(), E> {
        let signing_pool = ThreadPoolBuilder::new()
            .num_threads(threads.get())
            .build()
            .map_err(io::Error::other)?;
        let mut append_blocks = |planned: Vec<PlannedBlock>| -> Result<(), E> {
            let blocks = signing_pool.install(|| self.producer.produce(&self.keys, &planned))?;
            for block in &blocks {
                on_block(block)?;
            }
            Ok(())
        };

        let mut writer = MatchWriter::new(self.genesis.chain_id(), &self.keys, self.terms);
        writer.write_names(&self.names);
        // Bad terms are refused here, before anyone plays.
        append_blocks(writer.take_blocks())?;

        parallel::map_in_order(
            schedule::round_robin(&self.names, self.matches_per_pair, self.genesis.seed()),
            threads,
            |fixture| (fixture, play_match(&fixture)),
            |(fixture, transcript)| -> Result<(), E> {
                writer.write_match(&fixture, &transcript?);
                if writer.transaction_count() >= TRANSACTIONS_TO_PLAN {
                    append_blocks(writer.take_blocks())?;
                }
                Ok(())
            },
        )?;
        append_blocks(writer.take_blocks())
    }
}

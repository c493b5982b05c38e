//! Every pair of some named players, as signed matches on one ledger. Only `rps league` uses this.
//!
//! Matches are played on many threads and entered in the order of the schedule, so the log does not
//! depend on which one ends first.

mod match_writer;
mod ratings;
mod transcript;

use std::num::NonZeroUsize;
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

use rps_contract::{Amount, GameId, Hash, Terms};

use crate::planned::{Chain, TURNS_AT_ONCE};
use crate::{Block, Genesis, GenesisError, Head, Key, SimulatorError};
use match_writer::Scribe;
pub use ratings::{Meeting, Rated};
pub use transcript::{BuiltIn, Play, Transcript, referee};

/// How many matches may be over, and wait for an earlier one that is slow.
const MOST_WAITING: usize = 1_024;

/// The key that plays under `name`. Anyone can derive it, so it vouches for a name and nothing else.
pub fn key(name: &str) -> Key {
    Key::named(name)
}

/// One match of the schedule.
#[derive(Clone, Copy, Debug)]
pub struct Fixture {
    /// Its number on the ledger.
    pub game: GameId,
    /// Who sits in each seat, as a place among the league's names.
    pub players: [usize; 2],
    /// For each seat's randomness. Other players coming or going do not change it.
    pub seeds: [Hash; 2],
}

/// A league, and its ledger.
pub struct League {
    names: Vec<String>,
    keys: Vec<Key>,
    terms: Terms,
    repeats: u32,
    genesis: Genesis,
    chain: Chain,
}

impl League {
    /// Gives each player enough to lose every match.
    pub fn new(
        names: Vec<String>,
        terms: Terms,
        repeats: u32,
        seed: u64,
    ) -> Result<Self, SimulatorError> {
        let keys = Vec::from_iter(names.iter().map(|name| key(name)));
        let matches = names.len().saturating_sub(1) as u64 * u64::from(repeats);
        let purse = terms.stake().and_then(|stake| stake.0.checked_mul(matches));
        let purse = Amount(purse.ok_or(GenesisError::SupplyOverflow)?);
        let seed = Hash::of(&[b"rps/league/v1", &seed.to_le_bytes()]);
        let genesis = Genesis::new(seed, keys.iter().map(|key| (key.address(), purse)))?;
        Ok(Self { names, keys, terms, repeats, chain: Chain::new(&genesis), genesis })
    }

    /// The ledger's genesis.
    pub fn genesis(&self) -> &Genesis {
        &self.genesis
    }

    /// The head after the blocks so far.
    pub fn head(&self) -> Head {
        self.chain.head
    }

    /// The players, the best first, rated by what the ledger says of their matches.
    pub fn standings(&self) -> Vec<Rated> {
        ratings::rate(&self.keys, self.chain.state.games().map(|(_, game)| game))
    }

    /// Has `host` hold every match, `threads` at a time, and hands each block to `keep`.
    pub fn play<E: From<SimulatorError> + From<std::io::Error> + Send>(
        &mut self,
        threads: NonZeroUsize,
        host: impl Fn(&Fixture) -> Result<Transcript, E> + Sync,
        mut keep: impl FnMut(&Block) -> Result<(), E>,
    ) -> Result<(), E> {
        let signers = rayon::ThreadPoolBuilder::new().num_threads(threads.get()).build();
        let signers = signers.map_err(std::io::Error::other)?;
        let Self { names, keys, terms, repeats, genesis, chain } = self;
        let mut append = |scribe: &mut Scribe<'_>| {
            let planned = scribe.take();
            signers.install(|| chain.append(keys, &planned))?.iter().try_for_each(&mut keep)
        };
        let mut scribe = Scribe::new(genesis.chain_id(), keys, *terms);
        scribe.open_rooms(names);
        // Bad terms are refused here, before anyone plays.
        append(&mut scribe)?;
        let fixtures = schedule(names, *repeats, genesis.seed());
        in_order(
            fixtures,
            threads,
            |fixture| (fixture, host(&fixture)),
            |(fixture, transcript)| {
                scribe.enter(&fixture, &transcript?);
                if scribe.turns() >= TURNS_AT_ONCE { append(&mut scribe) } else { Ok(()) }
            },
        )?;
        append(&mut scribe)
    }
}

fn schedule(names: &[String], repeats: u32, seed: Hash) -> impl Iterator<Item = Fixture> + Send {
    let count = names.len();
    let pairs = move || (0..count).flat_map(move |one| (one + 1..count).map(move |two| [one, two]));
    let matches = (0..repeats).flat_map(move |repeat| pairs().map(move |pair| (repeat, pair)));
    (1..).zip(matches).map(move |(game, (repeat, [one, two]))| {
        let seeds = [[one, two], [two, one]].map(|pair| {
            let [own, other] = pair.map(|player| names[player].as_bytes());
            Hash::of(&[&seed.0, &repeat.to_le_bytes(), own, b"\n", other])
        });
        Fixture { game: GameId(game), players: [one, two], seeds }
    })
}

/// Does `work` on many threads, and gives its results to `take` in the order of the jobs.
fn in_order<J, T: Send, E: From<std::io::Error>>(
    jobs: impl Iterator<Item = J> + Send,
    threads: NonZeroUsize,
    work: impl Fn(J) -> T + Sync,
    take: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let (jobs, work) = (&Mutex::new(jobs), &work);
    thread::scope(|scope| {
        let (queue, promises) = mpsc::sync_channel(MOST_WAITING);
        for _ in 0..threads.get() {
            let queue = queue.clone();
            // A job joins the queue under the lock that hands it out, which keeps the order.
            let next = move || {
                let mut jobs = jobs.lock().unwrap_or_else(PoisonError::into_inner);
                let (job, (result, promise)) = (jobs.next()?, mpsc::sync_channel(1));
                queue.send(promise).ok().map(|()| (job, result))
            };
            thread::Builder::new().spawn_scoped(scope, || {
                std::iter::from_fn(next).for_each(|(job, result)| _ = result.send(work(job)));
            })?;
        }
        drop(queue);
        promises.into_iter().flat_map(|promise| promise.recv()).try_for_each(take)
    })
}

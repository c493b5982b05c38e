//! Seats, history and the leaderboard: indexes built from events, outside the state hash.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

use rps_client::Error;
use rps_contract::{Address, Amount, Event, Game, GameId, Outcome, Seat, Store, Write};
use rps_simulator::{Receipt, winnings};

use super::Database;
use super::database::Decimal;
use rps_client::reports::Gain;

/// Indexes one block, before its writes are kept.
pub(super) struct Indexer<'a> {
    db: &'a Database,
    /// The games that the block touched, as it leaves them.
    games: HashMap<GameId, &'a Game>,
    /// Each balance so far in the block.
    balances: HashMap<Address, Amount>,
}

/// What some finished games add to one player's standing.
#[derive(Clone, Copy, Default)]
pub(super) struct Results {
    wins: u64,
    losses: u64,
    draws: u64,
    net: i128,
}

impl Results {
    pub(super) fn add(&mut self, more: Self) {
        self.wins += more.wins;
        self.losses += more.losses;
        self.draws += more.draws;
        self.net = self.net.saturating_add(more.net);
    }
}

impl<'a> Indexer<'a> {
    pub(super) fn new(db: &'a Database, writes: &'a [Write]) -> Self {
        let games = writes.iter().filter_map(|write| match write {
            Write::Game(id, game) => Some((*id, &**game)),
            _ => None,
        });
        Self { db, games: games.collect(), balances: HashMap::new() }
    }

    pub(super) fn add(&mut self, tx_id: i64, nonce: u64, receipt: &Receipt) -> Result<(), Error> {
        let (db, game) = (self.db, |id| self.games.get(&id).copied());
        for event in &receipt.events {
            match *event {
                Event::Staked { game, player, .. } => {
                    db.execute("INSERT INTO seats VALUES (?, ?)", (player.0, game.0))?;
                    db.execute("INSERT INTO live_seats VALUES (?, ?)", (player.0, game.0))?;
                }
                Event::GameEnded { game: id, .. } => {
                    let sql = "DELETE FROM live_seats WHERE address = ? AND game = ?";
                    players(game(id).ok_or_else(mismatch)?)
                        .try_for_each(|player| db.execute(sql, (player.0, id.0)))?;
                }
                _ => {}
            }
        }
        results(receipt, game)?
            .into_iter()
            .try_for_each(|(player, more)| db.add_results(player, more))?;
        touched(receipt, game)?.into_iter().try_for_each(|(address, gain)| {
            add_history(
                db,
                &mut self.balances,
                address,
                tx_id,
                (address == receipt.sender).then_some(nonce),
                gain,
            )
        })
    }
}

pub(super) fn players(game: &Game) -> impl Iterator<Item = Address> {
    Seat::BOTH.into_iter().filter_map(|seat| game.player(seat))
}

/// The game that a transaction ended, with its outcome and winner.
type Ending<'a> = (&'a Game, Outcome, Option<Address>);

fn ending<'a>(
    receipt: &Receipt,
    find: impl Fn(GameId) -> Option<&'a Game>,
) -> Result<Option<Ending<'a>>, Error> {
    let ended = receipt.events.iter().find_map(|event| match *event {
        Event::GameEnded { game, outcome, winner } => {
            Some(find(game).map(|game| (game, outcome, winner)).ok_or_else(mismatch))
        }
        _ => None,
    });
    ended.transpose()
}

/// Whose history a transaction belongs to, with what it did to each balance.
pub(super) fn touched<'a>(
    receipt: &Receipt,
    find: impl Fn(GameId) -> Option<&'a Game>,
) -> Result<BTreeMap<Address, Gain>, Error> {
    let mut touched = Gain::by_account(&receipt.events);
    for address in ending(receipt, find)?
        .into_iter()
        .flat_map(|(game, ..)| players(game))
        .chain([receipt.sender])
    {
        touched.entry(address).or_default();
    }
    Ok(touched)
}

/// What a transaction adds to the leaderboard.
pub(super) fn results<'a>(
    receipt: &Receipt,
    find: impl Fn(GameId) -> Option<&'a Game>,
) -> Result<Vec<(Address, Results)>, Error> {
    let played = ending(receipt, find)?.filter(|&(_, outcome, _)| outcome != Outcome::Cancelled);
    let Some((game, _, winner)) = played else { return Ok(Vec::new()) };
    let result = |player| {
        let (won, drew, net) = (
            winner == Some(player),
            winner.is_none(),
            winnings(&receipt.events, player, &game.terms),
        );
        (
            player,
            Results { wins: won.into(), losses: (!won && !drew).into(), draws: drew.into(), net },
        )
    };
    Ok(players(game).map(result).collect())
}

/// `balances` runs ahead of the database's own.
pub(super) fn add_history(
    db: &Database,
    balances: &mut HashMap<Address, Amount>,
    address: Address,
    tx_id: i64,
    nonce: Option<u64>,
    gain: Gain,
) -> Result<(), Error> {
    let balance = match balances.entry(address) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(unknown) => unknown.insert(db.account(&address)?.balance),
    };
    balance.0 = u64::try_from(i128::from(balance.0) + gain.0).map_err(|_| mismatch())?;
    db.execute(
        "INSERT INTO history VALUES (?, ?, ?, ?)",
        (address.0, tx_id, Decimal(*balance), nonce),
    )
}

impl Database {
    pub(super) fn add_results(&self, player: Address, more: Results) -> Result<(), Error> {
        let before =
            self.row("SELECT net FROM standings WHERE address = ?", [player.0], |row| {
                row.get::<_, i128>(0)
            })?;
        self.execute(
            "INSERT INTO standings VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT DO UPDATE SET wins = wins + ?2, losses = losses + ?3, draws = draws + ?4, net = ?5",
            (player.0, more.wins, more.losses, more.draws, before.unwrap_or(0).saturating_add(more.net)),
        )
    }
}

fn mismatch() -> Error {
    Error::storage("a block's events do not match its writes")
}

//! Seats, history and the leaderboard: indexes built from events, outside the state hash.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use rps_contract::{Address, Amount, Event, Game, GameId, Outcome, Seat, Store, Write};
use rps_simulator::{Receipt, winnings};

use super::Database;
use super::database::Decimal;
use crate::Error;
use crate::reports::Gain;

/// Indexes one block, before its writes are kept.
pub(super) struct Indexer<'a> {
    db: &'a Database,
    /// The games that the block touched, as it leaves them.
    games: HashMap<GameId, &'a Game>,
    /// Each balance so far in the block.
    balances: HashMap<Address, Amount>,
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
        let mut touched = Gain::by_account(&receipt.events);
        touched.entry(receipt.sender).or_default();
        for event in &receipt.events {
            match *event {
                Event::Staked { game, player, .. } => {
                    self.db.execute("INSERT INTO seats VALUES (?, ?)", (player.0, game.0))?;
                    self.db.execute("INSERT INTO live_seats VALUES (?, ?)", (player.0, game.0))?;
                }
                Event::GameEnded { game: id, outcome, winner } => {
                    let game = self.games.get(&id).ok_or_else(mismatch)?;
                    for player in Seat::BOTH.into_iter().filter_map(|seat| game.player(seat)) {
                        touched.entry(player).or_default();
                        self.db.execute(
                            "DELETE FROM live_seats WHERE address = ? AND game = ?",
                            (player.0, id.0),
                        )?;
                        if outcome != Outcome::Cancelled {
                            self.add_result(player, winner, game, &receipt.events)?;
                        }
                    }
                }
                _ => {}
            }
        }
        touched.into_iter().try_for_each(|(address, gain)| {
            self.add_history(address, tx_id, (address == receipt.sender).then_some(nonce), gain)
        })
    }

    fn add_history(
        &mut self,
        address: Address,
        tx_id: i64,
        nonce: Option<u64>,
        gain: Gain,
    ) -> Result<(), Error> {
        let balance = match self.balances.entry(address) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(self.db.account(&address)?.balance),
        };
        balance.0 = u64::try_from(i128::from(balance.0) + gain.0).map_err(|_| mismatch())?;
        self.db.execute(
            "INSERT INTO history VALUES (?, ?, ?, ?)",
            (address.0, tx_id, Decimal(*balance), nonce),
        )
    }

    fn add_result(
        &self,
        player: Address,
        winner: Option<Address>,
        game: &Game,
        events: &[Event],
    ) -> Result<(), Error> {
        let before =
            self.db.row("SELECT net FROM standings WHERE address = ?", [player.0], |row| {
                row.get::<_, i128>(0)
            })?;
        let net = before.unwrap_or(0).saturating_add(winnings(events, player, &game.terms));
        let (won, drew) = (winner == Some(player), winner.is_none());
        self.db.execute(
            "INSERT INTO standings VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT DO UPDATE SET wins = wins + ?2, losses = losses + ?3, draws = draws + ?4, net = ?5",
            (player.0, won, !won && !drew, drew, net),
        )
    }
}

fn mismatch() -> Error {
    Error::storage("a block's events do not match its writes")
}

//! Seats, history and the leaderboard: indexes built from events, outside the state hash.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

use rps_client::reports::Gain;
use rps_client::{Error, Record};
use rps_contract::{Address, Amount, Event, Game, GameId, Outcome, Seat, Store, Write};
use rps_simulator::{Receipt, winnings};

use super::columns::Decimal;
use super::database::Database;

/// Indexes the transactions of one block. It must run before the block's writes are applied, since
/// it reads each balance as it was before the block.
pub(super) struct BlockIndexer<'a> {
    db: &'a Database,
    /// The games that the block changed, as it leaves them.
    games: HashMap<GameId, &'a Game>,
    /// Each balance after the transactions indexed so far.
    balances: HashMap<Address, Amount>,
}

/// One transaction in one account's history.
#[derive(Clone, Copy)]
pub(super) struct HistoryRow {
    pub(super) address: Address,
    pub(super) transaction_id: i64,
    /// The transaction's nonce, if this account sent it.
    pub(super) nonce: Option<u64>,
    pub(super) gain: Gain,
}

/// How a game ended for one of its players.
pub(super) struct GameResult {
    pub(super) player: Address,
    pub(super) winner: Option<Address>,
    pub(super) gain: Gain,
}

/// A game that a transaction ended.
struct EndedGame<'a> {
    game: &'a Game,
    outcome: Outcome,
    winner: Option<Address>,
}

impl<'a> BlockIndexer<'a> {
    pub(super) fn new(db: &'a Database, writes: &'a [Write]) -> Self {
        let games = writes.iter().filter_map(|write| match write {
            Write::Game(id, game) => Some((*id, &**game)),
            _ => None,
        });
        Self { db, games: games.collect(), balances: HashMap::new() }
    }

    pub(super) fn add(
        &mut self,
        transaction_id: i64,
        nonce: u64,
        receipt: &Receipt,
    ) -> Result<(), Error> {
        self.update_seats(receipt)?;
        let find_game = |id| self.games.get(&id).copied();
        for result in game_results(receipt, find_game)? {
            let mut record = Record::default();
            record.count(result.player, result.winner, result.gain);
            self.db.add_to_standing(result.player, record)?;
        }
        for (address, gain) in affected_accounts(receipt, find_game)? {
            let nonce = (address == receipt.sender).then_some(nonce);
            let row = HistoryRow { address, transaction_id, nonce, gain };
            self.db.insert_history(&mut self.balances, row)?;
        }
        Ok(())
    }

    fn update_seats(&self, receipt: &Receipt) -> Result<(), Error> {
        for event in &receipt.events {
            match *event {
                Event::Staked { game, player, .. } => {
                    self.db.insert_seat(player, game)?;
                    self.db.insert_live_seat(player, game)?;
                }
                Event::GameEnded { game: id, .. } => {
                    let game = self.games.get(&id).ok_or_else(inconsistent_block)?;
                    for player in players(game) {
                        self.db.delete_live_seat(player, id)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

pub(super) fn players(game: &Game) -> impl Iterator<Item = Address> {
    Seat::BOTH.into_iter().filter_map(|seat| game.player(seat))
}

fn ended_game<'a>(
    receipt: &Receipt,
    find_game: impl Fn(GameId) -> Option<&'a Game>,
) -> Result<Option<EndedGame<'a>>, Error> {
    for event in &receipt.events {
        if let Event::GameEnded { game: id, outcome, winner } = *event {
            let game = find_game(id).ok_or_else(inconsistent_block)?;
            return Ok(Some(EndedGame { game, outcome, winner }));
        }
    }
    Ok(None)
}

/// The accounts whose history a transaction belongs to, with the change to each balance: its
/// sender, anyone whose balance it changed, and the players of a game that it ended.
pub(super) fn affected_accounts<'a>(
    receipt: &Receipt,
    find_game: impl Fn(GameId) -> Option<&'a Game>,
) -> Result<BTreeMap<Address, Gain>, Error> {
    let mut affected = Gain::by_account(&receipt.events);
    affected.entry(receipt.sender).or_default();
    if let Some(ended) = ended_game(receipt, find_game)? {
        for player in players(ended.game) {
            affected.entry(player).or_default();
        }
    }
    Ok(affected)
}

/// The result for each player, if the transaction ended a game. A cancelled offer has none.
pub(super) fn game_results<'a>(
    receipt: &Receipt,
    find_game: impl Fn(GameId) -> Option<&'a Game>,
) -> Result<Vec<GameResult>, Error> {
    let Some(EndedGame { game, outcome, winner }) = ended_game(receipt, find_game)? else {
        return Ok(Vec::new());
    };
    if outcome == Outcome::Cancelled {
        return Ok(Vec::new());
    }
    let results = players(game).map(|player| {
        let gain = Gain(winnings(&receipt.events, player, &game.terms));
        GameResult { player, winner, gain }
    });
    Ok(results.collect())
}

impl Database {
    pub(super) fn insert_seat(&self, player: Address, game: GameId) -> Result<(), Error> {
        self.execute("INSERT INTO seats VALUES (?, ?)", (player.0, game.0))
    }

    pub(super) fn insert_live_seat(&self, player: Address, game: GameId) -> Result<(), Error> {
        self.execute("INSERT INTO live_seats VALUES (?, ?)", (player.0, game.0))
    }

    fn delete_live_seat(&self, player: Address, game: GameId) -> Result<(), Error> {
        self.execute("DELETE FROM live_seats WHERE address = ? AND game = ?", (player.0, game.0))
    }

    /// Stores `row` with the balance that it leaves. `balances` holds the running balances, each of
    /// which starts from the table of accounts.
    pub(super) fn insert_history(
        &self,
        balances: &mut HashMap<Address, Amount>,
        row: HistoryRow,
    ) -> Result<(), Error> {
        let balance = match balances.entry(row.address) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(self.account(&row.address)?.balance),
        };
        let new_balance = i128::from(balance.0) + row.gain.0;
        balance.0 = u64::try_from(new_balance).map_err(|_| inconsistent_block())?;
        let values = (row.address.0, row.transaction_id, Decimal(*balance), row.nonce);
        self.execute("INSERT INTO history VALUES (?, ?, ?, ?)", values)
    }

    /// Adds the games in `record` to a player's row of the leaderboard.
    pub(super) fn add_to_standing(&self, player: Address, record: Record) -> Result<(), Error> {
        // SQLite cannot add 128-bit numbers, so the net is added here.
        let sql = "SELECT net FROM standings WHERE address = ?";
        let old_net: Option<i128> = self.row(sql, [player.0], |row| row.get(0))?;
        let net = old_net.unwrap_or(0).saturating_add(record.net.0);
        let sql = "INSERT INTO standings VALUES (?1, ?2, ?3, ?4, ?5)
                   ON CONFLICT DO UPDATE
                   SET wins = wins + ?2, losses = losses + ?3, draws = draws + ?4, net = ?5";
        self.execute(sql, (player.0, record.wins, record.losses, record.draws, net))
    }
}

fn inconsistent_block() -> Error {
    Error::storage("a block's events do not match its writes")
}

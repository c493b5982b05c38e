//! The store that lives in memory.

use std::collections::BTreeMap;
use std::convert::Infallible;

use rps_contract::{Account, Address, Amount, Game, GameId, Room, RoomId, Store, Totals, Write};

use crate::Genesis;

/// Every account, game and room of a ledger, in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    accounts: BTreeMap<Address, Account>,
    // Ids count from 1 with no gaps, so a game costs its own bytes and no key.
    games: Vec<Game>,
    rooms: Vec<Room>,
    totals: Totals,
}

impl State {
    pub(crate) fn new(genesis: &Genesis) -> Self {
        let accounts =
            genesis.balances().map(|(who, balance)| (who, Account { balance, nonce: 0 }));
        let (games, rooms, totals) = Default::default();
        Self { accounts: accounts.collect(), games, rooms, totals }
    }

    /// The account at `address`.
    pub fn account(&self, address: &Address) -> Account {
        self.accounts.get(address).copied().unwrap_or_default()
    }

    /// Every account that was ever written, in the order of their addresses.
    pub fn accounts(&self) -> impl Iterator<Item = (&Address, &Account)> {
        self.accounts.iter()
    }

    /// The game, if it exists.
    pub fn game(&self, id: GameId) -> Option<&Game> {
        self.games.get(index(id.0)?)
    }

    /// Every game, the oldest first.
    pub fn games(&self) -> impl Iterator<Item = (GameId, &Game)> {
        (1..).map(GameId).zip(&self.games)
    }

    /// The room, if it exists.
    pub fn room(&self, id: RoomId) -> Option<&Room> {
        self.rooms.get(index(id.0)?)
    }

    /// Every room, the oldest first.
    pub fn rooms(&self) -> impl Iterator<Item = (RoomId, &Room)> {
        (1..).map(RoomId).zip(&self.rooms)
    }

    /// Bets and bonds held for unfinished games.
    pub fn escrow(&self) -> Amount {
        self.totals.escrow
    }

    /// Keeps `writes`, in which new games and rooms come in the order of their ids.
    pub(crate) fn commit(&mut self, writes: &[Write]) {
        for write in writes {
            match write {
                Write::Account(address, account) => drop(self.accounts.insert(*address, *account)),
                Write::Game(id, game) => put(&mut self.games, id.0, **game),
                Write::Room(id, room) => put(&mut self.rooms, id.0, room.clone()),
                Write::Totals(totals) => self.totals = *totals,
            }
        }
    }
}

fn index(id: u64) -> Option<usize> {
    usize::try_from(id.checked_sub(1)?).ok()
}

fn put<T>(records: &mut Vec<T>, id: u64, record: T) {
    match index(id).and_then(|index| records.get_mut(index)) {
        Some(slot) => *slot = record,
        None => records.push(record),
    }
}

impl Store for State {
    type Error = Infallible;

    fn account(&self, address: &Address) -> Result<Account, Infallible> {
        Ok(self.account(address))
    }

    fn game(&self, id: GameId) -> Result<Option<Game>, Infallible> {
        Ok(self.game(id).copied())
    }

    fn room(&self, id: RoomId) -> Result<Option<Room>, Infallible> {
        Ok(self.room(id).cloned())
    }

    fn totals(&self) -> Result<Totals, Infallible> {
        Ok(self.totals)
    }
}

//! What the contract reads and writes.

use alloc::boxed::Box;
use alloc::string::String;

use borsh::{BorshDeserialize, BorshSerialize};

use crate::{Address, Amount, Game, GameId, RoomId, Terms};

/// What an address holds. One that was never used holds the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct Account {
    /// What it can spend.
    pub balance: Amount,
    /// How many of its transactions were accepted, which is the nonce of the next.
    pub nonce: u64,
}

/// A template for games, which pairs whoever enters it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct Room {
    /// Who may change it, and takes its fees.
    pub owner: Address,
    /// 1 to 64 bytes, without control characters.
    pub name: String,
    /// The terms of the next game that it opens.
    pub terms: Terms,
    /// Whether it has been closed, which is for good.
    pub closed: bool,
    /// The last game that it opened on these terms. The next to enter joins it, if it is joinable.
    pub offer: Option<GameId>,
}

/// Counts over the whole ledger.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct Totals {
    /// Games ever created.
    pub games: u64,
    /// Rooms ever created.
    pub rooms: u64,
    /// Bets and bonds held for unfinished games.
    pub escrow: Amount,
}

/// The new value of one record.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize)]
pub enum Write {
    /// An account.
    Account(Address, Account),
    /// A game.
    Game(GameId, Box<Game>),
    /// A room.
    Room(RoomId, Room),
    /// The totals.
    Totals(Totals),
}

/// Where the contract reads its state. A failed read is the store's own error, never a refusal.
pub trait Store {
    /// Why a read can fail.
    type Error;

    /// The account at `address`, or the default if it was never written.
    fn account(&self, address: &Address) -> Result<Account, Self::Error>;
    /// The game, if it exists.
    fn game(&self, id: GameId) -> Result<Option<Game>, Self::Error>;
    /// The room, if it exists.
    fn room(&self, id: RoomId) -> Result<Option<Room>, Self::Error>;
    /// The totals, or the default if they were never written.
    fn totals(&self) -> Result<Totals, Self::Error>;
}

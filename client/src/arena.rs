//! The few operations that a player needs of a ledger. `simulated.rs` offers them on a simulator.

mod simulated;

use std::collections::BTreeSet;

use rps_contract::{Address, GameId, Hash, RoomId, SignedTransaction};

use crate::reports::{AccountReport, GameList, GameReport, GameSummary, RoomReport, TxReport};
use crate::{Error, Paging};

/// A ledger as one player sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    /// The hash of its genesis.
    pub chain_id: Hash,
    /// How many blocks there are.
    pub height: u64,
    /// The time now.
    pub time_ms: u64,
    /// The player's account, which was read before their games.
    pub account: AccountReport,
    /// Every unfinished game of theirs.
    pub games: Vec<GameSummary>,
    /// The games on which too few nodes agree yet for it to be safe to reveal.
    pub unconfirmed: BTreeSet<GameId>,
}

/// Where a [`Player`](crate::Player) plays. No call waits for long, since other games may be due:
/// after a failure the player looks again, and does what is due then.
pub trait Arena: Send + Sync {
    /// The player's account and unfinished games.
    fn view(&self, player: Address) -> Result<View, Error>;
    /// Returns once there is a block above `height`, or after about a second at most.
    fn await_block(&self, height: u64) -> Result<(), Error>;
    /// Where a game stands, and its events from the block at `height` on.
    fn game_since(&self, game: GameId, height: u64) -> Result<GameReport, Error>;
    /// Games that wait for a second player, the newest first.
    fn offers(&self, paging: Paging) -> Result<GameList, Error>;
    /// A room that the player might enter.
    fn find_room(&self, room: RoomId) -> Result<RoomReport, Error>;
    /// Sends up to 1,000 transactions once, to run in this order, and gives a result for each.
    fn submit_all(
        &self,
        batch: &[SignedTransaction],
    ) -> Result<Vec<Result<TxReport, Error>>, Error>;
}

//! The one interface that commands and the page see.

use std::io::Write;

use rps_contract::{Action, Address, Amount, GameId, Hash, RoomId, SignedTransaction};
use rps_simulator::Key;
use rps_simulator::log::{Format, ReplayOptions};

use crate::reports::{
    AccountReport, Audit, BlockList, BlockReport, DryRun, EventList, GameList, GameReport,
    GameSummary, History, Leaderboard, Matches, RoomList, RoomReport, Status, TxReport,
};
use crate::{Arena, Error, GameFilter, Paging};

/// A ledger to read and write, wherever it is. A later release may add methods.
pub trait Ledger: Arena {
    /// The head, the time and the totals.
    fn status(&self) -> Result<Status, Error>;
    /// The status once there is a block above `height`, or after about a second without one.
    fn status_after(&self, height: u64) -> Result<Status, Error>;
    /// An account. One that was never used holds nothing.
    fn account(&self, address: Address) -> Result<AccountReport, Error>;
    /// Where a game stands.
    fn game_summary(&self, id: GameId) -> Result<GameSummary, Error>;
    /// Where a game stands, and its whole story.
    fn game(&self, id: GameId) -> Result<GameReport, Error>;
    /// Games, the newest first.
    fn games(&self, filter: &GameFilter, paging: Paging) -> Result<GameList, Error>;
    /// A room.
    fn room(&self, id: RoomId) -> Result<RoomReport, Error>;
    /// Open rooms, the newest first.
    fn rooms(&self, paging: Paging) -> Result<RoomList, Error>;
    /// Closed rooms, the newest first. A node of release 0.1.0 lists none.
    fn closed_rooms(&self, paging: Paging) -> Result<RoomList, Error>;
    /// A block and its transactions. Height 0 is the genesis.
    fn block(&self, height: u64) -> Result<BlockReport, Error>;
    /// The block with this hash.
    fn find_block(&self, hash: Hash) -> Result<BlockReport, Error>;
    /// Blocks that hold transactions, the newest first.
    fn blocks(&self, paging: Paging) -> Result<BlockList, Error>;
    /// An accepted transaction.
    fn transaction(&self, tx: Hash) -> Result<TxReport, Error>;
    /// The transaction with which `sender` used `nonce`.
    fn transaction_at_nonce(&self, sender: Address, nonce: u64)
    -> Result<SignedTransaction, Error>;
    /// What an account sent, what changed its balance and what ended its games, the newest first.
    fn history(&self, address: Address, paging: Paging) -> Result<History, Error>;
    /// The reveals in that history which opened a portable commitment. A node of release 0.1.0
    /// gives the whole history.
    fn portable_reveals(&self, address: Address, paging: Paging) -> Result<History, Error>;
    /// The entries in that history which changed the balance. A page may be short, and still have a
    /// next. A node of release 0.1.0 gives the whole history.
    fn balance_changes(&self, address: Address, paging: Paging) -> Result<History, Error>;
    /// Players by what they have won, the best first.
    fn leaderboard(&self, paging: Paging) -> Result<Leaderboard, Error>;
    /// The events of whole blocks from `height` on, for about a thousand transactions at most.
    fn events(&self, height: u64) -> Result<EventList, Error>;
    /// The accounts, transactions and blocks whose address or hash starts with these 3 to 32 bytes.
    fn starting_with(&self, start: &[u8]) -> Result<Matches, Error>;
    /// The accounts among those. A log that is indexed only in part can answer this.
    fn accounts_starting_with(&self, start: &[u8]) -> Result<Vec<Address>, Error> {
        Ok(self.starting_with(start)?.accounts)
    }
    /// The transactions among those.
    fn transactions_starting_with(&self, start: &[u8]) -> Result<Vec<Hash>, Error> {
        Ok(self.starting_with(start)?.transactions)
    }

    /// What `action` would do. It is not signed, and nothing is kept.
    fn dry_run(&self, sender: Address, action: &Action) -> Result<DryRun, Error>;
    /// Signs `action` in this process with the key's next nonce, and sends it. It lands at most
    /// once, and success means that it is synced.
    fn send(&self, key: &Key, action: Action) -> Result<TxReport, Error>;
    /// Sends a signed transaction. One that is already on the ledger gives its receipt again.
    fn submit(&self, signed: &SignedTransaction) -> Result<TxReport, Error>;
    /// Pays from the faucet.
    fn fund(&self, to: Address, amount: Amount) -> Result<TxReport, Error>;
    /// Moves the clock forward, with an empty block.
    fn advance_time(&self, by_ms: u64) -> Result<Status, Error>;

    /// Writes the whole log, and says where it ends.
    fn export(&self, out: &mut dyn Write, format: Format) -> Result<Audit, Error>;
    /// Replays the ledger's own log, and checks what it reports against the result.
    /// `progress` is called with the number of transactions in each block.
    fn audit(&self, options: ReplayOptions, progress: &dyn Fn(u64)) -> Result<Audit, Error>;
}

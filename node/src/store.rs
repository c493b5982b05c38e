//! The ledger in SQLite, with nothing to start. Any number of processes may share it.
//!
//! This file has [`LocalLedger`], which takes a connection from a pool for each call.
//!
//! | File | Job |
//! |---|---|
//! | `database`, `columns`, `schema.sql` | One connection, the types of its columns, and its tables |
//! | `lifecycle` | Creating, opening, importing and backing up a ledger |
//! | `submit`, `append`, `index` | Writing: from transactions to a block, its rows, and its indexes |
//! | `lookups`, `lists`, `portable_reveals`, `balance_changes` | Reading one item, or a page of them |
//! | `clock` | How the ledger's time moves |
//! | `audit` | Exporting the log, and checking the tables against it |
//! | `scope`, `partial_index` | Indexing only the part of a log that a command will read |
//! | `serving`, `node_key` | What only a node needs: more connections, health, checkpoints and its key |

mod append;
mod audit;
mod balance_changes;
mod clock;
mod columns;
mod database;
mod index;
mod lifecycle;
mod lists;
mod lookups;
mod node_key;
mod partial_index;
mod portable_reveals;
mod scope;
mod serving;
mod submit;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use deadpool::unmanaged::{Object, Pool};
use parking_lot::Mutex;
use rps_client::{Arena, Code, Error, GameFilter, Ledger, Paging, View};
use rps_contract::{
    Action, Address, Amount, Commitment, Context, GameId, Hash, PhaseName, RoomId,
    SignedTransaction,
};
use rps_simulator::league::{Standings, StandingsError};
use rps_simulator::log::{Format, ReplayOptions};
use rps_simulator::{Key, Verified, dry_run};
use rusqlite::TransactionBehavior;

use crate::writing::{merge_results, single_result, split_failures};
pub(crate) use database::Database;
use lists::RoomState;
use rps_client::reports::{
    AccountReport, Audit, BlockList, BlockReport, DryRun, EventList, GameList, GameReport,
    GameSummary, History, Leaderboard, Matches, RoomList, RoomReport, Status, TxReport,
};
pub use scope::IndexScope;
use scope::Need;
pub(crate) use submit::IncomingTransaction;

/// How long `status_after` waits for a new block, and how often it looks.
const BLOCK_WAIT: Duration = Duration::from_secs(1);
const BLOCK_POLL: Duration = Duration::from_millis(20);

/// A ledger in a folder, or a verified log held in a temporary database.
pub struct LocalLedger {
    /// `None` for a log.
    home: Option<PathBuf>,
    connections: Pool<Database>,
    /// What was indexed, if this is a log that was indexed only in part.
    scope: Option<IndexScope>,
    /// Set for a whole log.
    league: Option<Result<Standings, StandingsError>>,
    /// Why the database could be opened only for reading.
    unwritable: Option<Error>,
    /// The time, inside the node that serves this ledger. It is written to the database once a
    /// second.
    served_ms: Arc<AtomicU64>,
    current_write: Mutex<Option<serving::CurrentWrite>>,
}

impl LocalLedger {
    /// The faucet's key. A ledger that was restored from a log has none.
    pub fn faucet(&self) -> Result<Key, Error> {
        let key = self.read(|db, _| db.faucet())?;
        let message = "this ledger has no faucet, as a log holds no keys: \
                       use `rps transfer` from an account with coins";
        key.ok_or_else(|| Error::new(Code::NoFaucet, message))
    }

    /// The standings of the league whose log this is, or why it has none.
    pub fn league_standings(&self) -> Result<Standings, StandingsError> {
        self.league.clone().unwrap_or(Err(StandingsError::NotALeague))
    }

    fn new(home: Option<PathBuf>, connections: Vec<Database>) -> Self {
        Self {
            home,
            connections: Pool::from(connections),
            scope: None,
            league: None,
            unwritable: None,
            served_ms: Arc::default(),
            current_write: Mutex::default(),
        }
    }

    /// The folder of the ledger's files. A log has none, so no node can serve it.
    pub(crate) fn home(&self) -> Result<&Path, Error> {
        self.home.as_deref().ok_or_else(read_only_log)
    }

    fn connection(&self) -> Result<Object<Database>, Error> {
        pollster::block_on(self.connections.get()).map_err(Error::storage)
    }

    fn now_ms(&self, db: &Database) -> Result<u64, Error> {
        Ok(db.now_ms()?.max(self.served_ms.load(Ordering::Relaxed)))
    }

    /// Runs `job` on one snapshot of the database, with the time now.
    pub(crate) fn read<T>(
        &self,
        job: impl FnOnce(&Database, u64) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let connection = self.connection()?;
        connection.transact(TransactionBehavior::Deferred, |db| job(db, self.now_ms(db)?))
    }

    /// Runs `job` as the only writer, and syncs what it wrote if it succeeds.
    pub(crate) fn write<T>(
        &self,
        job: impl FnOnce(&Database, u64) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if let Some(error) = &self.unwritable {
            return Err(error.clone());
        }
        let connection = self.connection()?;
        self.write_on(&connection, |db| job(db, self.now_ms(db)?))
    }

    /// Refuses a read that a partly indexed log could not answer in full.
    fn require(&self, need: Need<'_>) -> Result<(), Error> {
        match &self.scope {
            Some(scope) => scope.check(need),
            None => Ok(()),
        }
    }

    fn record_one(&self, incoming: IncomingTransaction) -> Result<TxReport, Error> {
        single_result(self.write_block(vec![incoming])?)
    }
}

fn read_only_log() -> Error {
    Error::new(Code::ReadOnly, "a log can only be read: `rps import` restores it as a ledger")
}

impl Arena for LocalLedger {
    fn view(&self, player: Address) -> Result<View, Error> {
        let status = self.status()?;
        let account = self.account(player)?;
        let filter = GameFilter::live_games_of(player);
        let mut games = Vec::new();
        let mut cursor = None;
        loop {
            let page = self.games(&filter, Paging::LARGEST.at(cursor))?;
            games.extend(page.games);
            cursor = page.next;
            if cursor.is_none() {
                break;
            }
        }
        Ok(View {
            chain_id: status.chain_id,
            height: status.height,
            time_ms: status.time_ms,
            account,
            games,
            unconfirmed: BTreeSet::new(),
        })
    }

    fn await_block(&self, height: u64) -> Result<(), Error> {
        self.status_after(height).map(drop)
    }

    fn game_since(&self, id: GameId, height: u64) -> Result<GameReport, Error> {
        self.require(Need::GameEvents(id))?;
        self.read(|db, now_ms| {
            let summary = db.game_summary(id, now_ms)?;
            let story = db.story(id, height)?;
            Ok(GameReport { summary, story })
        })
    }

    fn offers(&self, paging: Paging) -> Result<GameList, Error> {
        self.games(&GameFilter::in_phase(PhaseName::Waiting), paging)
    }

    fn find_room(&self, room: RoomId) -> Result<RoomReport, Error> {
        self.room(room)
    }

    fn submit_all(
        &self,
        batch: &[SignedTransaction],
    ) -> Result<Vec<Result<TxReport, Error>>, Error> {
        let checked = Verified::all(batch.into()).into_iter();
        let (incoming, failures) =
            split_failures(checked.map(|verified| Ok(IncomingTransaction::Signed(verified?))));
        let results = self.write_block(incoming)?;
        Ok(merge_results(failures, results))
    }
}

impl Ledger for LocalLedger {
    fn status(&self) -> Result<Status, Error> {
        self.read(Database::status)
    }

    fn status_after(&self, height: u64) -> Result<Status, Error> {
        let start = Instant::now();
        loop {
            let status = self.status()?;
            if status.height > height || start.elapsed() > BLOCK_WAIT {
                return Ok(status);
            }
            thread::sleep(BLOCK_POLL);
        }
    }

    fn account(&self, address: Address) -> Result<AccountReport, Error> {
        self.read(|db, _| db.account_report(address))
    }

    fn game_summary(&self, id: GameId) -> Result<GameSummary, Error> {
        self.require(Need::GameSummary(id))?;
        self.read(|db, now_ms| db.game_summary(id, now_ms))
    }

    fn game(&self, id: GameId) -> Result<GameReport, Error> {
        self.game_since(id, 0)
    }

    fn games(&self, filter: &GameFilter, paging: Paging) -> Result<GameList, Error> {
        self.require(Need::Games(filter))?;
        self.read(|db, now_ms| db.games(filter, paging, now_ms))
    }

    fn room(&self, id: RoomId) -> Result<RoomReport, Error> {
        self.read(|db, now_ms| db.room_report(id, now_ms))
    }

    fn rooms(&self, paging: Paging) -> Result<RoomList, Error> {
        self.read(|db, now_ms| db.rooms(RoomState::Open, paging, now_ms))
    }

    fn closed_rooms(&self, paging: Paging) -> Result<RoomList, Error> {
        self.read(|db, now_ms| db.rooms(RoomState::Closed, paging, now_ms))
    }

    fn block(&self, height: u64) -> Result<BlockReport, Error> {
        self.require(Need::Block(height))?;
        self.read(|db, _| db.block_report(height))
    }

    fn find_block(&self, hash: Hash) -> Result<BlockReport, Error> {
        self.require(Need::WholeLog)?;
        self.read(|db, _| db.block_report(db.height_of(hash)?))
    }

    fn blocks(&self, paging: Paging) -> Result<BlockList, Error> {
        self.require(Need::WholeLog)?;
        self.read(|db, _| db.blocks(paging))
    }

    fn transaction(&self, tx: Hash) -> Result<TxReport, Error> {
        self.require(Need::TransactionsStartingWith(&tx.0))?;
        let missing =
            || Error::new(Code::NoSuchTx, format!("no transaction {tx} is on the ledger"));
        self.read(|db, _| db.receipt(tx))?.ok_or_else(missing)
    }

    fn transaction_at_nonce(
        &self,
        sender: Address,
        nonce: u64,
    ) -> Result<SignedTransaction, Error> {
        self.require(Need::History(sender))?;
        self.read(|db, _| db.transaction_at_nonce(sender, nonce))
    }

    fn history(&self, address: Address, paging: Paging) -> Result<History, Error> {
        self.require(Need::History(address))?;
        self.read(|db, _| db.history(address, paging))
    }

    fn portable_reveals(&self, address: Address, paging: Paging) -> Result<History, Error> {
        self.require(Need::History(address))?;
        self.read(|db, _| db.portable_reveals(address, paging))
    }

    fn balance_changes(&self, address: Address, paging: Paging) -> Result<History, Error> {
        self.require(Need::History(address))?;
        self.read(|db, _| db.balance_changes(address, paging))
    }

    fn leaderboard(&self, paging: Paging) -> Result<Leaderboard, Error> {
        self.require(Need::Leaderboard)?;
        self.read(|db, _| db.leaderboard(paging))
    }

    fn events(&self, height: u64) -> Result<EventList, Error> {
        self.require(Need::WholeLog)?;
        self.read(|db, _| db.events(height))
    }

    fn starting_with(&self, start: &[u8]) -> Result<Matches, Error> {
        self.require(Need::WholeLog)?;
        self.read(|db, _| db.starting_with(start))
    }

    fn accounts_starting_with(&self, start: &[u8]) -> Result<Vec<Address>, Error> {
        Ok(self.read(|db, _| db.starting_with(start))?.accounts)
    }

    fn transactions_starting_with(&self, start: &[u8]) -> Result<Vec<Hash>, Error> {
        self.require(Need::TransactionsStartingWith(start))?;
        Ok(self.read(|db, _| db.starting_with(start))?.transactions)
    }

    fn dry_run(&self, sender: Address, action: &Action) -> Result<DryRun, Error> {
        self.require(Need::DryRun)?;
        self.read(|db, now_ms| {
            let context = Context { chain_id: db.head()?.chain_id, now_ms };
            Ok(DryRun::new(dry_run(db, &context, &sender, action)?))
        })
    }

    fn send(&self, key: &Key, action: Action) -> Result<TxReport, Error> {
        if let Action::CommitMove { commitment: Commitment::Portable { .. }, .. } = action {
            self.add_missing_index()?;
        }
        self.record_one(IncomingTransaction::Unsigned {
            key: Box::new(key.clone()),
            action,
            call_id: None,
        })
    }

    fn submit(&self, signed: &SignedTransaction) -> Result<TxReport, Error> {
        self.record_one(IncomingTransaction::Signed(Verified::new(signed.clone())?))
    }

    fn fund(&self, to: Address, amount: Amount) -> Result<TxReport, Error> {
        self.send(&self.faucet()?, Action::Transfer { to, amount })
    }

    fn advance_time(&self, by_ms: u64) -> Result<Status, Error> {
        self.advance_clock(by_ms)
    }

    fn export(&self, out: &mut dyn Write, format: Format) -> Result<Audit, Error> {
        self.require(Need::WholeLog)?;
        // Blocks never change, so a slow reader need hold no snapshot, which would pin the WAL.
        let end = self.read(|db, _| db.log_end())?;
        self.connection()?.export(out, format, end.height)?;
        Ok(end)
    }

    fn audit(&self, options: ReplayOptions, progress: &dyn Fn(u64)) -> Result<Audit, Error> {
        self.require(Need::WholeLog)?;
        self.read(|db, _| db.audit(options, progress))
    }
}

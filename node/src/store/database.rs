//! One connection: its settings, helpers that run SQL, and the contract's `Store` over it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use borsh::BorshDeserialize;
use rps_client::{Code, Error};
use rps_contract::{Account, Address, Game, GameId, Room, RoomId, Store, Totals};
use rps_simulator::{Genesis, Head, Key};
use rusqlite::types::FromSql;
use rusqlite::{
    Connection, OpenFlags, OptionalExtension, Params, Row, Transaction, TransactionBehavior,
};

use super::columns::{Borsh, Decimal, integer};

/// "rps" and a zero byte.
const APPLICATION_ID: u32 = 0x7270_7300;
const VERSION: u32 = 1;
/// How long a command waits for its turn to write.
const BUSY_TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) struct Database {
    pub(super) connection: Connection,
    /// For errors. It is empty for a temporary database.
    pub(super) path: PathBuf,
}

impl Database {
    /// Opens a ledger's database for synced writes. It never creates one.
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags).or_storage(path)?;
        let db = Self::check(connection, path)?;
        db.run("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
        Ok(db)
    }

    /// Opens a database on a read-only or full disk, where SQLite cannot create its `-shm` file.
    ///
    /// Processes coordinate through that file, so without it nobody can be writing. The index of
    /// any write-ahead log that a crash left behind is then kept in memory.
    pub(super) fn open_read_only(path: &Path) -> Result<Self, Error> {
        let has_wal = path.with_extension("db-wal").exists();
        let name = percent_encoding::percent_encode(
            path.as_os_str().as_encoded_bytes(),
            percent_encoding::NON_ALPHANUMERIC,
        );
        let option = if has_wal { "vfs=unix-none" } else { "immutable=1" };
        let uri = format!("file:{name}?{option}");
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
            | OpenFlags::SQLITE_OPEN_URI
            | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(uri, flags).or_storage(path)?;
        connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE").or_storage(path)?;
        Self::check(connection, path)
    }

    /// Configures a connection, and refuses a file that is not a ledger of this version.
    fn check(connection: Connection, path: &Path) -> Result<Self, Error> {
        let db = Self::configure(connection, path)?;
        if db.value::<u32>("PRAGMA application_id", [])? != APPLICATION_ID {
            return Err(Error::storage(format!("{} is not an rps ledger", path.display())));
        }
        let version: u32 = db.value("PRAGMA user_version", [])?;
        if version != VERSION {
            let message = format!(
                "the ledger has format version {version}, and this rps reads only version {VERSION}: upgrade rps"
            );
            return Err(Error::new(Code::NewerVersion, message));
        }
        Ok(db)
    }

    /// An empty database in a temporary file, which SQLite removes by itself.
    pub(super) fn temporary() -> Result<Self, Error> {
        Self::create_unsynced(Path::new(""))
    }

    /// An empty database that nobody else can see yet, so it needs no journal and no syncs.
    pub(super) fn create_unsynced(path: &Path) -> Result<Self, Error> {
        let db = Self::configure(Connection::open(path).or_storage(path)?, path)?;
        db.run(&format!(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
             PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION};"
        ))?;
        db.transact(TransactionBehavior::Deferred, |db| {
            db.run(include_str!("schema.sql"))?;
            db.index_portable_commits()
        })?;
        Ok(db)
    }

    fn configure(connection: Connection, path: &Path) -> Result<Self, Error> {
        connection.busy_timeout(BUSY_TIMEOUT).or_storage(path)?;
        connection.set_prepared_statement_cache_capacity(64);
        connection.execute_batch("PRAGMA cache_size = -32768").or_storage(path)?;
        Ok(Self { connection, path: path.into() })
    }

    /// Commits if `job` succeeds, and otherwise leaves the database as it was.
    pub(super) fn transact<T>(
        &self,
        behavior: TransactionBehavior,
        job: impl FnOnce(&Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let transaction =
            Transaction::new_unchecked(&self.connection, behavior).or_storage(&self.path)?;
        let value = job(self)?;
        transaction.commit().or_storage(&self.path)?;
        Ok(value)
    }

    /// Runs statements that take no parameters.
    pub(super) fn run(&self, statements: &str) -> Result<(), Error> {
        self.connection.execute_batch(statements).or_storage(&self.path)
    }

    pub(super) fn execute(&self, sql: &str, params: impl Params) -> Result<(), Error> {
        let mut statement = self.connection.prepare_cached(sql).or_storage(&self.path)?;
        statement.execute(params).or_storage(&self.path)?;
        Ok(())
    }

    pub(super) fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, Error> {
        let mut statement = self.connection.prepare_cached(sql).or_storage(&self.path)?;
        let rows = statement.query_map(params, read).or_storage(&self.path)?;
        rows.collect::<rusqlite::Result<_>>().or_storage(&self.path)
    }

    pub(super) fn row<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>, Error> {
        let mut statement = self.connection.prepare_cached(sql).or_storage(&self.path)?;
        statement.query_row(params, read).optional().or_storage(&self.path)
    }

    /// The one value of a query that always has a row.
    pub(super) fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<T, Error> {
        self.row(sql, params, |row| row.get(0))?
            .ok_or(rusqlite::Error::QueryReturnedNoRows)
            .or_storage(&self.path)
    }

    pub(crate) fn head(&self) -> Result<Head, Error> {
        self.value("SELECT head FROM tip", []).map(|Borsh(head)| head)
    }

    pub(super) fn genesis(&self) -> Result<Genesis, Error> {
        let Borsh(seed) = self.value("SELECT seed FROM genesis", [])?;
        let balance = |row: &Row<'_>| Ok((Address(row.get(0)?), row.get::<_, Decimal>(1)?.0));
        let balances = self.rows("SELECT address, amount FROM genesis_balances", [], balance)?;
        Genesis::new(seed, balances).map_err(Error::storage)
    }

    pub(super) fn faucet(&self) -> Result<Option<Key>, Error> {
        let secret: Option<[u8; 32]> = self.value("SELECT faucet_key FROM settings", [])?;
        Ok(secret.as_ref().map(Key::from_secret))
    }

    /// `None` if the account has never sent or held anything.
    pub(super) fn known_account(&self, address: &Address) -> Result<Option<Account>, Error> {
        let account = |row: &Row<'_>| {
            Ok(Account { balance: row.get::<_, Decimal>(0)?.0, nonce: row.get(1)? })
        };
        self.row("SELECT balance, nonce FROM accounts WHERE address = ?", [address.0], account)
    }

    /// The borsh value that `sql` selects for `id`.
    fn decode_by_id<T: BorshDeserialize>(&self, sql: &str, id: u64) -> Result<Option<T>, Error> {
        self.row(sql, [integer(id)], |row| row.get(0).map(|Borsh(record)| record))
    }
}

impl Store for Database {
    type Error = Error;

    fn account(&self, address: &Address) -> Result<Account, Error> {
        Ok(self.known_account(address)?.unwrap_or_default())
    }

    fn game(&self, id: GameId) -> Result<Option<Game>, Error> {
        self.decode_by_id("SELECT record FROM games WHERE id = ?", id.0)
    }

    fn room(&self, id: RoomId) -> Result<Option<Room>, Error> {
        self.decode_by_id("SELECT record FROM rooms WHERE id = ?", id.0)
    }

    fn totals(&self) -> Result<Totals, Error> {
        self.value("SELECT totals FROM tip", []).map(|Borsh(totals)| totals)
    }
}

/// Turns a database's errors into ours without making its types part of this crate's interface.
pub(super) trait OrStorage<T> {
    fn or_storage(self, path: &Path) -> Result<T, Error>;
}

impl<T> OrStorage<T> for rusqlite::Result<T> {
    fn or_storage(self, path: &Path) -> Result<T, Error> {
        self.map_err(|error| {
            let fix = match error.sqlite_error_code() {
                Some(rusqlite::ErrorCode::DatabaseBusy) => {
                    "another process holds its write lock: resume or end any suspended `rps` command"
                }
                _ => "check the disk's free space, and who owns the file and its folder",
            };
            let file = if path.as_os_str().is_empty() {
                "in a temporary file".into()
            } else {
                path.to_string_lossy()
            };
            Error::storage(format!("the ledger's database {file} failed: {error}; {fix}"))
        })
    }
}

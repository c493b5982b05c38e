//! Creating, opening, importing and backing up a ledger. A new one appears under its name whole, or
//! not at all.

use std::fs::{File, TryLockError};
use std::io::{self, Read};
use std::path::Path;

use rps_client::{Clock, Code, Error, random_bytes};
use rps_contract::{Address, Amount, Hash};
use rps_simulator::league::Standings;
use rps_simulator::log::{Replay, ReplayOptions};
use rps_simulator::{Genesis, Key};
use rusqlite::TransactionBehavior;

use super::scope::IndexScope;
use super::{Database, LocalLedger};
use rps_client::reports::{Audit, Status};

use crate::fs::{self, DraftFile, IfExists, Readers, cannot_use};

pub(super) const DATABASE: &str = "ledger.db";
/// Locked for as long as a node serves the ledger.
const NODE_LOCK: &str = "node.lock";

impl LocalLedger {
    /// What each account of a new ledger starts with, and what the faucet gives by default.
    pub const GRANT: Amount = Status::DEFAULT_GRANT;
    /// What a faucet starts with.
    pub(crate) const FAUCET_FUNDS: Amount = Amount::coins(1_000_000_000);

    /// Whether this home has a ledger.
    pub fn exists(home: &Path) -> bool {
        home.join(DATABASE).exists()
    }

    /// Refuses, as `ledger_exists`, a home that holds a ledger.
    pub fn check_absent(home: &Path) -> Result<(), Error> {
        if Self::exists(home) { Err(ledger_exists(home)) } else { Ok(()) }
    }

    /// Opens the ledger in `home`, or makes one on the system clock if there is none.
    pub fn open_or_create(home: &Path) -> Result<Self, Error> {
        match Self::create(home, Clock::System, &[]) {
            Err(error) if error.typed_code() == Code::LedgerExists => Self::open(home),
            created => created,
        }
    }

    /// Makes a ledger with a new faucet, and 100 RPS for each of `accounts`. It never replaces one.
    pub fn create(home: &Path, clock: Clock, accounts: &[Address]) -> Result<Self, Error> {
        let faucet = Key::from_secret(&random_bytes()?);
        let balances = accounts.iter().map(|&account| (account, Self::GRANT));
        let balances = balances.chain([(faucet.address(), Self::FAUCET_FUNDS)]);
        let genesis = Genesis::new(Hash(random_bytes()?), balances);
        let genesis = genesis.map_err(|error| Error::new(Code::BadGenesis, error))?;
        Self::from_genesis(home, &genesis, clock, Some(&faucet))
    }

    pub(crate) fn from_genesis(
        home: &Path,
        genesis: &Genesis,
        clock: Clock,
        faucet: Option<&Key>,
    ) -> Result<Self, Error> {
        Self::build(home, |db| {
            db.insert_genesis(genesis)?;
            db.insert_settings(clock, faucet)
        })
    }

    /// Verifies a log, and restores it into a home that has no ledger, at its last block's time.
    pub fn import(
        home: &Path,
        log: impl Read,
        clock: Clock,
        options: ReplayOptions,
    ) -> Result<Self, Error> {
        Self::build(home, |db| {
            let end = db.restore(&mut Replay::new(log, options)?, clock, &|_| ())?;
            end.reaching(options.to_height).map(drop)
        })
    }

    /// Copies this ledger as it stands, with its clock, its faucet and its node's key, into a home
    /// that has none. Others may go on writing meanwhile.
    pub fn backup(&self, home: &Path) -> Result<Self, Error> {
        Self::publish(home, |draft| {
            let name = draft.as_os_str().as_encoded_bytes();
            self.connection()?.execute("VACUUM INTO CAST(? AS TEXT)", [name])?;
            self.copy_node_key(home)?;
            Database::open(draft)
        })
    }

    /// Verifies a log, and holds it as a ledger that can only be read. With a `scope` it indexes
    /// only that, and any other read fails as `not_indexed`.
    pub fn from_log(
        log: impl Read,
        options: ReplayOptions,
        scope: Option<IndexScope>,
    ) -> Result<Self, Error> {
        let db = Database::temporary()?;
        let league = db.transact(TransactionBehavior::Deferred, |db| {
            if let Some(scope) = &scope {
                db.restore_part(log, options, scope)?;
                return Ok(None);
            }
            let mut replay = Replay::new(log, options)?;
            db.restore(&mut replay, Clock::Stopped, &|_| ())?.reaching(options.to_height)?;
            Ok(Some(Standings::of(replay.genesis(), replay.state())))
        })?;
        Ok(Self { scope, league, ..Self::new(None, vec![db]) })
    }

    /// Opens the ledger in `home`. Where the disk cannot be written, it opens for reading only.
    pub fn open(home: &Path) -> Result<Self, Error> {
        let path = home.join(DATABASE);
        if !path.try_exists().map_err(cannot_use(&path))? {
            let message = format!(
                "there is no ledger in {}: make one with `rps init alice bob`, or use --node URL",
                home.display()
            );
            return Err(Error::new(Code::NoLedger, message));
        }
        let error = match Database::open(&path) {
            Ok(db) => return Ok(Self::new(Some(home.into()), vec![db])),
            Err(error) => error,
        };
        match Database::open_read_only(&path) {
            Ok(db) => {
                Ok(Self { unwritable: Some(error), ..Self::new(Some(home.into()), vec![db]) })
            }
            Err(_) => Err(error),
        }
    }

    /// Marks the ledger as served until the returned file is dropped, or the process dies.
    pub(crate) fn lock_for_node(&self) -> Result<File, Error> {
        let path = self.home()?.join(NODE_LOCK);
        let lock = File::create(&path).map_err(cannot_use(&path))?;
        match lock.try_lock() {
            Ok(()) => Ok(lock),
            Err(TryLockError::WouldBlock) => Err(Error::new(
                Code::BeingServed,
                "a node, or `rps ui --guests`, is already serving this ledger: stop it first, or \
                 serve another ledger with --home DIR",
            )),
            Err(TryLockError::Error(error)) => Err(cannot_use(&path)(error)),
        }
    }

    /// Creates the ledger of `home` from an empty database that `fill` has filled.
    fn build(
        home: &Path,
        fill: impl FnOnce(&Database) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        Self::publish(home, |draft| {
            let db = Database::create_unsynced(draft)?;
            db.transact(TransactionBehavior::Deferred, fill)?;
            Ok(db)
        })
    }

    /// Has `make` write a database to an empty file, which then becomes the ledger of `home`.
    fn publish(
        home: &Path,
        make: impl FnOnce(&Path) -> Result<Database, Error>,
    ) -> Result<Self, Error> {
        let unwritable = |error: io::Error| {
            Error::storage(format!("cannot write to {}: {error}", home.display()))
        };
        Self::check_absent(home)?;
        fs::create_folder(home).map_err(unwritable)?;
        let draft = DraftFile::new(&home.join(DATABASE), Readers::Owner).map_err(unwritable)?;
        let db = make(draft.path())?;
        db.run("PRAGMA journal_mode = WAL")?;
        drop(db);
        draft.finish(IfExists::Fail).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => ledger_exists(home),
            _ => unwritable(error),
        })?;
        Self::open(home)
    }
}

fn ledger_exists(home: &Path) -> Error {
    let message =
        format!("{} already holds a ledger: use it, or choose another --home", home.display());
    Error::new(Code::LedgerExists, message)
}

impl Database {
    /// Fills an empty database from a log, verifying as it goes.
    pub(super) fn restore(
        &self,
        replay: &mut Replay<impl Read>,
        clock: Clock,
        progress: &dyn Fn(u64),
    ) -> Result<Audit, Error> {
        self.insert_genesis(replay.genesis())?;
        let audit = Audit::of(replay, |sealed| {
            progress(sealed.receipts.len() as u64);
            self.append(sealed)
        })?;
        self.insert_settings(clock, None)?;
        Ok(audit)
    }
}

//! How a ledger's time moves under each kind of [`Clock`].

use std::sync::atomic::Ordering;
use std::time::{SystemTime, UNIX_EPOCH};

use rps_client::{Clock, Code, Error};
use rps_contract::MAX_TIME_MS;
use rps_simulator::{Key, PendingBlock};

use super::columns::integer;
use super::{Database, LocalLedger};
use rps_client::reports::Status;

fn wall_ms() -> i64 {
    let since = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    i64::try_from(since.as_millis()).unwrap_or(i64::MAX)
}

impl Database {
    pub(super) fn insert_settings(&self, clock: Clock, faucet: Option<&Key>) -> Result<(), Error> {
        let origin_ms = wall_ms() - integer(self.head()?.time_ms);
        let clock_ms = if clock == Clock::System { origin_ms } else { 0 };
        self.execute(
            "INSERT INTO settings VALUES (?, ?, ?)",
            (clock.to_string(), clock_ms, faucet.map(Key::secret)),
        )
    }

    pub(crate) fn clock(&self) -> Result<Clock, Error> {
        self.value::<String>("SELECT clock FROM settings", [])?.parse().map_err(Error::storage)
    }

    /// The stored `clock_ms`. Its meaning depends on the kind of clock: see `schema.sql`.
    pub(crate) fn clock_ms(&self) -> Result<i64, Error> {
        self.value("SELECT clock_ms FROM settings", [])
    }

    pub(crate) fn set_clock(&self, clock: Clock, clock_ms: i64) -> Result<(), Error> {
        self.execute("UPDATE settings SET clock = ?, clock_ms = ?", (clock.to_string(), clock_ms))
    }

    /// Moves the time by appending a block with no transactions.
    fn append_empty(&self, time_ms: u64) -> Result<Status, Error> {
        let pending = PendingBlock::new(self.head()?, time_ms)
            .map_err(|error| Error::new(Code::BadTime, error))?;
        self.append(&pending.seal())?;
        self.status(time_ms)
    }

    /// The time now. It is never before the last block's, so if the wall clock steps back, time
    /// stands still until that catches up.
    pub(super) fn now_ms(&self) -> Result<u64, Error> {
        Ok(self.clock_reading_ms()?.max(self.head()?.time_ms))
    }

    /// What the clock alone says, which may be before the last block's time.
    fn clock_reading_ms(&self) -> Result<u64, Error> {
        let reading = match self.clock()? {
            Clock::System => wall_ms().saturating_sub(self.clock_ms()?),
            Clock::Served => self.clock_ms()?,
            _ => 0,
        };
        Ok(u64::try_from(reading).unwrap_or(0).min(MAX_TIME_MS))
    }
}

impl LocalLedger {
    /// Moves the time forward, as `rps time advance` does.
    pub(super) fn advance_clock(&self, by_ms: u64) -> Result<Status, Error> {
        self.write(|db, now_ms| {
            let clock = db.writable_clock()?;
            if clock != Clock::Manual {
                self.check_not_served()?;
            }
            let to_ms = now_ms.saturating_add(by_ms);
            if clock == Clock::System {
                // The clock runs on from the new time, even if it stood still before.
                db.set_clock(clock, wall_ms().saturating_sub(integer(to_ms)))?;
            }
            db.append_empty(to_ms)
        })
    }

    /// Why a clock that should follow the wall clock stands still, if it does.
    pub fn clock_standstill(&self) -> Result<Option<&'static str>, Error> {
        self.read(|db, now_ms| match db.clock()? {
            Clock::System if db.clock_reading_ms()? < now_ms => {
                Ok(Some("this machine's clock has gone back since the last block"))
            }
            Clock::Served if self.check_not_served().is_ok() => {
                Ok(Some("it runs only while `rps node` or `rps ui --guests` does"))
            }
            _ => Ok(None),
        })
    }

    fn check_not_served(&self) -> Result<(), Error> {
        match self.lock_for_node() {
            Ok(_released_at_once) => Ok(()),
            Err(error) if error.typed_code() == Code::BeingServed => {
                let message = "a node is serving this ledger on the wall clock, \
                               and a jump would forfeit its games";
                Err(Error::new(Code::ClockNotManual, message))
            }
            Err(error) => Err(error),
        }
    }

    /// Moves a manual clock to `to_ms`, unless it has reached that already.
    pub(crate) fn advance_manual_clock(&self, to_ms: u64) -> Result<Status, Error> {
        self.write(|db, now_ms| match db.clock()? {
            Clock::Manual if to_ms > now_ms => db.append_empty(to_ms),
            Clock::Manual => db.status(now_ms),
            _ => Err(Error::new(
                Code::ClockNotManual,
                "only a ledger made with `rps init --clock manual` lets a client move its time",
            )),
        })
    }

    /// Changes a system clock to a served one, permanently. Returns the clock, which may be manual.
    pub(crate) fn start_serving(&self) -> Result<Clock, Error> {
        self.write(|db, now_ms| {
            if db.writable_clock()? == Clock::Manual {
                return Ok(Clock::Manual);
            }
            self.served_ms.store(now_ms, Ordering::Relaxed);
            db.set_clock(Clock::Served, integer(now_ms))?;
            Ok(Clock::Served)
        })
    }

    /// Moves a served clock on, in memory.
    pub(crate) fn advance_served_clock(&self, elapsed_ms: u64) {
        let now_ms = self.served_ms.load(Ordering::Relaxed).saturating_add(elapsed_ms);
        self.served_ms.store(now_ms.min(MAX_TIME_MS), Ordering::Relaxed);
    }

    /// Stores the served time, for other processes to read. It is not synced: losing it only gives
    /// players longer, and a block records each deadline that has passed.
    pub(crate) fn publish_time(&self) -> Result<(), Error> {
        let db = self.connection()?;
        db.run("PRAGMA synchronous = NORMAL")?;
        let now_ms = integer(self.served_ms.load(Ordering::Relaxed));
        let published = self.write_on(&db, |db| db.set_clock(Clock::Served, now_ms));
        db.run("PRAGMA synchronous = FULL")?;
        published
    }
}

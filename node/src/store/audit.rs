//! Writing the log, and checking the database against it.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::ops::RangeInclusive;
use std::path::Path;
use std::rc::Rc;

use rps_client::{Clock, Code, Error};
use rps_simulator::Block;
use rps_simulator::log::{Format, LogWriter, ReplayOptions};
use rusqlite::types::Value;
use rusqlite::{Connection, Row, TransactionBehavior};

use super::Database;
use super::database::{Borsh, OrStorage};
use rps_client::reports::Audit;

/// Every table that a log determines, with the columns that order it.
const TABLES: [(&str, &str); 11] = [
    ("genesis", "seed"),
    ("accounts", "address"),
    ("games", "id"),
    ("rooms", "id"),
    ("tip", "rowid"),
    ("blocks", "height"),
    ("transactions", "id"),
    ("seats", "address, game"),
    ("live_seats", "address, game"),
    ("history", "address, tx"),
    ("standings", "address"),
];

impl Database {
    pub(super) fn export(
        &self,
        out: impl Write,
        format: Format,
        to_height: u64,
    ) -> Result<(), Error> {
        let mut writer = LogWriter::new(out, format, &self.genesis()?)?;
        for height in 1..=to_height {
            writer.block(&self.block(height)?)?;
        }
        Ok(writer.finish()?)
    }

    fn block(&self, height: u64) -> Result<Block, Error> {
        let (header, sql) =
            (self.header(height)?, "SELECT signed FROM transactions WHERE height = ? ORDER BY id");
        let transactions =
            self.rows(sql, [height], |row| row.get(0).map(|Borsh(signed)| signed))?;
        Ok(Block { header, hash: header.hash(), transactions })
    }

    /// Builds a second database from this one's blocks alone, and compares the two row by row.
    /// Only the latest state is stored, so an audit to an earlier height checks the blocks alone.
    pub(super) fn audit(
        &self,
        options: ReplayOptions,
        progress: &dyn Fn(u64),
    ) -> Result<Audit, Error> {
        let (height, rebuilt) = (self.head()?.height, Self::scratch(Path::new(""))?);
        let log = LogStream::new(self, height)?;
        let audit = rebuilt.transact(TransactionBehavior::Deferred, |db| {
            db.restore(log, options, Clock::Stopped, progress)
        })?;
        for (table, order) in TABLES.into_iter().filter(|_| audit.height == height) {
            let sql = format!("SELECT * FROM {table} ORDER BY {order}");
            if let Some([held, replayed]) =
                first_difference(&self.0, &rebuilt.0, &sql).or_storage()?
            {
                let why = format!(
                    "the table `{table}` does not follow from the ledger's blocks: it holds {held}, where replay gives {replayed}. \
                     To rebuild it, export the log and import that into a new home"
                );
                return Err(Error::new(Code::StateMismatch, why));
            }
        }
        Ok(audit)
    }
}

/// The log, written only as it is read, so that an audit needs no room on a disk.
struct LogStream<'a> {
    db: &'a Database,
    heights: RangeInclusive<u64>,
    writer: Option<LogWriter<Queue>>,
    queue: Queue,
}

#[derive(Clone, Default)]
struct Queue(Rc<RefCell<VecDeque<u8>>>);

impl Write for Queue {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<'a> LogStream<'a> {
    fn new(db: &'a Database, height: u64) -> Result<Self, Error> {
        let queue = Queue::default();
        let writer = Some(LogWriter::new(queue.clone(), Format::Binary, &db.genesis()?)?);
        Ok(Self { db, heights: 1..=height, writer, queue })
    }
}

impl Read for LogStream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(writer) = self.writer.as_mut().filter(|_| self.queue.0.borrow().is_empty()) {
            match self.heights.next() {
                Some(height) => writer.block(&self.db.block(height).map_err(io::Error::other)?)?,
                None => self.writer.take().map_or(Ok(()), LogWriter::finish)?,
            }
        }
        self.queue.0.borrow_mut().read(buffer)
    }
}

fn first_difference(
    left: &Connection,
    right: &Connection,
    sql: &str,
) -> rusqlite::Result<Option<[String; 2]>> {
    let (mut left, mut right) = (left.prepare(sql)?, right.prepare(sql)?);
    let (mut left, mut right) = (left.query_map([], cells)?, right.query_map([], cells)?);
    loop {
        match [left.next().transpose()?, right.next().transpose()?] {
            [None, None] => return Ok(None),
            [left, right] if left == right => {}
            pair => {
                return Ok(Some(pair.map(|row| row.map_or("no row".into(), |row| in_words(&row)))));
            }
        }
    }
}

fn cells(row: &Row<'_>) -> rusqlite::Result<Vec<Value>> {
    (0..row.as_ref().column_count()).map(|column| row.get(column)).collect()
}

fn in_words(row: &[Value]) -> String {
    let cells = row.iter().map(|cell| match cell {
        Value::Null => "null".into(),
        Value::Integer(number) => number.to_string(),
        Value::Real(number) => number.to_string(),
        Value::Text(text) => text.clone(),
        Value::Blob(bytes) if bytes.len() <= 32 => const_hex::encode_prefixed(bytes),
        Value::Blob(bytes) => format!("{} bytes", bytes.len()),
    });
    format!("({})", cells.collect::<Vec<_>>().join(", "))
}

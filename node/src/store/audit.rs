//! Writing the log, and checking the database against it.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::ops::RangeInclusive;
use std::rc::Rc;

use rps_client::{Clock, Code, Error};
use rps_simulator::Block;
use rps_simulator::log::{Format, LogWriter, Replay, ReplayOptions};
use rusqlite::types::Value;
use rusqlite::{Connection, Row, TransactionBehavior};

use super::Database;
use super::columns::Borsh;
use super::database::OrStorage;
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
        let header = self.header(height)?;
        let sql = "SELECT signed FROM transactions WHERE height = ? ORDER BY id";
        let transactions =
            self.rows(sql, [height], |row| row.get(0).map(|Borsh(signed)| signed))?;
        Ok(Block { header, hash: header.hash(), transactions })
    }

    /// Builds a second database from this one's blocks alone, and compares the two row by row.
    pub(super) fn audit(
        &self,
        options: ReplayOptions,
        progress: &dyn Fn(u64),
    ) -> Result<Audit, Error> {
        let height = self.head()?.height;
        let rebuilt = Self::temporary()?;
        let log = LogStream::new(self, height)?;
        let audit = rebuilt.transact(TransactionBehavior::Deferred, |db| {
            db.restore(&mut Replay::new(log, options)?, Clock::Stopped, progress)
        })?;
        let audit = audit.reaching(options.to_height)?;
        // Only the latest state is stored, so an audit to an earlier height checks the blocks
        // alone.
        if audit.height == height {
            self.compare_tables(&rebuilt)?;
        }
        Ok(audit)
    }

    fn compare_tables(&self, rebuilt: &Self) -> Result<(), Error> {
        for (table, order) in TABLES {
            let sql = format!("SELECT * FROM {table} ORDER BY {order}");
            let difference = first_difference(&self.connection, &rebuilt.connection, &sql);
            if let Some([held, replayed]) = difference.or_storage(&self.path)? {
                let message = format!(
                    "the table `{table}` does not follow from the ledger's blocks: \
                     it holds {held}, where replay gives {replayed}. \
                     To rebuild it, export the log and import that into a new home"
                );
                return Err(Error::new(Code::StateMismatch, message));
            }
        }
        Ok(())
    }
}

/// The log, written only as it is read, so that an audit needs no room on a disk.
struct LogStream<'a> {
    db: &'a Database,
    /// The blocks that have not been written yet.
    heights: RangeInclusive<u64>,
    /// `None` once the end record is written.
    writer: Option<LogWriter<ByteQueue>>,
    queue: ByteQueue,
}

/// Bytes that the log writer has produced, and the reader has not taken yet.
#[derive(Clone, Default)]
struct ByteQueue(Rc<RefCell<VecDeque<u8>>>);

impl Write for ByteQueue {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<'a> LogStream<'a> {
    fn new(db: &'a Database, height: u64) -> Result<Self, Error> {
        let queue = ByteQueue::default();
        let writer = Some(LogWriter::new(queue.clone(), Format::Binary, &db.genesis()?)?);
        Ok(Self { db, heights: 1..=height, writer, queue })
    }
}

impl Read for LogStream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.queue.0.borrow().is_empty() {
            let Some(mut writer) = self.writer.take() else { break };
            match self.heights.next() {
                Some(height) => {
                    let block = self.db.block(height).map_err(io::Error::other)?;
                    writer.block(&block)?;
                    self.writer = Some(writer);
                }
                None => writer.finish()?,
            }
        }
        self.queue.0.borrow_mut().read(buffer)
    }
}

/// The first row at which a query's results differ between two databases, as text for each.
fn first_difference(
    left: &Connection,
    right: &Connection,
    sql: &str,
) -> rusqlite::Result<Option<[String; 2]>> {
    let mut left_statement = left.prepare(sql)?;
    let mut right_statement = right.prepare(sql)?;
    let mut left_rows = left_statement.query_map([], cells)?;
    let mut right_rows = right_statement.query_map([], cells)?;
    loop {
        let left_row = left_rows.next().transpose()?;
        let right_row = right_rows.next().transpose()?;
        if left_row != right_row {
            return Ok(Some([describe_row(left_row), describe_row(right_row)]));
        }
        if left_row.is_none() {
            return Ok(None);
        }
    }
}

fn cells(row: &Row<'_>) -> rusqlite::Result<Vec<Value>> {
    (0..row.as_ref().column_count()).map(|column| row.get(column)).collect()
}

fn describe_row(row: Option<Vec<Value>>) -> String {
    let Some(row) = row else { return "no row".into() };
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

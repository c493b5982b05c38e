//! Writing the log, and checking the database against it.

use std::io::{Seek, Write};
use std::path::Path;

use rps_simulator::Block;
use rps_simulator::log::{Format, LogWriter, ReplayOptions};
use rusqlite::types::Value;
use rusqlite::{Connection, Row};

use super::database::Borsh;
use super::{Clock, Database};
use crate::error::OrStorage;
use crate::reports::Audit;
use crate::{Error, Problem};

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
            let header = self.header(height)?;
            let sql = "SELECT signed FROM transactions WHERE height = ? ORDER BY id";
            let transactions =
                self.rows(sql, [height], |row| row.get(0).map(|Borsh(signed)| signed))?;
            writer.block(&Block { header, hash: header.hash(), transactions })?;
        }
        Ok(writer.finish()?)
    }

    /// Builds a second database from this one's blocks alone, and compares the two row by row.
    /// Only the latest state is stored, so an audit to an earlier height checks the blocks alone.
    pub(super) fn audit(
        &self,
        options: ReplayOptions,
        progress: &dyn Fn(u64),
    ) -> Result<Audit, Error> {
        let (mut log, height) = (tempfile::tempfile()?, self.head()?.height);
        self.export(&mut log, Format::Binary, height)?;
        log.rewind()?;
        let rebuilt = Self::scratch(Path::new(""))?;
        let audit =
            rebuilt.transact("BEGIN", |db| db.restore(log, options, Clock::Stopped, progress))?;
        for (table, order) in TABLES.into_iter().filter(|_| audit.height == height) {
            let sql = format!("SELECT * FROM {table} ORDER BY {order}");
            if let Some([held, replayed]) =
                first_difference(&self.0, &rebuilt.0, &sql).or_storage()?
            {
                let why = format!(
                    "the table `{table}` does not follow from the ledger's blocks: it holds {held}, where replay gives {replayed}. \
                     To rebuild it, export the log and import that into a new home"
                );
                return Err(Error::Wrong(Problem::new("state_mismatch", why)));
            }
        }
        Ok(audit)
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

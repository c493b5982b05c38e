//! Reading a page of things. Each query walks an index, and stops when its page is full.

use rps_client::{Code, Error, GameFilter, Paging};
use rps_contract::{Address, GameId, Hash, PhaseName, RoomId};
use rusqlite::Row;

use super::Database;
use super::database::{Borsh, Decimal, integer};
use super::lookups::{RECEIPTS, receipt};
use rps_client::reports::{
    BlockList, BlockSummary, EventList, Gain, GameList, GameSummary, History, HistoryEntry,
    Leaderboard, Matches, RoomList, Standing, TxReport,
};

const EVENT_PAGE_TRANSACTIONS: u32 = 1_000;

/// The bounds of a query that goes from the newest row back. It asks for one row too many, to
/// learn whether another page follows.
fn bounds(paging: Paging) -> Result<(i64, u32), Error> {
    Ok((paging.cursor.map_or(i64::MAX, integer), paging.limit()? + 1))
}

/// Takes off the extra row, whose key is where the next page starts.
fn cut<T>(mut rows: Vec<(u64, T)>, asked: u32) -> (Vec<T>, Option<u64>) {
    let extra = (rows.len() == asked as usize).then(|| rows.pop()).flatten();
    (rows.into_iter().map(|(_, item)| item).collect(), extra.map(|(key, _)| key))
}

impl Database {
    pub(super) fn games(
        &self,
        filter: &GameFilter,
        paging: Paging,
        now_ms: u64,
    ) -> Result<GameList, Error> {
        let phase = filter.phase.or(filter.outcome.map(|_| PhaseName::Complete));
        let live = filter.live || phase.is_some_and(|phase| phase != PhaseName::Complete);
        // The narrowest index leads, and the other conditions are checked row by row.
        let (source, key) = match (filter.player, filter.room, phase) {
            (Some(_), ..) if live => {
                ("live_seats CROSS JOIN games ON id = game WHERE address = ?3 AND", "game")
            }
            (Some(_), ..) => ("seats CROSS JOIN games ON id = game WHERE address = ?3 AND", "game"),
            (_, Some(_), _) if !live => {
                ("games INDEXED BY games_by_room WHERE room = ?5 AND", "id")
            }
            (.., Some(_)) => ("games INDEXED BY games_by_phase WHERE phase = ?4 AND", "id"),
            _ if live => ("games INDEXED BY live_games WHERE phase != 'complete' AND", "id"),
            _ => ("games WHERE", "id"),
        };
        let sql = format!(
            "SELECT id, record FROM {source} {key} <= ?1
             AND (NOT ?6 OR phase != 'complete')
             AND (?4 IS NULL OR phase = ?4) AND (?5 IS NULL OR room = ?5)
             ORDER BY {key} DESC LIMIT ?2"
        );
        let (from, asked) = bounds(paging)?;
        let (player, room) =
            (filter.player.map(|player| player.0), filter.room.map(|room| integer(room.0)));
        let (phase, mut rows, mut from) =
            (phase.map(|phase| phase.to_string()), Vec::new(), Some(from));
        // No column holds the outcome, so a page of one outcome may take many reads.
        let at_once = if filter.outcome.is_some() { 1_000 } else { asked };
        while let Some(newest) = from.filter(|_| rows.len() < asked as usize) {
            let read = self.rows(&sql, (newest, at_once, player, &phase, room, live), |row| {
                let (id, Borsh(game)) = (row.get(0)?, row.get(1)?);
                Ok((id, GameSummary::new(GameId(id), &game, now_ms)))
            })?;
            from = read.get(at_once as usize - 1).map(|&(oldest, _)| integer(oldest) - 1);
            rows.extend(read.into_iter().filter(|(_, game)| {
                filter.outcome.is_none_or(|outcome| game.outcome == Some(outcome))
            }));
        }
        rows.truncate(asked as usize);
        let (games, next) = cut(rows, asked);
        Ok(GameList { games, next })
    }

    pub(super) fn rooms(&self, paging: Paging, now_ms: u64) -> Result<RoomList, Error> {
        let (from, asked) = bounds(paging)?;
        let sql = "SELECT id FROM rooms WHERE NOT closed AND id <= ? ORDER BY id DESC LIMIT ?";
        let (ids, next) =
            cut(self.rows(sql, (from, asked), |row| row.get(0).map(|id| (id, RoomId(id))))?, asked);
        let rooms = ids.into_iter().map(|id| self.room_report(id, now_ms));
        Ok(RoomList { rooms: rooms.collect::<Result<_, _>>()?, next })
    }

    pub(super) fn blocks(&self, paging: Paging) -> Result<BlockList, Error> {
        let (from, asked) = bounds(paging)?;
        let sql = "SELECT height, count(*) FROM transactions WHERE height <= ? GROUP BY height ORDER BY height DESC LIMIT ?";
        let (counts, next) = cut(
            self.rows(sql, (from, asked), |row| Ok((row.get(0)?, (row.get(0)?, row.get(1)?))))?,
            asked,
        );
        let blocks = counts.into_iter().map(|(height, transactions)| {
            let header = self.header(height)?;
            Ok(BlockSummary { height, hash: header.hash(), time_ms: header.time_ms, transactions })
        });
        Ok(BlockList { blocks: blocks.collect::<Result<_, Error>>()?, next })
    }

    pub(super) fn history(&self, address: Address, paging: Paging) -> Result<History, Error> {
        let (from, asked) = bounds(paging)?;
        let sql = "SELECT transactions.hash, height, time_ms, signed, events, id, balance
                   FROM history JOIN transactions ON id = tx JOIN blocks USING (height)
                   WHERE address = ? AND tx <= ? ORDER BY tx DESC LIMIT ?";
        let rows = self.rows(sql, (address.0, from, asked), |row| {
            let (transaction, Decimal(balance)) = (receipt(row)?, row.get(6)?);
            let change = Gain::by_account(&transaction.events).remove(&address).unwrap_or_default();
            Ok((row.get(5)?, HistoryEntry { transaction, change, balance }))
        })?;
        let (history, next) = cut(rows, asked);
        Ok(History { history, next })
    }

    pub(super) fn leaderboard(&self, paging: Paging) -> Result<Leaderboard, Error> {
        let (skipped, asked) = (paging.cursor.unwrap_or(0), paging.limit()? + 1);
        let sql = "SELECT address, wins, losses, draws, net FROM standings ORDER BY net DESC, address LIMIT ? OFFSET ?";
        let mut rank = skipped;
        let standing = |row: &Row<'_>| {
            rank += 1;
            let (address, net) = (Address(row.get(0)?), Gain(row.get(4)?));
            Ok((
                rank - 1,
                Standing {
                    rank,
                    address,
                    wins: row.get(1)?,
                    losses: row.get(2)?,
                    draws: row.get(3)?,
                    net,
                },
            ))
        };
        let (leaderboard, next) = cut(self.rows(sql, (asked, integer(skipped)), standing)?, asked);
        Ok(Leaderboard { leaderboard, next })
    }

    pub(super) fn starting_with(&self, start: &[u8]) -> Result<Matches, Error> {
        if !(3..=32).contains(&start.len()) {
            return Err(Error::new(Code::BadRequest, "give the first 6 to 64 hex digits"));
        }
        let end = [start, &[0xff; 32]].concat();
        let find = |column: &str, table: &str| {
            let sql =
                format!("SELECT {column} FROM {table} WHERE {column} BETWEEN ? AND ? LIMIT 16");
            self.rows(&sql, (start, &end), |row| row.get(0).map(Hash))
        };
        Ok(Matches {
            accounts: find("address", "accounts")?
                .into_iter()
                .map(|hash| Address(hash.0))
                .collect(),
            transactions: find("hash", "transactions")?,
            blocks: find("hash", "blocks")?,
        })
    }

    pub(super) fn events(&self, from: u64) -> Result<EventList, Error> {
        let sql =
            "SELECT height FROM transactions WHERE height >= ? ORDER BY height LIMIT 1 OFFSET ?";
        let full_at = self.row(sql, (integer(from), EVENT_PAGE_TRANSACTIONS), |row| row.get(0))?;
        let last: u64 = full_at.unwrap_or(self.head()?.height);
        let sql =
            format!("{RECEIPTS} WHERE height BETWEEN ? AND ? ORDER BY transactions.height, id");
        let receipts = self.rows(&sql, (integer(from), last), receipt)?;
        let events = receipts.into_iter().flat_map(TxReport::into_records).collect();
        Ok(EventList { events, next: from.max(last + 1) })
    }
}

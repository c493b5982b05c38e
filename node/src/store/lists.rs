//! Reading a page of items. Each query walks an index, and stops when its page is full.

use rps_client::reports::{
    BlockList, BlockSummary, EventList, Gain, GameList, GameSummary, History, HistoryEntry,
    Leaderboard, Matches, RoomList, Standing, TxReport,
};
use rps_client::{Code, Error, GameFilter, Paging};
use rps_contract::{Address, GameId, Hash, PhaseName, RoomId};

use super::Database;
use super::columns::{Borsh, Decimal, integer};
use super::lookups::{SELECT_RECEIPTS, read_receipt};

/// A page of events ends with the block that holds the transaction after this many.
const EVENT_PAGE_TRANSACTIONS: u32 = 1_000;
/// No column holds a game's outcome, so a filter by outcome scans this many games at a time.
const OUTCOME_SCAN_ROWS: u32 = 1_000;

/// Which rooms to list.
#[derive(Clone, Copy)]
pub(super) enum RoomState {
    Open,
    Closed,
}

/// How many rows to read for a page: one too many, to learn whether another page follows.
pub(super) fn rows_to_read(paging: Paging) -> Result<u32, Error> {
    Ok(paging.limit()? + 1)
}

/// The highest key on a page that goes from the newest row back.
pub(super) fn newest_key(paging: Paging) -> i64 {
    paging.cursor.map_or(i64::MAX, integer)
}

/// Removes the extra row, if it was found, and gives the cursor at which the next page starts.
pub(super) fn take_next_cursor<T>(
    rows: &mut Vec<T>,
    rows_to_read: u32,
    cursor_of: impl Fn(&T) -> u64,
) -> Option<u64> {
    let page_size = rows_to_read as usize - 1;
    let next = rows.get(page_size).map(cursor_of);
    rows.truncate(page_size);
    next
}

/// The query for a page of games. The narrowest index leads, and the other conditions are checked
/// row by row. Its parameters are the newest id, the limit, the player, the phase, the room, and
/// whether only live games are wanted.
fn games_query(filter: &GameFilter, phase: Option<PhaseName>, only_live: bool) -> String {
    let source = if filter.player.is_some() && only_live {
        "live_seats CROSS JOIN games ON id = game WHERE address = ?3 AND"
    } else if filter.player.is_some() {
        "seats CROSS JOIN games ON id = game WHERE address = ?3 AND"
    } else if filter.room.is_some() && !only_live {
        "games INDEXED BY games_by_room WHERE room = ?5 AND"
    } else if phase.is_some() {
        "games INDEXED BY games_by_phase WHERE phase = ?4 AND"
    } else if only_live {
        "games INDEXED BY live_games WHERE phase != 'complete' AND"
    } else {
        "games WHERE"
    };
    let key = if filter.player.is_some() { "game" } else { "id" };
    format!(
        "SELECT id, record FROM {source} {key} <= ?1
         AND (NOT ?6 OR phase != 'complete')
         AND (?4 IS NULL OR phase = ?4) AND (?5 IS NULL OR room = ?5)
         ORDER BY {key} DESC LIMIT ?2"
    )
}

impl Database {
    pub(super) fn games(
        &self,
        filter: &GameFilter,
        paging: Paging,
        now_ms: u64,
    ) -> Result<GameList, Error> {
        // Only a complete game has an outcome.
        let phase = filter.phase.or(filter.outcome.map(|_| PhaseName::Complete));
        let only_live = filter.live || phase.is_some_and(|phase| phase != PhaseName::Complete);
        let sql = games_query(filter, phase, only_live);
        let player = filter.player.map(|player| player.0);
        let room = filter.room.map(|room| integer(room.0));
        let phase = phase.map(|phase| phase.to_string());
        let has_outcome =
            |game: &GameSummary| filter.outcome.is_none() || game.outcome == filter.outcome;

        let wanted = rows_to_read(paging)?;
        let scan_rows = if filter.outcome.is_some() { OUTCOME_SCAN_ROWS } else { wanted };
        let mut newest = newest_key(paging);
        let mut games = Vec::new();
        while games.len() < wanted as usize {
            let params = (newest, scan_rows, player, &phase, room, only_live);
            let scanned = self.rows(&sql, params, |row| {
                let id = GameId(row.get(0)?);
                let Borsh(game) = row.get(1)?;
                Ok(GameSummary::new(id, &game, now_ms))
            })?;
            let last_of_full_scan = scanned.get(scan_rows as usize - 1).map(|game| game.game);
            games.extend(scanned.into_iter().filter(has_outcome));
            let Some(oldest) = last_of_full_scan else { break };
            newest = integer(oldest.0) - 1;
        }
        let next = take_next_cursor(&mut games, wanted, |game| game.game.0);
        Ok(GameList { games, next })
    }

    pub(super) fn rooms(
        &self,
        state: RoomState,
        paging: Paging,
        now_ms: u64,
    ) -> Result<RoomList, Error> {
        let wanted = rows_to_read(paging)?;
        let condition = match state {
            RoomState::Open => "NOT closed",
            RoomState::Closed => "closed",
        };
        let sql =
            format!("SELECT id FROM rooms WHERE {condition} AND id <= ? ORDER BY id DESC LIMIT ?");
        let mut ids =
            self.rows(&sql, (newest_key(paging), wanted), |row| row.get(0).map(RoomId))?;
        let next = take_next_cursor(&mut ids, wanted, |id| id.0);
        let rooms = ids.into_iter().map(|id| self.room_report(id, now_ms));
        Ok(RoomList { rooms: rooms.collect::<Result<_, _>>()?, next })
    }

    pub(super) fn blocks(&self, paging: Paging) -> Result<BlockList, Error> {
        let wanted = rows_to_read(paging)?;
        let sql = "SELECT height, count(*) FROM transactions WHERE height <= ?
                   GROUP BY height ORDER BY height DESC LIMIT ?";
        let mut counts: Vec<(u64, u64)> =
            self.rows(sql, (newest_key(paging), wanted), |row| Ok((row.get(0)?, row.get(1)?)))?;
        let next = take_next_cursor(&mut counts, wanted, |&(height, _)| height);
        let mut blocks = Vec::new();
        for (height, transactions) in counts {
            let header = self.header(height)?;
            let hash = header.hash();
            blocks.push(BlockSummary { height, hash, time_ms: header.time_ms, transactions });
        }
        Ok(BlockList { blocks, next })
    }

    pub(super) fn history(&self, address: Address, paging: Paging) -> Result<History, Error> {
        let wanted = rows_to_read(paging)?;
        let sql = "SELECT transactions.hash, height, time_ms, signed, events, id, balance
                   FROM history JOIN transactions ON id = tx JOIN blocks USING (height)
                   WHERE address = ? AND tx <= ? ORDER BY tx DESC LIMIT ?";
        let mut rows = self.rows(sql, (address.0, newest_key(paging), wanted), |row| {
            let transaction = read_receipt(row)?;
            let id: u64 = row.get(5)?;
            let Decimal(balance) = row.get(6)?;
            let change = Gain::by_account(&transaction.events).remove(&address).unwrap_or_default();
            Ok((id, HistoryEntry { transaction, change, balance }))
        })?;
        let next = take_next_cursor(&mut rows, wanted, |&(id, _)| id);
        let history = rows.into_iter().map(|(_, entry)| entry).collect();
        Ok(History { history, next })
    }

    /// Its cursor is the number of players on earlier pages.
    pub(super) fn leaderboard(&self, paging: Paging) -> Result<Leaderboard, Error> {
        let wanted = rows_to_read(paging)?;
        let skipped = paging.cursor.unwrap_or(0);
        let sql = "SELECT address, wins, losses, draws, net FROM standings
                   ORDER BY net DESC, address LIMIT ? OFFSET ?";
        let mut rank = skipped;
        let mut leaderboard = self.rows(sql, (wanted, integer(skipped)), |row| {
            rank += 1;
            Ok(Standing {
                rank,
                address: Address(row.get(0)?),
                wins: row.get(1)?,
                losses: row.get(2)?,
                draws: row.get(3)?,
                net: Gain(row.get(4)?),
            })
        })?;
        let next = take_next_cursor(&mut leaderboard, wanted, |standing| standing.rank - 1);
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
        let height_when_full =
            self.row(sql, (integer(from), EVENT_PAGE_TRANSACTIONS), |row| row.get(0))?;
        let last: u64 = height_when_full.unwrap_or(self.head()?.height);
        let sql = format!(
            "{SELECT_RECEIPTS} WHERE height BETWEEN ? AND ? ORDER BY transactions.height, id"
        );
        let receipts = self.rows(&sql, (integer(from), last), read_receipt)?;
        let events = receipts.into_iter().flat_map(TxReport::into_records).collect();
        Ok(EventList { events, next: from.max(last + 1) })
    }
}

//! Reading one thing.

use rps_contract::{Address, GameId, Hash, Refusal, RoomId, SignedTransaction, Store};
use rps_simulator::Header;
use rusqlite::Row;

use super::Database;
use super::database::{Borsh, Decimal, integer};
use crate::Error;
use crate::reports::{
    AccountReport, Audit, BlockReport, EventRecord, GameSummary, RoomReport, Status, TxReport,
};

/// The start of a query whose rows [`receipt`] reads.
pub(super) const RECEIPTS: &str = "SELECT transactions.hash, height, time_ms, signed, events \
     FROM transactions JOIN blocks USING (height)";

pub(super) fn receipt(row: &Row<'_>) -> rusqlite::Result<TxReport> {
    let Borsh(SignedTransaction { transaction, .. }) = row.get(3)?;
    Ok(TxReport {
        tx: Hash(row.get(0)?),
        height: row.get(1)?,
        time_ms: row.get(2)?,
        sender: transaction.public_key.address(),
        nonce: transaction.nonce,
        action: transaction.action,
        events: row.get::<_, Borsh<_>>(4)?.0,
    })
}

impl Database {
    pub(super) fn end(&self) -> Result<Audit, Error> {
        Ok(Audit::new(
            self.head()?,
            self.value("SELECT coalesce(max(id), 0) FROM transactions", [])?,
        ))
    }

    pub(super) fn status(&self, now_ms: u64) -> Result<Status, Error> {
        let (Audit { chain_id, height, head, state_hash, transactions, .. }, totals) =
            (self.end()?, self.totals()?);
        Ok(Status {
            chain_id,
            height,
            head,
            state_hash,
            time_ms: now_ms,
            clock: self.clock()?,
            supply: self.value::<Decimal>("SELECT supply FROM genesis", [])?.0,
            escrow: totals.escrow,
            games: totals.games,
            transactions,
            faucet: self.faucet()?.map(|key| key.address()),
        })
    }

    pub(super) fn account_report(&self, address: Address) -> Result<AccountReport, Error> {
        let found = self.known_account(&address)?;
        let account = found.unwrap_or_default();
        Ok(AccountReport {
            address,
            balance: account.balance,
            nonce: account.nonce,
            known: found.is_some(),
        })
    }

    pub(super) fn game_summary(&self, id: GameId, now_ms: u64) -> Result<GameSummary, Error> {
        Ok(GameSummary::new(id, &self.game(id)?.ok_or(Refusal::NoSuchGame { game: id })?, now_ms))
    }

    pub(super) fn story(&self, id: GameId) -> Result<Vec<EventRecord>, Error> {
        let receipts =
            self.rows(&format!("{RECEIPTS} WHERE game = ? ORDER BY id"), [integer(id.0)], receipt)?;
        Ok(receipts.into_iter().flat_map(TxReport::into_records).collect())
    }

    pub(super) fn room_report(&self, id: RoomId, now_ms: u64) -> Result<RoomReport, Error> {
        let room = self.room(id)?.ok_or(Refusal::NoSuchRoom { room: id })?;
        let offer = room.offer.map(|offer| self.game_summary(offer, now_ms)).transpose()?;
        let waiting_game = offer.filter(|offer| offer.joinable).map(|offer| offer.game);
        Ok(RoomReport {
            room: id,
            name: room.name,
            owner: room.owner,
            terms: room.terms,
            closed: room.closed,
            waiting_game,
        })
    }

    pub(crate) fn receipt(&self, tx: Hash) -> Result<Option<TxReport>, Error> {
        self.row(&format!("{RECEIPTS} WHERE transactions.hash = ?"), [tx.0], receipt)
    }

    pub(crate) fn sent(&self, sender: Address, nonce: u64) -> Result<SignedTransaction, Error> {
        let sql = "SELECT signed FROM history JOIN transactions ON id = tx WHERE address = ? AND nonce = ?";
        let signed = self
            .row(sql, (sender.0, integer(nonce)), |row| row.get(0).map(|Borsh(signed)| signed))?;
        signed.ok_or_else(|| {
            Error::missing("no_such_tx", format!("nonce {nonce} of {sender} is unused"))
        })
    }

    pub(super) fn header(&self, height: u64) -> Result<Header, Error> {
        self.value("SELECT header FROM blocks WHERE height = ?", [height])
            .map(|Borsh(header)| header)
    }

    pub(super) fn height_of(&self, hash: Hash) -> Result<u64, Error> {
        let height =
            self.row("SELECT height FROM blocks WHERE hash = ?", [hash.0], |row| row.get(0))?;
        let missing = || Error::missing("no_such_block", format!("no block has the hash {hash}"));
        height.or((hash == self.head()?.chain_id).then_some(0)).ok_or_else(missing)
    }

    pub(super) fn block_report(&self, height: u64) -> Result<BlockReport, Error> {
        let last = self.head()?.height;
        if height > last {
            return Err(Error::no_such_block(height, last));
        }
        if height == 0 {
            let start = self.genesis()?.head();
            let (hash, state_hash) = (start.hash, start.state_hash);
            return Ok(BlockReport {
                height,
                hash,
                time_ms: 0,
                parent: None,
                state_hash,
                transactions: Vec::new(),
            });
        }
        let header @ Header { time_ms, parent, state_hash, .. } = self.header(height)?;
        let transactions =
            self.rows(&format!("{RECEIPTS} WHERE height = ? ORDER BY id"), [height], receipt)?;
        Ok(BlockReport {
            height,
            hash: header.hash(),
            time_ms,
            parent: Some(parent),
            state_hash,
            transactions,
        })
    }
}

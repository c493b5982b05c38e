//! Reading one item: the status, an account, a game, a room, a transaction or a block.

use rps_client::{Code, Error};
use rps_contract::{Address, GameId, Hash, Refusal, RoomId, SignedTransaction, Store};
use rps_simulator::Header;
use rusqlite::Row;

use super::Database;
use super::columns::{Borsh, Decimal, integer};
use rps_client::reports::{
    AccountReport, Audit, BlockReport, EventRecord, GameSummary, RoomReport, Status, TxReport,
};

/// The start of a query whose rows [`read_receipt`] reads.
pub(super) const SELECT_RECEIPTS: &str = "SELECT transactions.hash, height, time_ms, signed, events \
     FROM transactions JOIN blocks USING (height)";

/// Selects a game's transactions from a height on. Ids rise with height, so the index by game can
/// skip all that came before.
const OF_GAME_SINCE: &str = "game = ? AND id >= \
     (SELECT id FROM transactions WHERE height >= ? ORDER BY height, id LIMIT 1)";

pub(super) fn read_receipt(row: &Row<'_>) -> rusqlite::Result<TxReport> {
    let tx = Hash(row.get(0)?);
    let height = row.get(1)?;
    let time_ms = row.get(2)?;
    let Borsh(signed) = row.get(3)?;
    let Borsh(events) = row.get(4)?;
    Ok(TxReport::new(height, time_ms, signed, tx, events))
}

impl Database {
    /// Where the ledger's log would end.
    pub(super) fn log_end(&self) -> Result<Audit, Error> {
        let head = self.head()?;
        let transactions = self.value("SELECT coalesce(max(id), 0) FROM transactions", [])?;
        Ok(Audit::new(head, transactions))
    }

    pub(super) fn status(&self, now_ms: u64) -> Result<Status, Error> {
        let Decimal(supply) = self.value("SELECT supply FROM genesis", [])?;
        let faucet = self.faucet()?.map(|key| key.address());
        Ok(Status::new(&self.log_end()?, now_ms, self.clock()?, supply, self.totals()?, faucet))
    }

    pub(super) fn account_report(&self, address: Address) -> Result<AccountReport, Error> {
        Ok(AccountReport::new(address, self.known_account(&address)?))
    }

    pub(crate) fn game_summary(&self, id: GameId, now_ms: u64) -> Result<GameSummary, Error> {
        let game = self.game(id)?.ok_or(Refusal::NoSuchGame { game: id })?;
        Ok(GameSummary::new(id, &game, now_ms))
    }

    /// A game's events, from the block at height `from` on.
    pub(crate) fn story(&self, id: GameId, from: u64) -> Result<Vec<EventRecord>, Error> {
        let sql = format!("{SELECT_RECEIPTS} WHERE {OF_GAME_SINCE} ORDER BY id");
        let receipts = self.rows(&sql, [integer(id.0), integer(from)], read_receipt)?;
        Ok(receipts.into_iter().flat_map(TxReport::into_records).collect())
    }

    /// Whether that story has at most `limit` transactions.
    pub(crate) fn story_fits(&self, id: GameId, from: u64, limit: u32) -> Result<bool, Error> {
        let sql = format!("SELECT 1 FROM transactions WHERE {OF_GAME_SINCE} LIMIT 1 OFFSET ?");
        Ok(self.row(&sql, (integer(id.0), integer(from), limit), |_| Ok(()))?.is_none())
    }

    pub(super) fn room_report(&self, id: RoomId, now_ms: u64) -> Result<RoomReport, Error> {
        let room = self.room(id)?.ok_or(Refusal::NoSuchRoom { room: id })?;
        let offer = match room.offer {
            Some(offer) => self.game(offer)?,
            None => None,
        };
        Ok(RoomReport::new(id, room, offer.as_ref(), now_ms))
    }

    pub(crate) fn receipt(&self, tx: Hash) -> Result<Option<TxReport>, Error> {
        self.row(&format!("{SELECT_RECEIPTS} WHERE transactions.hash = ?"), [tx.0], read_receipt)
    }

    /// The transaction with which `sender` used `nonce`.
    pub(crate) fn transaction_at_nonce(
        &self,
        sender: Address,
        nonce: u64,
    ) -> Result<SignedTransaction, Error> {
        let sql = "SELECT signed FROM history JOIN transactions ON id = tx WHERE address = ? AND nonce = ?";
        let signed = self
            .row(sql, (sender.0, integer(nonce)), |row| row.get(0).map(|Borsh(signed)| signed))?;
        signed.ok_or_else(|| {
            Error::new(Code::NoSuchTx, format!("nonce {nonce} of {sender} is unused"))
        })
    }

    /// The hash of the last block that holds a transaction, or of the genesis.
    pub(crate) fn last_nonempty_block(&self) -> Result<Hash, Error> {
        let sql = "SELECT hash FROM blocks WHERE height = (SELECT max(height) FROM transactions)";
        Ok(self.row(sql, [], |row| row.get(0).map(Hash))?.unwrap_or(self.head()?.chain_id))
    }

    pub(super) fn header(&self, height: u64) -> Result<Header, Error> {
        self.value("SELECT header FROM blocks WHERE height = ?", [height])
            .map(|Borsh(header)| header)
    }

    pub(crate) fn height_of(&self, hash: Hash) -> Result<u64, Error> {
        let sql = "SELECT height FROM blocks WHERE hash = ?";
        if let Some(height) = self.row(sql, [hash.0], |row| row.get(0))? {
            return Ok(height);
        }
        // The genesis has no row, and its hash is the chain id.
        if hash == self.head()?.chain_id {
            return Ok(0);
        }
        Err(Error::new(Code::NoSuchBlock, format!("no block has the hash {hash}")))
    }

    pub(super) fn block_report(&self, height: u64) -> Result<BlockReport, Error> {
        let last = self.head()?.height;
        if height > last {
            return Err(Error::no_such_block(height, last));
        }
        if height == 0 {
            let start = self.genesis()?.head();
            return Ok(BlockReport {
                height,
                hash: start.hash,
                time_ms: 0,
                parent: None,
                state_hash: start.state_hash,
                transactions: Vec::new(),
            });
        }
        let header @ Header { time_ms, parent, state_hash, .. } = self.header(height)?;
        let transactions = self.rows(
            &format!("{SELECT_RECEIPTS} WHERE height = ? ORDER BY id"),
            [height],
            read_receipt,
        )?;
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

//! Finding the reveals with which an account has opened portable commitments, in a time that does
//! not grow with the rest of its history.
//!
//! A reveal does not say what kind of commitment it opens. So an index finds the account's portable
//! commits, and each one's reveal is that account's next transaction in the same game.

use rps_client::reports::History;
use rps_client::{Error, Paging};
use rps_contract::{Action, Address};

use super::lists::{newest_key, rows_to_read, take_next_cursor};
use super::{Database, LocalLedger};

/// These two read the bytes of a signed transaction, which `docs/formats.md` lays out: a portable
/// commit has 188 of them, and the tag 3. SQLite counts from 1.
const IS_PORTABLE_COMMIT: &str = "length(signed) = 188 AND substr(signed, 81, 1) = x'03'";
const PUBLIC_KEY: &str = "substr(signed, 33, 32)";

impl LocalLedger {
    /// Adds the index to a ledger that was made without it. Reads are slower without it, and give
    /// the same answers, so it has no format version.
    pub(crate) fn add_missing_index(&self) -> Result<(), Error> {
        let sql = "SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'portable_commits')";
        if self.read(|db, _| db.value(sql, []))? {
            return Ok(());
        }
        self.write(|db, _| db.index_portable_commits())
    }
}

impl Database {
    pub(super) fn index_portable_commits(&self) -> Result<(), Error> {
        self.run(&format!(
            "CREATE INDEX IF NOT EXISTS portable_commits ON transactions ({PUBLIC_KEY})
             WHERE {IS_PORTABLE_COMMIT}"
        ))
    }

    /// A page covers `limit` commits, so it is shorter if some were never opened.
    pub(super) fn portable_reveals(
        &self,
        address: Address,
        paging: Paging,
    ) -> Result<History, Error> {
        let wanted = rows_to_read(paging)?;
        let mut history = Vec::new();
        if self.known_account(&address)?.is_none_or(|account| account.nonce == 0) {
            return Ok(History { history, next: None });
        }
        let public_key = self.transaction_at_nonce(address, 0)?.transaction.public_key;

        let sql = format!(
            "SELECT id, game FROM transactions
             WHERE {IS_PORTABLE_COMMIT} AND {PUBLIC_KEY} = ? AND id <= ? ORDER BY id DESC LIMIT ?"
        );
        let params = (public_key.0, newest_key(paging), wanted);
        let mut commits: Vec<(u64, u64)> =
            self.rows(&sql, params, |row| Ok((row.get(0)?, row.get(1)?)))?;
        let next = take_next_cursor(&mut commits, wanted, |&(id, _)| id);

        let sql = format!(
            "SELECT id FROM transactions INDEXED BY transactions_by_game
             WHERE game = ? AND id > ? AND {PUBLIC_KEY} = ? ORDER BY id LIMIT 1"
        );
        for (commit_id, game) in commits {
            let next_id = self.row(&sql, (game, commit_id, public_key.0), |row| row.get(0))?;
            if next_id.is_none() {
                continue;
            }
            let entry = self.history(address, Paging::first(1).at(next_id))?.history.pop();
            history.extend(
                entry.filter(|entry| matches!(entry.transaction.action, Action::RevealMove { .. })),
            );
        }
        Ok(History { history, next })
    }
}

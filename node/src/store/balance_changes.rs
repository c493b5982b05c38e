//! Finding the entries of an account's history that changed its balance. For a player of long
//! matches they are a few among thousands of commits and reveals.

use rps_client::reports::History;
use rps_client::{Error, Paging};
use rps_contract::{Address, Amount};

use super::Database;
use super::columns::Decimal;
use super::lists::newest_key;

/// The most entries that are searched for one page. A match of 1,000 rounds has 2,000.
const MAX_ENTRIES_SEARCHED: usize = 100_000;

impl Database {
    pub(super) fn balance_changes(
        &self,
        address: Address,
        paging: Paging,
    ) -> Result<History, Error> {
        let limit = paging.limit()? as usize;
        let sql = "SELECT tx, balance FROM history WHERE address = ? AND tx <= ? ORDER BY tx DESC LIMIT ?";
        let params = (address.0, newest_key(paging), MAX_ENTRIES_SEARCHED + 1);
        let balances: Vec<(u64, Amount)> = self.rows(sql, params, |row| {
            let Decimal(balance) = row.get(1)?;
            Ok((row.get(0)?, balance))
        })?;

        let mut history = Vec::new();
        for (index, &(tx, balance)) in balances.iter().enumerate() {
            if history.len() == limit || index == MAX_ENTRIES_SEARCHED {
                return Ok(History { history, next: Some(tx) });
            }
            let balance_before = balances.get(index + 1).map(|&(_, balance)| balance);
            if balance_before != Some(balance) {
                let entries = self.history(address, Paging::first(1).at(Some(tx)))?.history;
                // The oldest entry has no balance before it, and may have changed nothing.
                history.extend(entries.into_iter().filter(|entry| entry.change.0 != 0));
            }
        }
        Ok(History { history, next: None })
    }
}

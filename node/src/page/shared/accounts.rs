//! Finding the account that a visitor means by a name or an address, and what an account owns.

use rps_client::describe::{Names, is_control_or_bidi};
use rps_client::reports::GameSummary;
use rps_client::{Error, Ledger, Shortened};
use rps_contract::{Address, Amount};
use rps_simulator::values;

/// The account with this name, address or shortened address, if `ledger` or `names` knows it.
pub(crate) fn find_account(
    ledger: &dyn Ledger,
    names: &Names,
    text: &str,
) -> Result<Option<Address>, Error> {
    if let Some(address) = find_by_name(names, text) {
        return Ok(Some(address));
    }
    if let Ok(address) = values::address(text) {
        let is_known = names.name(&address).is_some() || ledger.account(address)?.known;
        return Ok(is_known.then_some(address));
    }
    match Shortened::parse(text) {
        Some(shortened) => shortened.account(ledger, names),
        None => Ok(None),
    }
}

/// Prefers an exact match to one that differs in case, or in control and direction characters.
fn find_by_name(names: &Names, text: &str) -> Option<Address> {
    if let Some(address) = names.find(text) {
        return Some(address);
    }
    let wanted = normalize(text);
    let (address, _) = names.all().find(|(_, name)| normalize(name) == wanted)?;
    Some(address)
}

fn normalize(name: &str) -> String {
    name.replace(is_control_or_bidi, "").to_lowercase()
}

/// A balance, with the stakes that its account has in `live_games`.
pub(crate) fn owned_coins(balance: Amount, live_games: &[GameSummary]) -> Amount {
    let mut stakes = live_games.iter().map(|game| game.terms.stake());
    let total = stakes.try_fold(balance, |total, stake| total.checked_add(stake?));
    // Only a faulty node gives amounts that overflow.
    total.unwrap_or(Amount(u64::MAX))
}

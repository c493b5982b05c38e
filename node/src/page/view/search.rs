//! The one box, which takes whatever the product prints.

use axum::response::{IntoResponse, Redirect, Response};
use rps_client::{Error, Ledger, Shortened};
use rps_contract::{Address, Hash};
use rps_simulator::values;
use serde::Deserialize;

use crate::page::view::context::Frame;
use crate::page::routes::not_found;
use rps_client::describe::{Names, is_active};

#[derive(Default, Deserialize)]
struct Search {
    q: String,
}

pub(crate) fn search(f: &Frame<'_>) -> Result<Response, Error> {
    let text = f.query::<Search>().q;
    let place = f.read(|ledger| find(ledger, &f.names, text.trim()))?;
    Ok(Redirect::to(&format!("{}/{place}", f.base)).into_response())
}

fn find(ledger: &dyn Ledger, names: &Names, text: &str) -> Result<String, Error> {
    // 64 digits can be a hash, and are too many for a number.
    let numbered = |kind| Some(format!("{kind}s/{}", values::id(text, kind).ok()?));
    if let Some(place) =
        ["game", "room", "block"].into_iter().find_map(numbered).filter(|_| text.len() < 64)
    {
        return Ok(place);
    }
    if let Some(address) = account(ledger, names, text)? {
        return Ok(format!("accounts/{address}"));
    }
    let hash =
        Shortened::parse(text).map_or(Ok(values::hash(text).ok()), |short| short.hash(ledger))?;
    let place = |hash: Hash| {
        let block = || ledger.find_block(hash).map(|block| format!("blocks/{}", block.height));
        ledger.transaction(hash).map(|_| format!("transactions/{hash}")).or_else(|_| block()).ok()
    };
    let advice = "nothing on this ledger matches: search for a game's number, `room 2`, `block 5`, a name, an address or a hash";
    hash.and_then(place).ok_or_else(|| not_found(advice))
}

/// The account with this name or address, whole or short, if the ledger or the names know it.
pub(crate) fn account(
    ledger: &dyn Ledger,
    names: &Names,
    text: &str,
) -> Result<Option<Address>, Error> {
    let plain = |name: &str| name.replace(is_active, "").to_lowercase();
    let alike =
        || names.all().find(|(_, name)| plain(name) == plain(text)).map(|(address, _)| address);
    match (names.find(text).or_else(alike), values::address(text), Shortened::parse(text)) {
        (Some(address), ..) => Ok(Some(address)),
        (_, Ok(address), _) => Ok((names.name(&address).is_some()
            || ledger.account(address)?.known)
            .then_some(address)),
        (.., Some(short)) => short.account(ledger, names),
        _ => Ok(None),
    }
}

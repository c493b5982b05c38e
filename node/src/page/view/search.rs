//! The search box, which accepts any number, name, address or hash that rps prints.

use axum::response::{IntoResponse, Redirect, Response};
use rps_client::describe::Names;
use rps_client::{Code, Error, Ledger, Shortened};
use rps_contract::Hash;
use rps_simulator::values;
use serde::Deserialize;

use super::context::RenderContext;
use crate::page::shared::accounts::find_account;

const HASH_HEX_LENGTH: usize = 64;

#[derive(Default, Deserialize)]
struct SearchQuery {
    q: String,
}

/// Redirects to the screen of whatever the query names.
pub(crate) fn search(ctx: &RenderContext<'_>) -> Result<Response, Error> {
    let text = ctx.query::<SearchQuery>().q;
    let path = ctx.read(|ledger| find_path(ledger, &ctx.names, text.trim()))?;
    Ok(Redirect::to(&format!("{}/{path}", ctx.base)).into_response())
}

/// The path, from the lobby, of the screen for `text`.
fn find_path(ledger: &dyn Ledger, names: &Names, text: &str) -> Result<String, Error> {
    if let Some(path) = path_of_number(text) {
        return Ok(path);
    }
    if let Some(address) = find_account(ledger, names, text)? {
        return Ok(format!("accounts/{address}"));
    }
    let hash = match Shortened::parse(text) {
        Some(shortened) => shortened.hash(ledger)?,
        None => values::hash(text).ok(),
    };
    if let Some(path) = hash.and_then(|hash| path_of_hash(ledger, hash)) {
        return Ok(path);
    }
    let message = "nothing on this ledger matches: search for a game's number, `room 2`, `block 5`, a name, an address or a hash";
    Err(Error::new(Code::NoSuchPage, message))
}

/// For text such as `room 2` or `block 5`. A bare number is a game.
fn path_of_number(text: &str) -> Option<String> {
    // A hash can consist only of digits, and no number needs that many.
    if text.len() >= HASH_HEX_LENGTH {
        return None;
    }
    for noun in ["game", "room", "block"] {
        if let Ok(number) = values::id(text, noun) {
            return Some(format!("{noun}s/{number}"));
        }
    }
    None
}

fn path_of_hash(ledger: &dyn Ledger, hash: Hash) -> Option<String> {
    if ledger.transaction(hash).is_ok() {
        return Some(format!("transactions/{hash}"));
    }
    let block = ledger.find_block(hash).ok()?;
    Some(format!("blocks/{}", block.height))
}

//! The search box, which accepts any number, name, address or hash that rps prints.

use askama::Template;
use axum::response::{IntoResponse, Redirect, Response};
use rps_client::reports::{RoomList, RoomReport};
use rps_client::{Code, Error, Ledger, Paging, Shortened};
use rps_contract::{Address, GameId, Hash};
use rps_simulator::values;
use serde::Deserialize;

use super::context::RenderContext;
use super::render::html;
use crate::page::shared::accounts::find_account;
use crate::page::shared::bidi;

const HASH_HEX_LENGTH: usize = 64;
/// How many pages of the newest open rooms are searched by name, and as many of closed ones.
const MAX_ROOM_PAGES: usize = 3;
const MAX_RESULTS: usize = 20;
/// How many words of a longer text are tried as an address or a hash.
const MAX_WORDS: usize = 12;

#[derive(Default, Deserialize)]
struct SearchQuery {
    q: String,
}

#[derive(Template)]
#[template(path = "search.html")]
struct SearchScreen<'a> {
    ctx: &'a RenderContext<'a>,
    results: Vec<SearchResult>,
}

#[derive(PartialEq)]
struct SearchResult {
    label: String,
    /// From the lobby.
    path: String,
}

/// Redirects to the screen of whatever the query names, or lists them if there are several.
pub(crate) fn search(ctx: &RenderContext<'_>) -> Result<Response, Error> {
    let text = ctx.query::<SearchQuery>().q;
    let mut results = ctx.read(|ledger| find(ctx, ledger, text.trim()))?;
    results.truncate(MAX_RESULTS);
    match &results[..] {
        [] => {
            let message = "Nothing on this ledger matches. Search for a game's number, “room 2”, “block 5”, the name of a player or a room, an address or a hash.";
            Err(Error::new(Code::NoSuchPage, message))
        }
        [only] => Ok(Redirect::to(&format!("{}/{}", ctx.base, only.path)).into_response()),
        _ => html(&SearchScreen { ctx, results }),
    }
}

/// Parts of names are tried only if nothing else matches.
fn find(
    ctx: &RenderContext<'_>,
    ledger: &dyn Ledger,
    text: &str,
) -> Result<Vec<SearchResult>, Error> {
    let mut results = Vec::from_iter(find_account_or_hash(ctx, ledger, text)?);
    let wanted = plain_name(text);
    // Each bot of a league has a room, only to give it a name.
    let rooms = if ctx.is_league() { Vec::new() } else { rooms_containing(ledger, &wanted)? };
    results.extend(rooms.iter().filter(|room| plain_name(&room.name) == wanted).map(room_result));
    if let Some((noun, number)) = parse_numbered(text) {
        // A name that is a number must not be hidden by a game that does not exist.
        let may_exist = noun != "Game" || ledger.game_summary(GameId(number)).is_ok();
        if may_exist || results.is_empty() {
            let path = format!("{}s/{number}", noun.to_lowercase());
            results.insert(0, SearchResult { label: format!("{noun} {number}"), path });
        }
    }
    if results.is_empty() {
        results = find_in_words(ctx, ledger, text)?;
    }
    if results.is_empty() && !wanted.is_empty() {
        let accounts = ctx.names.all().filter(|(_, name)| plain_name(name).contains(&wanted));
        let people = accounts.filter(|(address, _)| ctx.names.owner_of_computer(address).is_none());
        results.extend(people.map(|(address, _)| account_result(ctx, address)));
        results.extend(rooms.iter().map(room_result));
    }
    Ok(results)
}

fn account_result(ctx: &RenderContext<'_>, address: Address) -> SearchResult {
    SearchResult {
        label: format!("The account of {}", ctx.name(&address)),
        path: format!("accounts/{address}"),
    }
}

fn room_result(room: &RoomReport) -> SearchResult {
    let label = format!("Room {}, {}", room.room, bidi::isolate(&room.name));
    SearchResult { label, path: format!("rooms/{}", room.room) }
}

/// For an address or a hash with the label or the punctuation that was printed around it.
fn find_in_words(
    ctx: &RenderContext<'_>,
    ledger: &dyn Ledger,
    text: &str,
) -> Result<Vec<SearchResult>, Error> {
    let mut results = Vec::new();
    for word in
        text.split([' ', '\t', ':', '=', ',']).filter(|word| !word.is_empty()).take(MAX_WORDS)
    {
        let word = word.trim_matches(|character: char| !character.is_alphanumeric());
        let is_hex = values::hash(word).is_ok() || Shortened::parse(word).is_some();
        if is_hex
            && let Some(result) = find_account_or_hash(ctx, ledger, word)?
            && !results.contains(&result)
        {
            results.push(result);
        }
    }
    Ok(results)
}

fn find_account_or_hash(
    ctx: &RenderContext<'_>,
    ledger: &dyn Ledger,
    text: &str,
) -> Result<Option<SearchResult>, Error> {
    if let Some(address) = find_account(ledger, &ctx.names, text)? {
        return Ok(Some(account_result(ctx, address)));
    }
    let hash = match Shortened::parse(text) {
        Some(shortened) => shortened.hash(ledger)?,
        None => values::hash(text).ok(),
    };
    Ok(hash.and_then(|hash| find_hash(ctx, ledger, hash)))
}

fn find_hash(ctx: &RenderContext<'_>, ledger: &dyn Ledger, hash: Hash) -> Option<SearchResult> {
    if ledger.transaction(hash).is_ok() {
        let label = format!("Transaction {}", ctx.shorten(&hash));
        return Some(SearchResult { label, path: format!("transactions/{hash}") });
    }
    let height = ledger.find_block(hash).ok()?.height;
    Some(SearchResult { label: format!("Block {height}"), path: format!("blocks/{height}") })
}

/// For text such as `room 2` or `block 5`. A bare number is a game.
fn parse_numbered(text: &str) -> Option<(&'static str, u64)> {
    // A hash can consist only of digits, and no number needs that many.
    if text.len() >= HASH_HEX_LENGTH {
        return None;
    }
    let parse = |noun: &'static str| Some((noun, values::id(text, &noun.to_lowercase()).ok()?));
    ["Game", "Room", "Block"].into_iter().find_map(parse)
}

/// A name without its case, or the quotation marks in which a command prints it.
fn plain_name(name: &str) -> String {
    name.trim_matches(['"', '.', ' ']).to_lowercase()
}

fn rooms_containing(ledger: &dyn Ledger, wanted: &str) -> Result<Vec<RoomReport>, Error> {
    let lists: [&dyn Fn(Paging) -> Result<RoomList, Error>; 2] =
        [&|paging| ledger.rooms(paging), &|paging| ledger.closed_rooms(paging)];
    let mut rooms = Vec::new();
    for read_list in lists {
        let mut cursor = None;
        for _ in 0..MAX_ROOM_PAGES {
            let page = read_list(Paging::LARGEST.at(cursor))?;
            rooms.extend(
                page.rooms.into_iter().filter(|room| plain_name(&room.name).contains(wanted)),
            );
            cursor = page.next;
            if cursor.is_none() {
                break;
            }
        }
    }
    Ok(rooms)
}

//! Each page: what it reads, and which template shows it.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Json, Router};
use rps_contract::{Address, PhaseName, RoomId};
use rps_simulator::values::{self, ValueError};
use serde::Deserialize;

use super::game::game;
use super::site::{Frame, Site, html};
use crate::http::Failure;
use crate::reports::{
    AccountReport, BlockList, BlockReport, GameList, GameSummary, History, Leaderboard, RoomList,
    RoomReport, TxReport,
};
use crate::{Error, GameFilter, Paging, blocking, plot};

const LOBBY_ROWS: u32 = 6;
const PLOTTED_TRANSACTIONS: u32 = 200;
/// The most rounds, steps or transactions of one thing on a page.
pub(super) const WINDOW: usize = 50;

pub(super) type At = State<Arc<Site>>;

pub(super) fn routes() -> Router<Arc<Site>> {
    Router::new()
        .route("/", get(lobby))
        .route("/games", get(games))
        .route("/games/{id}", get(game))
        .route("/rooms", get(rooms))
        .route("/rooms/{id}", get(room))
        .route("/accounts/{address}", get(account))
        .route("/leaderboard", get(leaderboard))
        .route("/blocks", get(blocks))
        .route("/blocks/{height}", get(block))
        .route("/transactions/{tx}", get(transaction))
        .route("/search", get(search))
        .route("/pulse", get(pulse))
        .fallback(|State(site): At| site.respond(|_| Err(not_found("there is no such page"))))
}

fn not_found(why: impl std::fmt::Display) -> Error {
    Error::missing("no_such_page", why)
}

pub(super) fn parsed<T>(value: Result<T, ValueError>) -> Result<T, Error> {
    value.map_err(not_found)
}

/// Declares a page's template, and the data that it shows beside the frame.
macro_rules! page {
    ($name:ident, $path:literal, $($field:ident: $kind:ty),*) => {
        #[derive(Template)]
        #[template(path = $path)]
        struct $name<'a> {
            f: &'a Frame<'a>,
            $($field: $kind),*
        }
    };
}

#[derive(Deserialize)]
pub(super) struct Place {
    /// How many of a game's transactions to show, or which of a block's to start from.
    pub(super) step: Option<usize>,
}

page!(Lobby, "lobby.html", mine: Vec<GameSummary>, offers: GameList, live: Vec<GameSummary>, recent: GameList, rooms: RoomList);

async fn lobby(State(site): At) -> Response {
    site.respond(|f| {
        let (ledger, few) = (f.ledger(), Paging::first(LOBBY_ROWS));
        let in_phase = |phase| ledger.games(&GameFilter::in_phase(phase), few);
        let mine =
            f.me.map(|(me, _)| ledger.games(&GameFilter::live_games_of(me), Paging::default()));
        let mut live =
            [in_phase(PhaseName::Commit)?.games, in_phase(PhaseName::Reveal)?.games].concat();
        live.sort_by_key(|game| std::cmp::Reverse(game.game));
        live.truncate(LOBBY_ROWS as usize);
        let (offers, recent) = (in_phase(PhaseName::Waiting)?, in_phase(PhaseName::Complete)?);
        let mine = mine.transpose()?.map(|list| list.games).unwrap_or_default();
        html(&Lobby { f, mine, offers, live, recent, rooms: ledger.rooms(few)? })
    })
    .await
}

page!(Games, "games.html", list: GameList, filter: GameFilter, query: String);

async fn games(
    State(site): At,
    Query(filter): Query<GameFilter>,
    Query(paging): Query<Paging>,
) -> Response {
    site.respond(move |f| {
        let query = serde_urlencoded::to_string(filter).unwrap_or_default();
        html(&Games { f, list: f.ledger().games(&filter, paging)?, filter, query })
    })
    .await
}

page!(Rooms, "rooms.html", list: RoomList);

async fn rooms(State(site): At, Query(paging): Query<Paging>) -> Response {
    site.respond(move |f| html(&Rooms { f, list: f.ledger().rooms(paging)? })).await
}

page!(Room, "room.html", room: RoomReport, list: GameList);

async fn room(State(site): At, Path(id): Path<String>) -> Response {
    site.respond(move |f| {
        let room = f.ledger().room(RoomId(parsed(values::number(&id))?))?;
        let mut filter = GameFilter::default();
        filter.room = Some(room.room);
        let list = f.ledger().games(&filter, Paging::default())?;
        html(&Room { f, room, list })
    })
    .await
}

page!(Account, "account.html", account: AccountReport, list: History, plot: Option<String>);

async fn account(
    State(site): At,
    Path(address): Path<String>,
    Query(paging): Query<Paging>,
) -> Response {
    site.respond(move |f| {
        let address = parsed(values::address(&address))?;
        let plot = balance_plot(
            &f.ledger().history(address, Paging::first(PLOTTED_TRANSACTIONS).at(paging.cursor))?,
        )?;
        html(&Account {
            f,
            account: f.ledger().account(address)?,
            list: f.ledger().history(address, paging)?,
            plot,
        })
    })
    .await
}

fn balance_plot(list: &History) -> Result<Option<String>, Error> {
    let Some(oldest) = list.history.last() else { return Ok(None) };
    let start = i128::from(oldest.balance.0).saturating_sub(oldest.change.0);
    let balances =
        [start].into_iter().chain(list.history.iter().rev().map(|entry| entry.balance.0.into()));
    let points = (0..).map(f64::from).zip(balances).collect();
    let label = format!("its last {} transactions", list.history.len());
    plot::amounts(&[("balance".into(), points)], &label, (760, 260)).map(Some)
}

page!(Leaders, "leaderboard.html", list: Leaderboard);

async fn leaderboard(State(site): At, Query(paging): Query<Paging>) -> Response {
    site.respond(move |f| html(&Leaders { f, list: f.ledger().leaderboard(paging)? })).await
}

page!(Blocks, "blocks.html", list: BlockList);

async fn blocks(State(site): At, Query(paging): Query<Paging>) -> Response {
    site.respond(move |f| html(&Blocks { f, list: f.ledger().blocks(paging)? })).await
}

page!(Block, "block.html", block: &'a BlockReport, shown: &'a [TxReport], next: Option<usize>);

async fn block(
    State(site): At,
    Path(height): Path<String>,
    Query(place): Query<Place>,
) -> Response {
    site.respond(move |f| {
        let block = f.ledger().block(parsed(values::number(&height))?)?;
        let first = place.step.unwrap_or(0).min(block.transactions.len());
        let end = (first + WINDOW).min(block.transactions.len());
        let next = (end < block.transactions.len()).then_some(end);
        html(&Block { f, block: &block, shown: &block.transactions[first..end], next })
    })
    .await
}

page!(Transaction, "transaction.html", tx: TxReport, action: String);

async fn transaction(State(site): At, Path(tx): Path<String>) -> Response {
    site.respond(move |f| {
        let tx = f.ledger().transaction(parsed(values::hash(&tx))?)?;
        html(&Transaction {
            f,
            action: serde_json::to_string_pretty(&tx.action).unwrap_or_default(),
            tx,
        })
    })
    .await
}

#[derive(Deserialize)]
struct Search {
    #[serde(default)]
    q: String,
}

async fn search(State(site): At, Query(search): Query<Search>) -> Response {
    site.respond(move |f| {
        Ok(Redirect::to(&format!("{}/{}", f.base, find(f, search.q.trim())?)).into_response())
    })
    .await
}

/// The page for a game's id, `room 2`, `block 5`, a name, an address or a hash.
fn find(f: &Frame<'_>, text: &str) -> Result<String, Error> {
    if let Some(address) = f.site.names.find(text) {
        return Ok(format!("accounts/{address}"));
    }
    if let Ok(hash) = values::hash(text) {
        return Ok(match (f.ledger().transaction(hash), f.ledger().find_block(hash)) {
            (Ok(_), _) => format!("transactions/{hash}"),
            (_, Ok(block)) => format!("blocks/{}", block.height),
            _ if text.starts_with("0x") || f.ledger().account(Address(hash.0))?.known => {
                format!("accounts/{}", Address(hash.0))
            }
            _ => return Err(not_found("no transaction, block or account has that hash")),
        });
    }
    let text = text.to_lowercase();
    let kind = ["room", "block"].into_iter().find(|kind| text.starts_with(kind)).unwrap_or("game");
    let id = values::number::<u64>(text.trim_start_matches(kind).trim_start_matches([' ', '#']));
    let advice =
        "nothing matches: search for a game's number, `room 2`, `block 5`, an address or a hash";
    id.map(|id| format!("{kind}s/{id}")).map_err(|_| not_found(advice))
}

/// What the page's script asks for, to learn whether anything has changed.
async fn pulse(State(site): At) -> Result<impl IntoResponse, Failure> {
    Ok(Json(blocking(move || site.ledger.status()).await?))
}

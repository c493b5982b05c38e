//! Each page: what it reads, and which template shows it.

use std::sync::Arc;

use askama::Template;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use axum::{Json, Router, middleware};
use qrcode::QrCode;
use qrcode::render::svg;
use rps_client::{Code, Error, GameFilter, Paging};
use rps_contract::{Outcome, PhaseName, RoomId};
use rps_simulator::values::{self, ValueError};
use serde::Deserialize;
use serde_json::json;

use crate::page::view::chart::Chart;
use crate::page::view::context::Frame;
use crate::page::shared::site::{Site, View, Visit, html};
use crate::page::play::submit as forms;
use crate::page::view::game;
use crate::page::view::search;
use rps_client::describe::printable_json;
use rps_client::reports::{
    AccountReport, BlockList, BlockReport, GameList, GameSummary, History, Leaderboard, RoomList,
    RoomReport, TxReport,
};

const LOBBY_ROWS: u32 = 6;
/// Enough for every offer of a class.
const LOBBY_OFFERS: u32 = 40;
const PLOTTED_TRANSACTIONS: u32 = 200;
/// The most rounds, steps or transactions of one thing on a page.
pub(crate) const WINDOW: usize = 50;

pub(crate) fn routes(site: &Arc<Site>) -> Router {
    let shows = |view: View| get(move |visit: Visit| visit.respond(view));
    let acts = |view: View| -> MethodRouter<Arc<Site>> {
        let act = middleware::from_fn_with_state(Arc::clone(site), forms::act);
        shows(view).post(move |visit: Visit| visit.respond(view)).route_layer(act)
    };
    Router::new()
        .route("/", acts(lobby))
        .route("/games", shows(games))
        .route("/games/{id}", acts(game::game))
        .route("/rooms", shows(rooms))
        .route("/rooms/{id}", acts(room))
        .route("/accounts/{address}", shows(account))
        .route("/leaderboard", shows(leaderboard))
        .route("/blocks", shows(blocks))
        .route("/blocks/{height}", shows(block))
        .route("/transactions/{tx}", shows(transaction))
        .route("/search", shows(search::search))
        .route("/invitation.svg", shows(invitation))
        .route("/pulse", get(pulse))
        .fallback(|visit: Visit| visit.respond(|_| Err(not_found("there is no such page"))))
        .with_state(Arc::clone(site))
}

pub(crate) fn not_found(why: impl std::fmt::Display) -> Error {
    Error::new(Code::NoSuchPage, why)
}

pub(crate) fn parsed<T>(value: Result<T, ValueError>) -> Result<T, Error> {
    value.map_err(|_| not_found("there is no such page"))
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

#[derive(Default, Deserialize)]
pub(crate) struct Place {
    /// How many of a game's transactions to show, or which of a block's to start from.
    pub(crate) step: Option<usize>,
    game: Option<u64>,
}

page!(Lobby, "lobby.html", offers: Vec<GameSummary>, live: Vec<GameSummary>, recent: GameList, rooms: RoomList);

fn lobby(f: &Frame<'_>) -> Result<Response, Error> {
    let (mut offers, mut live, recent, rooms) = f.recall("lobby".into(), |ledger| {
        let newest =
            |phase, count| ledger.games(&GameFilter::in_phase(phase), Paging::first(count));
        let live = [
            newest(PhaseName::Commit, LOBBY_ROWS)?.games,
            newest(PhaseName::Reveal, LOBBY_ROWS)?.games,
        ]
        .concat();
        let (offers, recent) =
            (newest(PhaseName::Waiting, LOBBY_OFFERS)?, newest(PhaseName::Complete, LOBBY_ROWS)?);
        Ok((offers.games, live, recent, ledger.rooms(Paging::first(LOBBY_ROWS))?))
    })?;
    offers.retain(|game| f.me.map_or(game.joinable, |(me, _)| game.is_open_to(me)));
    live.sort_by_key(|game| std::cmp::Reverse(game.game));
    live.truncate(LOBBY_ROWS as usize);
    html(&Lobby { f, offers, live, recent, rooms })
}

impl Lobby<'_> {
    /// The names that can be challenged.
    fn rivals(&self) -> Vec<String> {
        let others = self.f.names.all().filter(|(address, _)| {
            !self.f.is_me(address) && self.f.visit.site.takes_challenges(address)
        });
        let mut names = Vec::from_iter(others.map(|(_, name)| name.to_owned()));
        names.sort();
        names
    }
}

page!(Games, "games.html", list: GameList, filter: GameFilter);

fn games(f: &Frame<'_>) -> Result<Response, Error> {
    let filter = f.query();
    html(&Games { f, list: f.read(|ledger| ledger.games(&filter, f.query()))?, filter })
}

fn query_of(filter: GameFilter) -> String {
    let query = serde_urlencoded::to_string(filter).unwrap_or_default();
    query.trim_end_matches("live=false").trim_end_matches('&').into()
}

impl Games<'_> {
    /// A label, a query and whether it is the one shown. Each keeps the player and the room.
    fn tabs(&self) -> Vec<(String, String, bool)> {
        let tab = |label: String, phase, outcome, live| {
            let mut filter = self.filter;
            (filter.phase, filter.outcome, filter.live) = (phase, outcome, live);
            (label, query_of(filter), filter == self.filter)
        };
        let phases = PhaseName::ALL.map(|phase| tab(phase.to_string(), Some(phase), None, false));
        let outcomes =
            Outcome::ALL.map(|outcome| tab(outcome.to_string(), None, Some(outcome), false));
        [
            &[tab("all".into(), None, None, false), tab("live".into(), None, None, true)][..],
            &phases,
            &outcomes,
        ]
        .concat()
    }

    fn query(&self) -> String {
        query_of(self.filter)
    }
}

page!(Rooms, "rooms.html", list: RoomList);

fn rooms(f: &Frame<'_>) -> Result<Response, Error> {
    html(&Rooms { f, list: f.read(|ledger| ledger.rooms(f.query()))? })
}

page!(Room, "room.html", room: RoomReport, list: GameList);

fn room(f: &Frame<'_>) -> Result<Response, Error> {
    let (id, mut filter) = (RoomId(parsed(values::number(f.subject()))?), GameFilter::default());
    filter.room = Some(id);
    let (room, list) = f.recall(format!("room {id}"), |ledger| {
        Ok((ledger.room(id)?, ledger.games(&filter, Paging::default())?))
    })?;
    html(&Room { f, room, list })
}

page!(Account, "account.html", account: AccountReport, list: History, chart: Option<Chart>);

fn account(f: &Frame<'_>) -> Result<Response, Error> {
    let (address, paging) = (parsed(values::address(f.subject()))?, f.query::<Paging>());
    let plotted = Paging::first(PLOTTED_TRANSACTIONS).at(paging.cursor);
    let (account, list, plotted) = f.read(|ledger| {
        Ok((
            ledger.account(address)?,
            ledger.history(address, paging)?,
            ledger.history(address, plotted)?,
        ))
    })?;
    html(&Account { f, account, list, chart: Chart::of(&plotted) })
}

page!(Leaders, "leaderboard.html", list: Leaderboard);

fn leaderboard(f: &Frame<'_>) -> Result<Response, Error> {
    html(&Leaders { f, list: f.read(|ledger| ledger.leaderboard(f.query()))? })
}

page!(Blocks, "blocks.html", list: BlockList);

fn blocks(f: &Frame<'_>) -> Result<Response, Error> {
    html(&Blocks { f, list: f.read(|ledger| ledger.blocks(f.query()))? })
}

page!(Block, "block.html", block: &'a BlockReport, shown: &'a [TxReport], next: Option<usize>);

fn block(f: &Frame<'_>) -> Result<Response, Error> {
    let block = f.read(|ledger| ledger.block(parsed(values::number(f.subject()))?))?;
    let first = f.query::<Place>().step.unwrap_or(0).min(block.transactions.len());
    let end = (first + WINDOW).min(block.transactions.len());
    let next = (end < block.transactions.len()).then_some(end);
    html(&Block { f, block: &block, shown: &block.transactions[first..end], next })
}

page!(Transaction, "transaction.html", tx: TxReport, action: String);

fn transaction(f: &Frame<'_>) -> Result<Response, Error> {
    let tx = f.read(|ledger| ledger.transaction(parsed(values::hash(f.subject()))?))?;
    let action = printable_json(&serde_json::to_string_pretty(&tx.action).unwrap_or_default());
    html(&Transaction { f, action, tx })
}

/// The guests' link as a QR code, or that of one game.
fn invitation(f: &Frame<'_>) -> Result<Response, Error> {
    let link = f.guest_link().ok_or_else(|| not_found("there is no link for guests here"))?;
    let game = f.query::<Place>().game.map(|game| format!("games/{game}")).unwrap_or_default();
    let code = QrCode::new(format!("{link}{game}")).map_err(not_found)?;
    Ok(([(header::CONTENT_TYPE, "image/svg+xml")], code.render::<svg::Color<'_>>().build())
        .into_response())
}

/// What the page's script asks for, to learn whether anything has changed. It never waits.
async fn pulse(visit: Visit) -> Json<serde_json::Value> {
    let lookout = visit.site.lookout.as_ref();
    let (status, age) = lookout.and_then(|lookout| lookout.status()).unzip();
    let mut pulse = status.map_or(json!({}), |status| json!(status));
    pulse["age_ms"] = json!(age.unwrap_or_default().as_millis() as u64);
    pulse["news"] = json!(visit.visitor.seat.map_or(0, |seat| seat.news()));
    if visit.site.outage().is_some() {
        pulse["trouble"] = json!("the ledger is not answering");
    }
    Json(pulse)
}

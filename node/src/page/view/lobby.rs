//! The lobby: the form for a new game, and the newest offers, games and rooms.

use std::cmp::Reverse;

use askama::Template;
use axum::response::Response;
use rps_client::reports::{GameSummary, RoomReport};
use rps_client::{Error, GameFilter, Ledger, Paging};
use rps_contract::PhaseName;

use super::context::RenderContext;
use super::render::html;

/// The length of each list, apart from the offers.
const MAX_LIST_ROWS: u32 = 6;
/// Enough for everyone in a classroom to have an offer listed.
const MAX_OFFERS: u32 = 40;

#[derive(Template)]
#[template(path = "lobby.html")]
struct LobbyScreen<'a> {
    ctx: &'a RenderContext<'a>,
    lists: LobbyLists,
}

#[derive(Clone)]
struct LobbyLists {
    offers: Vec<GameSummary>,
    live: Vec<GameSummary>,
    finished: Vec<GameSummary>,
    rooms: Vec<RoomReport>,
}

pub(crate) fn lobby(ctx: &RenderContext<'_>) -> Result<Response, Error> {
    let mut lists = ctx.read_or_cached("lobby".into(), read_lists)?;
    // All visitors share the cached lists, so the offers are filtered only afterwards.
    lists.offers.retain(|offer| match ctx.my_address() {
        Some(me) => offer.is_open_to(me) && !ctx.request.site.is_declined(offer.game),
        None => offer.joinable,
    });
    lists.live.sort_by_key(|game| Reverse(game.game));
    lists.live.truncate(MAX_LIST_ROWS as usize);
    html(&LobbyScreen { ctx, lists })
}

fn read_lists(ledger: &dyn Ledger) -> Result<LobbyLists, Error> {
    let mut live = newest_games(ledger, PhaseName::Commit, MAX_LIST_ROWS)?;
    live.extend(newest_games(ledger, PhaseName::Reveal, MAX_LIST_ROWS)?);
    let offers = newest_games(ledger, PhaseName::Waiting, MAX_OFFERS)?;
    let finished = newest_games(ledger, PhaseName::Complete, MAX_LIST_ROWS)?;
    let rooms = ledger.rooms(Paging::first(MAX_LIST_ROWS))?.rooms;
    Ok(LobbyLists { offers, live, finished, rooms })
}

fn newest_games(
    ledger: &dyn Ledger,
    phase: PhaseName,
    limit: u32,
) -> Result<Vec<GameSummary>, Error> {
    Ok(ledger.games(&GameFilter::in_phase(phase), Paging::first(limit))?.games)
}

impl LobbyScreen<'_> {
    /// The names of the accounts that the player can challenge, sorted.
    fn opponent_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for (address, name) in self.ctx.names.all() {
            if !self.ctx.is_me(&address) && self.ctx.request.site.can_be_challenged(&address) {
                names.push(name.to_owned());
            }
        }
        names.sort();
        names
    }
}

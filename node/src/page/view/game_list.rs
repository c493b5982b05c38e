//! The list of games, with a tab for each phase and outcome.

use askama::Template;
use axum::response::Response;
use rps_client::reports::{GameList, GameSummary};
use rps_client::{Error, GameFilter, Ledger, Paging};
use rps_contract::{Address, Outcome, PhaseName};
use serde::{Deserialize, Serialize};

use super::context::RenderContext;
use super::render::html;

/// How many of the ledger's largest pages are searched for one page of a [`PlayerFilter`].
const MAX_PAGES_SEARCHED: usize = 5;

#[derive(Template)]
#[template(path = "games.html")]
struct GameListScreen<'a> {
    ctx: &'a RenderContext<'a>,
    list: GameList,
    filter: GameFilter,
    opponent: Option<Address>,
    tabs: Vec<FilterTab>,
}

struct FilterTab {
    label: String,
    query: String,
    is_current: bool,
}

/// Which of one player's games to list. The ledger has no index for these.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
struct PlayerFilter {
    opponent: Option<Address>,
    result: Option<PlayerResult>,
}

/// By play or by forfeit, as on the leaderboard.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum PlayerResult {
    Won,
    Lost,
}

impl PlayerFilter {
    fn accepts(self, player: Address, game: &GameSummary) -> bool {
        let result = game
            .winner
            .map(|winner| if winner == player { PlayerResult::Won } else { PlayerResult::Lost });
        let has_opponent = |opponent| opponent != player && game.seat_of(opponent).is_some();
        self.opponent.is_none_or(has_opponent) && (self.result.is_none() || self.result == result)
    }
}

pub(crate) fn game_list(ctx: &RenderContext<'_>) -> Result<Response, Error> {
    let mut filter: GameFilter = ctx.query();
    let mut of_player = if filter.player.is_some() { ctx.query() } else { PlayerFilter::default() };
    // To the ledger, `won` is a game that either player won by play.
    if filter.player.is_some() && filter.outcome == Some(Outcome::Won) {
        filter.outcome = None;
        of_player.result = Some(PlayerResult::Won);
    }
    let list = ctx.read(|ledger| match filter.player {
        Some(player) if of_player != PlayerFilter::default() => {
            search_games(ledger, &filter, ctx.query(), |game| of_player.accepts(player, game))
        }
        _ => ledger.games(&filter, ctx.query()),
    })?;
    let tabs = tabs(filter, of_player)?;
    html(&GameListScreen { ctx, list, filter, opponent: of_player.opponent, tabs })
}

/// A page of the games that pass `filter` and are wanted. It is short if the search is cut off.
fn search_games(
    ledger: &dyn Ledger,
    filter: &GameFilter,
    paging: Paging,
    is_wanted: impl Fn(&GameSummary) -> bool,
) -> Result<GameList, Error> {
    let limit = paging.limit()? as usize;
    let mut games = Vec::new();
    let mut cursor = paging.cursor;
    for _ in 0..MAX_PAGES_SEARCHED {
        let page = ledger.games(filter, Paging::LARGEST.at(cursor))?;
        games.extend(page.games.into_iter().filter(&is_wanted));
        cursor = games.get(limit).map(|first_of_next| first_of_next.game.0).or(page.next);
        if games.len() > limit || cursor.is_none() {
            break;
        }
    }
    games.truncate(limit);
    Ok(GameList { games, next: cursor })
}

/// Every tab keeps the current player, opponent and room.
fn tabs(current: GameFilter, of_player: PlayerFilter) -> Result<Vec<FilterTab>, Error> {
    let tab = |label: &str, filter: GameFilter, result| -> Result<FilterTab, Error> {
        Ok(FilterTab {
            label: label.into(),
            query: query_string(filter, PlayerFilter { result, ..of_player })?,
            is_current: filter == current && result == of_player.result,
        })
    };
    let all = GameFilter { phase: None, outcome: None, live: false, ..current };
    let mut tabs =
        vec![tab("all", all, None)?, tab("live", GameFilter { live: true, ..all }, None)?];
    for phase in PhaseName::ALL {
        tabs.push(tab(&phase.to_string(), GameFilter { phase: Some(phase), ..all }, None)?);
    }
    for outcome in Outcome::ALL {
        if outcome == Outcome::Won && current.player.is_some() {
            tabs.push(tab("won", all, Some(PlayerResult::Won))?);
            tabs.push(tab("lost", all, Some(PlayerResult::Lost))?);
        } else {
            tabs.push(tab(
                &outcome.to_string(),
                GameFilter { outcome: Some(outcome), ..all },
                None,
            )?);
        }
    }
    Ok(tabs)
}

fn query_string(filter: GameFilter, of_player: PlayerFilter) -> Result<String, Error> {
    let filter = serde_urlencoded::to_string(filter).map_err(Error::storage)?;
    let of_player = serde_urlencoded::to_string(of_player).map_err(Error::storage)?;
    // `live` is the only field that is written even when it has its default.
    let mut parameters: Vec<&str> = filter.split('&').chain(of_player.split('&')).collect();
    parameters.retain(|parameter| !["", "live=false"].contains(parameter));
    Ok(parameters.join("&"))
}

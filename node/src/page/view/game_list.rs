//! The list of games, with a tab for each phase and outcome.

use askama::Template;
use axum::response::Response;
use rps_client::reports::GameList;
use rps_client::{Error, GameFilter};
use rps_contract::{Outcome, PhaseName};

use super::context::RenderContext;
use super::render::html;

#[derive(Template)]
#[template(path = "games.html")]
struct GameListScreen<'a> {
    ctx: &'a RenderContext<'a>,
    list: GameList,
    filter: GameFilter,
    /// `filter` as a query string, for the link to the next page.
    filter_query: String,
    tabs: Vec<FilterTab>,
}

struct FilterTab {
    label: String,
    query: String,
    is_current: bool,
}

pub(crate) fn game_list(ctx: &RenderContext<'_>) -> Result<Response, Error> {
    let filter: GameFilter = ctx.query();
    let list = ctx.read(|ledger| ledger.games(&filter, ctx.query()))?;
    let filter_query = query_string(filter)?;
    html(&GameListScreen { ctx, list, filter, filter_query, tabs: tabs(filter)? })
}

/// Every tab keeps the current filter's player and room.
fn tabs(current: GameFilter) -> Result<Vec<FilterTab>, Error> {
    let tab = |label: String, filter: GameFilter| -> Result<FilterTab, Error> {
        Ok(FilterTab { label, query: query_string(filter)?, is_current: filter == current })
    };
    let all = GameFilter { phase: None, outcome: None, live: false, ..current };
    let live = GameFilter { live: true, ..all };
    let mut tabs = vec![tab("all".into(), all)?, tab("live".into(), live)?];
    for phase in PhaseName::ALL {
        tabs.push(tab(phase.to_string(), GameFilter { phase: Some(phase), ..all })?);
    }
    for outcome in Outcome::ALL {
        tabs.push(tab(outcome.to_string(), GameFilter { outcome: Some(outcome), ..all })?);
    }
    Ok(tabs)
}

fn query_string(filter: GameFilter) -> Result<String, Error> {
    let query = serde_urlencoded::to_string(filter).map_err(Error::storage)?;
    // `live` is the last field, and the only one that is written even when it has its default.
    Ok(query.trim_end_matches("live=false").trim_end_matches('&').into())
}

//! The leaderboard's screen.

use askama::Template;
use axum::response::Response;
use rps_client::Error;
use rps_client::reports::Leaderboard;
use rps_simulator::league::StandingsError;

use super::context::RenderContext;
use super::render::html;

#[derive(Template)]
#[template(path = "leaderboard.html")]
struct LeaderboardScreen<'a> {
    ctx: &'a RenderContext<'a>,
    list: Leaderboard,
    /// Set for the log of a league that stops before its end.
    incomplete_league: Option<&'a StandingsError>,
}

pub(crate) fn leaderboard(ctx: &RenderContext<'_>) -> Result<Response, Error> {
    let list = ctx.read(|ledger| ledger.leaderboard(ctx.query()))?;
    let no_standings = ctx.request.site.league.as_ref().err();
    let incomplete_league = no_standings.filter(|&&error| error != StandingsError::NotALeague);
    html(&LeaderboardScreen { ctx, list, incomplete_league })
}

//! The leaderboard's screen.

use askama::Template;
use axum::response::Response;
use rps_client::Error;
use rps_client::reports::Leaderboard;

use super::context::RenderContext;
use super::render::html;

#[derive(Template)]
#[template(path = "leaderboard.html")]
struct LeaderboardScreen<'a> {
    ctx: &'a RenderContext<'a>,
    list: Leaderboard,
}

pub(crate) fn leaderboard(ctx: &RenderContext<'_>) -> Result<Response, Error> {
    let list = ctx.read(|ledger| ledger.leaderboard(ctx.query()))?;
    html(&LeaderboardScreen { ctx, list })
}

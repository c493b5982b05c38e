//! A league's standings and its cross-table, in the words that `rps league` prints.

use std::ops::Range;

use askama::Template;
use axum::response::Response;
use rps_client::Error;
use rps_contract::Address;
use rps_simulator::league::{PlayerRating, Standings, player_key, wording};
use serde::Deserialize;

use super::context::RenderContext;
use super::params::{MAX_ROWS, no_such_page};
use super::render::html;

/// A margin of this many percent gets the next darker shade, up to [`DARKEST_SHADE`].
const PERCENT_PER_SHADE: u32 = 20;
const DARKEST_SHADE: u32 = 3;

/// The part of a large cross-table to show, by the places before its first row and column.
#[derive(Default, Deserialize)]
#[serde(default)]
struct TableQuery {
    row: usize,
    column: usize,
}

#[derive(Template)]
#[template(path = "standings.html")]
struct StandingsScreen<'a> {
    ctx: &'a RenderContext<'a>,
    standings: &'a Standings,
    /// The best first.
    players: Vec<RankedPlayer<'a>>,
    rows: Range<usize>,
    columns: Range<usize>,
}

struct RankedPlayer<'a> {
    rank: usize,
    address: Address,
    rated: &'a PlayerRating,
}

pub(crate) fn standings(ctx: &RenderContext<'_>) -> Result<Response, Error> {
    let standings = ctx.request.site.league.as_ref().map_err(|_| no_such_page())?;
    let mut players = Vec::new();
    for (rank, rated) in standings.ranked() {
        players.push(RankedPlayer {
            rank,
            address: player_key(standings.name(rated)).address(),
            rated,
        });
    }
    let query: TableQuery = ctx.query();
    let rows = part_from(query.row, players.len());
    let columns = part_from(query.column, players.len());
    html(&StandingsScreen { ctx, standings, players, rows, columns })
}

fn part_from(start: usize, player_count: usize) -> Range<usize> {
    let start = if start < player_count { start } else { 0 };
    start..player_count.min(start + MAX_ROWS)
}

impl StandingsScreen<'_> {
    fn players_in(&self, part: &Range<usize>) -> &[RankedPlayer<'_>] {
        &self.players[part.clone()]
    }

    /// The parts into which the rows and the columns are divided.
    fn parts(&self) -> Vec<Range<usize>> {
        let count = self.players.len();
        (0..count).step_by(MAX_ROWS).map(|start| part_from(start, count)).collect()
    }

    /// The class that colours a cell with this margin.
    fn shade(&self, percent: &i32) -> String {
        let shade = percent.unsigned_abs().div_ceil(PERCENT_PER_SHADE).min(DARKEST_SHADE);
        if *percent < 0 { format!("behind{shade}") } else { format!("ahead{shade}") }
    }
}

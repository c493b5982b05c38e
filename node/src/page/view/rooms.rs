//! The list of rooms, and the screen of one room.

use askama::Template;
use axum::response::Response;
use rps_client::reports::{GameList, RoomList, RoomReport};
use rps_client::{Error, GameFilter, Paging};
use rps_contract::RoomId;
use rps_simulator::values;

use super::context::RenderContext;
use super::render::html;
use crate::http::queries::RoomFilter;

#[derive(Template)]
#[template(path = "rooms.html")]
struct RoomListScreen<'a> {
    ctx: &'a RenderContext<'a>,
    list: RoomList,
    filter: RoomFilter,
}

pub(crate) fn room_list(ctx: &RenderContext<'_>) -> Result<Response, Error> {
    let filter: RoomFilter = ctx.query();
    let list = ctx.read(|ledger| filter.read(ledger, ctx.query()))?;
    html(&RoomListScreen { ctx, list, filter })
}

#[derive(Template)]
#[template(path = "room.html")]
struct RoomScreen<'a> {
    ctx: &'a RenderContext<'a>,
    room: RoomReport,
    list: GameList,
}

pub(crate) fn room(ctx: &RenderContext<'_>) -> Result<Response, Error> {
    let id = RoomId(ctx.path_param(values::number)?);
    let filter = GameFilter { room: Some(id), ..GameFilter::default() };
    let (room, list) = ctx.read_or_cached(format!("room {id}"), |ledger| {
        let room = ledger.room(id)?;
        let list = ledger.games(&filter, Paging::default())?;
        Ok((room, list))
    })?;
    html(&RoomScreen { ctx, room, list })
}

//! The routes that only read.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Response};
use rps_client::{Arena, Code, Error, GameFilter, Ledger, Paging};
use rps_contract::{Address, GameId, Hash, PhaseName, RoomId};
use rps_simulator::values;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::LocalLedger;
use crate::http::{Failure, Reply};
use crate::server::Shared;
use crate::server::json_cache::Item;
use crate::server::read_pools::{FEW_ROWS, Lane};
use rps_client::bodies::Submission;
use rps_client::reports::{
    AccountReport, BlockList, BlockReport, GameList, GameReport, GameSummary, History, Leaderboard,
    Matches, RoomList, RoomReport, SignedHead, Status, TxReport,
};

type Node = State<Arc<Shared>>;
type Answer = Result<Response, Failure>;

pub(super) fn routes() -> OpenApiRouter<Arc<Shared>> {
    OpenApiRouter::new()
        .routes(routes!(status))
        .routes(routes!(account))
        .routes(routes!(history))
        .routes(routes!(sent))
        .routes(routes!(games))
        .routes(routes!(game))
        .routes(routes!(game_summary))
        .routes(routes!(rooms))
        .routes(routes!(room))
        .routes(routes!(blocks))
        .routes(routes!(block))
        .routes(routes!(signature))
        .routes(routes!(find_block))
        .routes(routes!(transaction))
        .routes(routes!(leaderboard))
        .routes(routes!(search))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Wait {
    /// Wait up to a second for a block above this height.
    after: Option<u64>,
}

/// The head, the time and the totals.
#[utoipa::path(get, path = "/v1/status", params(Wait), responses((status = OK, body = Status)))]
pub(super) async fn status(node: Node, Query(wait): Query<Wait>) -> Reply<Status> {
    if let Some(height) = wait.after {
        node.wait_above(height, Duration::from_secs(1)).await;
    }
    Ok(Json(node.status().await?))
}

/// An account. One that was never used holds nothing.
#[utoipa::path(get, path = "/v1/accounts/{address}", params(("address" = Address, Path)),
    responses((status = OK, body = AccountReport)))]
async fn account(node: Node, Path(address): Path<Address>) -> Reply<AccountReport> {
    Ok(Json(node.lanes.quick.read(move |ledger| ledger.account(address)).await?))
}

/// What an account sent, what changed its balance and what ended its games, the newest first.
#[utoipa::path(get, path = "/v1/accounts/{address}/history", params(("address" = Address, Path), Paging),
    responses((status = OK, body = History)))]
async fn history(node: Node, Path(address): Path<Address>, Query(paging): Query<Paging>) -> Answer {
    let read = move |ledger: &LocalLedger, paging| ledger.history(address, paging);
    list(&node, &node.lanes.browsing, paging, read, |list| list.next).await
}

/// The signed bytes that used one of an account's nonces: proof that no others can.
#[utoipa::path(get, path = "/v1/accounts/{address}/transactions/{nonce}",
    params(("address" = Address, Path), ("nonce" = u64, Path)),
    responses((status = OK, body = Submission)))]
async fn sent(node: Node, Path((address, nonce)): Path<(Address, u64)>) -> Reply<Submission> {
    let signed =
        node.lanes.quick.read(move |ledger| ledger.read(|db, _| db.sent(address, nonce))).await?;
    Ok(Json(Submission::of(&signed)))
}

/// Games, the newest first.
#[utoipa::path(get, path = "/v1/games", params(GameFilter, Paging),
    responses((status = OK, body = GameList)))]
async fn games(
    node: Node,
    Query(filter): Query<GameFilter>,
    Query(paging): Query<Paging>,
) -> Answer {
    let read = move |ledger: &LocalLedger, paging| ledger.games(&filter, paging);
    let is_for_play = filter == GameFilter::in_phase(PhaseName::Waiting)
        || filter.player.is_some_and(|player| filter == GameFilter::live_games_of(player));
    match is_for_play {
        true => list(&node, &node.lanes.bots, paging, read, |list| list.next).await,
        false => node.lanes.browsing.json(move |ledger| read(ledger, paging)).await,
    }
}

/// A list that a player needs. It is a quick read if it turns out short, and else goes to `lane`.
async fn list<T: Serialize + Send + 'static>(
    node: &Shared,
    lane: &Lane,
    paging: Paging,
    read: impl Fn(&LocalLedger, Paging) -> Result<T, Error> + Copy + Send + 'static,
    next: fn(&T) -> Option<u64>,
) -> Answer {
    let limit = paging.limit()?;
    let few = Paging::first(limit.min(FEW_ROWS)).at(paging.cursor);
    let start = node.lanes.quick.read(move |ledger| read(ledger, few)).await?;
    if limit <= FEW_ROWS || next(&start).is_none() {
        return Ok(Json(start).into_response());
    }
    lane.json(move |ledger| read(ledger, paging)).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Since {
    /// Leave out the events of blocks below this height.
    from: Option<u64>,
}

/// Where a game stands, and its whole story.
#[utoipa::path(get, path = "/v1/games/{game}", params(("game" = GameId, Path), Since),
    responses((status = OK, body = GameReport)))]
async fn game(node: Node, Path(game): Path<GameId>, Query(since): Query<Since>) -> Answer {
    let from = since.from.unwrap_or(0);
    let short = node.lanes.quick.read(move |ledger| {
        let is_short = ledger.read(|db, _| db.story_fits(game, from, FEW_ROWS))?;
        is_short.then(|| ledger.game_since(game, from)).transpose()
    });
    if let Some(report) = short.await? {
        return Ok(Json(report).into_response());
    }
    let shared = Arc::clone(&node);
    let long = node.lanes.browsing.json(move |ledger| {
        ledger.read(|db, now_ms| {
            let (summary, read) = (db.game_summary(game, now_ms)?, || db.story(game, from));
            let is_for_ever = from == 0 && summary.outcome.is_some();
            let story = shared.archive.json(is_for_ever.then_some(Item::Story(game)), read)?;
            Ok(LongGame { summary, story })
        })
    });
    long.await
}

/// A `GameReport` whose story is JSON already.
#[derive(Serialize)]
struct LongGame {
    #[serde(flatten)]
    summary: GameSummary,
    story: Arc<RawValue>,
}

/// Where a game stands. It holds the answers of all the contract's views.
#[utoipa::path(get, path = "/v1/games/{game}/summary", params(("game" = GameId, Path)),
    responses((status = OK, body = GameSummary)))]
async fn game_summary(node: Node, Path(game): Path<GameId>) -> Reply<GameSummary> {
    Ok(Json(node.lanes.quick.read(move |ledger| ledger.game_summary(game)).await?))
}

/// Open rooms, the newest first.
#[utoipa::path(get, path = "/v1/rooms", params(Paging),
    responses((status = OK, body = RoomList)))]
async fn rooms(node: Node, Query(paging): Query<Paging>) -> Answer {
    node.lanes.browsing.json(move |ledger| ledger.rooms(paging)).await
}

/// A room.
#[utoipa::path(get, path = "/v1/rooms/{room}", params(("room" = RoomId, Path)),
    responses((status = OK, body = RoomReport)))]
async fn room(node: Node, Path(room): Path<RoomId>) -> Reply<RoomReport> {
    Ok(Json(node.lanes.quick.read(move |ledger| ledger.room(room)).await?))
}

/// Blocks that hold transactions, the newest first.
#[utoipa::path(get, path = "/v1/blocks", params(Paging),
    responses((status = OK, body = BlockList)))]
async fn blocks(node: Node, Query(paging): Query<Paging>) -> Answer {
    node.lanes.browsing.json(move |ledger| ledger.blocks(paging)).await
}

/// A block and its transactions.
#[utoipa::path(get, path = "/v1/blocks/{height}", params(("height" = u64, Path)),
    responses((status = OK, body = BlockReport)))]
async fn block(node: Node, Path(height): Path<u64>) -> Answer {
    let (shared, item) = (Arc::clone(&node), Some(Item::Block(height)));
    node.lanes.browsing.json(move |ledger| shared.archive.json(item, || ledger.block(height))).await
}

/// The hash of a block, signed with this node's own key.
#[utoipa::path(get, path = "/v1/blocks/{height}/signature", params(("height" = u64, Path)),
    responses((status = OK, body = SignedHead)))]
async fn signature(node: Node, Path(height): Path<u64>) -> Reply<SignedHead> {
    let shared = Arc::clone(&node);
    Ok(Json(node.lanes.quick.read(move |ledger| ledger.signed_head(&shared.key, height)).await?))
}

/// The block with this hash.
#[utoipa::path(get, path = "/v1/blocks/by-hash/{hash}", params(("hash" = Hash, Path)),
    responses((status = OK, body = BlockReport)))]
async fn find_block(node: Node, Path(hash): Path<Hash>) -> Answer {
    let height = node.lanes.quick.read(move |ledger| ledger.read(|db, _| db.height_of(hash)));
    let height = height.await?;
    block(node, Path(height)).await
}

/// An accepted transaction.
#[utoipa::path(get, path = "/v1/transactions/{tx}", params(("tx" = Hash, Path)),
    responses((status = OK, body = TxReport)))]
async fn transaction(node: Node, Path(tx): Path<Hash>) -> Reply<TxReport> {
    Ok(Json(node.lanes.quick.read(move |ledger| ledger.transaction(tx)).await?))
}

/// Players by what they have won, the best first.
#[utoipa::path(get, path = "/v1/leaderboard", params(Paging),
    responses((status = OK, body = Leaderboard)))]
async fn leaderboard(node: Node, Query(paging): Query<Paging>) -> Answer {
    node.lanes.browsing.json(move |ledger| ledger.leaderboard(paging)).await
}

/// The accounts, transactions and blocks that start with these 6 to 64 hex digits.
#[utoipa::path(get, path = "/v1/search/{start}", params(("start" = String, Path)),
    responses((status = OK, body = Matches)))]
async fn search(node: Node, Path(start): Path<String>) -> Answer {
    let start = values::bytes(&start).map_err(|why| Error::new(Code::BadRequest, why))?;
    node.lanes.browsing.json(move |ledger| ledger.starting_with(&start)).await
}

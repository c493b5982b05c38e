//! The routes that only read.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::{Path, Query, State};
use rps_contract::{Address, GameId, Hash, RoomId};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Shared;
use crate::http::Reply;
use crate::reports::{
    AccountReport, BlockList, BlockReport, GameList, GameReport, GameSummary, History, Leaderboard,
    RoomList, RoomReport, Status, TxReport,
};
use crate::{GameFilter, Ledger, Paging};
use rps_client::Arena;
use rps_client::bodies::Submission;

type Node = State<Arc<Shared>>;

pub(super) fn routes() -> OpenApiRouter<Arc<Shared>> {
    OpenApiRouter::new()
        .routes(routes!(health))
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
        .routes(routes!(find_block))
        .routes(routes!(transaction))
        .routes(routes!(leaderboard))
}

#[derive(serde::Serialize, utoipa::ToSchema)]
struct Health {
    /// Always `ok`.
    status: &'static str,
    height: u64,
}

/// Whether the node is up, and can read its ledger.
#[utoipa::path(get, path = "/health", responses((status = OK, body = Health)))]
async fn health(node: Node) -> Reply<Health> {
    Ok(Json(Health { status: "ok", height: node.read(Ledger::status).await?.height }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Wait {
    /// Wait up to a second for a block above this height.
    after: Option<u64>,
}

/// The head, the time and the totals.
#[utoipa::path(get, path = "/v1/status", params(Wait), responses((status = OK, body = Status)))]
async fn status(node: Node, Query(wait): Query<Wait>) -> Reply<Status> {
    if let Some(height) = wait.after {
        node.wait_above(height, Duration::from_secs(1)).await;
    }
    Ok(Json(node.read(Ledger::status).await?))
}

/// An account. One that was never used holds nothing.
#[utoipa::path(get, path = "/v1/accounts/{address}", params(("address" = Address, Path)),
    responses((status = OK, body = AccountReport)))]
async fn account(node: Node, Path(address): Path<Address>) -> Reply<AccountReport> {
    Ok(Json(node.read(move |ledger| ledger.account(address)).await?))
}

/// What an account sent, what changed its balance and what ended its games, the newest first.
#[utoipa::path(get, path = "/v1/accounts/{address}/history", params(("address" = Address, Path), Paging),
    responses((status = OK, body = History)))]
async fn history(
    node: Node,
    Path(address): Path<Address>,
    Query(paging): Query<Paging>,
) -> Reply<History> {
    Ok(Json(node.read(move |ledger| ledger.history(address, paging)).await?))
}

/// The signed bytes that used one of an account's nonces: proof that no others can.
#[utoipa::path(get, path = "/v1/accounts/{address}/transactions/{nonce}",
    params(("address" = Address, Path), ("nonce" = u64, Path)),
    responses((status = OK, body = Submission)))]
async fn sent(node: Node, Path((address, nonce)): Path<(Address, u64)>) -> Reply<Submission> {
    let signed = node.read(move |ledger| ledger.read(|db, _| db.sent(address, nonce))).await?;
    Ok(Json(Submission::of(&signed)))
}

/// Games, the newest first.
#[utoipa::path(get, path = "/v1/games", params(GameFilter, Paging),
    responses((status = OK, body = GameList)))]
async fn games(
    node: Node,
    Query(filter): Query<GameFilter>,
    Query(paging): Query<Paging>,
) -> Reply<GameList> {
    Ok(Json(node.read(move |ledger| ledger.games(&filter, paging)).await?))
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
async fn game(
    node: Node,
    Path(game): Path<GameId>,
    Query(since): Query<Since>,
) -> Reply<GameReport> {
    Ok(Json(node.read(move |ledger| ledger.game_since(game, since.from.unwrap_or(0))).await?))
}

/// Where a game stands. It holds the answers of all the contract's views.
#[utoipa::path(get, path = "/v1/games/{game}/summary", params(("game" = GameId, Path)),
    responses((status = OK, body = GameSummary)))]
async fn game_summary(node: Node, Path(game): Path<GameId>) -> Reply<GameSummary> {
    Ok(Json(node.read(move |ledger| ledger.game_summary(game)).await?))
}

/// Open rooms, the newest first.
#[utoipa::path(get, path = "/v1/rooms", params(Paging),
    responses((status = OK, body = RoomList)))]
async fn rooms(node: Node, Query(paging): Query<Paging>) -> Reply<RoomList> {
    Ok(Json(node.read(move |ledger| ledger.rooms(paging)).await?))
}

/// A room.
#[utoipa::path(get, path = "/v1/rooms/{room}", params(("room" = RoomId, Path)),
    responses((status = OK, body = RoomReport)))]
async fn room(node: Node, Path(room): Path<RoomId>) -> Reply<RoomReport> {
    Ok(Json(node.read(move |ledger| ledger.room(room)).await?))
}

/// Blocks that hold transactions, the newest first.
#[utoipa::path(get, path = "/v1/blocks", params(Paging),
    responses((status = OK, body = BlockList)))]
async fn blocks(node: Node, Query(paging): Query<Paging>) -> Reply<BlockList> {
    Ok(Json(node.read(move |ledger| ledger.blocks(paging)).await?))
}

/// A block and its transactions.
#[utoipa::path(get, path = "/v1/blocks/{height}", params(("height" = u64, Path)),
    responses((status = OK, body = BlockReport)))]
async fn block(node: Node, Path(height): Path<u64>) -> Reply<BlockReport> {
    Ok(Json(node.read(move |ledger| ledger.block(height)).await?))
}

/// The block with this hash.
#[utoipa::path(get, path = "/v1/blocks/by-hash/{hash}", params(("hash" = Hash, Path)),
    responses((status = OK, body = BlockReport)))]
async fn find_block(node: Node, Path(hash): Path<Hash>) -> Reply<BlockReport> {
    Ok(Json(node.read(move |ledger| ledger.find_block(hash)).await?))
}

/// An accepted transaction.
#[utoipa::path(get, path = "/v1/transactions/{tx}", params(("tx" = Hash, Path)),
    responses((status = OK, body = TxReport)))]
async fn transaction(node: Node, Path(tx): Path<Hash>) -> Reply<TxReport> {
    Ok(Json(node.read(move |ledger| ledger.transaction(tx)).await?))
}

/// Players by what they have won, the best first.
#[utoipa::path(get, path = "/v1/leaderboard", params(Paging),
    responses((status = OK, body = Leaderboard)))]
async fn leaderboard(node: Node, Query(paging): Query<Paging>) -> Reply<Leaderboard> {
    Ok(Json(node.read(move |ledger| ledger.leaderboard(paging)).await?))
}

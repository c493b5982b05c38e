//! The routes that only read. Each picks a read pool by what its read costs.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::{Path, Query};
use axum::response::{IntoResponse, Response};
use rps_client::bodies::Submission;
use rps_client::reports::{
    AccountReport, BlockList, BlockReport, GameList, GameReport, GameSummary, History, Leaderboard,
    Matches, RoomList, RoomReport, SignedHead, Status, TxReport,
};
use rps_client::{Arena, Code, Error, GameFilter, Ledger, Paging};
use rps_contract::{Address, GameId, Hash, PhaseName, RoomId};
use rps_simulator::values;
use serde::Serialize;
use serde_json::value::RawValue;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::LocalLedger;
use crate::http::api_error::ApiResult;
use crate::http::queries::{HistoryFilter, RoomFilter, Since, Wait};
use crate::server::json_cache::{JsonCache, JsonCacheKey, to_raw_json};
use crate::server::read_pools::{MAX_QUICK_ROWS, ReadPool};
use crate::server::state::{ServerState, SharedState};

/// How long `/v1/status?after=H` waits for a block.
const LONG_POLL_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) fn routes() -> OpenApiRouter<Arc<ServerState>> {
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

/// The head, the time and the totals.
#[utoipa::path(get, path = "/v1/status", params(Wait), responses((status = OK, body = Status)))]
pub(super) async fn status(
    server: SharedState,
    Query(wait): Query<Wait>,
) -> ApiResult<Json<Status>> {
    if let Some(height) = wait.after {
        server.wait_for_block_above(height, LONG_POLL_TIMEOUT).await;
    }
    Ok(Json(server.status().await?))
}

/// An account. One that was never used holds nothing.
#[utoipa::path(get, path = "/v1/accounts/{address}", params(("address" = Address, Path)),
    responses((status = OK, body = AccountReport)))]
async fn account(
    server: SharedState,
    Path(address): Path<Address>,
) -> ApiResult<Json<AccountReport>> {
    let report = server.pools.quick.read(move |ledger| ledger.account(address)).await?;
    Ok(Json(report))
}

/// What an account sent, what changed its balance and what ended its games, the newest first.
#[utoipa::path(get, path = "/v1/accounts/{address}/history", params(("address" = Address, Path), Paging, HistoryFilter),
    responses((status = OK, body = History)))]
async fn history(
    server: SharedState,
    Path(address): Path<Address>,
    Query(paging): Query<Paging>,
    Query(filter): Query<HistoryFilter>,
) -> ApiResult<Response> {
    let read = move |ledger: &LocalLedger, paging| filter.read(ledger, address, paging);
    if filter.balance_changes {
        // Even a short page of these can take a long search.
        return server.pools.long.json_response(move |ledger| read(ledger, paging)).await;
    }
    list_for_player(&server, &server.pools.long, paging, read, |list| list.next).await
}

/// The signed bytes that used one of an account's nonces: proof that no others can.
#[utoipa::path(get, path = "/v1/accounts/{address}/transactions/{nonce}",
    params(("address" = Address, Path), ("nonce" = u64, Path)),
    responses((status = OK, body = Submission)))]
async fn sent(
    server: SharedState,
    Path((address, nonce)): Path<(Address, u64)>,
) -> ApiResult<Json<Submission>> {
    let read = move |ledger: &LocalLedger| ledger.transaction_at_nonce(address, nonce);
    let signed = server.pools.quick.read(read).await?;
    Ok(Json(Submission::new(&signed)))
}

/// Games, the newest first.
#[utoipa::path(get, path = "/v1/games", params(GameFilter, Paging),
    responses((status = OK, body = GameList)))]
async fn games(
    server: SharedState,
    Query(filter): Query<GameFilter>,
    Query(paging): Query<Paging>,
) -> ApiResult<Response> {
    let read = move |ledger: &LocalLedger, paging| ledger.games(&filter, paging);
    let lists_offers = filter == GameFilter::in_phase(PhaseName::Waiting);
    let lists_live_games_of_player =
        filter.player.is_some_and(|player| filter == GameFilter::live_games_of(player));
    if lists_offers || lists_live_games_of_player {
        list_for_player(&server, &server.pools.bots, paging, read, |list| list.next).await
    } else {
        server.pools.long.json_response(move |ledger| read(ledger, paging)).await
    }
}

/// Serves a list that a player needs in order to play, from the quick pool if it is short.
///
/// The first [`MAX_QUICK_ROWS`] are read there. Only if more are wanted, and `next_cursor` shows
/// that more exist, is the list read again in `fallback_pool`.
async fn list_for_player<T: Serialize + Send + 'static>(
    server: &ServerState,
    fallback_pool: &ReadPool,
    paging: Paging,
    read: impl Fn(&LocalLedger, Paging) -> Result<T, Error> + Copy + Send + 'static,
    next_cursor: fn(&T) -> Option<u64>,
) -> ApiResult<Response> {
    let limit = paging.limit()?;
    let quick_paging = Paging::first(limit.min(MAX_QUICK_ROWS)).at(paging.cursor);
    let first_rows = server.pools.quick.read(move |ledger| read(ledger, quick_paging)).await?;
    if limit <= MAX_QUICK_ROWS || next_cursor(&first_rows).is_none() {
        return Ok(Json(first_rows).into_response());
    }
    fallback_pool.json_response(move |ledger| read(ledger, paging)).await
}

/// Where a game stands, and its whole story.
#[utoipa::path(get, path = "/v1/games/{game}", params(("game" = GameId, Path), Since),
    responses((status = OK, body = GameReport)))]
async fn game(
    server: SharedState,
    Path(game): Path<GameId>,
    Query(since): Query<Since>,
) -> ApiResult<Response> {
    let from = since.from.unwrap_or(0);
    let short_report =
        server.pools.quick.read(move |ledger| read_short_game(ledger, game, from)).await?;
    if let Some(report) = short_report {
        return Ok(Json(report).into_response());
    }
    let state = Arc::clone(&server);
    let read = move |ledger: &LocalLedger| read_long_game(ledger, &state.json_cache, game, from);
    server.pools.long.json_response(read).await
}

/// A game's report, or `None` if its story from the height `from` is too long for a quick read.
fn read_short_game(
    ledger: &LocalLedger,
    game: GameId,
    from: u64,
) -> Result<Option<GameReport>, Error> {
    let is_short = ledger.read(|db, _| db.story_fits(game, from, MAX_QUICK_ROWS))?;
    if !is_short {
        return Ok(None);
    }
    ledger.game_since(game, from).map(Some)
}

/// A game's report. The whole story of a finished game can never change, so that is cached.
fn read_long_game(
    ledger: &LocalLedger,
    cache: &JsonCache,
    game: GameId,
    from: u64,
) -> Result<EncodedGameReport, Error> {
    ledger.read(|db, now_ms| {
        let summary = db.game_summary(game, now_ms)?;
        let story = if from == 0 && summary.outcome.is_some() {
            cache.get_or_read(JsonCacheKey::FinishedStory(game), || db.story(game, from))?
        } else {
            to_raw_json(&db.story(game, from)?)?
        };
        Ok(EncodedGameReport { summary, story })
    })
}

/// A [`GameReport`] whose story is JSON already.
#[derive(Serialize)]
struct EncodedGameReport {
    #[serde(flatten)]
    summary: GameSummary,
    story: Arc<RawValue>,
}

/// Where a game stands. It holds the answers of all the contract's views.
#[utoipa::path(get, path = "/v1/games/{game}/summary", params(("game" = GameId, Path)),
    responses((status = OK, body = GameSummary)))]
async fn game_summary(
    server: SharedState,
    Path(game): Path<GameId>,
) -> ApiResult<Json<GameSummary>> {
    let summary = server.pools.quick.read(move |ledger| ledger.game_summary(game)).await?;
    Ok(Json(summary))
}

/// Open rooms, the newest first.
#[utoipa::path(get, path = "/v1/rooms", params(Paging, RoomFilter),
    responses((status = OK, body = RoomList)))]
async fn rooms(
    server: SharedState,
    Query(paging): Query<Paging>,
    Query(filter): Query<RoomFilter>,
) -> ApiResult<Response> {
    server.pools.long.json_response(move |ledger| filter.read(ledger, paging)).await
}

/// A room.
#[utoipa::path(get, path = "/v1/rooms/{room}", params(("room" = RoomId, Path)),
    responses((status = OK, body = RoomReport)))]
async fn room(server: SharedState, Path(room): Path<RoomId>) -> ApiResult<Json<RoomReport>> {
    let report = server.pools.quick.read(move |ledger| ledger.room(room)).await?;
    Ok(Json(report))
}

/// Blocks that hold transactions, the newest first.
#[utoipa::path(get, path = "/v1/blocks", params(Paging),
    responses((status = OK, body = BlockList)))]
async fn blocks(server: SharedState, Query(paging): Query<Paging>) -> ApiResult<Response> {
    server.pools.long.json_response(move |ledger| ledger.blocks(paging)).await
}

/// A block and its transactions.
#[utoipa::path(get, path = "/v1/blocks/{height}", params(("height" = u64, Path)),
    responses((status = OK, body = BlockReport)))]
async fn block(server: SharedState, Path(height): Path<u64>) -> ApiResult<Response> {
    let state = Arc::clone(&server);
    let read = move |ledger: &LocalLedger| {
        state.json_cache.get_or_read(JsonCacheKey::Block(height), || ledger.block(height))
    };
    server.pools.long.json_response(read).await
}

/// The hash of a block, signed with this node's own key.
#[utoipa::path(get, path = "/v1/blocks/{height}/signature", params(("height" = u64, Path)),
    responses((status = OK, body = SignedHead)))]
async fn signature(server: SharedState, Path(height): Path<u64>) -> ApiResult<Json<SignedHead>> {
    let state = Arc::clone(&server);
    let read = move |ledger: &LocalLedger| ledger.signed_head(&state.node_key, height);
    let signed_head = server.pools.quick.read(read).await?;
    Ok(Json(signed_head))
}

/// The block with this hash.
#[utoipa::path(get, path = "/v1/blocks/by-hash/{hash}", params(("hash" = Hash, Path)),
    responses((status = OK, body = BlockReport)))]
async fn find_block(server: SharedState, Path(hash): Path<Hash>) -> ApiResult<Response> {
    let read = move |ledger: &LocalLedger| ledger.read(|db, _| db.height_of(hash));
    let height = server.pools.quick.read(read).await?;
    block(server, Path(height)).await
}

/// An accepted transaction.
#[utoipa::path(get, path = "/v1/transactions/{tx}", params(("tx" = Hash, Path)),
    responses((status = OK, body = TxReport)))]
async fn transaction(server: SharedState, Path(tx): Path<Hash>) -> ApiResult<Json<TxReport>> {
    let receipt = server.pools.quick.read(move |ledger| ledger.transaction(tx)).await?;
    Ok(Json(receipt))
}

/// Players by what they have won, the best first.
#[utoipa::path(get, path = "/v1/leaderboard", params(Paging),
    responses((status = OK, body = Leaderboard)))]
async fn leaderboard(server: SharedState, Query(paging): Query<Paging>) -> ApiResult<Response> {
    server.pools.long.json_response(move |ledger| ledger.leaderboard(paging)).await
}

/// The accounts, transactions and blocks that start with these 6 to 64 hex digits.
#[utoipa::path(get, path = "/v1/search/{start}", params(("start" = String, Path)),
    responses((status = OK, body = Matches)))]
async fn search(server: SharedState, Path(start): Path<String>) -> ApiResult<Response> {
    let prefix = values::bytes(&start).map_err(|error| Error::new(Code::BadRequest, error))?;
    server.pools.long.json_response(move |ledger| ledger.starting_with(&prefix)).await
}

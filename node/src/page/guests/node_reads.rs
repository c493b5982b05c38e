//! The routes under `/v1` that only read, as the guests' link serves them: from any [`Ledger`],
//! which may itself be a node. `docs/http.md` describes them.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use rps_client::bodies::Submission;
use rps_client::{Code, Error, GameFilter, Ledger, Paging};
use rps_contract::{Address, GameId, Hash, RoomId};
use rps_simulator::values;
use serde::Serialize;

use crate::http::api_error::ApiResult;
use crate::http::budget::Budget;
use crate::http::log_stream::stream_log;
use crate::http::queries::{HistoryFilter, LogQuery, RoomFilter, Since, Wait};
use crate::page::shared::guests::LedgerOpener;
use crate::run_blocking;

/// Each read takes a thread, and the page's screens need some too.
const MAX_QUICK_READS: usize = 16;
const MAX_WAITS_FOR_A_BLOCK: usize = 200;
const MAX_LONG_READS: usize = 2;
const MAX_LOG_DOWNLOADS: usize = 2;
/// A game's events are a quick read within this many rounds, or this many of the latest blocks.
const QUICK_ROUNDS: u16 = 12;
const QUICK_BLOCKS: u64 = 50;
const QUEUE_TIMEOUT: Duration = Duration::from_secs(2);

type Reads = State<Arc<LinkReader>>;

struct LinkReader {
    ledger: Arc<dyn Ledger>,
    open_ledger: LedgerOpener,
    quick_reads: Budget,
    waits_for_a_block: Budget,
    long_reads: Budget,
    log_downloads: Budget,
}

pub(super) fn routes(ledger: Arc<dyn Ledger>, open_ledger: LedgerOpener) -> Router {
    let reader = LinkReader {
        ledger,
        open_ledger,
        quick_reads: Budget::new("quick_reads", MAX_QUICK_READS),
        waits_for_a_block: Budget::new("waits_for_a_block", MAX_WAITS_FOR_A_BLOCK),
        long_reads: Budget::new("long_reads", MAX_LONG_READS),
        log_downloads: Budget::new("log_downloads", MAX_LOG_DOWNLOADS),
    };
    Router::new()
        .route("/v1/status", get(status))
        .route("/v1/accounts/{address}", get(account))
        .route("/v1/accounts/{address}/history", get(history))
        .route("/v1/accounts/{address}/transactions/{nonce}", get(sent))
        .route("/v1/games", get(games))
        .route("/v1/games/{game}", get(game))
        .route("/v1/games/{game}/summary", get(game_summary))
        .route("/v1/rooms", get(rooms))
        .route("/v1/rooms/{room}", get(room))
        .route("/v1/blocks", get(blocks))
        .route("/v1/blocks/{height}", get(block))
        .route("/v1/blocks/by-hash/{hash}", get(find_block))
        .route("/v1/transactions/{tx}", get(transaction))
        .route("/v1/leaderboard", get(leaderboard))
        .route("/v1/search/{start}", get(search))
        .route("/v1/events", get(events))
        .route("/v1/log", get(log))
        .with_state(Arc::new(reader))
}

impl LinkReader {
    /// For what a player needs in order to move. It uses the page's own connection.
    async fn quick<T: Serialize>(
        &self,
        read: impl FnOnce(&dyn Ledger) -> Result<T, Error> + Send + 'static,
    ) -> ApiResult<Response> {
        let ledger = Arc::clone(&self.ledger);
        respond(&self.quick_reads, move || read(&*ledger)).await
    }

    /// For any other read. It gets a connection of its own, so that it cannot delay a move.
    async fn long<T: Serialize>(
        self: Arc<Self>,
        read: impl FnOnce(&dyn Ledger) -> Result<T, Error> + Send + 'static,
    ) -> ApiResult<Response> {
        let reader = Arc::clone(&self);
        respond(&self.long_reads, move || read(&*(reader.open_ledger)()?)).await
    }
}

async fn respond<T: Serialize>(
    budget: &Budget,
    read: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> ApiResult<Response> {
    Ok(budget.run_blocking(QUEUE_TIMEOUT, || Ok(Json(read()?).into_response())).await?)
}

async fn status(State(reader): Reads, Query(wait): Query<Wait>) -> ApiResult<Response> {
    let Some(height) = wait.after else { return reader.quick(|ledger| ledger.status()).await };
    let ledger = Arc::clone(&reader.ledger);
    respond(&reader.waits_for_a_block, move || ledger.status_after(height)).await
}

async fn account(State(reader): Reads, Path(address): Path<Address>) -> ApiResult<Response> {
    reader.quick(move |ledger| ledger.account(address)).await
}

async fn history(
    State(reader): Reads,
    Path(address): Path<Address>,
    Query(paging): Query<Paging>,
    Query(filter): Query<HistoryFilter>,
) -> ApiResult<Response> {
    reader.long(move |ledger| filter.read(ledger, address, paging)).await
}

async fn sent(
    State(reader): Reads,
    Path((address, nonce)): Path<(Address, u64)>,
) -> ApiResult<Response> {
    reader
        .quick(move |ledger| Ok(Submission::new(&ledger.transaction_at_nonce(address, nonce)?)))
        .await
}

async fn games(
    State(reader): Reads,
    Query(filter): Query<GameFilter>,
    Query(paging): Query<Paging>,
) -> ApiResult<Response> {
    let read = move |ledger: &dyn Ledger| ledger.games(&filter, paging);
    if filter.live && filter.player.is_some() {
        reader.quick(read).await
    } else {
        reader.long(read).await
    }
}

async fn game(
    State(reader): Reads,
    Path(game): Path<GameId>,
    Query(since): Query<Since>,
) -> ApiResult<Response> {
    let from = since.from.unwrap_or(0);
    let ledger = Arc::clone(&reader.ledger);
    let is_short = move || {
        let is_recent = ledger.status()?.height.saturating_sub(from) < QUICK_BLOCKS && from > 0;
        Ok(is_recent || ledger.game_summary(game)?.round <= QUICK_ROUNDS)
    };
    let read = move |ledger: &dyn Ledger| ledger.game_since(game, from);
    if reader.quick_reads.run_blocking(QUEUE_TIMEOUT, is_short).await? {
        reader.quick(read).await
    } else {
        reader.long(read).await
    }
}

async fn game_summary(State(reader): Reads, Path(game): Path<GameId>) -> ApiResult<Response> {
    reader.quick(move |ledger| ledger.game_summary(game)).await
}

async fn rooms(
    State(reader): Reads,
    Query(paging): Query<Paging>,
    Query(filter): Query<RoomFilter>,
) -> ApiResult<Response> {
    reader.long(move |ledger| filter.read(ledger, paging)).await
}

async fn room(State(reader): Reads, Path(room): Path<RoomId>) -> ApiResult<Response> {
    reader.quick(move |ledger| ledger.room(room)).await
}

async fn blocks(State(reader): Reads, Query(paging): Query<Paging>) -> ApiResult<Response> {
    reader.long(move |ledger| ledger.blocks(paging)).await
}

async fn block(State(reader): Reads, Path(height): Path<u64>) -> ApiResult<Response> {
    reader.long(move |ledger| ledger.block(height)).await
}

async fn find_block(State(reader): Reads, Path(hash): Path<Hash>) -> ApiResult<Response> {
    reader.long(move |ledger| ledger.find_block(hash)).await
}

async fn transaction(State(reader): Reads, Path(tx): Path<Hash>) -> ApiResult<Response> {
    reader.quick(move |ledger| ledger.transaction(tx)).await
}

async fn leaderboard(State(reader): Reads, Query(paging): Query<Paging>) -> ApiResult<Response> {
    reader.long(move |ledger| ledger.leaderboard(paging)).await
}

async fn search(State(reader): Reads, Path(start): Path<String>) -> ApiResult<Response> {
    let prefix = values::bytes(&start).map_err(|error| Error::new(Code::BadRequest, error))?;
    reader.long(move |ledger| ledger.starting_with(&prefix)).await
}

async fn events(State(reader): Reads, Query(since): Query<Since>) -> ApiResult<Response> {
    let read = move |ledger: &dyn Ledger| match since.from {
        Some(height) => ledger.events(height),
        None => ledger.events(ledger.status()?.height + 1),
    };
    reader.long(read).await
}

async fn log(State(reader): Reads, Query(query): Query<LogQuery>) -> ApiResult<Response> {
    let download_permit = reader.log_downloads.try_acquire(1)?;
    let ledger = run_blocking(move || (reader.open_ledger)()).await?;
    Ok(stream_log(ledger, &query, download_permit))
}

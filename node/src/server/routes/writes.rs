//! The routes that change the ledger, or try to. A reply of success means synced.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use rps_client::{Code, Error, Ledger};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::http::Reply;
use crate::server::Shared;
use crate::server::caller::Caller;
use crate::to_the_end;
use crate::writing::only;
use rps_client::bodies::{
    Advance, Batch, BatchResult, BatchResults, DryRunRequest, ErrorBody, FaucetRequest, Submission,
};
use rps_client::reports::{DryRun, Status, TxReport};

const MAX_BATCH: usize = 1_000;

type Node = State<Arc<Shared>>;

pub(super) fn routes() -> OpenApiRouter<Arc<Shared>> {
    OpenApiRouter::new()
        .routes(routes!(submit))
        .routes(routes!(submit_batch))
        .routes(routes!(dry_run))
        .routes(routes!(faucet))
        .routes(routes!(advance_time))
}

/// Sends a signed transaction. One that is already on the ledger gets its receipt again.
#[utoipa::path(post, path = "/v1/transactions", request_body = Submission,
    responses((status = OK, body = TxReport)))]
async fn submit(
    State(node): Node,
    caller: Caller,
    Json(body): Json<Submission>,
) -> Reply<TxReport> {
    Ok(Json(only(node.submit(caller, [body.decode()].into_iter()).await?)?))
}

/// Sends up to 1,000 signed transactions, which run in order. Each has its own result.
#[utoipa::path(post, path = "/v1/transactions/batch", request_body = Batch,
    responses((status = OK, body = BatchResults)))]
async fn submit_batch(node: Node, caller: Caller, Json(body): Json<Batch>) -> Reply<BatchResults> {
    if body.transactions.len() > MAX_BATCH {
        return Err(Error::new(Code::TooLarge, "a batch holds at most 1000 transactions").into());
    }
    let decode = |transaction| Submission { transaction }.decode();
    let results = Arc::clone(&node).submit(caller, body.transactions.into_iter().map(decode));
    let results = results.await?.into_iter().map(|result| match result {
        Ok(receipt) => BatchResult::Accepted(Box::new(receipt)),
        Err(why) => {
            node.metrics.count_refusal(why.problem());
            BatchResult::Failed(ErrorBody { error: why.problem().clone() })
        }
    });
    Ok(Json(BatchResults { results: results.collect() }))
}

/// What an action would do. Nothing is kept.
#[utoipa::path(post, path = "/v1/dry-run", request_body = DryRunRequest,
    responses((status = OK, body = DryRun)))]
async fn dry_run(node: Node, Json(body): Json<DryRunRequest>) -> Reply<DryRun> {
    Ok(Json(node.lanes.quick.read(move |ledger| ledger.dry_run(body.sender, &body.action)).await?))
}

/// Pays from the faucet, at most the `faucet_amount` of the status.
#[utoipa::path(post, path = "/v1/faucet", request_body = FaucetRequest,
    responses((status = OK, body = TxReport)))]
async fn faucet(node: Node, caller: Caller, Json(body): Json<FaucetRequest>) -> Reply<TxReport> {
    Ok(Json(to_the_end(async move { node.fund(caller, body).await }).await?))
}

/// Moves a manual clock forward, with an empty block. Any other clock refuses.
#[utoipa::path(post, path = "/v1/time", request_body = Advance,
    responses((status = OK, body = Status)))]
async fn advance_time(node: Node, Json(body): Json<Advance>) -> Reply<Status> {
    // It may have to wait for the write lock, which no quick read may do.
    Ok(Json(node.lanes.browsing.read(move |ledger| ledger.advance_manual_clock(body.to_ms)).await?))
}

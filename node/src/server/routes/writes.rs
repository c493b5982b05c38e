//! The routes that change the ledger, or try to. A successful response means that the change is
//! synced to disk.

use std::convert::Infallible;
use std::iter;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::Arc;

use axum::Json;
use axum::extract::{FromRequestParts, State};
use axum::http::request::Parts;
use rps_client::bodies::{Advance, Batch, BatchResults, DryRunRequest, FaucetRequest, Submission};
use rps_client::reports::{DryRun, Status, TxReport};
use rps_client::{Code, Error, Ledger};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::http::api_error::ApiResult;
use crate::server::caller::Caller;
use crate::server::state::{ServerState, SharedState};
use crate::server::submit::{submit_faucet_payment, submit_transactions};
use crate::writing::single_result;
use crate::{LocalLedger, run_to_completion};

const MAX_BATCH_TRANSACTIONS: usize = 1_000;

pub(super) fn routes() -> OpenApiRouter<Arc<ServerState>> {
    OpenApiRouter::new()
        .routes(routes!(submit))
        .routes(routes!(submit_batch))
        .routes(routes!(dry_run))
        .routes(routes!(faucet))
        .routes(routes!(advance_time))
}

impl FromRequestParts<Arc<ServerState>> for Caller {
    type Rejection = Infallible;

    async fn from_request_parts(
        parts: &mut Parts,
        server: &Arc<ServerState>,
    ) -> Result<Self, Infallible> {
        // `http::connections` adds the peer's address to every request.
        let peer = parts.extensions.get::<IpAddr>().copied();
        let peer = peer.unwrap_or(Ipv6Addr::UNSPECIFIED.into());
        Ok(Self::identify(peer, &parts.headers, &server.trusted_proxies))
    }
}

/// Sends a signed transaction. One that is already on the ledger gets its receipt again.
#[utoipa::path(post, path = "/v1/transactions", request_body = Submission,
    responses((status = OK, body = TxReport)))]
async fn submit(
    State(server): SharedState,
    caller: Caller,
    Json(body): Json<Submission>,
) -> ApiResult<Json<TxReport>> {
    let results = submit_transactions(server, caller, iter::once(body.decode())).await?;
    let receipt = single_result(results)?;
    Ok(Json(receipt))
}

/// Sends up to 1,000 signed transactions, which run in order. Each has its own result.
#[utoipa::path(post, path = "/v1/transactions/batch", request_body = Batch,
    responses((status = OK, body = BatchResults)))]
async fn submit_batch(
    server: SharedState,
    caller: Caller,
    Json(body): Json<Batch>,
) -> ApiResult<Json<BatchResults>> {
    if body.transactions.len() > MAX_BATCH_TRANSACTIONS {
        return Err(Error::new(Code::TooLarge, "a batch holds at most 1000 transactions").into());
    }
    let decoded =
        body.transactions.into_iter().map(|transaction| Submission { transaction }.decode());
    let results = submit_transactions(Arc::clone(&server), caller, decoded).await?;
    // The response as a whole is a success, so the middleware does not count these.
    for error in results.iter().filter_map(|result| result.as_ref().err()) {
        server.metrics.count_refusal(error.problem());
    }
    Ok(Json(BatchResults::new(results)))
}

/// What an action would do. Nothing is kept.
#[utoipa::path(post, path = "/v1/dry-run", request_body = DryRunRequest,
    responses((status = OK, body = DryRun)))]
async fn dry_run(server: SharedState, Json(body): Json<DryRunRequest>) -> ApiResult<Json<DryRun>> {
    let run = move |ledger: &LocalLedger| ledger.dry_run(body.sender, &body.action);
    let report = server.pools.quick.read(run).await?;
    Ok(Json(report))
}

/// Pays from the faucet, at most the `faucet_amount` of the status.
#[utoipa::path(post, path = "/v1/faucet", request_body = FaucetRequest,
    responses((status = OK, body = TxReport)))]
async fn faucet(
    server: SharedState,
    caller: Caller,
    Json(body): Json<FaucetRequest>,
) -> ApiResult<Json<TxReport>> {
    let payment = async move { submit_faucet_payment(&server, caller, body).await };
    let receipt = run_to_completion(payment).await?;
    Ok(Json(receipt))
}

/// Moves a manual clock forward, with an empty block. Any other clock refuses.
#[utoipa::path(post, path = "/v1/time", request_body = Advance,
    responses((status = OK, body = Status)))]
async fn advance_time(server: SharedState, Json(body): Json<Advance>) -> ApiResult<Json<Status>> {
    let advance = move |ledger: &LocalLedger| ledger.advance_manual_clock(body.to_ms);
    // This may have to wait for the write lock, which nothing in the quick pool may do.
    let status = server.pools.long.read(advance).await?;
    Ok(Json(status))
}

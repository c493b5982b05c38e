//! The routes under `/v1` that change the ledger, as the guests' link serves them. Any funded key
//! may send, within a guest's limits. The faucet pays only guests, and the clock is closed.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::routing::post;
use axum::{Json, Router};
use quick_cache::sync::Cache;
use rps_client::bodies::{Batch, BatchResults, DryRunRequest, FaucetRequest, Submission};
use rps_client::reports::{DryRun, TxReport};
use rps_client::{Code, Error};
use rps_contract::{Action, Address, Hash, SignedTransaction};
use rps_simulator::Verified;

use crate::http::api_error::{ApiError, ApiResult};
use crate::http::budget::Budget;
use crate::page::shared::guest_limits;
use crate::page::shared::guests::Guests;
use crate::page::shared::site::Site;
use crate::writing::{TxResult, merge_results, single_result, split_failures};

/// Each takes a thread, and the page's screens need some too.
const MAX_WRITES_AT_ONCE: usize = 100;
const QUEUE_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_REMEMBERED_PAYMENTS: usize = 1_000;

type Writes = State<Arc<LinkWriter>>;

struct LinkWriter {
    site: Arc<Site>,
    guests: Arc<Guests>,
    writes: Budget,
    /// The faucet's receipts, so that a call which is sent again gets the same one.
    payments: Cache<(Hash, Address), TxReport>,
}

pub(super) fn routes(site: Arc<Site>, guests: Arc<Guests>) -> Router {
    let writer = LinkWriter {
        site,
        guests,
        writes: Budget::new("writes", MAX_WRITES_AT_ONCE),
        payments: Cache::new(MAX_REMEMBERED_PAYMENTS),
    };
    Router::new()
        .route("/v1/transactions", post(submit))
        .route("/v1/transactions/batch", post(submit_batch))
        .route("/v1/dry-run", post(dry_run))
        .route("/v1/faucet", post(faucet))
        .route("/v1/time", post(refuse_clock))
        .with_state(Arc::new(writer))
}

async fn submit(State(writer): Writes, Json(body): Json<Submission>) -> ApiResult<Json<TxReport>> {
    let results = writer.run(move |writer| writer.submit(vec![body])).await?;
    Ok(Json(single_result(results)?))
}

async fn submit_batch(
    State(writer): Writes,
    Json(body): Json<Batch>,
) -> ApiResult<Json<BatchResults>> {
    let batch =
        body.transactions.into_iter().map(|transaction| Submission { transaction }).collect();
    let results = writer.run(move |writer| writer.submit(batch)).await?;
    Ok(Json(BatchResults::new(results)))
}

async fn dry_run(
    State(writer): Writes,
    Json(body): Json<DryRunRequest>,
) -> ApiResult<Json<DryRun>> {
    let run = move |writer: &LinkWriter| writer.site.ledger.dry_run(body.sender, &body.action);
    Ok(Json(writer.run(run).await?))
}

async fn faucet(
    State(writer): Writes,
    Json(body): Json<FaucetRequest>,
) -> ApiResult<Json<TxReport>> {
    let pay_once = move |writer: &LinkWriter| match body.request_id {
        Some(id) => writer.payments.get_or_insert_with(&(id, body.address), || writer.pay(&body)),
        None => writer.pay(&body),
    };
    Ok(Json(writer.run(pay_once).await?))
}

async fn refuse_clock() -> ApiError {
    ApiError(Error::new(Code::GuestLimit, "the guests' link does not move the clock: ask the host"))
}

impl LinkWriter {
    async fn run<T: Send + 'static>(
        self: Arc<Self>,
        job: impl FnOnce(&Self) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let writer = Arc::clone(&self);
        self.writes.run_blocking(QUEUE_TIMEOUT, move || job(&writer)).await
    }

    /// Returns each transaction's result, in the same order.
    fn submit(&self, batch: Vec<Submission>) -> Result<Vec<TxResult>, Error> {
        let mut unsent_games = HashMap::new();
        let checked = batch.into_iter().map(|submission| {
            // Only a proven sender is counted, or anyone could use up another's quota.
            let verified = Verified::new(submission.decode()?)?;
            self.check_limits(
                verified.signed(),
                unsent_games.entry(verified.sender()).or_default(),
            )?;
            Ok(verified.signed().clone())
        });
        let (allowed, failures) = split_failures(checked);
        let results =
            if allowed.is_empty() { Vec::new() } else { self.site.ledger.submit_all(&allowed)? };
        Ok(merge_results(failures, results))
    }

    /// `unsent_games` counts the sender's new games in this batch.
    fn check_limits(
        &self,
        signed: &SignedTransaction,
        unsent_games: &mut usize,
    ) -> Result<(), Error> {
        let ledger = &*self.site.ledger;
        let limits = &self.guests.limits;
        let transaction = &signed.transaction;
        let sender = transaction.public_key.address();
        let account = ledger.account(sender)?;
        if !account.known {
            let message = "the guests' link serves only keys that have had coins: ask a player for an `rps transfer`";
            return Err(Error::new(Code::GuestLimit, message));
        }
        // Anyone can send a key's old transactions again, and they only get their receipts.
        if transaction.nonce < account.nonce {
            return Ok(());
        }
        limits.count_request(Some(sender))?;

        let enters_game = match transaction.action {
            Action::CommitMove { .. }
            | Action::RevealMove { .. }
            | Action::ClaimTimeout { .. }
            | Action::CancelGame { .. } => return Ok(()),
            Action::CreateGame { .. } | Action::JoinGame { .. } | Action::EnterRoom { .. } => true,
            _ => false,
        };
        limits.count_action(sender)?;
        if !self.is_guest(sender) {
            limits.count_action_of_other_key()?;
        }
        if enters_game {
            guest_limits::check_live_games(ledger, sender, *unsent_games)?;
            *unsent_games += 1;
        }
        Ok(())
    }

    /// Pays a guest who has run out, or the stake of a guest's computer opponent.
    fn pay(&self, request: &FaucetRequest) -> TxResult {
        let ledger = &*self.site.ledger;
        let limits = &self.guests.limits;
        let to = request.address;
        let grant = ledger.status()?.grant();
        // Anyone may call for any guest, so a smaller payment would only use up that guest's quota.
        if request.amount.is_some_and(|amount| amount != grant) {
            let message = format!("this faucet gives exactly {grant} a call: leave out the amount");
            return Err(Error::new(Code::FaucetLimit, message));
        }
        if self.is_guest(to) {
            return limits.pay_guest(ledger, to);
        }
        if self.site.owner_of_computer(&to).is_some_and(|owner| self.is_guest(owner)) {
            return limits.pay_computer(ledger, to);
        }
        let message = "this faucet pays only guests: open the link in a browser, pick a nickname and \
                       import that key, or ask a player for an `rps transfer`";
        Err(Error::new(Code::NoFaucet, message))
    }

    fn is_guest(&self, address: Address) -> bool {
        self.guests.registry.find_by_address(address).is_some()
    }
}

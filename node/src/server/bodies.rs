//! The bodies of requests and errors, which the client shares.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use rps_contract::{Action, Address, Amount, Hash, Refusal, SignedTransaction};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::reports::TxReport;
use crate::{Error, Problem};

/// One signed transaction.
#[derive(Serialize, Deserialize, ToSchema)]
pub(crate) struct Submission {
    /// Its bytes, as hex.
    pub(crate) transaction: String,
}

impl Submission {
    pub(crate) fn of(signed: &SignedTransaction) -> Self {
        Self { transaction: const_hex::encode(signed.to_bytes()) }
    }

    pub(crate) fn decode(&self) -> Result<SignedTransaction, Error> {
        let bytes = rps_simulator::values::bytes(&self.transaction);
        let bytes = bytes.map_err(|why| Refusal::Malformed { reason: why.to_string() })?;
        Ok(SignedTransaction::from_bytes(&bytes)?)
    }
}

/// Signed transactions, which run in this order.
#[derive(Deserialize, ToSchema)]
pub(crate) struct Batch {
    /// The bytes of each, as hex. At most 1,000.
    pub(crate) transactions: Vec<String>,
}

/// One result for each transaction of a batch, in the same order.
#[derive(Serialize, ToSchema)]
pub(crate) struct BatchResults {
    pub(crate) results: Vec<BatchResult>,
}

#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub(crate) enum BatchResult {
    Accepted(Box<TxReport>),
    Failed(ErrorBody),
}

/// An action to try. It carries no signature, so nobody can send it later.
#[derive(Serialize, Deserialize, ToSchema)]
pub(crate) struct DryRunRequest {
    pub(crate) sender: Address,
    pub(crate) action: Action,
}

/// A call on the faucet.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct FaucetRequest {
    pub(crate) address: Address,
    /// At most 100 RPS, which is the default.
    pub(crate) amount: Option<Amount>,
    /// Random bytes. A call that repeats a recent one's gets the same receipt, and no more coins.
    pub(crate) request_id: Option<Hash>,
}

/// A new time for a manual clock.
#[derive(Serialize, Deserialize, ToSchema)]
pub(crate) struct Advance {
    /// A time that has been reached already changes nothing, so the call is safe to repeat.
    pub(crate) to_ms: u64,
}

/// Every error, here and on the command line.
#[derive(Serialize, Deserialize, ToSchema)]
pub(crate) struct ErrorBody {
    pub(crate) error: Problem,
}

/// An error on its way to a client.
pub(crate) struct Failure(pub(crate) Error);

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

pub(crate) fn status_of(error: &Error) -> StatusCode {
    match (error, error.code()) {
        (Error::Refused(_), code) if code.starts_with("no_such") => StatusCode::NOT_FOUND,
        (Error::Refused(_), _) => StatusCode::UNPROCESSABLE_ENTITY,
        (Error::Usage(_), _) => StatusCode::BAD_REQUEST,
        (_, "rate_limited") => StatusCode::TOO_MANY_REQUESTS,
        _ if error.is_transient() => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let (status, body) =
            (status_of(&self.0), Json(ErrorBody { error: self.0.problem().clone() }));
        if matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE) {
            return (status, [(header::RETRY_AFTER, "1")], body).into_response();
        }
        (status, body).into_response()
    }
}

pub(super) type Reply<T> = Result<Json<T>, Failure>;

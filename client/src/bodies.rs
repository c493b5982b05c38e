//! The JSON bodies of requests and errors, which the client and the node both use.

use rps_contract::{Action, Address, Amount, Hash, Refusal, SignedTransaction};
use serde::{Deserialize, Serialize};

use crate::reports::TxReport;
use crate::{Error, Problem};

/// One signed transaction.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Submission {
    /// Its bytes, as hex.
    pub transaction: String,
}

impl Submission {
    /// The body that sends `signed`.
    pub fn new(signed: &SignedTransaction) -> Self {
        Self { transaction: const_hex::encode(signed.to_bytes()) }
    }

    /// The transaction, whose signature has not been checked.
    pub fn decode(&self) -> Result<SignedTransaction, Error> {
        let bytes = rps_simulator::values::bytes(&self.transaction);
        let bytes = bytes.map_err(|error| Refusal::Malformed { reason: error.to_string() })?;
        Ok(SignedTransaction::from_bytes(&bytes)?)
    }
}

/// Signed transactions, which run in this order.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Batch {
    /// The bytes of each, as hex. At most 1,000.
    pub transactions: Vec<String>,
}

/// One result for each transaction of a batch, in the same order.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct BatchResults {
    pub results: Vec<BatchResult>,
}

impl BatchResults {
    /// The body that gives these results.
    pub fn new(results: Vec<Result<TxReport, Error>>) -> Self {
        let results = results.into_iter().map(|result| match result {
            Ok(receipt) => BatchResult::Accepted(Box::new(receipt)),
            Err(error) => BatchResult::Failed(ErrorBody { error: error.problem().clone() }),
        });
        Self { results: results.collect() }
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(untagged)]
pub enum BatchResult {
    Accepted(Box<TxReport>),
    Failed(ErrorBody),
}

/// An action to try. It carries no signature, so nobody can send it later.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DryRunRequest {
    pub sender: Address,
    pub action: Action,
}

/// A call on the faucet.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct FaucetRequest {
    pub address: Address,
    /// At most the node's `faucet_amount`, which is the default.
    pub amount: Option<Amount>,
    /// Random bytes. A call that repeats a recent one's gets the same receipt, and no more coins.
    pub request_id: Option<Hash>,
}

/// A new time for a manual clock.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Advance {
    /// A time that has been reached already changes nothing, so the call is safe to repeat.
    pub to_ms: u64,
}

/// Every error, here and on the command line.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ErrorBody {
    pub error: Problem,
}

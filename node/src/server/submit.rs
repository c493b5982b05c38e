//! The steps from a request to the block writer: admission, signature checks and rate limits.

use std::sync::Arc;

use rps_client::bodies::FaucetRequest;
use rps_client::{Error, random_bytes};
use rps_contract::{Action, Hash, Refusal, SignedTransaction};
use rps_simulator::Verified;

use super::admission::{AdmissionPermit, TransactionClass, classify};
use super::caller::Caller;
use super::state::ServerState;
use crate::writing::{TxResult, merge_results, split_failures};
use crate::{LocalLedger, run_blocking, run_to_completion};

/// Submits a batch, and returns each transaction's result in the same order.
///
/// A transaction that fails a step, or that could not be decoded, is left out of the later steps.
pub(super) async fn submit_transactions(
    server: Arc<ServerState>,
    caller: Caller,
    decoded: impl Iterator<Item = Result<SignedTransaction, Error>>,
) -> Result<Vec<TxResult>, Error> {
    let (batch, decoding_failures) = split_failures(decoded);
    let classify_batch = move |ledger: &LocalLedger| {
        let classes = ledger.read(|db, now_ms| classify(db, now_ms, &batch))?;
        Ok(batch.into_iter().zip(classes))
    };
    let classified = server.pools.quick.read(classify_batch).await?;

    let mut permits = Vec::new();
    let (admitted, admission_failures) = split_failures(classified.map(|(signed, class)| {
        // Anyone can name a player's key, so an awaited move is admitted only once it is verified.
        if !matches!(class, TransactionClass::AwaitedMove(_)) {
            permits.push(server.admission.admit_ordinary(&signed.transaction.action)?);
        }
        Ok((signed, class))
    }));

    let results = run_to_completion(async move {
        let _permits = permits;
        verify_and_write(&server, caller, admitted).await
    })
    .await?;
    let results = merge_results(admission_failures, results);
    Ok(merge_results(decoding_failures, results))
}

/// Checks the signatures, applies the limits that need a proven sender, and writes what passes.
async fn verify_and_write(
    server: &ServerState,
    caller: Caller,
    admitted: Vec<(SignedTransaction, TransactionClass)>,
) -> Result<Vec<TxResult>, Error> {
    let (batch, classes): (Vec<_>, Vec<_>) = admitted.into_iter().unzip();
    let checked = run_blocking(|| Ok(Verified::all(batch))).await?;

    let expiries: Vec<Option<u64>> = checked
        .iter()
        .zip(&classes)
        .map(|(checked, &class)| expiry_if_valid(checked, class))
        .collect();

    // These are held until the block is written.
    let mut permits = Vec::new();
    let (allowed, failures) =
        split_failures(checked.into_iter().zip(classes).map(|(checked, class)| {
            let verified = checked?;
            if let Some(permit) = apply_sender_limits(server, caller, &verified, class)? {
                permits.push(permit);
            }
            Ok(verified)
        }));

    let results =
        if allowed.is_empty() { Vec::new() } else { server.writer.submit(allowed).await? };
    let results = merge_results(failures, results);

    let failed = results.iter().zip(expiries).filter(|(result, _)| result.is_err());
    if let Some(expires_ms) = failed.filter_map(|(_, expires_ms)| expires_ms).max() {
        server.writer.let_expire(expires_ms).await?;
    }
    Ok(results)
}

/// When a transaction expires, unless it can never land.
fn expiry_if_valid(checked: &Result<Verified, Refusal>, class: TransactionClass) -> Option<u64> {
    match checked {
        Ok(verified) if class != TransactionClass::Stale => {
            Some(verified.signed().transaction.expires_ms)
        }
        _ => None,
    }
}

/// Admits an awaited move and returns its permit, or charges the rate limits for anything else.
fn apply_sender_limits(
    server: &ServerState,
    caller: Caller,
    verified: &Verified,
    class: TransactionClass,
) -> Result<Option<AdmissionPermit>, Error> {
    let action = &verified.signed().transaction.action;
    match class {
        TransactionClass::AwaitedMove(player) => {
            server.admission.admit_awaited(player, action).map(Some)
        }
        TransactionClass::Ordinary => {
            server.rate_limiters.charge_transaction(verified.sender(), caller, action)?;
            Ok(None)
        }
        // Anyone can send a key's old transactions again, so they must not use up its quota.
        TransactionClass::Stale => Ok(None),
    }
}

/// Pays from the faucet. A repeat of a `request_id` for the same address gets the first receipt.
pub(super) async fn submit_faucet_payment(
    server: &ServerState,
    caller: Caller,
    request: FaucetRequest,
) -> TxResult {
    let faucet = server.faucet.clone()?;
    let amount = faucet.amount_to_pay(request.amount)?;
    let action = Action::Transfer { to: request.address, amount };
    let _permit = server.admission.admit_ordinary(&action)?;
    server.rate_limiters.charge_faucet_call(caller)?;

    let request_id = match request.request_id {
        Some(id) => id.0,
        None => random_bytes()?,
    };
    let call_id = Hash::of(&[&request_id, &request.address.0]);
    server.writer.pay_from_faucet(&faucet.key, action, call_id).await
}

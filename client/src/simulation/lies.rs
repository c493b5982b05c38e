//! The answers of a lying node. It cannot forge a signature, but it keeps all that it is sent.

use std::time::Duration;

use rps_contract::{Amount, Refusal, SignedTransaction};
use serde_json::{Value, json};

use super::chain::ChainHistory;
use super::routes::ParsedRequest;
use crate::bodies::Submission;
use crate::reports::TxReport;
use crate::{Code, Error};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub(super) enum Lie {
    /// Says that both commitments are in and time is nearly up, so that the player reveals.
    BothCommitted,
    /// Says that the player's games are over, so that the player leaves them.
    GamesOver,
    /// Reports heights, times and nonces that are far ahead.
    InflatedCounters,
    /// Lands a transaction, and says that an earlier one took the nonce.
    NonceTaken,
    /// Gives receipts, and lands the transactions only much later.
    FalseReceipts,
    /// Refuses every transaction.
    FalseRefusals,
    /// Answers with JSON of the wrong shape.
    Garbage,
}

/// The state that all lying nodes share.
#[derive(Default)]
pub(super) struct Liars {
    /// The transactions that they have been sent.
    kept: Vec<SignedTransaction>,
}

impl Liars {
    pub(super) fn answer(
        &mut self,
        lie: Lie,
        request: &ParsedRequest,
        chain: &mut ChainHistory,
        now: Duration,
    ) -> Result<Value, Error> {
        match (lie, request) {
            (Lie::Garbage, _) => return Ok(json!("<html>")),
            (Lie::GamesOver, ParsedRequest::GamesOf(_)) => {
                return Ok(json!({ "games": [], "next": null }));
            }
            (Lie::NonceTaken, ParsedRequest::Receipt { .. }) => {
                return Err(Error::new(Code::NoSuchTx, "none"));
            }
            (Lie::NonceTaken, &ParsedRequest::TransactionAtNonce { nonce, .. }) => {
                let earliest = self.kept.iter().find(|signed| signed.transaction.nonce == nonce);
                if let Some(signed) = earliest {
                    return Ok(json!(Submission::new(signed)));
                }
            }
            _ => {}
        }
        let ledger = chain.ledger_at(now);
        let mut answer = request.answer(ledger, |signed| self.submit(lie, signed, chain, now))?;
        falsify(lie, &mut answer);
        Ok(answer)
    }

    fn submit(
        &mut self,
        lie: Lie,
        signed: &SignedTransaction,
        chain: &mut ChainHistory,
        now: Duration,
    ) -> Result<TxReport, Error> {
        self.kept.push(signed.clone());
        match lie {
            Lie::NonceTaken => {
                chain.submit(signed.clone(), now)?;
                let given = signed.transaction.nonce;
                Err(Refusal::BadNonce { expected: given + 1, given }.into())
            }
            Lie::FalseReceipts => {
                let height = chain.height_at(now) + 1;
                Ok(TxReport::new(height, 0, signed.clone(), signed.hash(), Vec::new()))
            }
            Lie::FalseRefusals => {
                Err(Refusal::InsufficientFunds { needed: None, held: Amount::ZERO }.into())
            }
            _ => chain.submit(signed.clone(), now),
        }
    }

    /// Submits every kept transaction, in the order of their nonces.
    pub(super) fn submit_kept(&mut self, chain: &mut ChainHistory, now: Duration) {
        // The sort is stable, so the order of arrival decides between those with one nonce.
        self.kept.sort_by_key(|signed| signed.transaction.nonce);
        self.kept.dedup();
        for signed in self.kept.drain(..) {
            // Many are no longer valid, and are refused.
            let _ = chain.submit(signed, now);
        }
    }
}

/// Applies the lie to every object in an honest answer.
fn falsify(lie: Lie, value: &mut Value) {
    let is_game = value.get("commitments").is_some();
    match lie {
        Lie::BothCommitted if is_game => fake_second_commitment(value),
        Lie::GamesOver if is_game && value["phase"] != "waiting" => {
            value["phase"] = json!("complete");
            value["outcome"] = json!("draw");
        }
        Lie::InflatedCounters => inflate_counters(value),
        _ => {}
    }
    match value {
        Value::Array(items) => {
            for item in items {
                falsify(lie, item);
            }
        }
        Value::Object(fields) => {
            for field in fields.values_mut() {
                falsify(lie, field);
            }
        }
        _ => {}
    }
}

fn inflate_counters(value: &mut Value) {
    for (field, increase) in [("height", 1_000), ("time_ms", 3_600_000), ("nonce", 3)] {
        if let Some(counter) = value.get_mut(field) {
            *counter = json!(counter.as_u64().unwrap() + increase);
        }
    }
}

/// Shows a game with one commitment as being in its reveal phase, with a second left.
fn fake_second_commitment(game: &mut Value) {
    if game["phase"] != "commit" {
        return;
    }
    let commitments = game["commitments"].as_array().unwrap();
    let Some(commitment) = commitments.iter().find(|slot| !slot.is_null()).cloned() else { return };
    game["phase"] = json!("reveal");
    game["committed"] = json!([true, true]);
    game["commitments"] = json!([commitment, commitment]);
    game["deadline_ms"] = json!(game["time_ms"].as_u64().unwrap() + 1_000);
}

//! What a false node says. It can sign nothing, but it keeps all that it is sent.

use std::time::Duration;

use rps_contract::{Amount, Refusal, SignedTransaction};
use serde_json::{Value, json};

use super::chain::Chain;
use super::routes::{Answer, Request, json};
use crate::bodies::Submission;
use crate::reports::TxReport;
use crate::{Code, Error};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub(super) enum Lie {
    /// Both commitments are in and time is nearly up, so that the player shows a move.
    Baits,
    /// The player's games are over, so that they walk away.
    EndsGames,
    /// Heights, times and nonces are far ahead.
    Inflates,
    /// It lands a transaction, and says that an earlier one took the nonce.
    Denies,
    /// It gives receipts, and lands the transactions only much later.
    Hoards,
    /// Every transaction is refused.
    Refuses,
    Babbles,
}

/// The transactions that false nodes have been sent.
#[derive(Default)]
pub(super) struct Liars {
    kept: Vec<SignedTransaction>,
}

impl Liars {
    pub(super) fn answer(
        &mut self,
        lie: Lie,
        request: &Request,
        chain: &mut Chain,
        now: Duration,
    ) -> Answer {
        match (lie, request) {
            (Lie::Babbles, _) => return Ok(json!("<html>")),
            (Lie::EndsGames, Request::GamesOf(_)) => {
                return Ok(json!({ "games": [], "next": null }));
            }
            (Lie::Denies, Request::Receipt(_)) => {
                return Err(Error::new(Code::NoSuchTx, "none"));
            }
            (Lie::Denies, &Request::UserOfNonce(_, nonce)) => {
                if let Some(first) =
                    self.kept.iter().find(|signed| signed.transaction.nonce == nonce)
                {
                    return Ok(json(Submission::of(first)));
                }
            }
            _ => {}
        }
        let mut answer =
            request.answer(chain.at(now), |signed| self.submit(lie, signed, chain, now))?;
        falsify(lie, &mut answer);
        Ok(answer)
    }

    fn submit(
        &mut self,
        lie: Lie,
        signed: &SignedTransaction,
        chain: &mut Chain,
        now: Duration,
    ) -> Result<TxReport, Error> {
        self.kept.push(signed.clone());
        let given = signed.transaction.nonce;
        match lie {
            Lie::Denies => {
                chain.submit(signed.clone(), now)?;
                Err(Refusal::BadNonce { expected: given + 1, given }.into())
            }
            Lie::Hoards => Ok(TxReport::new(
                chain.height_at(now) + 1,
                0,
                signed.clone(),
                signed.hash(),
                Vec::new(),
            )),
            Lie::Refuses => {
                Err(Refusal::InsufficientFunds { needed: None, held: Amount::ZERO }.into())
            }
            _ => chain.submit(signed.clone(), now),
        }
    }

    /// Lands whatever can land of all that was kept.
    pub(super) fn unload(&mut self, chain: &mut Chain, now: Duration) {
        self.kept.sort_by_key(|signed| signed.transaction.nonce);
        self.kept.dedup();
        self.kept.drain(..).for_each(|signed| drop(chain.submit(signed, now)));
    }
}

fn falsify(lie: Lie, value: &mut Value) {
    let is_summary = value.get("commitments").is_some();
    match lie {
        Lie::Baits if is_summary => bait(value),
        Lie::EndsGames if is_summary && value["phase"] != "waiting" => {
            (value["phase"], value["outcome"]) = (json!("complete"), json!("draw"));
        }
        Lie::Inflates => {
            for (field, by) in [("height", 1_000), ("time_ms", 3_600_000), ("nonce", 3)] {
                if let Some(count) = value.get_mut(field) {
                    *count = json!(count.as_u64().unwrap() + by);
                }
            }
        }
        _ => {}
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| falsify(lie, item)),
        Value::Object(fields) => fields.values_mut().for_each(|field| falsify(lie, field)),
        _ => {}
    }
}

fn bait(game: &mut Value) {
    let made = game["commitments"].as_array().unwrap().iter().find(|made| !made.is_null()).cloned();
    if let Some(commitment) = made.filter(|_| game["phase"] == "commit") {
        (game["phase"], game["committed"]) = (json!("reveal"), json!([true, true]));
        game["commitments"] = json!([commitment, commitment]);
        game["deadline_ms"] = json!(game["time_ms"].as_u64().unwrap() + 1_000);
    }
}

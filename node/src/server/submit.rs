//! Taking transactions in: their places, their signatures, their allowances, and then the writer.

use std::sync::Arc;

use rps_client::Error;
use rps_contract::SignedTransaction;
use rps_simulator::Verified;

use super::Shared;
use super::admission::{Standing, screen};
use super::caller::Caller;
use crate::writing::{merge, sift};
use crate::{blocking, to_the_end};
use rps_client::reports::TxReport;

type Results = Vec<Result<TxReport, Error>>;

impl Shared {
    /// Gives each transaction's result, in the same order.
    pub(super) async fn submit(
        self: Arc<Self>,
        caller: Caller,
        decoded: impl Iterator<Item = Result<SignedTransaction, Error>>,
    ) -> Result<Results, Error> {
        let (batch, malformed) = sift(decoded);
        let screened = self
            .lanes
            .quick
            .read(|ledger| Ok((ledger.read(|db, now_ms| screen(db, now_ms, &batch))?, batch)));
        let (standings, batch) = screened.await?;
        let mut passes = Vec::new();
        // Anyone can name a player, so an awaited move gets its place only once it is verified.
        let (admitted, refused) =
            sift(batch.into_iter().zip(standings).map(|(signed, standing)| {
                if !matches!(standing, Standing::Awaited(_)) {
                    passes.push(self.admission.ordinary(&signed.transaction.action)?);
                }
                Ok((signed, standing))
            }));
        let results = to_the_end(async move {
            let _passes = passes;
            self.verify_and_record(caller, admitted).await
        });
        Ok(merge(malformed, merge(refused, results.await?)))
    }

    async fn verify_and_record(
        &self,
        caller: Caller,
        admitted: Vec<(SignedTransaction, Standing)>,
    ) -> Result<Results, Error> {
        let (batch, standings): (Vec<_>, Vec<_>) = admitted.into_iter().unzip();
        let (verdicts, mut passes) = (blocking(|| Ok(Verified::all(batch))).await?, Vec::new());
        let (allowed, refused) =
            sift(verdicts.into_iter().zip(standings).map(|(verdict, standing)| {
                let verified = verdict?;
                let action = &verified.signed().transaction.action;
                match standing {
                    Standing::Awaited(seat) => passes.push(self.admission.awaited(seat, action)?),
                    Standing::Fresh => self.allowances.spend(verified.sender(), caller, action)?,
                    // Anyone can send a key's old transactions again, so they cost it nothing.
                    Standing::Stale => {}
                }
                Ok(verified)
            }));
        let results =
            if allowed.is_empty() { Vec::new() } else { self.writer.submit(allowed).await? };
        Ok(merge(refused, results))
    }
}

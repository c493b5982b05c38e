//! Following a client's transactions until each is committed, or refused for sure.

use std::time::Instant;

use rps_client::{Code, Error};
use rps_simulator::Verified;

use super::application::Application;
use super::engine::Engine;
use super::monitor::Lookout;
use super::tracked::pending;
use rps_client::reports::TxReport;

type Outcome = Result<TxReport, Error>;

/// The transactions of one request, on their way through consensus.
pub(super) struct Wait {
    application: Application,
    lookout: Lookout,
    transactions: Vec<(Verified, Option<Outcome>)>,
    /// The height, and the lookout's count of good sightings, when they came.
    came_at: (u64, u64),
    /// The height at the last poll.
    polled_at: u64,
}

impl Wait {
    pub(super) fn new(batch: Vec<Verified>, application: &Application, lookout: &Lookout) -> Self {
        batch.iter().for_each(|verified| application.watchlist().watch(verified));
        Self {
            application: application.clone(),
            lookout: lookout.clone(),
            transactions: batch.into_iter().map(|verified| (verified, None)).collect(),
            came_at: (application.height(), lookout.good_sightings()),
            polled_at: application.height(),
        }
    }

    pub(super) fn is_over(&self) -> bool {
        self.undecided().next().is_none()
    }

    /// Each transaction's result, or `pending` with whatever is known to hold it up.
    pub(super) fn into_results(mut self) -> Vec<Outcome> {
        let trouble = self.lookout.trouble();
        let pending = trouble.map_or_else(pending, |why| Error::new(Code::Pending, why));
        let results = self.transactions.iter_mut().map(|(_, result)| result.take());
        results.map(|result| result.unwrap_or_else(|| Err(pending.clone()))).collect()
    }

    /// Offers the engine whatever it does not hold, and looks for each transaction's end.
    /// Returns whether the engine answered.
    pub(super) fn poll(&mut self, engine: &Engine) -> Result<bool, Error> {
        self.find_receipts()?;
        let (start, refusals_stand) = (Instant::now(), self.refusals_stand());
        let watchlist = self.application.watchlist();
        // After a block the engine checks again all that it still holds, which takes it a moment.
        let height = std::mem::replace(&mut self.polled_at, self.application.height());
        let is_held = |verified: &Verified| {
            let check = watchlist.latest(verified.hash());
            check.is_some_and(|check| check.height >= height && check.refusal.is_none())
        };
        let offers = self.undecided().filter(|verified| !is_held(verified));
        let answered = engine.offer(&Vec::from_iter(offers.map(|tx| tx.signed().to_bytes())));
        let refusals = self.transactions.iter().map(|(verified, _)| {
            let check = watchlist.latest(verified.hash())?;
            check.refusal.filter(|why| why.is_transient() || (refusals_stand && check.at >= start))
        });
        let refusals: Vec<Option<Error>> = refusals.collect();
        // One may have been refused because it has just landed.
        self.find_receipts()?;
        for ((_, result), refusal) in self.transactions.iter_mut().zip(refusals) {
            *result = result.take().or(refusal.map(Err));
        }
        Ok(answered)
    }

    /// A refusal may only mean that this validator is behind the one that the client last used, or
    /// may rest on something in the mempool that is not yet on the ledger for the client to see.
    /// The first sighting may have begun before the request came, so it takes two.
    fn refusals_stand(&self) -> bool {
        let (height, sightings) = self.came_at;
        self.lookout.good_sightings() >= sightings + 2
            && (self.application.height() > height || !self.application.has_work())
    }

    fn undecided(&self) -> impl Iterator<Item = &Verified> {
        let open = self.transactions.iter().filter(|(_, result)| result.is_none());
        open.map(|(verified, _)| verified)
    }

    fn find_receipts(&mut self) -> Result<(), Error> {
        self.application.ledger().read(|db, _| {
            for (verified, result) in &mut self.transactions {
                if result.is_none() {
                    *result = db.receipt(verified.hash())?.map(Ok);
                }
            }
            Ok(())
        })
    }
}

impl Drop for Wait {
    fn drop(&mut self) {
        for (verified, _) in &self.transactions {
            self.application.watchlist().unwatch(verified.hash());
        }
    }
}

//! Following a client's transactions until each is committed, or refused for certain.

use std::time::Instant;

use rps_client::{Code, Error};
use rps_simulator::Verified;

use super::application::Application;
use super::engine::EngineClient;
use super::mempool::CheckOutcome;
use super::monitor::EngineMonitor;
use super::tracked::undecided_error;
use crate::writing::TxResult;

/// The transactions of one request, on their way through consensus. They are tracked until this is
/// dropped.
pub(super) struct PendingBatch {
    application: Application,
    monitor: EngineMonitor,
    transactions: Vec<PendingTransaction>,
    height_at_arrival: u64,
    /// How many of the monitor's health checks had passed when the request arrived.
    passed_checks_at_arrival: u64,
    height_at_last_poll: u64,
    is_engine_down: bool,
}

struct PendingTransaction {
    verified: Verified,
    /// `None` while it is undecided.
    result: Option<TxResult>,
}

impl PendingBatch {
    /// Starts to track `batch`. Nothing is sent before the first [`Self::poll`].
    pub(super) fn new(
        batch: Vec<Verified>,
        application: &Application,
        monitor: &EngineMonitor,
    ) -> Self {
        let mut transactions = Vec::with_capacity(batch.len());
        for verified in batch {
            application.tracked().track(&verified);
            transactions.push(PendingTransaction { verified, result: None });
        }
        Self {
            application: application.clone(),
            monitor: monitor.clone(),
            transactions,
            height_at_arrival: application.height(),
            passed_checks_at_arrival: monitor.passed_checks(),
            height_at_last_poll: application.height(),
            is_engine_down: false,
        }
    }

    /// Whether every transaction has a result.
    pub(super) fn is_decided(&self) -> bool {
        self.transactions.iter().all(|transaction| transaction.result.is_some())
    }

    /// Whether the engine failed to answer in the last poll.
    pub(super) fn is_engine_down(&self) -> bool {
        self.is_engine_down
    }

    /// Each transaction's result. An undecided one gets `pending`, with the cause if that is known.
    pub(super) fn into_results(mut self) -> Vec<TxResult> {
        let pending = match self.monitor.trouble() {
            Some(cause) => Error::new(Code::Pending, cause),
            None => undecided_error(),
        };
        self.transactions
            .iter_mut()
            .map(|transaction| transaction.result.take().unwrap_or_else(|| Err(pending.clone())))
            .collect()
    }

    /// Offers the engine whatever its mempool lacks, and looks for each transaction's result. This
    /// blocks.
    pub(super) fn poll(&mut self, engine: &EngineClient) -> Result<(), Error> {
        self.find_receipts()?;
        let poll_start = Instant::now();
        // Only a refusal from this poll, made after the validator was seen to be current, is final.
        let refusals_final_from = if self.can_trust_refusals() { Some(poll_start) } else { None };

        let missing = self.missing_from_mempool();
        self.is_engine_down = !engine.broadcast(&missing);

        let rejections: Vec<Option<Error>> = self
            .transactions
            .iter()
            .map(|transaction| self.rejection_to_report(&transaction.verified, refusals_final_from))
            .collect();
        // A transaction may have been refused because it has just been committed. So receipts are
        // looked for after the rejections are read, and take precedence.
        self.find_receipts()?;
        for (transaction, rejection) in self.transactions.iter_mut().zip(rejections) {
            if transaction.result.is_none() {
                transaction.result = rejection.map(Err);
            }
        }
        Ok(())
    }

    /// The bytes of the undecided transactions that the engine is not known to hold. This also
    /// notes the height, for the next poll.
    fn missing_from_mempool(&mut self) -> Vec<Vec<u8>> {
        // After a block, the engine checks again all that it still holds, which takes a moment. So
        // a check still counts if it is from the height of the previous poll.
        let min_check_height = self.height_at_last_poll;
        self.height_at_last_poll = self.application.height();
        let is_in_mempool = |verified: &Verified| {
            self.application.tracked().latest_check(verified.hash()).is_some_and(|check| {
                check.height >= min_check_height && matches!(check.outcome, CheckOutcome::Accepted)
            })
        };
        self.transactions
            .iter()
            .filter(|transaction| transaction.result.is_none())
            .filter(|transaction| !is_in_mempool(&transaction.verified))
            .map(|transaction| transaction.verified.signed().to_bytes())
            .collect()
    }

    /// The mempool's latest rejection of a transaction, if it is transient (such as `busy`) or
    /// final.
    fn rejection_to_report(
        &self,
        verified: &Verified,
        refusals_final_from: Option<Instant>,
    ) -> Option<Error> {
        let check = self.application.tracked().latest_check(verified.hash())?;
        let CheckOutcome::Rejected(error) = check.outcome else { return None };
        let is_final = refusals_final_from.is_some_and(|from| check.checked_at >= from);
        if error.is_transient() || is_final { Some(error) } else { None }
    }

    /// Whether a refusal by the mempool can be passed on to the client, which takes two things.
    fn can_trust_refusals(&self) -> bool {
        // This validator must not be behind the one that the client last used. The first health
        // check may have begun before the request arrived, so it takes two to know.
        let is_up_to_date = self.monitor.passed_checks() >= self.passed_checks_at_arrival + 2;
        if !is_up_to_date {
            return false;
        }
        // The refusal must not rest on something that is only in the mempool, where the client
        // cannot see it.
        let has_new_block = self.application.height() > self.height_at_arrival;
        has_new_block || !self.application.has_waiting_transactions()
    }

    /// Gives each undecided transaction that is on the ledger its receipt.
    fn find_receipts(&mut self) -> Result<(), Error> {
        self.application.ledger().read(|db, _| {
            for transaction in &mut self.transactions {
                if transaction.result.is_none() {
                    transaction.result = db.receipt(transaction.verified.hash())?.map(Ok);
                }
            }
            Ok(())
        })
    }
}

impl Drop for PendingBatch {
    fn drop(&mut self) {
        for transaction in &self.transactions {
            self.application.tracked().untrack(transaction.verified.hash());
        }
    }
}

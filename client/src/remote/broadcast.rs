//! Delivering signed transactions to every node, and deciding what became of each.

use std::slice;
use std::time::Duration;

use rps_contract::SignedTransaction;

use super::RemoteLedger;
use super::nodes::{INITIAL_TIMEOUT, Recipients};
use super::quorum::BestAnswer;
use super::response::batch_item_error;
use super::transport::NodeRequest;
use crate::bodies::{Batch, BatchResult, BatchResults, Submission};
use crate::reports::TxReport;
use crate::{Code, Error, ErrorKind, Ledger};

/// One node's result for each transaction of a batch. A faulty node may give too few.
type NodeReceipts = Vec<Result<TxReport, Error>>;

impl RemoteLedger {
    /// Sends the same bytes until their result is known.
    pub(super) fn deliver(&self, signed: &SignedTransaction) -> Result<TxReport, Error> {
        // The hash and not the bytes, since those of a reveal hold a move that is still secret.
        let check = format!("run `rps tx show {}`", signed.hash());
        // Several nodes must be found on one chain before anything is sent to them.
        self.nodes.preferred_node(INITIAL_TIMEOUT)?;
        let attempt = |timeout| self.broadcast_one(signed, timeout);
        match self.nodes.retry_write(Recipients::AllNodes, &check, attempt) {
            // The response could not be read, but the transaction may have landed.
            Err(error) if error.typed_code() == Code::NotANode => {
                self.transaction(signed.hash()).map_err(|_| error)
            }
            result => result,
        }
    }

    /// A refusal without a quorum is not final, so it is reported as "unavailable".
    fn broadcast_one(
        &self,
        signed: &SignedTransaction,
        timeout: Duration,
    ) -> Result<TxReport, Error> {
        let answer =
            self.broadcast(slice::from_ref(signed), timeout).pop().ok_or_else(Error::busy)?;
        match answer.result {
            Err(error) if error.is_refused() && !answer.has_quorum => Err(error
                .with_kind(ErrorKind::Unavailable)
                .reworded(|cause| format!("{cause} (too few nodes confirm this refusal)"))),
            result => result,
        }
    }

    /// Sends transactions to every node, once, and gives the best answer for each transaction.
    pub(super) fn broadcast(
        &self,
        batch: &[SignedTransaction],
        timeout: Duration,
    ) -> Vec<BestAnswer<TxReport>> {
        let by_node = match batch {
            [signed] => self.post_transaction(signed, timeout),
            _ => self.post_batch(batch, timeout),
        };
        let mut answers = Vec::with_capacity(batch.len());
        for index in 0..batch.len() {
            let results: Vec<_> =
                by_node.iter().filter_map(|receipts| receipts.get(index)).collect();
            answers.push(self.nodes.quorum.best_answer(&results, |receipt| receipt.height));
        }

        let receipts = answers.iter().filter_map(|answer| answer.result.as_ref().ok());
        if let Some(latest) = receipts.max_by_key(|receipt| receipt.height) {
            self.nodes.await_height_in_next_survey(latest.height);
            (self.on_receipt)(latest);
        }
        answers
    }

    fn post_transaction(&self, signed: &SignedTransaction, timeout: Duration) -> Vec<NodeReceipts> {
        let request = NodeRequest::post("/v1/transactions", &Submission::new(signed));
        let results = self.nodes.request_all(&request, timeout);
        results.into_values().map(|result| vec![result]).collect()
    }

    fn post_batch(&self, batch: &[SignedTransaction], timeout: Duration) -> Vec<NodeReceipts> {
        let transactions = batch.iter().map(|signed| Submission::new(signed).transaction).collect();
        let request = NodeRequest::post("/v1/transactions/batch", &Batch { transactions });
        let results = self.nodes.request_all(&request, timeout);
        results.into_values().map(|result| split_batch_result(result, batch.len())).collect()
    }
}

/// If the request as a whole failed, each of its transactions gets that error.
fn split_batch_result(result: Result<BatchResults, Error>, batch_len: usize) -> NodeReceipts {
    let items = match result {
        Ok(body) => body.results,
        Err(error) => return vec![Err(error); batch_len],
    };
    items
        .into_iter()
        .map(|item| match item {
            BatchResult::Accepted(receipt) => Ok(*receipt),
            BatchResult::Failed(body) => Err(batch_item_error(body.error)),
        })
        .collect()
}

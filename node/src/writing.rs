//! What the three writers of blocks share: a local ledger, a lone node's sequencer, and a
//! validator's replica.

use rps_client::Error;
use rps_client::reports::TxReport;
use rps_contract::Action;

/// What became of one transaction: its receipt, or why it has none.
pub(crate) type TxResult = Result<TxReport, Error>;

/// What a writer of blocks publishes to the rest of the node, through a `watch` channel.
#[derive(Clone, Default)]
pub(crate) struct WriterStatus {
    /// The height of the last block that was written.
    pub(crate) height: u64,
    /// Set once, when the writer cannot go on. The node then stops.
    pub(crate) failure: Option<Error>,
}

/// Whether `action` is a commit or a reveal, whose sender loses a stake if it is late. These get
/// priority, because transactions are free and anyone can flood the node with others.
pub(crate) fn is_commit_or_reveal(action: &Action) -> bool {
    matches!(action, Action::CommitMove { .. } | Action::RevealMove { .. })
}

/// The result of a batch that held one transaction.
pub(crate) fn single_result(mut results: Vec<TxResult>) -> TxResult {
    results.pop().unwrap_or_else(|| Err(Error::busy()))
}

/// Splits a batch after one step, so that only the successes go on to the next step.
///
/// Returns the successes, and a list with an entry for every item: its error, or `None` if it
/// succeeded. [`merge_results`] uses that list to restore the batch's order.
pub(crate) fn split_failures<T>(
    results: impl Iterator<Item = Result<T, Error>>,
) -> (Vec<T>, Vec<Option<Error>>) {
    let mut successes = Vec::new();
    let mut failures = Vec::with_capacity(results.size_hint().0);
    for result in results {
        match result {
            Ok(success) => {
                successes.push(success);
                failures.push(None);
            }
            Err(error) => failures.push(Some(error)),
        }
    }
    (successes, failures)
}

/// Joins the `failures` from [`split_failures`] and the `later_results` of its successes, in the
/// order of the original batch.
pub(crate) fn merge_results<T>(
    failures: Vec<Option<Error>>,
    later_results: Vec<Result<T, Error>>,
) -> Vec<Result<T, Error>> {
    let mut later_results = later_results.into_iter();
    failures
        .into_iter()
        .filter_map(|failure| match failure {
            Some(error) => Some(Err(error)),
            None => later_results.next(),
        })
        .collect()
}

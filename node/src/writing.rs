//! What the makers of blocks share: a local ledger, a lone node's sequencer and a validator's replica.

use rps_client::Error;
use rps_contract::Action;

/// What the writer tells everyone who waits on it.
#[derive(Clone, Default)]
pub(crate) struct Pulse {
    pub(crate) height: u64,
    /// Set once, when the writer cannot go on. The node then stops.
    pub(crate) failure: Option<Error>,
}

/// Transactions are free, and a stake is lost if one of these is late.
pub(crate) fn is_urgent(action: &Action) -> bool {
    matches!(action, Action::CommitMove { .. } | Action::RevealMove { .. })
}

/// The result of a batch of one.
pub(crate) fn only<T>(mut results: Vec<Result<T, Error>>) -> Result<T, Error> {
    results.pop().unwrap_or_else(|| Err(Error::busy()))
}

/// Parts the successes from the failures, and leaves a gap among the failures for each success.
pub(crate) fn sift<T>(
    results: impl Iterator<Item = Result<T, Error>>,
) -> (Vec<T>, Vec<Option<Error>>) {
    let mut successes = Vec::new();
    let failures =
        results.map(|result| result.map(|success| successes.push(success)).err()).collect();
    (successes, failures)
}

/// Fills the gaps that [`sift`] left.
pub(crate) fn merge<T>(
    failures: Vec<Option<Error>>,
    rest: Vec<Result<T, Error>>,
) -> Vec<Result<T, Error>> {
    let mut rest = rest.into_iter();
    failures.into_iter().filter_map(|failure| failure.map(Err).or_else(|| rest.next())).collect()
}

//! Numbers with their nouns.

use rps_client::reports::Audit;

/// A count with its noun: `1 block`, `2 blocks`.
pub(crate) fn count(number: u64, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// The size of a log: `2 blocks and 1 transaction`.
pub(crate) fn blocks_and_transactions(audit: &Audit) -> String {
    format!("{} and {}", count(audit.height, "block"), count(audit.transactions, "transaction"))
}

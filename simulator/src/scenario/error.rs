//! The error of a scenario that does not pass.

use crate::Simulator;

/// Why a scenario did not pass. Lines count from 1.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ScenarioError {
    /// A line cannot be parsed, or cannot be turned into a transaction.
    #[error("line {line}: {message}")]
    Unreadable {
        /// The line's number.
        line: usize,
        /// What is wrong with it.
        message: String,
    },
    /// The contract did something other than what a line expects.
    #[error("line {line}: expected {expected}, but {happened}")]
    Failed {
        /// The line's number.
        line: usize,
        /// What the line expects.
        expected: String,
        /// What the contract did.
        happened: String,
        /// The ledger after that line.
        ledger: Box<Simulator>,
    },
}

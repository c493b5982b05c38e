//! A ledger as a file: writing it, reading it, and verifying all of it.
//!
//! ```
//! use rps_simulator::contract::{Amount, Terms};
//! use rps_simulator::log::{Format, Replay, ReplayOptions};
//! use rps_simulator::{Key, Simulator};
//!
//! let alice = Key::named("alice");
//! let mut ledger = Simulator::new([(&alice, Amount(1000))])?;
//! ledger.create(&alice, Terms::new(Amount(100)))?;
//! let mut log = Vec::new();
//! ledger.export(&mut log, Format::JsonLines)?;
//!
//! let mut replay = Replay::new(&log[..], ReplayOptions::default())?;
//! while replay.next_block()?.is_some() {}
//! assert_eq!(replay.head(), ledger.head());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `record` defines what both formats hold, and `writer` writes it. To read, `frames` cuts the
//! input into records and `reader` joins those into blocks, which `replay` verifies or `diff`
//! compares.

mod diff;
mod frames;
mod reader;
mod record;
mod replay;
mod writer;

use std::{fmt, io};

use rps_contract::RefusalCode;

use crate::SimulatorError;
pub use diff::{Difference, diff};
pub use replay::{Replay, ReplayOptions};
pub use writer::LogWriter;

/// How a log is written. A reader tells them apart by content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Borsh frames: small and quick.
    Binary,
    /// One JSON record on each line, for people and `jq`.
    JsonLines,
}

/// Why a log was not accepted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LogError {
    /// It could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It does not start as a log does.
    #[error("this is not an rps log: {0}")]
    NotALog(String),
    /// A later release wrote it.
    #[error("the log has format version {0}, and this rps reads only version 1: upgrade rps")]
    NewerVersion(u32),
    /// It is a log, and it is wrong.
    #[error(transparent)]
    Wrong(#[from] Fault),
}

/// The first thing that is wrong in a log.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Fault {
    /// The block, or 0 for the genesis.
    pub height: u64,
    /// The transaction's place in the block, from 1, if one is at fault.
    pub transaction: Option<usize>,
    /// The broken rule.
    pub code: FaultCode,
    /// What was found, in words.
    pub detail: String,
}

/// The rule that a log breaks. As text, it is the error's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum FaultCode {
    /// The contract refuses one of its transactions, or a record is `malformed`.
    #[strum(transparent)]
    Refusal(RefusalCode),
    /// It stops before its end record.
    Incomplete,
    /// Its balances and seed cannot start a ledger, or do not hash to its chain id.
    BadGenesis,
    /// A block's height is not the next.
    BadHeight,
    /// A block's parent is not the block before it.
    BadParent,
    /// A block's time goes back, or passes the limit.
    BadTime,
    /// A block's transactions do not give its recorded hash of them.
    BadTransactionsHash,
    /// A block's writes do not give its recorded state hash.
    BadStateHash,
    /// A block's header does not give its recorded hash.
    BadBlockHash,
    /// The end record disagrees with the blocks, or something follows it.
    BadEnd,
    /// The contract's own accounts do not add up, which is a fault in the contract.
    Corrupt,
}

impl FaultCode {
    const MALFORMED: Self = Self::Refusal(RefusalCode::Malformed);
}

impl From<&SimulatorError> for FaultCode {
    fn from(error: &SimulatorError) -> Self {
        match error {
            SimulatorError::Refused(refusal) => Self::Refusal(refusal.into()),
            SimulatorError::Genesis(_) => Self::BadGenesis,
            SimulatorError::Time(_) => Self::BadTime,
            SimulatorError::Corrupt => Self::Corrupt,
        }
    }
}

impl Fault {
    fn new(height: u64, code: FaultCode, detail: impl ToString) -> Self {
        Self { height, transaction: None, code, detail: detail.to_string() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.height, self.transaction) {
            (0, _) => write!(f, "genesis")?,
            (height, None) => write!(f, "block {height}")?,
            (height, Some(place)) => write!(f, "block {height}, transaction {place}")?,
        }
        write!(f, ": {}", self.detail)
    }
}

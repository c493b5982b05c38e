//! Why a ledger in memory did nothing.

use std::convert::Infallible;

use rps_contract::{ExecuteError, Refusal};

use crate::{BadTime, GenesisError};

/// Why a [`Simulator`](crate::Simulator) did nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SimulatorError {
    /// The rules said no.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The balances cannot start a ledger.
    #[error(transparent)]
    Genesis(#[from] GenesisError),
    /// The clock would pass its limit.
    #[error(transparent)]
    Time(#[from] BadTime),
    /// The contract's own accounts do not add up, which is a fault in it.
    #[error("the ledger's balances, escrow and counts do not add up")]
    Corrupt,
}

impl SimulatorError {
    /// The refusal's code, or `bad_genesis`, `bad_time` or `corrupt`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Refused(refusal) => refusal.code(),
            Self::Genesis(_) => "bad_genesis",
            Self::Time(_) => "bad_time",
            Self::Corrupt => "corrupt",
        }
    }
}

impl From<ExecuteError<Infallible>> for SimulatorError {
    fn from(error: ExecuteError<Infallible>) -> Self {
        match error {
            ExecuteError::Refused(refusal) => Self::Refused(refusal),
            ExecuteError::Corrupt => Self::Corrupt,
        }
    }
}

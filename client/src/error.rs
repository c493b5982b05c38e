//! The one error type of ledgers, nodes and commands. `code.rs` lists its codes.

mod code;
#[cfg(test)]
mod tests;

use std::{fmt, io};

use rps_contract::{ExecuteError, GameId, Refusal, RefusalCode};
use rps_simulator::SimulatorError;
use rps_simulator::log::{FaultCode, LogError};
use serde::{Deserialize, Serialize};

pub use code::{Code, ErrorKind};

/// A failure as JSON holds it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Problem {
    /// A stable name, such as `wrong_phase`.
    pub code: String,
    /// The cause in words, with its values.
    pub message: String,
    /// For a wrong log, the block at fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub height: Option<u64>,
    /// For a wrong log, the transaction at fault in that block, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transaction: Option<usize>,
    /// For `rate_limited`, how many seconds until the same request is allowed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_after_s: Option<u64>,
}

/// Why something was not done.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", problem.message)]
pub struct Error {
    code: Code,
    kind: ErrorKind,
    in_doubt: bool,
    problem: Problem,
}

impl Error {
    /// An error of the kind that its code has. The message names the cause and the fix.
    pub fn new(code: impl Into<Code>, message: impl fmt::Display) -> Self {
        let code = code.into();
        let problem = Problem {
            code: code.to_string(),
            message: message.to_string(),
            height: None,
            transaction: None,
            retry_after_s: None,
        };
        Self { code, kind: code.kind(), in_doubt: false, problem }
    }

    /// An error that a node sent. The kind is given apart, since a later node may have new codes.
    pub fn from_problem(problem: Problem, kind: ErrorKind) -> Self {
        Self { code: Code::from_name(&problem.code), kind, in_doubt: false, problem }
    }

    /// A failure of the disk or the operating system.
    pub fn storage(message: impl fmt::Display) -> Self {
        Self::new(Code::Storage, message)
    }

    /// The node has no room for the request now.
    pub fn busy() -> Self {
        Self::new(Code::Busy, "the node is busy, so try again in a moment")
    }

    /// The block at height `wanted` was asked for, and the ledger ends at `last`.
    pub fn no_such_block(wanted: u64, last: u64) -> Self {
        Self::new(Code::NoSuchBlock, format!("there is no block {wanted}: the last is {last}"))
    }

    /// The ledger is now another chain, while `game` was being played or watched.
    pub fn chain_replaced(game: GameId) -> Self {
        let message = format!(
            "the ledger has been replaced by another chain, and game {game} is gone with the old one"
        );
        Self::new(RefusalCode::WrongChain, message).with_kind(ErrorKind::Usage)
    }

    /// The same failure under another code, and of that code's kind. Any doubt remains.
    #[must_use]
    pub fn with_code(self, code: Code) -> Self {
        Self { in_doubt: self.in_doubt, ..Self::new(code, self.problem.message) }
    }

    /// Changes the kind, for a code that occurs in two. For example, `wrong_chain` is a refusal
    /// when the rules give it, and bad usage when the user names nodes of different chains.
    #[must_use]
    pub fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// Names the block at fault, and the place in it, from 1, of any transaction at fault.
    #[must_use]
    pub fn at_block(mut self, height: u64, transaction: Option<usize>) -> Self {
        self.problem.height = Some(height);
        self.problem.transaction = transaction;
        self
    }

    /// Says how long it is until the same request is allowed.
    #[must_use]
    pub fn retry_after(mut self, seconds: u64) -> Self {
        self.problem.retry_after_s = Some(seconds);
        self
    }

    /// Marks that the transaction may have landed in spite of this error, whose code stays that of
    /// the cause. `check` tells the user how to find out.
    #[must_use]
    pub fn in_doubt(mut self, check: &str) -> Self {
        self.in_doubt = true;
        self.reworded(|cause| {
            format!(
                "{cause}. The transaction is in doubt, and may still be accepted: before you \
                 repeat it, {check}"
            )
        })
    }

    /// The same failure, with its message rewritten to say more.
    #[must_use]
    pub fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        self.problem.message = reword(&self.problem.message);
        self
    }

    /// The error as JSON holds it.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// The stable name of the failure, also if only a later release knows it.
    pub fn code(&self) -> &str {
        &self.problem.code
    }

    /// The code, as a value to match on.
    pub fn typed_code(&self) -> Code {
        self.code
    }

    /// Which of the four kinds of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Whether its kind is [`ErrorKind::Refused`].
    pub fn is_refused(&self) -> bool {
        self.kind == ErrorKind::Refused
    }

    /// Whether its kind is [`ErrorKind::Unavailable`].
    pub fn is_unavailable(&self) -> bool {
        self.kind == ErrorKind::Unavailable
    }

    /// The rule that was broken, if that is what happened.
    pub fn refusal(&self) -> Option<RefusalCode> {
        match self.code {
            Code::Refusal(refusal) => Some(refusal),
            _ => None,
        }
    }

    /// Whether sending the same request again may get an answer.
    pub fn is_transient(&self) -> bool {
        matches!(self.code, Code::Network | Code::Busy | Code::Pending | Code::RateLimited)
    }

    /// Whether the transaction that this is about may have landed all the same.
    pub fn is_in_doubt(&self) -> bool {
        self.in_doubt
    }

    /// The status with which a node answers.
    pub fn http_status(&self) -> u16 {
        if self.kind == self.code.kind() {
            return self.code.http_status();
        }
        self.kind.http_status()
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::new(RefusalCode::from(&refusal), refusal)
    }
}

impl From<ExecuteError<Self>> for Error {
    fn from(error: ExecuteError<Self>) -> Self {
        match error {
            ExecuteError::Refused(refusal) => refusal.into(),
            ExecuteError::Store(error) => error,
            ExecuteError::Corrupt => {
                Self::storage(format!("{error}; `rps replay` finds the damage"))
            }
        }
    }
}

impl From<SimulatorError> for Error {
    fn from(error: SimulatorError) -> Self {
        Self::new(FaultCode::from(&error), error)
    }
}

impl From<LogError> for Error {
    fn from(error: LogError) -> Self {
        match error {
            LogError::Wrong(fault) => Self::new(fault.code, &fault)
                .with_kind(ErrorKind::Failed)
                .at_block(fault.height, fault.transaction),
            LogError::Io(error) => error.into(),
            LogError::NewerVersion(_) => Self::new(Code::NewerVersion, error),
            _ => Self::new(Code::NotALog, error),
        }
    }
}

/// An I/O error is a storage failure, unless a reader has wrapped an [`Error`] of its own in it.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::storage)
    }
}

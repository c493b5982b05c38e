//! The kinds of failure, each of which a caller treats differently.

use std::{fmt, io};

use rps_contract::{ExecuteError, Refusal, RefusalCode};
use rps_simulator::log::LogError;
use serde::{Deserialize, Serialize};

/// A failure that leaves a transaction in doubt keeps the code of its cause, and says this.
pub(crate) const IN_DOUBT: &str = "It is in doubt, and may yet land";

/// The codes that a program may want to tell apart, in a form that the compiler checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    /// The rules said no.
    #[strum(disabled)]
    Refusal(RefusalCode),
    /// No node answered.
    Network,
    /// What answered is not a node, or its reply cannot be read.
    NotANode,
    /// The node has no room now.
    Busy,
    /// The caller must slow down.
    RateLimited,
    /// The transaction has not been decided yet.
    Pending,
    /// The transaction may have landed, and sending it anew could pay twice.
    InDoubt,
    /// The disk failed.
    Storage,
    /// The home holds a ledger already.
    LedgerExists,
    /// A file cannot be read.
    Unreadable,
    /// Another process serves the ledger.
    BeingServed,
    /// The home holds no ledger.
    NoLedger,
    /// Any other. A later release may give it a variant of its own.
    #[strum(disabled)]
    Other,
}

/// A failure as JSON holds it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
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

impl Problem {
    /// A problem that is about no particular block.
    pub fn new(code: &str, message: impl fmt::Display) -> Self {
        let (code, message) = (code.into(), message.to_string());
        Self { code, message, height: None, transaction: None, retry_after_s: None }
    }

    /// The code, as a value to match on.
    pub fn typed_code(&self) -> Code {
        self.code.parse().map(Code::Refusal).or_else(|_| self.code.parse()).unwrap_or(Code::Other)
    }
}

/// Why something was not done.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The rules said no, or what was asked for does not exist.
    #[error("{}", .0.message)]
    Refused(Problem),
    /// A log, or a ledger that was checked against its log, is wrong.
    #[error("{}", .0.message)]
    Wrong(Problem),
    /// The request itself makes no sense, or its input cannot be read.
    #[error("{}", .0.message)]
    Usage(Problem),
    /// The disk or the network failed, or the node is busy. It may work later.
    #[error("{}", .0.message)]
    Unavailable(Problem),
}

impl Error {
    /// The code and message.
    pub fn problem(&self) -> &Problem {
        let (Self::Refused(problem)
        | Self::Wrong(problem)
        | Self::Usage(problem)
        | Self::Unavailable(problem)) = self;
        problem
    }

    /// The stable name of the failure.
    pub fn code(&self) -> &str {
        &self.problem().code
    }

    /// The code, as a value to match on.
    pub fn typed_code(&self) -> Code {
        self.problem().typed_code()
    }

    /// The rule that was broken, if that is what happened.
    pub fn refusal(&self) -> Option<RefusalCode> {
        self.code().parse().ok()
    }

    /// The same failure, with its message rewritten to say more.
    #[must_use]
    pub fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        let (Self::Refused(problem)
        | Self::Wrong(problem)
        | Self::Usage(problem)
        | Self::Unavailable(problem)) = &mut self;
        problem.message = reword(&problem.message);
        self
    }

    /// Whether sending the same request again may get an answer.
    #[doc(hidden)]
    pub fn is_transient(&self) -> bool {
        matches!(self.typed_code(), Code::Network | Code::Busy | Code::Pending | Code::RateLimited)
    }

    /// Whether the transaction that this is about may have landed all the same.
    #[doc(hidden)]
    pub fn is_in_doubt(&self) -> bool {
        self.typed_code() == Code::InDoubt || self.problem().message.contains(IN_DOUBT)
    }

    #[doc(hidden)]
    pub fn usage(code: &str, message: impl fmt::Display) -> Self {
        Self::Usage(Problem::new(code, message))
    }

    #[doc(hidden)]
    pub fn unavailable(code: &str, message: impl fmt::Display) -> Self {
        Self::Unavailable(Problem::new(code, message))
    }

    #[doc(hidden)]
    pub fn storage(message: impl fmt::Display) -> Self {
        Self::unavailable("storage", message)
    }

    #[doc(hidden)]
    pub fn missing(code: &str, message: impl fmt::Display) -> Self {
        Self::Refused(Problem::new(code, message))
    }

    #[doc(hidden)]
    pub fn no_such_block(wanted: u64, last: u64) -> Self {
        Self::missing("no_such_block", format!("there is no block {wanted}: the last is {last}"))
    }

    #[doc(hidden)]
    pub fn busy() -> Self {
        Self::unavailable("busy", "the node is busy: try again in a moment")
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(Problem::new(refusal.code(), &refusal))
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

impl From<LogError> for Error {
    fn from(error: LogError) -> Self {
        match error {
            LogError::Wrong(fault) => Self::Wrong(Problem {
                height: Some(fault.height),
                transaction: fault.transaction,
                ..Problem::new(fault.code, &fault)
            }),
            LogError::Io(error) => error.into(),
            LogError::NewerVersion(_) => Self::usage("newer_version", error),
            _ => Self::usage("not_a_log", error),
        }
    }
}

/// The disk is to blame, unless a reader has wrapped a failure of its own.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::storage)
    }
}

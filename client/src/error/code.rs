//! Every error code, with the exit status and the HTTP status that it stands for.

use rps_contract::RefusalCode;
use rps_simulator::log::FaultCode;
use serde::Deserialize;
use serde::de::value::{Error as ParseError, StrDeserializer};

/// The four kinds of failure, each of which a caller treats differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The rules said no, or what was asked for does not exist.
    Refused,
    /// A log, a ledger, a proof, a scenario or a bot was checked or run, and is wrong.
    Failed,
    /// The request makes no sense, or its input cannot be read.
    Usage,
    /// The disk or the network failed, or the node is busy. It may work later.
    Unavailable,
}

impl ErrorKind {
    /// The status with which the `rps` command exits.
    pub fn exit_status(self) -> u8 {
        match self {
            Self::Refused | Self::Failed => 1,
            Self::Usage => 2,
            Self::Unavailable => 3,
        }
    }

    /// The status with which a node answers, where the code has no more exact one.
    pub(super) fn http_status(self) -> u16 {
        match self {
            Self::Usage => 400,
            Self::Refused => 422,
            Self::Failed | Self::Unavailable => 500,
        }
    }
}

/// What went wrong. As text, it is the stable `code` of an error's JSON, such as `no_ledger`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    // Refused: what was asked for does not exist, or a limit that the user set forbids it.
    /// No block has that height or hash.
    NoSuchBlock,
    /// No transaction has that hash or nonce.
    NoSuchTx,
    /// The page has no such address.
    NoSuchPage,
    /// No node has signed two histories.
    NoProof,
    /// The stake is above the stated limit.
    StakeTooHigh,

    // Failed: a check ran, and its subject is wrong.
    /// A log stops before its end record.
    Incomplete,
    /// A block's height is not the next.
    BadHeight,
    /// A block's parent is not the block before it.
    BadParent,
    /// A block's transactions do not give their recorded hash.
    BadTransactionsHash,
    /// A block's writes do not give the recorded state hash.
    BadStateHash,
    /// A block's header does not give its recorded hash.
    BadBlockHash,
    /// A log's end record disagrees with its blocks, or something follows it.
    BadEnd,
    /// A ledger's tables, or a node's status, do not follow from its log.
    StateMismatch,
    /// A log does not end at the expected head.
    HeadMismatch,
    /// A node's history lacks or contradicts a head that it signed.
    HistoryRewritten,
    /// A proof against a node does not hold.
    BadProof,
    /// Two logs are not the same.
    LogsDiffer,
    /// A scenario did not go as it expected.
    ScenarioFailed,
    /// A contract breaks a property.
    PropertyBroken,
    /// A bot's program stopped giving moves.
    ProgramFailed,
    /// The player left a game that is still going on.
    Unfinished,

    // Usage: the request or its input must be corrected.
    /// The command line is wrong.
    BadUsage,
    /// An HTTP request, or a parameter of a read, is wrong.
    BadRequest,
    /// The node does not take this request from that site's pages.
    BadOrigin,
    /// A request is past its limit on size.
    TooLarge,
    /// A node's or a proxy's address cannot be understood.
    BadUrl,
    /// An account's address cannot be understood.
    BadAddress,
    /// A shortened address or hash fits more than one.
    Ambiguous,
    /// The recipient is neither a key in the home nor an account on the ledger.
    UnknownAccount,
    /// A file or folder cannot, or must not, be written there.
    BadPath,
    /// A file cannot be read.
    Unreadable,
    /// A later release wrote this file.
    NewerVersion,
    /// The file is not a log.
    NotALog,
    /// The balances cannot start a ledger.
    BadGenesis,
    /// The time would go back, or pass its limit.
    BadTime,
    /// The contract's own accounts do not add up.
    Corrupt,
    /// There is no folder to use as the home.
    NoHome,
    /// The home holds no ledger.
    NoLedger,
    /// The home holds a ledger already.
    LedgerExists,
    /// Another process serves the ledger.
    BeingServed,
    /// The ledger is a log or a validator's replica.
    ReadOnly,
    /// The log was indexed for other reads than this one.
    NotIndexed,
    /// The ledger's time cannot be moved by hand.
    ClockNotManual,
    /// The ledger or node has no faucet.
    NoFaucet,
    /// The faucet gives less than that in one call.
    FaucetLimit,
    /// The home has no key.
    NoKey,
    /// The home has no key with that name or address.
    NoSuchKey,
    /// The home has several keys, and none was chosen.
    WhichKey,
    /// Only the holder of the key can do this.
    NeedsKey,
    /// A key cannot be read.
    BadKey,
    /// A key has that name already.
    KeyExists,
    /// Another command changed the key meanwhile.
    KeyChanged,
    /// The key may have coins or a live game.
    KeyInUse,
    /// An encrypted key needs its passphrase.
    NoPassphrase,
    /// The passphrase is wrong, or cannot be used.
    BadPassphrase,
    /// The signer has several offers, and none was chosen.
    WhichGame,
    /// A portable commitment needs its move and salt.
    NeedsSalt,
    /// The salt is too short or too long.
    BadSalt,
    /// Anyone could find the move behind this commitment.
    WeakCommitment,
    /// The user answered no.
    Declined,
    /// A signal stopped the command.
    Interrupted,
    /// The reader of standard output has gone. The command ends without a message.
    ClosedPipe,
    /// A scenario cannot be understood.
    BadScenario,
    /// A contract under test does not follow the protocol.
    BadTarget,
    /// A saved finding cannot be read.
    BadFinding,
    /// A bot's program cannot be started.
    BadProgram,
    /// Python is needed, and is not installed.
    NoPython,
    /// This system cannot confine a league's bots.
    NoSandbox,
    /// A league's log is wanted, and this is another ledger's, or is cut short.
    NotALeague,
    /// A league's player is neither a strategy nor a file.
    NoSuchPlayer,
    /// Two of a league's players have one name.
    DuplicateName,
    /// A guest's nickname cannot be used.
    BadNickname,
    /// The home has as many guests as it can hold.
    TooManyGuests,
    /// The guests' link does not allow that, to this key or to any.
    GuestLimit,
    /// A page that can spend listens only on loopback.
    NotLoopback,
    /// CometBFT is needed, and is not installed.
    NoCometbft,
    /// A validator's folder cannot be used.
    BadValidator,

    // Unavailable: the same request may work later.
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
    /// The node could not accept a transaction now.
    Stalled,
    /// Too few nodes agree for a move to be revealed.
    NodesDisagree,
    /// The game was offered, and the computer could not join it.
    NotJoined,
    /// The validators could not be set up or started.
    DevnetFailed,
    /// The disk failed.
    Storage,

    /// A code that only a later release knows. [`Error::code`](crate::Error::code) has its name.
    Other,
    /// The rules said no.
    #[serde(skip)]
    #[strum(transparent)]
    Refusal(RefusalCode),
}

impl Code {
    /// The code that JSON calls `name`.
    pub fn from_name(name: &str) -> Self {
        match name.parse() {
            Ok(refusal) => Self::Refusal(refusal),
            Err(_) => {
                Self::deserialize(StrDeserializer::<ParseError>::new(name)).unwrap_or(Self::Other)
            }
        }
    }

    /// The kind of an error with this code, unless [`Error::with_kind`](crate::Error::with_kind)
    /// changes it.
    #[expect(clippy::too_many_lines, reason = "it lists every code")]
    pub fn kind(self) -> ErrorKind {
        match self {
            Self::Refusal(_)
            | Self::NoSuchBlock
            | Self::NoSuchTx
            | Self::NoSuchPage
            | Self::NoProof
            | Self::StakeTooHigh => ErrorKind::Refused,
            Self::Incomplete
            | Self::BadHeight
            | Self::BadParent
            | Self::BadTransactionsHash
            | Self::BadStateHash
            | Self::BadBlockHash
            | Self::BadEnd
            | Self::StateMismatch
            | Self::HeadMismatch
            | Self::HistoryRewritten
            | Self::BadProof
            | Self::LogsDiffer
            | Self::ScenarioFailed
            | Self::PropertyBroken
            | Self::ProgramFailed
            | Self::Unfinished => ErrorKind::Failed,
            Self::BadUsage
            | Self::BadRequest
            | Self::BadOrigin
            | Self::TooLarge
            | Self::BadUrl
            | Self::BadAddress
            | Self::Ambiguous
            | Self::UnknownAccount
            | Self::BadPath
            | Self::Unreadable
            | Self::NewerVersion
            | Self::NotALog
            | Self::BadGenesis
            | Self::BadTime
            | Self::Corrupt
            | Self::NoHome
            | Self::NoLedger
            | Self::LedgerExists
            | Self::BeingServed
            | Self::ReadOnly
            | Self::NotIndexed
            | Self::ClockNotManual
            | Self::NoFaucet
            | Self::FaucetLimit
            | Self::NoKey
            | Self::NoSuchKey
            | Self::WhichKey
            | Self::NeedsKey
            | Self::BadKey
            | Self::KeyExists
            | Self::KeyChanged
            | Self::KeyInUse
            | Self::NoPassphrase
            | Self::BadPassphrase
            | Self::WhichGame
            | Self::NeedsSalt
            | Self::BadSalt
            | Self::WeakCommitment
            | Self::Declined
            | Self::Interrupted
            | Self::ClosedPipe
            | Self::BadScenario
            | Self::BadTarget
            | Self::BadFinding
            | Self::BadProgram
            | Self::NoPython
            | Self::NoSandbox
            | Self::NotALeague
            | Self::NoSuchPlayer
            | Self::DuplicateName
            | Self::BadNickname
            | Self::TooManyGuests
            | Self::GuestLimit
            | Self::NotLoopback
            | Self::NoCometbft
            | Self::BadValidator => ErrorKind::Usage,
            Self::Network
            | Self::NotANode
            | Self::Busy
            | Self::RateLimited
            | Self::Pending
            | Self::InDoubt
            | Self::Stalled
            | Self::NodesDisagree
            | Self::NotJoined
            | Self::DevnetFailed
            | Self::Storage
            | Self::Other => ErrorKind::Unavailable,
        }
    }

    /// The status with which a node answers.
    pub fn http_status(self) -> u16 {
        match self {
            Self::BadOrigin => 403,
            Self::Refusal(RefusalCode::NoSuchGame | RefusalCode::NoSuchRoom)
            | Self::NoSuchBlock
            | Self::NoSuchTx
            | Self::NoSuchPage => 404,
            Self::RateLimited => 429,
            Self::Network | Self::Busy | Self::Pending | Self::Stalled => 503,
            _ => self.kind().http_status(),
        }
    }
}

impl From<RefusalCode> for Code {
    fn from(refusal: RefusalCode) -> Self {
        Self::Refusal(refusal)
    }
}

impl From<FaultCode> for Code {
    fn from(fault: FaultCode) -> Self {
        match fault {
            FaultCode::Refusal(refusal) => Self::Refusal(refusal),
            FaultCode::Incomplete => Self::Incomplete,
            FaultCode::BadGenesis => Self::BadGenesis,
            FaultCode::BadHeight => Self::BadHeight,
            FaultCode::BadParent => Self::BadParent,
            FaultCode::BadTime => Self::BadTime,
            FaultCode::BadTransactionsHash => Self::BadTransactionsHash,
            FaultCode::BadStateHash => Self::BadStateHash,
            FaultCode::BadBlockHash => Self::BadBlockHash,
            FaultCode::BadEnd => Self::BadEnd,
            FaultCode::Corrupt => Self::Corrupt,
        }
    }
}

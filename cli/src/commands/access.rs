//! Which of the global options each command takes.
//!
//! Help needs this before any command has been parsed, so the matches are on enums of the commands'
//! names. None has a wildcard: a new command does not compile until it has its access.

use std::fmt::Debug;
use std::str::FromStr;

use rps_client::{Code, Error};

use super::CommandName;
use super::evidence::EvidenceCommandName;
use super::key::KeyCommandName;
use super::room::RoomCommandName;
use super::tx::TxCommandName;
use crate::Result;
use crate::args::{GlobalArgs, GlobalOption};

/// What a command does with a home and its ledger.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    /// Uses neither a home nor a ledger.
    Standalone,
    /// The same, but may write a file that the user names.
    WritesOutput,
    /// The same again, but may read a whole log instead of playing.
    RanksLeague,
    /// Uses the home, and no node or log.
    HomeOnly,
    /// Makes the home's ledger from a log.
    Imports,
    /// Uses the home and may query a node, but sends no transaction.
    QueriesNode,
    /// Reads the local ledger, a node or a log.
    Reads,
    /// Verifies the local ledger, a node or a log from its genesis.
    Replays,
    /// Sends exactly one transaction.
    SendsOne,
    /// Changes the ledger in some other way, such as by many transactions.
    Writes,
}

impl Access {
    /// The access of a command, or of the one nested in it that clap calls `nested_name`.
    pub(super) fn of(command: CommandName, nested_name: Option<&str>) -> Self {
        use CommandName::*;
        match command {
            Demo | Hash | Diff | Devnet | Completions => Self::Standalone,
            Run | Simulate | Fuzz | Check => Self::WritesOutput,
            League => Self::RanksLeague,
            Init | Node | Backup => Self::HomeOnly,
            Import => Self::Imports,
            Ui | Balance | Show | View | Status | Block | Games | History | Leaderboard | Watch
            | Export => Self::Reads,
            Replay => Self::Replays,
            Fund | Transfer | Create | Join | Commit | Reveal | Claim | Cancel => Self::SendsOne,
            Play | Time | Bot => Self::Writes,
            Key => nested_name.map(parse_clap_name).map_or(Self::HomeOnly, Self::of_key),
            Evidence => nested_name.map(parse_clap_name).map_or(Self::HomeOnly, Self::of_evidence),
            Room => nested_name.map(parse_clap_name).map_or(Self::SendsOne, Self::of_room),
            Tx => nested_name.map(parse_clap_name).map_or(Self::SendsOne, Self::of_tx),
        }
    }

    fn of_key(command: KeyCommandName) -> Self {
        use KeyCommandName::*;
        match command {
            New | Import | Export | Encrypt | Decrypt | List => Self::HomeOnly,
            Remove => Self::QueriesNode,
        }
    }

    fn of_evidence(command: EvidenceCommandName) -> Self {
        use EvidenceCommandName::*;
        match command {
            List => Self::HomeOnly,
            Save | Check | Forget => Self::QueriesNode,
        }
    }

    fn of_room(command: RoomCommandName) -> Self {
        use RoomCommandName::*;
        match command {
            List => Self::Reads,
            Create | Update | Close | Enter => Self::SendsOne,
        }
    }

    fn of_tx(command: TxCommandName) -> Self {
        use TxCommandName::*;
        match command {
            Sign => Self::HomeOnly,
            Decode | Show => Self::Reads,
            Submit => Self::SendsOne,
        }
    }

    /// Whether `option` means anything to the command.
    pub(super) fn uses(self, option: GlobalOption) -> bool {
        use GlobalOption::*;
        let can_read_log = matches!(self, Self::Reads | Self::Replays | Self::SendsOne);
        match option {
            Json => true,
            Home => !matches!(self, Self::Standalone | Self::WritesOutput | Self::RanksLeague),
            Yes => self != Self::Standalone,
            Signer => matches!(self, Self::Reads | Self::SendsOne | Self::Writes),
            Node => can_read_log || matches!(self, Self::QueriesNode | Self::Writes),
            Log => can_read_log || self == Self::RanksLeague,
            ToHeight => can_read_log || self == Self::Imports,
            DryRun | SignOnly | Unsigned | Nonce | Expires => self == Self::SendsOne,
        }
    }

    /// Refuses a misplaced option that matters: `init --dry-run` must not make a ledger. An unused
    /// `--as`, `--node`, `--home` or `--yes` is accepted, since scripts give those to every
    /// command.
    pub(super) fn check(self, options: &GlobalArgs) -> Result<()> {
        let refuse = |message: &str| Err(Error::new(Code::BadUsage, message));
        let sends_one = self == Self::SendsOne;

        let allows_log = if sends_one { options.dry_run } else { self.uses(GlobalOption::Log) };
        if options.log.is_some() && !allows_log {
            return refuse(
                "--log is for commands that only read, and for --dry-run: `rps import` restores a \
                 log as a ledger",
            );
        }
        if options.to_height.is_some() && self == Self::RanksLeague {
            return refuse("a league is ranked by its whole log: leave out --to-height");
        }
        let reads_log = options.log.is_some() || matches!(self, Self::Replays | Self::Imports);
        if options.to_height.is_some() && !reads_log {
            return refuse("--to-height needs --log FILE");
        }

        let no_send_flags = [options.dry_run, options.sign_only, options.unsigned];
        let no_send_count = no_send_flags.into_iter().filter(|&is_given| is_given).count();
        if no_send_count > 0 && !sends_one {
            return refuse(
                "--dry-run, --sign-only and --unsigned are for commands that send one transaction",
            );
        }
        if no_send_count > 1 {
            return refuse("choose one of --dry-run, --sign-only and --unsigned");
        }
        let prints_transaction = options.sign_only || options.unsigned;
        if (options.nonce.is_some() || options.expires.is_some()) && !prints_transaction {
            return refuse("--nonce and --expires need --sign-only or --unsigned");
        }
        Ok(())
    }
}

/// The variant for a name that clap has given to a command or a global option.
#[expect(clippy::expect_used, reason = "the names come from our own types, never from the user")]
pub(super) fn parse_clap_name<T: FromStr<Err: Debug>>(name: &str) -> T {
    name.parse().expect("help's tests parse the name of every command and global option")
}

//! Which of the global options each command takes.

use rps_client::{Code, Error};

use crate::Result;
use crate::args::Globals;

/// What a command does with a home and its ledger.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Nothing,
    /// Uses the home, and no ledger of another's.
    Home,
    Imports,
    /// May ask a node, and sends nothing.
    Asks,
    Reads,
    Replays,
    /// Sends exactly one transaction.
    Transacts,
    Writes,
}

impl Access {
    /// Of the command that these words name.
    pub(super) fn of(words: &[&str]) -> Self {
        match words {
            ["key", "remove"] | ["evidence", "save" | "check" | "forget"] => Self::Asks,
            ["init" | "key" | "evidence" | "node" | "backup", ..] | ["tx", "sign"] => Self::Home,
            ["import"] => Self::Imports,
            ["room", "list"] | ["tx", "show" | "decode"] => Self::Reads,
            [
                "ui" | "balance" | "show" | "view" | "status" | "block" | "games" | "history"
                | "leaderboard" | "watch" | "export",
            ] => Self::Reads,
            ["replay"] => Self::Replays,
            [
                "fund" | "transfer" | "create" | "join" | "commit" | "reveal" | "claim" | "cancel"
                | "room" | "tx",
                ..,
            ] => Self::Transacts,
            ["play" | "time" | "bot", ..] => Self::Writes,
            _ => Self::Nothing,
        }
    }

    /// Whether the global option with this field's name means anything to the command.
    pub(super) fn heeds(self, option: &str) -> bool {
        let reads = matches!(self, Self::Reads | Self::Replays | Self::Transacts);
        match option {
            "json" => true,
            "home" | "yes" => self != Self::Nothing,
            "signer" => matches!(self, Self::Reads | Self::Transacts | Self::Writes),
            "node" => reads || matches!(self, Self::Asks | Self::Writes),
            "log" => reads,
            "to_height" => reads || self == Self::Imports,
            _ => self == Self::Transacts,
        }
    }

    /// Refuses an option that would be ignored: `init --dry-run` must not make a ledger.
    pub(super) fn check(self, options: &Globals) -> Result<()> {
        let (is_handed_over, transacts) =
            (options.sign_only || options.unsigned, self == Self::Transacts);
        let unsent = [options.dry_run, options.sign_only, options.unsigned]
            .into_iter()
            .filter(|&given| given)
            .count();
        let objections = [
            (
                options.log.is_some() && (!self.heeds("log") || (transacts && !options.dry_run)),
                "--log is for commands that only read, and for --dry-run: `rps import` restores a log as a ledger",
            ),
            (
                options.to_height.is_some()
                    && options.log.is_none()
                    && !matches!(self, Self::Replays | Self::Imports),
                "--to-height needs --log FILE",
            ),
            (
                unsent > 0 && !transacts,
                "--dry-run, --sign-only and --unsigned are for commands that send one transaction",
            ),
            (unsent > 1, "choose one of --dry-run, --sign-only and --unsigned"),
            (
                (options.nonce.is_some() || options.expires.is_some()) && !is_handed_over,
                "--nonce and --expires need --sign-only or --unsigned",
            ),
        ];
        objections
            .into_iter()
            .find(|(applies, _)| *applies)
            .map_or(Ok(()), |(_, why)| Err(Error::new(Code::BadUsage, why)))
    }
}

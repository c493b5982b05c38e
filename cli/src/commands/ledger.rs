//! `init`, `import` and `time`: making a home's ledger, and moving its clock.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use rps_client::{Clock, Code, Error, Ledger};
use rps_contract::format_duration;
use rps_node::LocalLedger;
use rps_simulator::values;
use serde_json::json;

use crate::Result;
use crate::home::keys;
use crate::render::counts;
use crate::session::Session;
use crate::session::log_files;
use crate::system::{files, signals};
use crate::terminal::report::Report;

#[derive(Clone, Copy, ValueEnum)]
enum ClockChoice {
    /// The wall clock
    System,
    /// Only `rps time advance`
    Manual,
}

#[derive(Args)]
struct NewLedgerArgs {
    /// What moves the ledger's time
    #[arg(long, default_value = "system")]
    clock: ClockChoice,
}

impl NewLedgerArgs {
    fn clock(&self) -> Clock {
        match self.clock {
            ClockChoice::System => Clock::System,
            ClockChoice::Manual => Clock::Manual,
        }
    }
}

/// Refuses `--node`, and a home that has a ledger already.
fn check_can_create_ledger(session: &Session) -> Result<()> {
    if !session.options.node.is_empty() {
        let message =
            "a node has its ledger already: to play on it, use `rps key new` and `rps fund`";
        return Err(Error::new(Code::BadUsage, message));
    }
    LocalLedger::check_absent(&session.home)
}

#[derive(Args)]
pub(crate) struct InitArgs {
    /// Names of the keys to fund. Any that does not exist is created
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    ledger: NewLedgerArgs,
}

impl InitArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        check_can_create_ledger(session)?;
        self.check_names()?;
        let mut addresses = Vec::new();
        for name in &self.names {
            addresses.push(session.keys.generate_if_absent(name)?);
        }
        let clock = self.ledger.clock();
        let status = LocalLedger::create(&session.home, clock, &addresses)?.status()?;

        let mut accounts = Vec::new();
        let mut account_lines = Vec::new();
        for (name, address) in self.names.iter().zip(&addresses) {
            accounts.push(json!({ "name": name, "address": address }));
            account_lines.push(format!("{name} has {}, at {address}.", LocalLedger::GRANT));
        }
        let next_step = match self.names.first() {
            Some(name) => format!("create 0.1RPS --as {name}"),
            None => "key new NAME".to_owned(),
        };
        Ok(Report::new(status)
            .with_fields(json!({ "accounts": accounts }))
            .line(format!("Made a ledger in {}, on the {clock} clock.", session.home.display()))
            .lines(account_lines)
            .hints([format!("Next: {}", session.suggested_command(&next_step))]))
    }

    /// Checks every name before any key is made.
    fn check_names(&self) -> Result<()> {
        for (index, name) in self.names.iter().enumerate() {
            keys::check_name(name)?;
            if self.names[..index].contains(name) {
                return Err(Error::new(Code::BadUsage, format!("{name} is named twice")));
            }
        }
        Ok(())
    }
}

#[derive(Args)]
pub(crate) struct ImportArgs {
    /// A log file, or - for standard input
    #[arg(value_parser = crate::args::path())]
    file: PathBuf,
    #[command(flatten)]
    ledger: NewLedgerArgs,
}

impl ImportArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        check_can_create_ledger(session)?;
        signals::remove_drafts_on_exit(&session.home)?;
        let log = log_files::open(&self.file)?;
        let clock = self.ledger.clock();
        let status = LocalLedger::import(&session.home, log, clock, session.replay_options())
            .map_err(files::prefix_with_path(&self.file))?
            .status()?;

        let blocks = counts::count(status.height, "block");
        let import_key = session.suggested_command("key import NAME FILE");
        Ok(Report::new(&status)
            .line(format!("Verified and restored {blocks} into {}.", session.home.display()))
            .line(format!("Head {}", status.head))
            .hints([
                "This is the same chain as the original, so sign on only one of the two.".into(),
                format!("A log holds no keys, and no faucet. To play: {import_key}"),
            ]))
    }
}

#[derive(Subcommand)]
pub(crate) enum TimeCommand {
    /// Move the clock forward, with an empty block
    #[command(after_help = "Example:\n  rps time advance 5m1s")]
    Advance {
        /// How far: 90s, 5m1s, 1h, 7d
        #[arg(value_parser = values::duration_ms)]
        duration: u64,
    },
}

impl TimeCommand {
    pub(super) fn run(self, session: &Session) -> Result {
        let Self::Advance { duration } = self;
        let status = session.ledger()?.advance_time(duration)?;
        let line = format!(
            "Moved on {}: block {} is {} after genesis.",
            format_duration(duration),
            status.height,
            format_duration(status.time_ms)
        );
        Ok(Report::new(status).line(line))
    }
}

//! `init`, `import` and `time`: the local ledger and its clock.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use rps_client::{Clock, Code, Error, Ledger, describe};
use rps_node::LocalLedger;
use rps_simulator::values;
use serde_json::json;

use crate::Result;
use crate::home::keys;
use crate::render::present;
use crate::session::Session;
use crate::session::log_files;
use crate::system::{files, signals};
use crate::terminal::output::Report;

#[derive(Clone, Copy, ValueEnum)]
enum ClockChoice {
    /// The wall clock
    System,
    /// Only `rps time advance`
    Manual,
}

#[derive(Args)]
struct NewLedger {
    /// What moves the ledger's time
    #[arg(long, default_value = "system")]
    clock: ClockChoice,
}

impl NewLedger {
    /// The clock, once it is sure that a ledger can be made here.
    fn clock(&self, session: &Session) -> Result<Clock> {
        if !session.options.node.is_empty() {
            return Err(Error::new(
                Code::BadUsage,
                "a node has its ledger already: to play on it, use `rps key new` and `rps fund`",
            ));
        }
        LocalLedger::check_absent(&session.home)?;
        Ok(match self.clock {
            ClockChoice::System => Clock::System,
            ClockChoice::Manual => Clock::Manual,
        })
    }
}

#[derive(Args)]
pub(crate) struct Init {
    /// Keys to make, or to use if they exist
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    ledger: NewLedger,
}

impl Init {
    pub(super) fn run(self, session: &Session) -> Result {
        let clock = self.ledger.clock(session)?;
        for (place, name) in self.names.iter().enumerate() {
            keys::check_name(name)?;
            if self.names[..place].contains(name) {
                return Err(Error::new(Code::BadUsage, format!("{name} is named twice")));
            }
        }
        let founders = self.names.iter().map(|name| session.keys.make_if_absent(name));
        let founders: Vec<_> = founders.collect::<Result<_>>()?;
        let status = LocalLedger::create(&session.home, clock, &founders)?.status()?;

        let named = || self.names.iter().zip(&founders);
        let accounts: Vec<_> =
            named().map(|(name, address)| json!({ "name": name, "address": address })).collect();
        let next = self
            .names
            .first()
            .map_or("key new NAME".into(), |name| format!("create 0.1RPS --as {name}"));
        Ok(Report::new(status)
            .with(json!({ "accounts": accounts }))
            .line(format!("Made a ledger in {}, on the {clock} clock.", session.home.display()))
            .lines(
                named().map(|(name, address)| {
                    format!("{name} has {}, at {address}.", LocalLedger::GRANT)
                }),
            )
            .hints([format!("Next: {}", session.command(&next))]))
    }
}

#[derive(Args)]
pub(crate) struct Import {
    /// A log in either format, or - for standard input
    #[arg(value_parser = crate::args::path())]
    file: PathBuf,
    #[command(flatten)]
    ledger: NewLedger,
}

impl Import {
    pub(super) fn run(self, session: &Session) -> Result {
        let clock = self.ledger.clock(session)?;
        signals::remove_drafts_on_exit(&session.home)?;
        let ledger = LocalLedger::import(
            &session.home,
            log_files::open(&self.file)?,
            clock,
            session.replay_options(),
        );
        let status = ledger.map_err(files::about(&self.file))?.status()?;
        let restored = format!(
            "Verified and restored {} into {}.",
            present::count(status.height, "block"),
            session.home.display()
        );
        let hints = [
            "This is the same chain as the original, so sign on only one of the two.".into(),
            format!(
                "A log holds no keys, and no faucet. To play: {}",
                session.command("key import NAME FILE")
            ),
        ];
        Ok(Report::new(&status).line(restored).line(format!("Head {}", status.head)).hints(hints))
    }
}

#[derive(Subcommand)]
pub(crate) enum Time {
    /// Move the clock forward, with an empty block
    #[command(after_help = "Example:\n  rps time advance 5m1s")]
    Advance {
        /// How far: 90s, 5m1s, 1h, 7d
        #[arg(value_parser = values::duration_ms)]
        duration: u64,
    },
}

impl Time {
    pub(super) fn run(self, session: &Session) -> Result {
        let Self::Advance { duration } = self;
        let status = session.ledger()?.advance_time(duration)?;
        let line = format!(
            "Moved on {}: block {} is {} after genesis.",
            describe::duration(duration),
            status.height,
            describe::duration(status.time_ms)
        );
        Ok(Report::new(status).line(line))
    }
}

//! `export`, `replay` and `diff`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;
use rps_client::reports::Audit;
use rps_client::{Code, Error};
use rps_contract::{Hash, SignedTransaction};
use rps_simulator::log::{self, Difference, Format, ReplayOptions};
use rps_simulator::values;
use serde_json::json;

use crate::Result;
use crate::render::present;
use crate::session::Session;
use crate::session::log_files;
use crate::system::files;
use crate::terminal::output::{self, Report};
use crate::terminal::prompt;

pub(super) fn extent(audit: &Audit) -> String {
    format!(
        "{} and {}",
        present::count(audit.height, "block"),
        present::count(audit.transactions, "transaction")
    )
}

#[derive(Args)]
pub(crate) struct Export {
    /// JSON Lines if the name ends in .jsonl, else binary, and packed if .gz follows; - is JSON Lines on standard output
    #[arg(value_parser = crate::args::path())]
    file: PathBuf,
}

impl Export {
    pub(super) fn run(self, session: &Session) -> Result {
        let ledger = session.ledger()?;
        if self.file == Path::new("-") {
            if session.output.json {
                return Err(Error::new(
                    Code::BadUsage,
                    "a log is not one JSON document: name a file, or leave out --json",
                ));
            }
            let mut out = Stdout(None);
            let exported = ledger.export(&mut out, Format::JsonLines);
            return exported.map(|_| Report::default()).map_err(|error| out.0.unwrap_or(error));
        }
        let asks = self.file.is_file() && !session.options.yes && prompt::can_ask();
        if asks && !prompt::confirm(&format!("{} exists. Replace it?", self.file.display()))? {
            return Err(Error::new(Code::Declined, "nothing was written"));
        }
        let (end, format) =
            log_files::write(&self.file, |out, format| Ok((ledger.export(out, format)?, format)))?;
        let wrote = format!("Wrote {} to {}.", extent(&end), self.file.display());
        let hint = (format == Format::Binary)
            .then(|| "It is binary. A name that ends in .jsonl gets text.".into());
        Ok(Report::new(&end).hints(hint).line(wrote).line(format!("Head {}", end.head)))
    }
}

/// Standard output, which remembers why it failed, so that a closed pipe ends the command quietly.
struct Stdout(Option<Error>);

impl Stdout {
    fn noting<T>(&mut self, result: io::Result<T>) -> io::Result<T> {
        result.inspect_err(|why| self.0 = Some(output::write_failure(why.kind().into())))
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.noting(io::stdout().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.noting(io::stdout().flush())
    }
}

#[derive(Args)]
pub(crate) struct Replay {
    /// A log in either format, or - for standard input; without it, the ledger in use is audited
    #[arg(value_parser = crate::args::path())]
    file: Option<PathBuf>,
    /// Threads that check signatures, at most 8 [default: one for each core]
    #[arg(long, value_name = "N", value_parser = values::number::<NonZeroUsize>)]
    threads: Option<NonZeroUsize>,
    /// Fail unless the log ends at this hash
    #[arg(long, value_name = "HASH", value_parser = values::hash)]
    expect_head: Option<Hash>,
}

impl Replay {
    pub(super) fn run(self, session: &Session) -> Result {
        let mut options = session.replay_options();
        options.threads = self.threads;
        let (audit, also) = match (&self.file, &session.options.log) {
            (Some(_), Some(_)) => {
                return Err(Error::new(Code::BadUsage, "give the log once, as FILE or as --log"));
            }
            (Some(path), _) | (_, Some(path)) => {
                (verify(path, options).map_err(files::about(path))?, "")
            }
            (None, None) => {
                let ledger = session.ledger()?;
                let bar = output::progress("auditing", Some(ledger.status()?.transactions));
                let also =
                    if options.to_height.is_none() { " The ledger agrees with them." } else { "" };
                let progress = |count| bar.inc(count);
                match session.is_remote() {
                    true => (super::evidence::audit(session, options, &progress)?, also),
                    false => (ledger.audit(options, &progress)?, also),
                }
            }
        };
        let surprise = self.expect_head.filter(|&expected| expected != audit.head);
        Ok(Report::new(&audit)
            .line(format!(
                "Replayed {}: every signature, rule and hash holds.{also}",
                extent(&audit)
            ))
            .line(format!("Head {}", audit.head))
            .failing(surprise.map(|expected| {
                Error::new(
                    Code::HeadMismatch,
                    format!("the head is {}, and {expected} was expected", audit.head),
                )
            })))
    }
}

fn verify(path: &Path, options: ReplayOptions) -> Result<Audit> {
    Audit::of(&mut log::Replay::new(log_files::open(path)?, options)?, |_| Ok(()))?
        .reaching(options.to_height)
}

#[derive(Args)]
pub(crate) struct Diff {
    /// Two logs, each in either format; neither is verified
    #[arg(num_args = 2, required = true, value_name = "LOG", action = clap::ArgAction::Set, value_parser = crate::args::path())]
    logs: Vec<PathBuf>,
}

impl Diff {
    pub(super) fn run(self, _: &Session) -> Result {
        let found = log::diff(log_files::open(&self.logs[0])?, log_files::open(&self.logs[1])?);
        let Some(found) =
            found.map_err(|(side, why)| files::about(&self.logs[side])(why.into()))?
        else {
            let same = json!({ "same": true, "height": null, "transaction": null });
            return Ok(Report::new(same).line("The two logs are the same."));
        };
        let place = match (found.height, found.transaction) {
            (0, _) => "their genesis: they are different chains".into(),
            (height, None) => format!("block {height}"),
            (height, Some(place)) => format!("block {height}, transaction {place}"),
        };
        let sides = (0..2)
            .filter(|_| found.height > 0)
            .map(|side| vec![self.logs[side].display().to_string(), side_of(&found, side)]);
        Ok(Report::new(
            json!({ "same": false, "height": found.height, "transaction": found.transaction }),
        )
        .lines(present::table(&[], sides, "Their balances or seeds differ."))
        .failing(Some(Error::new(Code::LogsDiffer, format!("the logs part at {place}")))))
    }
}

/// What one log has where the two part.
fn side_of(found: &Difference, side: usize) -> String {
    let sent = |signed: &SignedTransaction| {
        let transaction = &signed.transaction;
        format!(
            "{}, from {}: {}",
            signed.hash(),
            transaction.public_key.address(),
            json!(transaction.action)
        )
    };
    match (&found.blocks[side], found.transactions()[side]) {
        (None, _) => "has ended".into(),
        (_, Some(signed)) => sent(signed),
        (Some(_), None) if found.transaction.is_some() => "has no such transaction".into(),
        (Some(block), None) => format!(
            "time {} ms, state hash {}, hash {}",
            block.header.time_ms, block.header.state_hash, block.hash
        ),
    }
}

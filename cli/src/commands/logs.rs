//! `export`, `replay` and `diff`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;
use rps_client::describe::Names;
use rps_client::reports::Audit;
use rps_client::{Code, Error, Ledger};
use rps_contract::{Hash, format_duration};
use rps_simulator::log::{self, Difference, Format, Replay, ReplayOptions};
use rps_simulator::values;
use serde_json::json;

use crate::Result;
use crate::render::actions::describe_action;
use crate::render::counts::blocks_and_transactions;
use crate::render::tables;
use crate::session::evidence;
use crate::session::{Session, log_files};
use crate::system::files;
use crate::terminal::output;
use crate::terminal::progress::progress_bar;
use crate::terminal::report::Report;

#[derive(Args)]
pub(crate) struct ExportArgs {
    /// The file to write. A name that ends in .jsonl gets JSON Lines, and any other a binary log.
    /// Add .gz to compress it. - prints JSON Lines
    #[arg(value_parser = crate::args::path())]
    file: PathBuf,
}

impl ExportArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        let ledger = session.ledger()?.as_ref();
        if self.file == Path::new("-") {
            export_to_stdout(session, ledger)
        } else {
            export_to_file(session, ledger, &self.file)
        }
    }
}

fn export_to_file(session: &Session, ledger: &dyn Ledger, path: &Path) -> Result {
    log_files::write(session, path, ledger.status()?.chain_id, |file, format| {
        let audit = ledger.export(file, format)?;
        let mut report = Report::new(&audit)
            .line(format!("Wrote {} to {}.", blocks_and_transactions(&audit), path.display()))
            .line(format!("Head {}", audit.head));
        if format == Format::Binary {
            report = report.hint("It is binary. A name that ends in .jsonl gets text.");
        }
        Ok(report)
    })
}

fn export_to_stdout(session: &Session, ledger: &dyn Ledger) -> Result {
    if session.output.json {
        let message = "a log is not one JSON document: name a file, or leave out --json";
        return Err(Error::new(Code::BadUsage, message));
    }
    let mut stdout = StdoutWriter::default();
    match ledger.export(&mut stdout, Format::JsonLines) {
        Ok(_) => Ok(Report::default()),
        Err(error) => Err(stdout.last_error.unwrap_or(error)),
    }
}

/// Standard output, which remembers why it failed, so that a closed pipe ends the command quietly.
#[derive(Default)]
struct StdoutWriter {
    last_error: Option<Error>,
}

impl StdoutWriter {
    fn remember(&mut self, error: &io::Error) {
        self.last_error = Some(output::stdout_error(error.kind().into()));
    }
}

impl Write for StdoutWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::stdout().write(bytes).inspect_err(|error| self.remember(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush().inspect_err(|error| self.remember(error))
    }
}

#[derive(Args)]
pub(crate) struct ReplayArgs {
    /// A log file, or - for standard input [default: verify the local ledger, or --node]
    #[arg(value_parser = crate::args::path())]
    file: Option<PathBuf>,
    /// Threads that check signatures, at most 8 [default: one for each core]
    #[arg(long, value_name = "N", value_parser = values::number::<NonZeroUsize>)]
    threads: Option<NonZeroUsize>,
    /// Fail unless the last block has this hash
    #[arg(long, value_name = "HASH", value_parser = values::hash)]
    expect_head: Option<Hash>,
}

impl ReplayArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        if self.file.is_some() && session.options.log.is_some() {
            return Err(Error::new(Code::BadUsage, "give the log once, as FILE or as --log"));
        }
        let log_path = self.file.as_deref().or(session.options.log.as_deref());
        let options = ReplayOptions { threads: self.threads, ..session.replay_options() };
        let audit = match log_path {
            Some(path) => audit_log(path, options).map_err(files::prefix_with_path(path))?,
            None => audit_ledger(session, options)?,
        };

        let size = blocks_and_transactions(&audit);
        let mut summary = format!("Replayed {size}: every signature, rule and hash holds.");
        if log_path.is_none() && options.to_height.is_none() {
            summary += " The ledger agrees with them.";
        }
        Ok(Report::new(&audit)
            .line(summary)
            .line(format!("Head {}", audit.head))
            .with_failure(self.head_mismatch(audit.head)))
    }

    fn head_mismatch(&self, head: Hash) -> Option<Error> {
        let expected = self.expect_head?;
        if head == expected {
            return None;
        }
        let message = format!("the head is {head}, and {expected} was expected");
        Some(Error::new(Code::HeadMismatch, message))
    }
}

fn audit_log(path: &Path, options: ReplayOptions) -> Result<Audit> {
    let mut replay = Replay::new(log_files::open(path)?, options)?;
    Audit::of(&mut replay, |_| Ok(()))?.reaching(options.to_height)
}

fn audit_ledger(session: &Session, options: ReplayOptions) -> Result<Audit> {
    let ledger = session.ledger()?;
    let bar = progress_bar("auditing", Some(ledger.status()?.transactions));
    let on_progress = |transactions| bar.inc(transactions);
    if session.is_remote() {
        evidence::audit(session, options, &on_progress)
    } else {
        ledger.audit(options, &on_progress)
    }
}

#[derive(Args)]
pub(crate) struct DiffArgs {
    /// Two log files, which are compared but not verified
    #[arg(num_args = 2, required = true, value_name = "LOG", action = clap::ArgAction::Set, value_parser = crate::args::path())]
    logs: Vec<PathBuf>,
}

impl DiffArgs {
    pub(super) fn run(self) -> Result {
        let [left, right] = log_files::open_pair(&self.logs[0], &self.logs[1])?;
        match log::diff(left, right) {
            Ok(Some(difference)) => Ok(self.report_difference(&difference)),
            Ok(None) => {
                let json = json!({ "same": true, "height": null, "transaction": null });
                Ok(Report::new(json).line("The two logs are the same."))
            }
            Err((side, error)) => Err(files::prefix_with_path(&self.logs[side])(error.into())),
        }
    }

    fn report_difference(&self, difference: &Difference) -> Report {
        let &Difference { height, transaction, .. } = difference;
        let report =
            Report::new(json!({ "same": false, "height": height, "transaction": transaction }));
        let failure = |location: &str| {
            Some(Error::new(Code::LogsDiffer, format!("the logs first differ at {location}")))
        };
        if height == 0 {
            return report
                .line("Their balances or seeds differ.")
                .with_failure(failure("their genesis: they are different chains"));
        }
        let location = match transaction {
            Some(number) => format!("block {height}, transaction {number}"),
            None => format!("block {height}"),
        };
        let mut rows = Vec::new();
        for (side, path) in self.logs.iter().enumerate() {
            rows.push(vec![path.display().to_string(), describe_side(difference, side)]);
        }
        report.lines(tables::table(&[], rows, "")).with_failure(failure(&location))
    }
}

/// What the log at index `side` has where the two differ.
fn describe_side(difference: &Difference, side: usize) -> String {
    let Some(block) = &difference.blocks[side] else { return "has ended".into() };
    if let Some(signed) = difference.transactions()[side] {
        let sender = signed.transaction.public_key.address();
        let action = describe_action(&Names::default(), &signed.transaction.action);
        return format!("{}, from {sender}: {action}", signed.hash());
    }
    if difference.transaction.is_some() {
        return "has no such transaction".into();
    }
    let header = &block.header;
    let time = format_duration(header.time_ms);
    format!("{time} after genesis, state hash {}, hash {}", header.state_hash, block.hash)
}

//! Printing: results go to standard output, and everything else to standard error.
//!
//! A failure to write to standard error is ignored, since there is nowhere left to report it.

use std::io::{self, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use clap::error::ErrorKind as ClapErrorKind;
use rps_client::describe::{printable, printable_json};
use rps_client::{Code, Error};
use rps_contract::Amount;
use serde_json::json;

use super::report::Report;
use super::secrets::redact_keys;
use crate::Result;

/// Prints for people, or under `--json` for scripts.
#[derive(Clone, Copy)]
pub(crate) struct Output {
    /// Whether `--json` was given.
    pub(crate) json: bool,
}

impl Output {
    /// `json` is whether `--json` was given.
    pub(crate) fn new(json: bool) -> Self {
        Self { json }
    }

    /// Refuses `--csv` together with `--json`.
    pub(crate) fn check_csv(self, wants_csv: bool) -> Result<()> {
        if wants_csv && self.json {
            return Err(Error::new(Code::BadUsage, "choose one of --csv and --json"));
        }
        Ok(())
    }

    /// Prints a report now, for a command that goes on running.
    pub(crate) fn print_report(self, report: &Report) -> Result<()> {
        let mut stdout = io::stdout().lock();
        if self.json {
            let json = report.json.as_ref().map_err(Error::clone)?;
            if !json.is_null() {
                writeln!(stdout, "{}", printable_json(&json.to_string())).map_err(stdout_error)?;
            }
        } else {
            for line in &report.lines {
                writeln!(stdout, "{}", printable(line)).map_err(stdout_error)?;
            }
        }
        stdout.flush().map_err(stdout_error)?;
        for hint in &report.hints {
            self.hint(hint);
        }
        Ok(())
    }

    /// Prints part of a result exactly as given. The caller must have escaped it.
    pub(crate) fn print_raw(self, text: &str) -> Result<()> {
        let mut stdout = io::stdout().lock();
        stdout.write_all(text.as_bytes()).map_err(stdout_error)?;
        stdout.flush().map_err(stdout_error)
    }

    /// Tells people what is happening. Under `--json` it must stay out of the one document.
    pub(crate) fn narrate(self, line: &str) -> Result<()> {
        if self.json {
            note(line);
            return Ok(());
        }
        self.print_report(&Report::default().line(line))
    }

    /// Shows block characters as white on black, whatever the terminal's own colours.
    pub(crate) fn print_qr_code(self, rows: &str) {
        if self.json {
            return;
        }
        let style = AnsiColor::BrightWhite.on(AnsiColor::Black);
        for row in rows.lines() {
            // A picture only repeats what was printed as text, so losing it is no failure.
            let _ = writeln!(anstream::stdout(), "{style}{row}{style:#}");
        }
    }

    /// Prints advice on standard error, unless under `--json`.
    pub(crate) fn hint(self, hint: &str) {
        if !self.json {
            let style = AnsiColor::Cyan.on_default();
            let _ = writeln!(anstream::stderr(), "{style}{}{style:#}", printable(hint));
        }
    }

    /// Points out a tiny amount: a bare `5` is 5 base units, which is seldom what a person means.
    pub(crate) fn hint_if_base_units(self, amount: Amount) {
        let units = amount.0;
        if (1..=1_000).contains(&units) {
            self.hint(&format!(
                "A bare {units} is in base units, so {amount}. For coins, write {units}RPS."
            ));
        }
    }

    /// Prints a command's result or its failure, and returns the exit status.
    pub(crate) fn finish(self, result: Result) -> ExitCode {
        let mut report = match result {
            Ok(Report { json: Err(error), .. }) if self.json => error_report(error),
            Ok(report) => report,
            Err(error) if is_closed_pipe(&error) => return ExitCode::SUCCESS,
            Err(error) => error_report(error),
        };
        let failure = report.failure.take().map(|error| error.reworded(redact_keys));
        if let Some(error) = &failure {
            report = report.with_fields(json!({ "error": error.problem() }));
        }
        let write_error = self.print_report(&report).err().filter(|error| !is_closed_pipe(error));

        // Under `--json` the failure is in the document already.
        if !self.json
            && let Some(error) = &failure
        {
            print_error(error);
        } else if let Some(error) = &write_error {
            print_error(error);
        }
        match write_error.or(failure) {
            Some(error) => ExitCode::from(error.kind().exit_status()),
            None => ExitCode::SUCCESS,
        }
    }

    /// Prints help, or why the arguments were not understood, and returns the exit status.
    pub(crate) fn finish_unparsed(self, error: &clap::Error) -> ExitCode {
        let asked_for_help_or_version = !error.use_stderr();
        let lacks_command = error.kind() == ClapErrorKind::DisplayHelpOnMissingArgumentOrSubcommand;
        if asked_for_help_or_version || (lacks_command && !self.json) {
            // A reader may stop early, as in `rps --help | head`.
            let _ = error.print();
            return ExitCode::from(if asked_for_help_or_version { 0 } else { 2 });
        }
        let rendered = error.render().to_string();
        let message = rendered.trim_start_matches("error: ").trim_end();
        self.finish(Err(Error::new(Code::BadUsage, message)))
    }
}

fn error_report(error: Error) -> Report {
    Report::new(json!({})).with_failure(Some(error))
}

fn is_closed_pipe(error: &Error) -> bool {
    error.typed_code() == Code::ClosedPipe
}

/// The error for a failed write to standard output. A closed pipe ends the command quietly.
pub(crate) fn stdout_error(error: io::Error) -> Error {
    if error.kind() == io::ErrorKind::BrokenPipe {
        return Error::new(Code::ClosedPipe, "the reader has gone");
    }
    Error::from(error).reworded(|cause| format!("cannot write to standard output: {cause}"))
}

/// Prints a plain line on standard error, also under `--json`.
pub(crate) fn note(line: &str) {
    print_labelled(Style::new(), "", line);
}

/// Prints a warning on standard error, also under `--json`.
pub(crate) fn warn(warning: &str) {
    print_labelled(AnsiColor::Yellow.on_default().bold(), "warning: ", &redact_keys(warning));
}

fn print_error(error: &Error) {
    let label = format!("error[{}]: ", error.code());
    print_labelled(AnsiColor::Red.on_default().bold(), &label, &error.to_string());
}

fn print_labelled(style: Style, label: &str, text: &str) {
    let _ = writeln!(anstream::stderr(), "{style}{}{style:#}{}", printable(label), printable(text));
}

//! Everything that reaches the terminal: results on standard output, and the rest on standard error.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rps_client::describe::{printable, printable_json};
use rps_client::{Code, Error};
use serde::Serialize;
use serde_json::{Value, json};

use crate::Result;

const KEY_PREFIX: &str = "ed25519-priv-";

/// What a command has to show, for scripts and for people.
#[derive(Default)]
pub(crate) struct Report {
    /// Null if the command has already printed all that it has.
    json: Value,
    lines: Vec<String>,
    hints: Vec<String>,
    /// A result that is worth showing whole, and still is not a success.
    failure: Option<Error>,
}

impl Report {
    pub(crate) fn new(json: impl Serialize) -> Self {
        Self { json: serde_json::to_value(json).unwrap_or_default(), ..Self::default() }
    }

    /// Adds the fields of `more` to the JSON.
    pub(crate) fn with(mut self, more: impl Serialize) -> Self {
        if let (Value::Object(fields), Ok(Value::Object(more))) =
            (&mut self.json, serde_json::to_value(more))
        {
            fields.extend(more);
        }
        self
    }

    pub(crate) fn line(self, line: impl Into<String>) -> Self {
        self.lines([line.into()])
    }

    pub(crate) fn lines(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        self.lines.extend(lines);
        self
    }

    pub(crate) fn hints(mut self, hints: impl IntoIterator<Item = String>) -> Self {
        self.hints.extend(hints);
        self
    }

    pub(crate) fn failing(self, failure: Option<Error>) -> Self {
        Self { failure, ..self }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Output {
    pub(crate) json: bool,
}

impl Output {
    pub(crate) fn new(json: bool) -> Self {
        Self { json }
    }

    /// Prints a result now, for a command that goes on running.
    pub(crate) fn show(self, report: &Report) -> Result<()> {
        let mut out = io::stdout().lock();
        let written = match self.json {
            true if report.json.is_null() => Ok(()),
            true => writeln!(out, "{}", printable_json(&report.json.to_string())),
            false => report.lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line))),
        };
        written.and_then(|()| out.flush()).map_err(write_failure)?;
        report.hints.iter().for_each(|hint| self.hint(hint));
        Ok(())
    }

    /// Prints part of a result that is ready to be shown as it is.
    pub(crate) fn print(self, text: &str) -> Result<()> {
        let mut out = io::stdout().lock();
        out.write_all(text.as_bytes()).and_then(|()| out.flush()).map_err(write_failure)
    }

    /// Tells people what is happening. Under `--json` it must stay out of the one document.
    pub(crate) fn narrate(self, line: &str) -> Result<()> {
        if self.json {
            remark(line);
            return Ok(());
        }
        self.show(&Report::default().line(line))
    }

    /// Shows block characters as white on black, whatever the terminal's own colours.
    pub(crate) fn picture(self, rows: &str) {
        let style = AnsiColor::BrightWhite.on(AnsiColor::Black);
        for row in rows.lines().filter(|_| !self.json) {
            let _ = writeln!(anstream::stdout(), "{style}{row}{style:#}");
        }
    }

    pub(crate) fn hint(self, hint: &str) {
        if !self.json {
            let style = AnsiColor::Cyan.on_default();
            let _ = writeln!(anstream::stderr(), "{style}{}{style:#}", printable(hint));
        }
    }

    /// A bare `5` is 5 base units, which is seldom what a person means.
    pub(crate) fn mind_the_units(self, amount: rps_contract::Amount) {
        if (1..=1_000).contains(&amount.0) {
            self.hint(&format!(
                "A bare {0} is in base units, so {amount}. For coins, write {0}RPS.",
                amount.0
            ));
        }
    }

    /// Shows a command's result or its failure, and gives the exit status.
    pub(crate) fn finish(self, result: Result) -> ExitCode {
        let mut report = match result {
            Ok(report) => report,
            Err(error) if error.typed_code() == Code::ClosedPipe => return ExitCode::SUCCESS,
            Err(error) => Report::new(json!({})).failing(Some(error.reworded(without_keys))),
        };
        let mut failure = report.failure.take();
        if let Some(error) = &failure {
            report = report.with(json!({ "error": error.problem() }));
        }
        let write_error =
            self.show(&report).err().filter(|error| error.typed_code() != Code::ClosedPipe);
        // Under `--json` the failure is in the document already.
        let to_print = failure.as_ref().filter(|_| !self.json).or(write_error.as_ref());
        if let Some(error) = to_print {
            let label = format!("error[{}]: ", error.code());
            aside(AnsiColor::Red.on_default().bold(), &label, &error.to_string());
        }
        failure = write_error.or(failure);
        ExitCode::from(failure.map_or(0, |error| error.kind().exit_status()))
    }

    /// Shows help, or why the arguments were not understood.
    pub(crate) fn unparsed(self, error: &clap::Error) -> ExitCode {
        let is_help = !error.use_stderr()
            || error.kind() == clap::error::ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand;
        if is_help && !(self.json && error.use_stderr()) {
            let _ = error.print();
            return ExitCode::from(if error.use_stderr() { 2 } else { 0 });
        }
        let message = error.render().to_string();
        self.finish(Err(Error::new(
            Code::BadUsage,
            message.trim_start_matches("error: ").trim_end(),
        )))
    }
}

pub(crate) fn write_failure(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Error::new(Code::ClosedPipe, "the reader has gone"),
        _ => Error::from(error).reworded(|why| format!("cannot write to standard output: {why}")),
    }
}

/// A line for people that is no part of the result, also under `--json`.
pub(crate) fn remark(line: &str) {
    aside(Style::new(), "", line);
}

pub(crate) fn warn(warning: &str) {
    aside(AnsiColor::Yellow.on_default().bold(), "warning: ", warning);
}

fn aside(style: Style, label: &str, text: &str) {
    // With standard error closed there is nowhere left to complain.
    let _ = writeln!(anstream::stderr(), "{style}{}{style:#}{}", printable(label), printable(text));
}

/// A key that was pasted in the wrong place must not come back in the error.
fn without_keys(message: &str) -> String {
    let mut parts = message.split(KEY_PREFIX);
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| {
        let rest =
            part.trim_start_matches("0x").trim_start_matches(|c: char| c.is_ascii_hexdigit());
        if part.len() - rest.len() > 8 {
            format!("{text}{KEY_PREFIX}…{rest}")
        } else {
            format!("{text}{KEY_PREFIX}{part}")
        }
    })
}

/// A bar on standard error, which shows only on a terminal and leaves nothing behind.
pub(crate) fn progress(label: &'static str, length: Option<u64>) -> ProgressBar {
    if !io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let template = if length.is_some() {
        "{msg} {wide_bar} {percent}% {eta}"
    } else {
        "{msg} {spinner} {elapsed}"
    };
    let bar = length.map_or_else(ProgressBar::no_length, ProgressBar::new);
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    bar.with_style(style).with_message(label).with_finish(ProgressFinish::AndClear)
}

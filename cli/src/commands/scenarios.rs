//! `run`.

use std::path::{Path, PathBuf};

use clap::Args;
use rps_client::{Code, Error};
use rps_simulator::Simulator;
use rps_simulator::scenario::{self, ScenarioError};
use serde_json::json;

use crate::Result;
use crate::render::present;
use crate::session::Session;
use crate::session::log_files;
use crate::system::files;
use crate::terminal::output::Report;

#[derive(Args)]
pub(crate) struct Run {
    /// Scenario files, or - for standard input
    #[arg(required = true, value_name = "SCENARIO", value_parser = crate::args::path())]
    files: Vec<PathBuf>,
    /// Write the log of a single scenario, up to the line that fails if one does
    #[arg(long, value_name = "LOG", value_parser = crate::args::path())]
    out: Option<PathBuf>,
}

impl Run {
    pub(super) fn run(self, _: &Session) -> Result {
        if self.out.is_some() && self.files.len() > 1 {
            return Err(Error::new(
                Code::BadUsage,
                "each scenario has a ledger of its own, so --out takes only one",
            ));
        }
        let (mut results, mut lines, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        let mut last = None;
        for file in &self.files {
            let (ledger, failure) = run_one(file)?;
            if let Some(out) = &self.out {
                log_files::write(out, |writer, format| Ok(ledger.export(writer, format)?))?;
            }
            let (head, (line, message)) = (ledger.head(), failure.unzip());
            let file = file.display().to_string();
            results.push(json!({ "file": file, "passed": message.is_none(), "line": line, "message": message, "height": head.height, "head": head.hash }));
            lines.push(format!("{} {file}", if message.is_none() { "ok    " } else { "FAILED" }));
            failures.extend(message);
            last = Some(
                json!({ "height": head.height, "head": head.hash, "state_hash": head.state_hash }),
            );
        }
        let (failed, passed) = (failures.len(), self.files.len() - failures.len());
        Ok(Report::new(json!({ "passed": passed, "failed": failed, "scenarios": results }))
            .with(last.filter(|_| self.files.len() == 1))
            .lines(lines)
            .line(format!(
                "{} passed, and {failed} failed.",
                present::count(passed as u64, "scenario")
            ))
            .failing((failed > 0).then(|| Error::new(Code::ScenarioFailed, failures.join("\n")))))
    }
}

/// The ledger that a scenario leaves, and the line and message of its failure if it has one.
fn run_one(file: &Path) -> Result<(Simulator, Option<(usize, String)>)> {
    let unreadable = |why: String| -> Error {
        Error::new(Code::BadScenario, format!("{}:{why}", file.display()))
    };
    match scenario::run(files::read(file, scenario::MAX_BYTES)?) {
        Ok(ledger) => Ok((ledger, None)),
        Err(ScenarioError::Failed { line, expected, happened, ledger, .. }) => Ok((
            *ledger,
            Some((line, format!("{}:{line}: expected {expected}, but {happened}", file.display()))),
        )),
        Err(ScenarioError::Unreadable { line, message, .. }) => {
            Err(unreadable(format!("{line}: {message}")))
        }
        Err(other) => Err(unreadable(format!(" {other}"))),
    }
}

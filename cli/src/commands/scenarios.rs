//! `run`: scenario files, each on a fresh ledger in memory.

use std::path::{Path, PathBuf};

use clap::Args;
use rps_client::{Code, Error};
use rps_simulator::scenario::{self, ScenarioError};
use rps_simulator::{Head, Simulator};
use serde_json::{Value, json};

use crate::Result;
use crate::render::counts::count;
use crate::session::{Session, log_files};
use crate::system::files;
use crate::terminal::report::Report;

#[derive(Args)]
pub(crate) struct RunArgs {
    /// Scenario files, or - for standard input
    #[arg(required = true, value_name = "SCENARIO", value_parser = crate::args::path())]
    files: Vec<PathBuf>,
    /// Write the log of a single scenario, up to the line that fails if one does
    #[arg(long, value_name = "LOG", value_parser = crate::args::path())]
    out: Option<PathBuf>,
}

impl RunArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        if self.out.is_some() && self.files.len() > 1 {
            let message = "each scenario has a ledger of its own, so --out takes only one";
            return Err(Error::new(Code::BadUsage, message));
        }
        let mut results = Vec::new();
        for path in &self.files {
            let (ledger, failure) = run_scenario(path)?;
            if let Some(log_path) = &self.out {
                let chain_id = ledger.head().chain_id;
                log_files::write(session, log_path, chain_id, |file, format| {
                    Ok(ledger.export(file, format)?)
                })?;
            }
            let file = path.display().to_string();
            results.push(ScenarioResult { file, head: ledger.head(), failure });
        }
        Ok(report(&results))
    }
}

/// The first line of a scenario whose expectation was not met.
struct FailedLine {
    number: usize,
    message: String,
}

struct ScenarioResult {
    file: String,
    head: Head,
    failure: Option<FailedLine>,
}

impl ScenarioResult {
    fn failure_message(&self) -> Option<&str> {
        self.failure.as_ref().map(|line| line.message.as_str())
    }

    fn to_json(&self) -> Value {
        json!({
            "file": self.file,
            "passed": self.failure.is_none(),
            "line": self.failure.as_ref().map(|line| line.number),
            "message": self.failure_message(),
            "height": self.head.height,
            "head": self.head.hash,
        })
    }

    fn to_line(&self) -> String {
        let status = if self.failure.is_none() { "ok" } else { "FAILED" };
        format!("{status:6} {}", self.file)
    }
}

/// The ledger that a scenario leaves, and any line that failed. An unreadable one is an error.
fn run_scenario(path: &Path) -> Result<(Simulator, Option<FailedLine>)> {
    let file = path.display();
    match scenario::run(files::read(path, scenario::MAX_BYTES)?) {
        Ok(ledger) => Ok((ledger, None)),
        Err(ScenarioError::Failed { line, expected, happened, ledger, .. }) => {
            let message = format!("{file}:{line}: expected {expected}, but {happened}");
            Ok((*ledger, Some(FailedLine { number: line, message })))
        }
        Err(ScenarioError::Unreadable { line, message, .. }) => {
            Err(Error::new(Code::BadScenario, format!("{file}:{line}: {message}")))
        }
        Err(other) => Err(Error::new(Code::BadScenario, format!("{file}: {other}"))),
    }
}

fn report(results: &[ScenarioResult]) -> Report {
    let failures: Vec<&str> = results.iter().filter_map(ScenarioResult::failure_message).collect();
    let failed = failures.len();
    let passed = results.len() - failed;
    let scenarios: Vec<Value> = results.iter().map(ScenarioResult::to_json).collect();
    let mut report =
        Report::new(json!({ "passed": passed, "failed": failed, "scenarios": scenarios }))
            .lines(results.iter().map(ScenarioResult::to_line))
            .line(format!("{} passed, and {failed} failed.", count(passed as u64, "scenario")));
    if let [ScenarioResult { head, .. }] = results {
        let json =
            json!({ "height": head.height, "head": head.hash, "state_hash": head.state_hash });
        report = report.with_fields(json);
    }
    if failed > 0 {
        report = report.with_failure(Some(Error::new(Code::ScenarioFailed, failures.join("\n"))));
    }
    report
}

//! `check`, and how it and `fuzz` report on our own contract.

use std::path::{Path, PathBuf};

use clap::Args;
use rps_client::{Code, Error};
use rps_contract::Outcome;
use rps_simulator::proof::{self, CheckOptions, Counterexample};
use serde_json::json;

use crate::Result;
use crate::session::Session;
use crate::system::files;
use crate::terminal::output::{self, Report};

/// The failure alone goes to standard output, so that it can be piped into `rps run -`.
pub(super) fn of_failure(
    json: impl serde::Serialize,
    found: &Counterexample,
    note: &str,
    out: Option<&Path>,
) -> Result {
    if let Some(path) = out {
        files::write(path, |out| Ok(out.write_all(found.scenario.as_bytes())?))?;
    }
    let why = format!(
        "{} does not hold{note}; `rps run` reproduces it from the scenario above",
        found.property
    );
    Ok(Report::new(json)
        .line(found.scenario.trim_end())
        .failing(Some(Error::new(Code::PropertyBroken, why))))
}

pub(super) fn held() -> impl Iterator<Item = String> {
    proof::properties().into_iter().map(|name| format!("  {}", name.replace('_', " ")))
}

#[derive(Args)]
pub(crate) struct Check {
    /// The longest match, 1 to 5; each round more takes several times as long
    #[arg(long, value_name = "N", default_value = "3", value_parser = clap::value_parser!(u32).range(1..=5))]
    rounds: u32,
    /// Also write a failure's scenario to this file
    #[arg(long, value_name = "SCENARIO", value_parser = crate::args::path())]
    out: Option<PathBuf>,
}

impl Check {
    pub(super) fn run(self, _: &Session) -> Result {
        let mut options = CheckOptions::default();
        options.rounds = self.rounds;
        let spinner = output::progress("searching", None);
        spinner.enable_steady_tick(std::time::Duration::from_millis(100));
        let report = proof::check(&options);
        drop(spinner);
        if let Some(found) = &report.counterexample {
            return of_failure(&report, found, "", self.out.as_deref());
        }
        let missed = Outcome::ALL.into_iter().find(|outcome| !report.outcomes.contains(outcome));
        let reached: Vec<String> = report.outcomes.iter().map(Outcome::to_string).collect();
        Ok(Report::new(&report)
            .with(json!({ "properties": proof::properties() }))
            .line(format!("Searched all {} states within these bounds:", report.states))
            .lines(report.bounds.iter().map(|bound| format!("  {bound}")))
            .line("\nNo game is ever deadlocked, and at every step:")
            .lines(held())
            .line(format!("\nOutcomes reached: {}.", reached.join(", ")))
            .failing(missed.map(|outcome| {
                Error::new(Code::PropertyBroken, format!("no game can end as {outcome}"))
            })))
    }
}

//! `check`: a search of every state of a bounded game.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use rps_client::{Code, Error};
use rps_contract::Outcome;
use rps_simulator::proof::{self, CheckOptions};
use serde_json::json;

use crate::Result;
use crate::render::properties::{property_lines, report_counterexample};
use crate::session::Session;
use crate::terminal::progress::progress_bar;
use crate::terminal::report::Report;

#[derive(Args)]
pub(crate) struct CheckArgs {
    /// The longest match to check, 1 to 5 rounds. Each extra round takes several times as long
    #[arg(long, value_name = "N", default_value = "3", value_parser = clap::value_parser!(u32).range(1..=5))]
    rounds: u32,
    /// Also write a failure's scenario to this file
    #[arg(long, value_name = "SCENARIO", value_parser = crate::args::path())]
    out: Option<PathBuf>,
}

impl CheckArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        let spinner = progress_bar("searching", None);
        spinner.enable_steady_tick(Duration::from_millis(100));
        let search = proof::check(&CheckOptions { rounds: self.rounds });
        drop(spinner);
        if let Some(counterexample) = &search.counterexample {
            return Ok(report_counterexample(
                session,
                &search,
                counterexample,
                "",
                self.out.as_deref(),
            ));
        }

        let reached: Vec<String> = search.outcomes.iter().map(Outcome::to_string).collect();
        let unreached = Outcome::ALL.into_iter().find(|outcome| !search.outcomes.contains(outcome));
        let failure = unreached.map(|outcome| {
            Error::new(Code::PropertyBroken, format!("no game can end as {outcome}"))
        });
        Ok(Report::new(&search)
            .with_fields(json!({ "properties": proof::properties() }))
            .line(format!("Searched all {} states within these bounds:", search.states))
            .lines(search.bounds.iter().map(|bound| format!("  {bound}")))
            .line("\nNo game is ever deadlocked, and at every step:")
            .lines(property_lines())
            .line(format!("\nOutcomes reached: {}.", reached.join(", ")))
            .with_failure(failure))
    }
}

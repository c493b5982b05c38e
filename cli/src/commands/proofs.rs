//! `fuzz` and `check`.

use std::path::PathBuf;

use clap::Args;
use rps_contract::Outcome;
use rps_node::Problem;
use rps_simulator::proof::{self, CheckOptions, Counterexample, FuzzOptions};
use rps_simulator::values;
use serde_json::json;

use crate::output::{self, Report};
use crate::session::Session;
use crate::{Result, files, present};

#[derive(Args)]
struct Evidence {
    /// Also write a failure's scenario to this file
    #[arg(long, value_name = "SCENARIO")]
    out: Option<PathBuf>,
}

impl Evidence {
    /// The failure alone goes to standard output, so that it can be piped into `rps run -`.
    fn of_failure(
        &self,
        json: impl serde::Serialize,
        found: &Counterexample,
        note: &str,
    ) -> Result {
        if let Some(path) = &self.out {
            files::write(path, |out| Ok(out.write_all(found.scenario.as_bytes())?))?;
        }
        let why = format!(
            "{} does not hold{note}; `rps run` reproduces it from the scenario above",
            found.property
        );
        Ok(Report::new(json)
            .line(found.scenario.trim_end())
            .failing(Some(Problem::new("property_broken", why))))
    }
}

fn held() -> impl Iterator<Item = String> {
    proof::properties().into_iter().map(|name| format!("  {}", name.replace('_', " ")))
}

#[derive(Args)]
pub(crate) struct Fuzz {
    /// How many cases, each of up to 400 steps
    #[arg(long, value_name = "N", default_value = "500", value_parser = values::number::<u32>)]
    cases: u32,
    /// Repeat an earlier run [default: a new one]
    #[arg(long, value_name = "N", value_parser = values::number::<u64>)]
    seed: Option<u64>,
    #[command(flatten)]
    evidence: Evidence,
}

impl Fuzz {
    pub(super) fn run(self, _: &Session) -> Result {
        // 32 bits, so that JSON readers keep it exact.
        let seed = self.seed.unwrap_or(u32::from_le_bytes(crate::random_bytes()?).into());
        let bar = output::progress("fuzzing", Some(self.cases.into()));
        let report =
            proof::fuzz(&FuzzOptions::new(self.cases, seed).with_progress(move || bar.inc(1)));
        if let Some(found) = &report.counterexample {
            return self.evidence.of_failure(&report, found, &format!(" with seed {seed}"));
        }
        let outcomes = report
            .outcomes
            .iter()
            .map(|(outcome, count)| vec![outcome.to_string(), count.to_string()]);
        let refusals =
            report.refusals.iter().map(|(code, count)| vec![(*code).into(), count.to_string()]);
        let (cases, steps) =
            (present::count(report.cases.into(), "case"), present::count(report.steps, "step"));
        Ok(Report::new(&report)
            .line(format!("Ran {cases} and {steps} from seed {seed}. At every step:"))
            .lines(held())
            .line("")
            .lines(present::table(&["Outcome", "Games"], outcomes, ""))
            .line("")
            .lines(present::table(&["Refusal", "Times"], refusals, "")))
    }
}

#[derive(Args)]
pub(crate) struct Check {
    /// The longest match, 1 to 5; each round more takes several times as long
    #[arg(long, value_name = "N", default_value = "3", value_parser = clap::value_parser!(u32).range(1..=5))]
    rounds: u32,
    #[command(flatten)]
    evidence: Evidence,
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
            return self.evidence.of_failure(&report, found, "");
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
                Problem::new("property_broken", format!("no game can end as {outcome}"))
            })))
    }
}

//! `fuzz`: our own contract, or anyone's.

mod process_target;
mod search;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use rps_client::{Code, Error};
use rps_simulator::proof::{self, FuzzOptions};
use rps_simulator::values;

use super::proofs::{held, of_failure};
use crate::Result;
use crate::render::present;
use crate::session::Session;
use crate::system::random::random_bytes;
use crate::system::{files, signals};
use crate::terminal::output::{self, Report};
use process_target::Pipe;

const DEFAULT_CASES: u32 = 500;
/// A trace takes about 100 kB.
const MAX_TRACES: u32 = 10_000;

#[derive(Args)]
pub(crate) struct Fuzz {
    /// How many cases [default: 500; with a PROGRAM, its whole plan and then 500]
    #[arg(long, value_name = "N", value_parser = values::number::<u32>)]
    cases: Option<u32>,
    /// Repeat an earlier run [default: a new one]
    #[arg(long, value_name = "N", value_parser = values::number::<u64>)]
    seed: Option<u64>,
    /// Write a failure's scenario to this file; with a PROGRAM, each finding into this folder
    #[arg(long, value_name = "PATH", value_parser = crate::args::path())]
    out: Option<PathBuf>,
    /// Write each case into this folder, as NAME.rps and NAME.json, to test a port of the rules
    #[arg(long, value_name = "DIR", conflicts_with = "program", value_parser = crate::args::path())]
    traces: Option<PathBuf>,
    /// Keep to what the Aptos Move game has: six actions, one round, no rooms or bonds
    #[arg(long, conflicts_with = "program")]
    move_game: bool,
    /// Do not search: run these saved findings, or folders of them, against PROGRAM again
    #[arg(long, value_name = "PATH", num_args = 1.., requires = "program", conflicts_with_all = ["cases", "seed", "out"], value_parser = crate::args::path())]
    replay: Vec<PathBuf>,
    /// How long PROGRAM may take over one reply
    #[arg(long, value_name = "DURATION", default_value = "15s", value_parser = values::duration_ms, requires = "program")]
    reply_timeout: u64,
    /// An adapter for a contract of your own; without it, the contract of rps is fuzzed
    #[arg(last = true, value_name = "PROGRAM")]
    program: Vec<String>,
}

impl Fuzz {
    pub(super) fn run(self, _: &Session) -> Result {
        // 32 bits, so that JSON readers keep it exact.
        let seed = self.seed.unwrap_or(u32::from_le_bytes(random_bytes()?).into());
        let Some((name, arguments)) = self.program.split_first() else { return self.ours(seed) };
        let saved = search::read_cases(&self.replay)?;
        signals::listen()?;
        let pipe = Pipe::start(name, arguments, Duration::from_millis(self.reply_timeout))?;
        if saved.is_empty() {
            search::search(pipe, seed, self.cases, self.out.as_deref())
        } else {
            search::replay(pipe, saved)
        }
    }

    fn ours(&self, seed: u64) -> Result {
        let cases = self.cases.unwrap_or(DEFAULT_CASES);
        if self.traces.is_some() && cases > MAX_TRACES {
            return Err(Error::new(
                Code::BadUsage,
                "--traces writes at most 10,000 cases: for more, run again with another --seed",
            ));
        }
        let options = FuzzOptions::new(cases, seed);
        let options = if self.move_game { options.within_move_game() } else { options };
        let bar = output::progress("fuzzing", Some(cases.into()));
        let report = proof::fuzz(&options.clone().with_progress(move || bar.inc(1)));
        if let Some(found) = &report.counterexample {
            return of_failure(&report, found, &format!(" with seed {seed}"), self.out.as_deref());
        }
        let traced =
            self.traces.as_deref().map(|folder| self.write_traces(folder, &options, seed, cases));
        let outcomes = report
            .outcomes
            .iter()
            .map(|(outcome, count)| vec![outcome.to_string(), count.to_string()]);
        let refusals =
            report.refusals.iter().map(|(code, count)| vec![(*code).into(), count.to_string()]);
        let (cases, steps) =
            (present::count(cases.into(), "case"), present::count(report.steps, "step"));
        Ok(Report::new(&report)
            .line(format!("Ran {cases} and {steps} from seed {seed}. At every step:"))
            .lines(held())
            .line("")
            .lines(present::table(&["Outcome", "Games"], outcomes, ""))
            .line("")
            .lines(present::table(&["Refusal", "Times"], refusals, ""))
            .lines(traced.transpose()?))
    }

    fn write_traces(
        &self,
        folder: &Path,
        options: &FuzzOptions,
        seed: u64,
        cases: u32,
    ) -> Result<String> {
        files::make_folder(folder)?;
        let kind = if self.move_game { "move" } else { "seed" };
        let bar = output::progress("writing", Some(cases.into()));
        for (number, trace) in (1..).zip(bar.wrap_iter(proof::traces(options))) {
            for (extension, text) in [("rps", trace.scenario), ("json", trace.json)] {
                let path = folder.join(format!("{kind}{seed}-{number:04}.{extension}"));
                if !files::keep(&path, &text)? {
                    let why = format!(
                        "{} holds something else, and is never overwritten: choose another folder",
                        path.display()
                    );
                    return Err(Error::new(Code::BadPath, why));
                }
            }
        }
        Ok(format!(
            "\nWrote {} to {}, each as NAME.rps and NAME.json.",
            present::count(cases.into(), "trace"),
            folder.display()
        ))
    }
}

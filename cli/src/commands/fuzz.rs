//! `fuzz`: searching our own contract, or anyone's, for faults.
//!
//! This file has the options, and fuzzes the contract of rps. Someone else's contract is given a
//! `job`, whose outcome `search` or `replay` reports, and `findings` has the files. A program is
//! reached through `process_target`. For Solidity, `adapter_file` finds the adapter, `drafts`
//! writes or checks one, and `solidity_contract` runs the job on it.

mod adapter_file;
mod drafts;
mod findings;
mod job;
mod process_target;
mod replay;
mod search;
mod solidity_contract;

use std::path::{Path, PathBuf};
use std::slice;
use std::time::Duration;

use clap::Args;
use rps_client::{Code, Error, random_bytes};
use rps_simulator::proof::{self, FuzzOptions};
use rps_simulator::values;

use crate::Result;
use crate::render::properties::{property_lines, report_counterexample};
use crate::render::{counts, tables};
use crate::session::Session;
use crate::system::{files, signals};
use crate::terminal::progress::progress_bar;
use crate::terminal::report::Report;
use job::Job;
use process_target::ProcessTarget;

const DEFAULT_CASES: u32 = 500;
/// A trace takes about 100 kB.
const MAX_TRACES: u32 = 10_000;

#[derive(Args)]
pub(crate) struct FuzzArgs {
    /// Your Solidity contract or its adapter: FILE.sol, FILE.sol:NAME, or a compiled .json artifact
    #[arg(value_name = "CONTRACT", conflicts_with_all = ["program", "traces", "move_game"], value_parser = crate::args::path())]
    contract: Option<PathBuf>,
    /// How many cases to play [default: 500 random ones, after the planned ones for your own
    /// contract]
    #[arg(long, value_name = "N", value_parser = case_count)]
    cases: Option<u32>,
    /// The random seed, to repeat an earlier run [default: a new one]
    #[arg(long, value_name = "N", value_parser = values::number::<u64>)]
    seed: Option<u64>,
    /// Where to save what fails: a folder for your own contract's findings, or else a scenario file
    #[arg(long, value_name = "PATH", value_parser = crate::args::path())]
    out: Option<PathBuf>,
    /// Write each case into this folder, as NAME.rps and NAME.json, to test a port of the rules
    #[arg(long, value_name = "DIR", conflicts_with = "program", value_parser = crate::args::path())]
    traces: Option<PathBuf>,
    /// Use only what the Aptos Move game has: six actions, one round, and no rooms or bonds
    #[arg(long, conflicts_with = "program")]
    move_game: bool,
    /// Run these saved findings, or folders of them, instead of searching
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with_all = ["cases", "seed", "out", "traces", "move_game"], value_parser = crate::args::path())]
    replay: Vec<PathBuf>,
    /// How long PROGRAM may take over one reply
    #[arg(long, value_name = "DURATION", default_value = "15s", value_parser = values::duration_ms, requires = "program")]
    reply_timeout: u64,
    /// An adapter program, for a contract in another language. Without CONTRACT or PROGRAM, rps
    /// fuzzes its own contract
    #[arg(last = true, value_name = "PROGRAM")]
    program: Vec<String>,
}

/// With no case, every property would seem to hold.
fn case_count(text: &str) -> std::result::Result<u32, Box<dyn std::error::Error + Send + Sync>> {
    match values::number(text)? {
        0 => Err("a search needs at least one case".into()),
        cases => Ok(cases),
    }
}

impl FuzzArgs {
    pub(super) fn run(mut self, session: &Session) -> Result {
        // 32 bits, so that JSON readers keep it exact.
        let random_seed = u32::from_le_bytes(random_bytes()?);
        let seed = self.seed.unwrap_or(random_seed.into());
        // `--replay` takes every path after it, so the last of them may be the contract.
        if self.contract.is_none() && self.program.is_empty() && !self.replay.is_empty() {
            self.contract = Some(self.take_contract_from_replay()?);
        }
        let job = || Job::new(seed, self.cases, self.out.clone(), &self.replay);
        match (&self.contract, self.program.split_first()) {
            (Some(contract), _) => solidity_contract::run(contract, &job()?),
            (None, Some((program, arguments))) => self.fuzz_program(program, arguments, &job()?),
            (None, None) => self.fuzz_own_contract(session, seed),
        }
    }

    fn take_contract_from_replay(&mut self) -> Result<PathBuf> {
        let has_other_paths = self.replay.len() > 1;
        let is_contract = |path: &mut PathBuf| {
            has_other_paths
                && !path.is_dir()
                && findings::read_cases(slice::from_ref(path)).is_err()
        };
        self.replay.pop_if(is_contract).ok_or_else(|| {
            let message = "--replay needs a contract to play on: `rps fuzz Game.sol --replay DIR`, or `rps fuzz --replay DIR -- PROGRAM`";
            Error::new(Code::BadUsage, message)
        })
    }

    fn fuzz_program(&self, program: &str, arguments: &[String], job: &Job) -> Result {
        signals::stop_gracefully()?;
        let reply_timeout = Duration::from_millis(self.reply_timeout);
        let target = ProcessTarget::start(program, arguments, reply_timeout)?;
        let outcome = target.run(|target| job.play(target))?;
        // A program's arguments may hold a secret.
        Ok(job.report(&outcome, "-- PROGRAM"))
    }

    fn fuzz_own_contract(&self, session: &Session, seed: u64) -> Result {
        let cases = self.cases.unwrap_or(DEFAULT_CASES);
        if self.traces.is_some() && cases > MAX_TRACES {
            return Err(Error::new(
                Code::BadUsage,
                "--traces writes at most 10,000 cases: for more, run again with another --seed",
            ));
        }
        let mut options = FuzzOptions::new(cases, seed);
        if self.move_game {
            options = options.within_move_game();
        }
        let progress = progress_bar("fuzzing", Some(cases.into()));
        let fuzzed = proof::fuzz(&options.clone().with_progress(move || progress.inc(1)));
        if let Some(counterexample) = &fuzzed.counterexample {
            let note = format!(" with seed {seed}");
            return Ok(report_counterexample(
                session,
                &fuzzed,
                counterexample,
                &note,
                self.out.as_deref(),
            ));
        }

        let summary = format!(
            "Ran {} and {} from seed {seed}. At every step:",
            counts::count(cases.into(), "case"),
            counts::count(fuzzed.steps, "step")
        );
        let outcome_rows = fuzzed
            .outcomes
            .iter()
            .map(|(outcome, count)| vec![outcome.to_string(), count.to_string()]);
        let refusal_rows =
            fuzzed.refusals.iter().map(|(code, count)| vec![(*code).into(), count.to_string()]);
        let report = Report::new(&fuzzed)
            .line(summary)
            .lines(property_lines())
            .line("")
            .lines(tables::table(&["Outcome", "Games"], outcome_rows, ""))
            .line("")
            .lines(tables::table(&["Refusal", "Times"], refusal_rows, ""));

        let Some(folder) = &self.traces else { return Ok(report) };
        self.write_traces(folder, &options, seed, cases)?;
        Ok(report.line(format!(
            "\nWrote {} to {}, each as NAME.rps and NAME.json.",
            counts::count(cases.into(), "trace"),
            folder.display()
        )))
    }

    fn write_traces(
        &self,
        folder: &Path,
        options: &FuzzOptions,
        seed: u64,
        cases: u32,
    ) -> Result<()> {
        files::make_folder(folder)?;
        let prefix = if self.move_game { "move" } else { "seed" };
        let progress = progress_bar("writing", Some(cases.into()));
        for (number, trace) in (1..).zip(progress.wrap_iter(proof::traces(options))) {
            let name = format!("{prefix}{seed}-{number:04}");
            write_trace_file(&folder.join(format!("{name}.rps")), &trace.scenario)?;
            write_trace_file(&folder.join(format!("{name}.json")), &trace.json)?;
        }
        Ok(())
    }
}

/// Fails if the file exists with other content.
fn write_trace_file(path: &Path, text: &str) -> Result<()> {
    let holds_text = files::write_if_absent(path, text)?;
    if !holds_text {
        let message = format!(
            "{} holds something else, and is never overwritten: choose another folder",
            path.display()
        );
        return Err(Error::new(Code::BadPath, message));
    }
    Ok(())
}

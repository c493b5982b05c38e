//! What is to be done with someone else's contract: a search, or a replay.

use std::path::PathBuf;

use rps_simulator::target::{self, Replayed, SavedCase, SearchReport, Target, TargetError};

use super::{findings, replay, search};
use crate::Result;
use crate::system::files;
use crate::terminal::report::Report;

pub(super) struct Job {
    seed: u64,
    cases: Option<u32>,
    /// The folder in which to save each finding.
    pub(super) out: Option<PathBuf>,
    /// The files to replay, and the case in each. With none, the job is a search.
    saved_paths: Vec<PathBuf>,
    saved_cases: Vec<SavedCase>,
}

pub(super) enum Outcome {
    Searched(SearchReport),
    Replayed(Vec<Replayed>),
}

impl Job {
    /// Reads the files to replay, so that a bad one is reported before anything is built or started.
    pub(super) fn new(
        seed: u64,
        cases: Option<u32>,
        out: Option<PathBuf>,
        replay: &[PathBuf],
    ) -> Result<Self> {
        let saved_paths = findings::list_files(replay)?;
        let saved_cases = findings::read_cases(&saved_paths)?;
        if let Some(folder) = &out {
            files::make_folder(folder)?;
        }
        Ok(Self { seed, cases, out, saved_paths, saved_cases })
    }

    pub(super) fn play(
        &self,
        target: &mut dyn Target,
    ) -> std::result::Result<Outcome, TargetError> {
        if self.saved_cases.is_empty() {
            target::search(target, &search::options_with_progress(self.seed, self.cases))
                .map(Outcome::Searched)
        } else {
            target::replay(target, &self.saved_cases).map(Outcome::Replayed)
        }
    }

    /// The report, after any findings have been saved. `target` is how a command names the target.
    pub(super) fn report(&self, outcome: &Outcome, target: &str) -> Report {
        match outcome {
            Outcome::Searched(searched) => search::report(searched, self.out.as_deref(), target),
            Outcome::Replayed(results) => {
                replay::report(&self.saved_paths, &self.saved_cases, results)
            }
        }
    }
}

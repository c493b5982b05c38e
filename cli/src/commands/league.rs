//! `league`: every pair of some bots, on a simulated ledger, or the standings in such a league's
//! log.
//!
//! `play` runs a league, in three steps:
//!
//! 1. `roster` finds each `player`, on the command line or in a class's `folder`. `source_file`
//!    says what a file is, and `sources` which helpers it uses.
//! 2. `entrants` works out how each is started, and `isolation` what it may read.
//! 3. `matches` plays them. Each program is a `running_bot`, which is held to its `limits`, and is
//!    given up on if it `hangs`.
//!
//! `reports` then writes each author's feedback.

mod entrants;
mod folder;
mod hangs;
mod isolation;
mod limits;
mod matches;
mod play;
mod player;
mod reports;
mod roster;
mod running_bot;
mod source_file;
mod sources;

use std::path::{Path, PathBuf};

use clap::Args;
use rps_client::{Code, Error};
use rps_simulator::league::Standings;
use rps_simulator::log::Replay;

use crate::Result;
use crate::render::league::{self, LeagueResults};
use crate::render::plot::PlotFile;
use crate::session::{Session, log_files};
use crate::system::files;
use play::MatchArgs;
use reports::ReportFiles;

#[derive(Args)]
pub(crate) struct LeagueArgs {
    /// Print the standings as CSV
    #[arg(long)]
    csv: bool,
    /// Draw each pair's result into this SVG file
    #[arg(long, value_name = "SVG", value_parser = crate::args::path())]
    plot: Option<PathBuf>,
    /// Write a page of feedback for each bot's author into this folder
    #[arg(long, value_name = "DIR", value_parser = crate::args::path())]
    reports: Option<PathBuf>,
    #[command(flatten)]
    play: MatchArgs,
}

impl LeagueArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        let log = session.options.log.as_deref();
        session.output.check_csv(self.csv)?;
        if log.is_some() && self.play != MatchArgs::default() {
            let message = "--log reads a league that has been played, so it takes no players and \
                           no options for play: to write a log, use --out";
            return Err(Error::new(Code::BadUsage, message));
        }
        let plot_file = match &self.plot {
            Some(path) => Some(PlotFile::check(session, path, log.or(self.play.out.as_deref()))?),
            None => None,
        };
        let check_reports = |names: &[String]| {
            let folder = self.reports.as_deref();
            folder.map(|folder| ReportFiles::check(session, folder, names)).transpose()
        };

        let report_files;
        let results;
        if let Some(log) = log {
            results = read_log(session, log).map_err(files::prefix_with_path(log))?;
            report_files = check_reports(&results.standings.names)?;
        } else {
            let field = self.play.prepare(session)?;
            if let Some(folder) = &self.reports {
                field.check_is_outside(folder)?;
            }
            report_files = check_reports(&field.names())?;
            results = self.play.play(session, field, report_files.is_some())?;
        }

        // The standings are shown even if a file cannot be written, since play may have taken long.
        let mut report = results.report(session.output, self.csv)?;
        let plotted = plot_file.map(|file| file.write(&results.plot()?)).transpose();
        let reported = report_files.map(|files| files.write(&results)).transpose();
        if let Ok(Some(line)) = &reported {
            report = report.hint(line);
        }
        let failure = plotted.err().or(reported.err());
        Ok(report.hints(self.play.out.as_deref().map(league::log_hint)).with_failure(failure))
    }
}

/// Verifies a log, and rates its players.
fn read_log(session: &Session, path: &Path) -> Result<LeagueResults> {
    let mut replay = Replay::new(log_files::open(path)?, session.replay_options())?;
    let mut transactions = 0;
    while let Some(sealed) = replay.next_block()? {
        transactions += sealed.block.transactions.len() as u64;
    }
    let standings = Standings::of(replay.genesis(), replay.state()).map_err(|error| {
        Error::new(Code::NotALeague, format!("{error}: give one that `rps league --out` wrote"))
    })?;
    Ok(LeagueResults { head: replay.head(), transactions, standings, play: None })
}

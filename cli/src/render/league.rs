//! A league's results.
//!
//! `text` has them in words, `json` for scripts and spreadsheets, and `feedback` for one bot's
//! author. The first and the last describe `forfeits` alike.

mod feedback;
mod forfeits;
mod json;
mod text;

use std::path::{Path, PathBuf};

use rps_simulator::Head;
use rps_simulator::league::{PlayerRating, Standings};

use crate::Result;
use crate::bots::record::BotRecord;
use crate::render::plot;
use crate::session::suggestions::quote_argument;
use crate::terminal::output::{self, Output};
use crate::terminal::report::Report;

/// A league that has been played, or read from its log.
pub(crate) struct LeagueResults {
    /// The ledger's last block.
    pub(crate) head: Head,
    pub(crate) transactions: u64,
    pub(crate) standings: Standings,
    /// `None` if it was read from a log.
    pub(crate) play: Option<PlayDetails>,
}

/// What no log holds.
pub(crate) struct PlayDetails {
    pub(crate) seed: u64,
    /// In the order of the league's names.
    pub(crate) bots: Vec<BotDetails>,
    pub(crate) helpers: Vec<PathBuf>,
    pub(crate) not_entered: Vec<NotEntered>,
}

/// What no log holds of one bot. The default is a built-in strategy's.
#[derive(Default)]
pub(crate) struct BotDetails {
    pub(crate) is_program: bool,
    pub(crate) is_confined: bool,
    pub(crate) warnings: Vec<String>,
    /// Empty unless reports are wanted.
    pub(crate) sources: Vec<SourceHash>,
    pub(crate) record: BotRecord,
}

/// One of a bot's files, as it was before play.
pub(crate) struct SourceHash {
    pub(crate) path: PathBuf,
    /// In hexadecimal.
    pub(crate) sha256: String,
}

/// Something among the players that cannot play.
pub(crate) struct NotEntered {
    pub(crate) path: PathBuf,
    /// Why not, and what to do about it.
    pub(crate) reason: String,
}

impl LeagueResults {
    /// The results in the one form that is wanted, since each grows with the square of the number
    /// of players. CSV is printed at once, and its report has only what goes to standard error.
    pub(crate) fn report(&self, output: Output, is_csv: bool) -> Result {
        if output.json {
            return Ok(Report::new(self.json()));
        }
        if !is_csv {
            return Ok(Report::default().lines(self.text()).hints(self.sandbox_hint()));
        }
        output.print_raw(&self.csv()?)?;
        // The table has no place for these, and the league cannot be checked or repeated without.
        output::note(&self.identity());
        Ok(Report::default().hints(self.forfeits_hint()).hints(self.sandbox_hint()))
    }

    /// The cross-table as an SVG.
    pub(crate) fn plot(&self) -> Result<String> {
        let mut rows = Vec::new();
        for rated in &self.standings.ratings {
            rows.push((self.standings.name(rated), self.margins(rated).collect()));
        }
        plot::cross_table(&rows)
    }

    /// A player's margin against each player, itself included, in the order of the standings.
    fn margins(&self, rated: &PlayerRating) -> impl Iterator<Item = f64> {
        self.standings.ratings.iter().map(|other| rated.against[other.player].margin())
    }

    /// The head, and the seed if it is known.
    fn identity(&self) -> String {
        match &self.play {
            Some(play) => format!("Head {}\nSeed {}", self.head.hash, play.seed),
            None => format!("Head {}", self.head.hash),
        }
    }
}

/// What can be done with the log at `path`.
pub(crate) fn log_hint(path: &Path) -> String {
    let log = path.display().to_string();
    let log = quote_argument(&log);
    format!(
        "\nAnyone can check it with `rps league --log {log}`, and watch it with `rps ui --log {log}`."
    )
}

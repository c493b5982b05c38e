//! `league`: every pair of some bots, on a simulated ledger.
//!
//! This file checks the options and runs the league. `entrant` reads the players from the command
//! line, `matches` plays one match, and `limits` holds a program to its limits in each move.

mod entrant;
mod limits;
mod matches;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::thread;

use clap::Args;
use parking_lot::Mutex;
use rps_client::{Code, Error};
use rps_contract::{Amount, Terms};
use rps_simulator::league::{League, ScheduledMatch};
use rps_simulator::log::{Format, LogWriter};
use rps_simulator::{Block, values};

use crate::Result;
use crate::bots::forfeit::BotForfeit;
use crate::render::league::LeagueResults;
use crate::render::plot::PlotFile;
use crate::session::Session;
use crate::session::log_files;
use crate::system::{process, signals};
use crate::terminal::progress::progress_bar;
use entrant::LeagueEntrant;
use limits::TimeLimits;
use matches::MatchRunner;

const MAX_PLAYERS: usize = 500;
const MAX_MATCHES: u64 = 1_000_000;
const MAX_THREADS: usize = 256;

#[derive(Args)]
pub(crate) struct LeagueArgs {
    /// A strategy's name, a file, or NAME=COMMAND. Programs are not sandboxed
    #[arg(value_name = "PLAYER")]
    players: Vec<String>,
    /// The most rounds in a match, 1 to 1000; it ends once it is decided
    #[arg(long, value_name = "N", default_value = "1000", value_parser = values::number::<u32>)]
    rounds: u32,
    /// 3, or 5 with Spock and lizard
    #[arg(long, value_name = "N", default_value = "3", value_parser = values::number::<u32>)]
    gestures: u32,
    /// How many matches each pair plays
    #[arg(long, value_name = "N", default_value = "1", value_parser = values::number::<u32>)]
    repeat: u32,
    /// With deterministic bots, the same seed gives the same bytes
    #[arg(long, value_name = "N", default_value = "0", value_parser = values::number::<u64>)]
    seed: u64,
    /// Write the log
    #[arg(long, value_name = "LOG", value_parser = crate::args::path())]
    out: Option<PathBuf>,
    /// Draw the cross-table
    #[arg(long, value_name = "SVG", value_parser = crate::args::path())]
    plot: Option<PathBuf>,
    /// How many matches at a time, at most 256 [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    limits: TimeLimits,
}

/// What playing a league gives, apart from its ledger.
struct PlayedLeague {
    transactions: u64,
    /// Sorted by player, and then by game.
    forfeits: Vec<BotForfeit>,
}

impl LeagueArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        self.check().map_err(|message| Error::new(Code::BadUsage, message))?;
        let plot_file = match &self.plot {
            Some(path) => Some(PlotFile::check(session, path, self.out.as_deref())?),
            None => None,
        };
        signals::stop_gracefully()?;
        let entrants = entrant::parse_all(&self.players)?;
        let names = entrants.iter().map(|entrant| entrant.name.clone()).collect();
        let mut league = League::new(names, self.terms(), self.repeat, self.seed)?;

        let chain_id = league.head().chain_id;
        let played = match &self.out {
            Some(path) => log_files::write(session, path, chain_id, |out, format| {
                self.play(&mut league, &entrants, out, format)
            })?,
            None => self.play(&mut league, &entrants, &mut io::sink(), Format::Binary)?,
        };

        let results = LeagueResults {
            names: entrants.into_iter().map(|entrant| entrant.name).collect(),
            seed: self.seed,
            log_path: self.out.as_deref(),
            head: league.head(),
            standings: league.standings(),
            matches: self.match_count(),
            transactions: played.transactions,
            forfeits: played.forfeits,
        };
        if let Some(plot_file) = plot_file {
            plot_file.write(&results.plot()?)?;
        }
        Ok(results.report(session.output))
    }

    /// Fails with the first limit that the options break.
    fn check(&self) -> std::result::Result<(), &'static str> {
        if self.players.len() < 2 {
            return Err("a league needs at least two players, as in `rps league mine.py markov`");
        }
        if self.players.len() > MAX_PLAYERS {
            return Err("a league has at most 500 players: hold it in groups");
        }
        if !(1..=Terms::MAX_ROUNDS).contains(&self.rounds) {
            return Err("--rounds is 1 to 1000, by the rules: for more, use --repeat");
        }
        if !matches!(self.gestures, 3 | 5) {
            return Err("--gestures is 3 or 5");
        }
        if !(1..=MAX_MATCHES).contains(&self.match_count()) {
            return Err("a league has 1 to 1,000,000 matches: change --repeat");
        }
        if self.threads.is_some_and(|threads| threads.get() > MAX_THREADS) {
            return Err("--threads is at most 256");
        }
        if !self.limits.are_in_range() {
            return Err("a timeout is 1ms to 7d");
        }
        Ok(())
    }

    fn match_count(&self) -> u64 {
        let players = self.players.len() as u64;
        let pairs = players * players.saturating_sub(1) / 2;
        pairs.saturating_mul(self.repeat.into())
    }

    fn terms(&self) -> Terms {
        Terms {
            rounds: self.rounds,
            wins: self.rounds,
            gestures: self.gestures,
            ..Terms::new(Amount::coins(1))
        }
    }

    fn thread_count(&self) -> NonZeroUsize {
        self.threads.unwrap_or_else(|| thread::available_parallelism().unwrap_or(NonZeroUsize::MIN))
    }

    /// Plays every match, and writes the log to `out`.
    fn play(
        &self,
        league: &mut League,
        entrants: &[LeagueEntrant],
        out: &mut dyn Write,
        format: Format,
    ) -> Result<PlayedLeague> {
        let progress = progress_bar("playing", Some(self.match_count()));
        let mut log = LogWriter::new(out, format, league.genesis())?;
        let runner = MatchRunner { entrants, terms: self.terms(), limits: &self.limits };

        let forfeits = Mutex::new(Vec::new());
        let play_match = |fixture: &ScheduledMatch| {
            let played = runner.play(fixture)?;
            forfeits.lock().extend(played.forfeits);
            progress.inc(1);
            Ok(played.transcript)
        };
        let mut transactions = 0;
        let write_block = |block: &Block| -> Result<()> {
            transactions += block.transactions.len() as u64;
            if let Err(error) = log.block(block) {
                // Ends the matches that other threads are playing.
                signals::request_stop();
                return Err(error.into());
            }
            Ok(())
        };

        process::adopt_orphans()?;
        let result = league.play(self.thread_count(), play_match, write_block);
        process::kill_orphans();
        result?;
        log.finish()?;

        let mut forfeits = forfeits.into_inner();
        forfeits.sort_by_key(|forfeit| (forfeit.player, forfeit.game));
        Ok(PlayedLeague { transactions, forfeits })
    }
}

//! `league`: every pair of some bots, on a simulated ledger.

mod entrant;
mod matches;
mod results;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::thread;

use clap::Args;
use parking_lot::Mutex;
use rps_client::{Code, Error};
use rps_contract::{Amount, Terms};
use rps_simulator::league::League;
use rps_simulator::log::{Format, LogWriter};
use rps_simulator::values;

use crate::Result;
use crate::session::Session;
use crate::session::log_files;
use crate::system::{files, process::orphans, signals};
use crate::terminal::output;
use entrant::Entrant;
use matches::{Forfeit, Table, TimeLimits};
use results::Results;

const MAX_MATCHES: u64 = 1_000_000;
const MAX_THREADS: usize = 256;

#[derive(Args)]
pub(crate) struct LeagueOptions {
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

impl LeagueOptions {
    pub(super) fn run(self, session: &Session) -> Result {
        let matches = self.matches()?;
        self.plot.iter().try_for_each(|path| files::check_target(path).map(drop))?;
        signals::listen()?;
        let entrants = entrant::all(&self.players)?;
        let names = entrants.iter().map(|entrant| entrant.name.clone()).collect();
        let mut league = League::new(names, self.terms(), self.repeat, self.seed)?;
        let mut play =
            |out: &mut dyn Write, format| self.play(&mut league, &entrants, matches, out, format);
        let (transactions, forfeits) = match &self.out {
            Some(path) => log_files::write(path, play)?,
            None => play(&mut io::sink(), Format::Binary)?,
        };
        let (head, standings) = (league.head(), league.standings());
        let results =
            Results { options: &self, entrants, head, standings, matches, transactions, forfeits };
        if let Some(path) = &self.plot {
            files::write(path, |out| Ok(out.write_all(results.drawn()?.as_bytes())?))?;
        }
        Ok(results.report(session.output))
    }

    fn terms(&self) -> Terms {
        let Self { rounds, gestures, .. } = *self;
        Terms { rounds, wins: rounds, gestures, ..Terms::new(Amount::coins(1)) }
    }

    fn matches(&self) -> Result<u64> {
        let count = self.players.len() as u64;
        let matches = (count * count.saturating_sub(1) / 2).saturating_mul(self.repeat.into());
        let limits = [
            (count >= 2, "a league needs at least two players, as in `rps league mine.py markov`"),
            (count <= entrant::MOST.into(), "a league has at most 500 players: hold it in groups"),
            (
                (1..=Terms::MAX_ROUNDS).contains(&self.rounds),
                "--rounds is 1 to 1000, by the rules: for more, use --repeat",
            ),
            (matches!(self.gestures, 3 | 5), "--gestures is 3 or 5"),
            (
                (1..=MAX_MATCHES).contains(&matches),
                "a league has 1 to 1,000,000 matches: change --repeat",
            ),
            (
                self.threads.is_none_or(|threads| threads.get() <= MAX_THREADS),
                "--threads is at most 256",
            ),
            (self.limits.are_usable(), "a timeout is 1ms to 7d"),
            (self.out.is_none() || self.out != self.plot, "--out and --plot need different files"),
        ];
        let broken = limits.into_iter().find(|(holds, _)| !holds);
        broken.map_or(Ok(matches), |(_, limit)| Err(Error::new(Code::BadUsage, limit)))
    }

    /// Plays to the end, and returns the number of transactions, and the forfeits in order.
    fn play(
        &self,
        league: &mut League,
        entrants: &[Entrant],
        matches: u64,
        out: &mut dyn Write,
        format: Format,
    ) -> Result<(u64, Vec<Forfeit>)> {
        let threads =
            self.threads.or(thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN);
        let (bar, mut transactions) = (output::progress("playing", Some(matches)), 0);
        let (mut log, forfeits) =
            (LogWriter::new(out, format, league.genesis())?, Mutex::new(Vec::new()));
        let table = Table { entrants, terms: self.terms(), limits: &self.limits };
        orphans::adopt();
        let played = league.play(
            threads,
            |fixture| {
                let (transcript, failed) = table.hold(fixture)?;
                forfeits.lock().extend(failed);
                bar.inc(1);
                Ok(transcript)
            },
            |block| -> Result<()> {
                transactions += block.transactions.len() as u64;
                Ok(log.block(block).inspect_err(|_| signals::stop())?)
            },
        );
        orphans::end_all();
        played?;
        log.finish()?;
        let mut forfeits = std::mem::take(&mut *forfeits.lock());
        forfeits.sort_by_key(|forfeit| (forfeit.player, forfeit.game));
        Ok((transactions, forfeits))
    }
}

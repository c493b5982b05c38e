//! Playing a league, from its options to its results.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::thread;

use clap::Args;
use rps_client::{Code, Error, random_bytes};
use rps_contract::{Amount, Terms};
use rps_simulator::league::{
    League, MAX_PLAYERS, ScheduledMatch, default_matches_per_pair, pair_count,
};
use rps_simulator::log::{Format, LogWriter};
use rps_simulator::{Block, values};

use super::entrants::{self, Entrant};
use super::isolation::SandboxArgs;
use super::limits::TimeLimits;
use super::matches::MatchRunner;
use super::reports::hash_sources;
use super::roster::Roster;
use super::sources::Sources;
use crate::Result;
use crate::render::league::{BotDetails, LeagueResults, NotEntered, PlayDetails};
use crate::session::{Session, log_files};
use crate::system::sandbox::readable::resolved;
use crate::system::{process, signals};
use crate::terminal::output;
use crate::terminal::progress::progress_bar;

const MAX_MATCHES: u64 = 1_000_000;
const MAX_THREADS: usize = 256;
/// JavaScript and `jq` read a larger number from JSON as another one.
const DRAWN_SEED_BITS: u32 = 53;

/// The options that only a league which is played can use.
#[derive(Args, Default, PartialEq)]
pub(super) struct MatchArgs {
    /// A Python script, a Kaggle agent, a JavaScript or Java file, an executable, a folder of such
    /// bots, or NAME=COMMAND. The built-in strategies are random, constant, frequency, markov and
    /// iocaine
    #[arg(value_name = "PLAYER")]
    players: Vec<String>,
    /// The maximum number of rounds in a match, 1 to 1000. A match ends as soon as it is decided
    /// [default: 1000]
    #[arg(long, value_name = "N", value_parser = values::number::<u32>)]
    rounds: Option<u32>,
    /// How many moves there are: 3, or 5 with Spock and lizard [default: 3]
    #[arg(long, value_name = "N", value_parser = values::number::<u32>)]
    gestures: Option<u32>,
    /// How many matches each pair plays [default: enough for 30 for each player, and at least 2]
    #[arg(long, value_name = "N", value_parser = values::number::<u32>)]
    repeat: Option<u32>,
    /// The random seed. Deterministic bots give the same log for the same seed [default: a new one]
    #[arg(long, value_name = "N", value_parser = values::number::<u64>)]
    seed: Option<u64>,
    /// Write every game to this log file
    #[arg(long, value_name = "LOG", value_parser = crate::args::path())]
    pub(super) out: Option<PathBuf>,
    /// How many matches at a time, at most 256 [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    limits: TimeLimits,
    #[command(flatten)]
    sandbox: SandboxArgs,
}

/// A league's players, ready to play.
pub(super) struct Field {
    entrants: Vec<Entrant>,
    helpers: Vec<PathBuf>,
    not_entered: Vec<NotEntered>,
    matches_per_pair: u32,
}

impl Field {
    pub(super) fn names(&self) -> Vec<String> {
        self.entrants.iter().map(|entrant| entrant.name.clone()).collect()
    }

    /// Fails if a player could read what is written to `folder`, since it is in its own.
    pub(super) fn check_is_outside(&self, folder: &Path) -> Result<()> {
        let existing = resolved(folder.ancestors());
        let is_around = |own: &PathBuf| existing.first().is_some_and(|path| path.starts_with(own));
        if entrants::entered_paths(&self.entrants).iter().any(is_around) {
            let message =
                format!("{} belongs to a player: choose another folder", folder.display());
            return Err(Error::new(Code::BadPath, message));
        }
        Ok(())
    }

    fn match_count(&self) -> u64 {
        pair_count(self.entrants.len()).saturating_mul(self.matches_per_pair.into())
    }
}

impl MatchArgs {
    /// Finds the players, and warns of whatever will not play as its author meant.
    pub(super) fn prepare(&self, session: &Session) -> Result<Field> {
        self.check().map_err(bad_usage)?;
        signals::stop_gracefully()?;
        let mut sources = Sources::default();
        let roster = Roster::read(&self.players, &mut sources)?;
        for NotEntered { path, reason } in &roster.not_entered {
            output::warn(&format!("{} is not entered, since {reason}", path.display()));
        }
        for helper in &roster.helpers {
            output::note(&format!("{} is a helper, and is not entered.", helper.display()));
        }
        let matches_per_pair = self.matches_per_pair(roster.players.len()).map_err(bad_usage)?;

        let mut entrants = entrants::prepare(roster.players, &mut sources)?;
        self.sandbox.confine(&mut entrants, &session.home, self.thread_count(), &mut sources)?;
        for program in entrants.iter().filter_map(Entrant::program) {
            for warning in &program.warnings {
                output::warn(warning);
            }
        }
        Ok(Field {
            entrants,
            helpers: roster.helpers,
            not_entered: roster.not_entered,
            matches_per_pair,
        })
    }

    /// Plays the league, and writes its log. Sources are hashed first, if `wants_hashes`.
    pub(super) fn play(
        &self,
        session: &Session,
        field: Field,
        wants_hashes: bool,
    ) -> Result<LeagueResults> {
        let mut bots: Vec<BotDetails> =
            field.entrants.iter().map(|entrant| bot_details(entrant, wants_hashes)).collect();
        let seed = match self.seed {
            Some(seed) => seed,
            None => u64::from_le_bytes(random_bytes()?) >> (u64::BITS - DRAWN_SEED_BITS),
        };
        let mut league = League::new(field.names(), self.terms(), field.matches_per_pair, seed)?;
        let runner = MatchRunner::new(&field.entrants, self.terms(), &self.limits);

        let chain_id = league.head().chain_id;
        let mut play_into = |out: &mut dyn Write, format| {
            self.play_matches(&mut league, &runner, field.match_count(), out, format)
        };
        let transactions = match &self.out {
            Some(path) => log_files::write(session, path, chain_id, play_into)?,
            None => play_into(&mut io::sink(), Format::Binary)?,
        };

        for (bot, record) in bots.iter_mut().zip(runner.into_records()) {
            bot.record = record;
        }
        #[expect(clippy::expect_used, reason = "every match of the schedule has been written")]
        let standings = league.standings().expect("a league that was played has standings");
        let play =
            PlayDetails { seed, bots, helpers: field.helpers, not_entered: field.not_entered };
        Ok(LeagueResults { head: league.head(), transactions, standings, play: Some(play) })
    }

    /// Fails with the first limit that the options break.
    fn check(&self) -> std::result::Result<(), &'static str> {
        let terms = self.terms();
        if !(1..=Terms::MAX_ROUNDS).contains(&terms.rounds) {
            return Err("--rounds is 1 to 1000, by the rules: for more, use --repeat");
        }
        if !matches!(terms.gestures, 3 | 5) {
            return Err("--gestures is 3 or 5");
        }
        if self.threads.is_some_and(|threads| threads.get() > MAX_THREADS) {
            return Err("--threads is at most 256");
        }
        if !self.limits.are_in_range() {
            return Err("a timeout is 1ms to 7d");
        }
        Ok(())
    }

    /// Fails if the league would be too small or too large.
    fn matches_per_pair(&self, player_count: usize) -> std::result::Result<u32, &'static str> {
        if player_count < 2 {
            return Err("a league needs at least two players, as in `rps league mine.py markov`");
        }
        if player_count > MAX_PLAYERS {
            return Err("a league has at most 500 players: hold it in groups");
        }
        let matches_per_pair = self.repeat.unwrap_or(default_matches_per_pair(player_count));
        let matches = pair_count(player_count) * u64::from(matches_per_pair);
        if !(1..=MAX_MATCHES).contains(&matches) {
            return Err("a league has 1 to 1,000,000 matches: change --repeat");
        }
        Ok(matches_per_pair)
    }

    fn terms(&self) -> Terms {
        let usual = Terms::new(Amount::coins(1));
        let rounds = self.rounds.unwrap_or(Terms::MAX_ROUNDS);
        Terms { rounds, wins: rounds, gestures: self.gestures.unwrap_or(usual.gestures), ..usual }
    }

    fn thread_count(&self) -> NonZeroUsize {
        self.threads.unwrap_or_else(|| thread::available_parallelism().unwrap_or(NonZeroUsize::MIN))
    }

    /// Plays every match, writes the log to `out`, and returns the number of transactions.
    fn play_matches(
        &self,
        league: &mut League,
        runner: &MatchRunner<'_>,
        match_count: u64,
        out: &mut dyn Write,
        format: Format,
    ) -> Result<u64> {
        let progress = progress_bar("playing", Some(match_count));
        let mut log = LogWriter::new(out, format, league.genesis())?;
        let play_match = |fixture: &ScheduledMatch| {
            let transcript = runner.play(fixture)?;
            progress.inc(1);
            Ok(transcript)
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
        Ok(transactions)
    }
}

/// What is known of a bot before it plays.
fn bot_details(entrant: &Entrant, wants_hashes: bool) -> BotDetails {
    let Some(program) = entrant.program() else { return BotDetails::default() };
    BotDetails {
        is_program: true,
        is_confined: program.permissions.is_some(),
        warnings: program.warnings.clone(),
        sources: if wants_hashes { hash_sources(program) } else { Vec::new() },
        ..BotDetails::default()
    }
}

fn bad_usage(message: &str) -> Error {
    Error::new(Code::BadUsage, message)
}

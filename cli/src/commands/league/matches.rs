//! Holding one match: starting both bots, timing them, and saying why one failed.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use clap::Args;
use rps_client::{Code, Error, describe};
use rps_contract::{GameId, Hash, Move, Seat, Terms};
use rps_simulator::league::{BuiltIn, Fixture, Play, Transcript, referee};
use rps_simulator::values;
use serde::Serialize;

use super::entrant::{Brain, Entrant};
use crate::Result;
use crate::args::playable;
use crate::bots::launcher::{Launch, MAX_ANSWER_BYTES, SEED_VARIABLE};
use crate::system::process::stderr_tail::ErrorTail;
use crate::system::process::{NoAnswer, Program, in_own_group};
use crate::system::signals;

/// Printing this much before it is asked for is a flood.
const MAX_BYTES_AHEAD: usize = 1_024;
/// As much of a wrong answer as the report repeats.
const SHOWN_CHARS: usize = 40;
const TIME_TO_END: Duration = Duration::from_millis(200);

#[derive(Args)]
#[command(next_help_heading = "A program's time")]
pub(super) struct TimeLimits {
    /// For each move
    #[arg(long, value_name = "DURATION", default_value = "5s", value_parser = values::duration_ms)]
    move_timeout: u64,
    /// For starting and the first move, if that is longer
    #[arg(long, value_name = "DURATION", default_value = "5s", value_parser = values::duration_ms)]
    start_timeout: u64,
    /// For all of its moves in one match
    #[arg(long, value_name = "DURATION", default_value = "2m", value_parser = values::duration_ms)]
    match_timeout: u64,
}

impl TimeLimits {
    pub(super) fn are_usable(&self) -> bool {
        [self.move_timeout, self.start_timeout, self.match_timeout]
            .iter()
            .all(|ms| (1..=604_800_000).contains(ms))
    }
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Reason {
    CannotStart,
    Ended,
    NotAMove,
    Flooded,
    TimedOut,
    /// A built-in cheat did what it is for.
    Cheated,
}

type Fault = (Reason, String);

pub(super) struct Forfeit {
    pub(super) game: GameId,
    pub(super) player: usize,
    pub(super) opponent: usize,
    pub(super) round: usize,
    pub(super) reason: Reason,
    pub(super) message: String,
    pub(super) stderr: String,
}

pub(super) struct Table<'a> {
    pub(super) entrants: &'a [Entrant],
    pub(super) terms: Terms,
    pub(super) limits: &'a TimeLimits,
}

enum Seated<'a> {
    BuiltIn(BuiltIn),
    Running(Box<Running<'a>>),
    Failed(Fault, Option<ErrorTail>),
}

struct Running<'a> {
    launch: &'a Launch,
    program: Program,
    errors: Option<ErrorTail>,
    time_left: Duration,
}

impl<'a> Table<'a> {
    /// The bots are asked one after the other, so that each one's clock runs only for itself.
    pub(super) fn hold(&self, fixture: &Fixture) -> Result<(Transcript, Vec<Forfeit>)> {
        let seated = |seat: Seat| {
            self.seat(&self.entrants[seat.pick(fixture.players)], seat.pick(fixture.seeds))
        };
        let mut seats = [seated(Seat::One)?, seated(Seat::Two)?];
        let transcript =
            referee(&self.terms, |seat, last| self.ask(seat.pick(seats.each_mut()), last));
        if signals::stopped() {
            return Err(Error::new(
                Code::Interrupted,
                "the league was stopped before its end, and nothing was written",
            ));
        }
        let forfeit = |(seat, seated): (Seat, Seated<'_>)| {
            let round = transcript.missed_round(seat)?;
            let ((reason, message), stderr) = match seated {
                Seated::Failed(fault, errors) => {
                    (fault, errors.map(ErrorTail::finish).unwrap_or_default())
                }
                _ => (
                    (Reason::Cheated, "let a deadline pass, as this strategy does".into()),
                    String::new(),
                ),
            };
            let [player, opponent] = [seat, seat.other()].map(|side| side.pick(fixture.players));
            Some(Forfeit { game: fixture.game, player, opponent, round, reason, message, stderr })
        };
        let forfeits = Seat::BOTH.into_iter().zip(seats).filter_map(forfeit).collect();
        Ok((transcript, forfeits))
    }

    fn seat(&self, entrant: &'a Entrant, seed: Hash) -> Result<Seated<'a>> {
        let launch = match &entrant.brain {
            Brain::BuiltIn(strategy) => return Ok(Seated::BuiltIn(BuiltIn::new(*strategy, seed))),
            Brain::Program(launch) => launch,
        };
        match self.start(launch, seed) {
            Ok(running) => Ok(Seated::Running(Box::new(running))),
            Err(why) if is_the_machines_fault(&why) => Err(Error::from(why).reworded(|why| {
                format!("this machine cannot start {}: {why}; lower --threads", entrant.name)
            })),
            Err(why) => {
                let program = launch.command().get_program().display().to_string();
                let fix = match why.kind() {
                    io::ErrorKind::PermissionDenied => {
                        "; give it the run bit, or its interpreter as in NAME=\"sh FILE\""
                    }
                    io::ErrorKind::NotFound if Path::new(&program).is_file() => {
                        "; its #! line names no interpreter here, or has a Windows line ending"
                    }
                    _ => "",
                };
                Ok(Seated::Failed(
                    (Reason::CannotStart, format!("could not start {program}: {why}{fix}")),
                    None,
                ))
            }
        }
    }

    fn start(&self, launch: &'a Launch, Hash([a, b, c, d, ..]): Hash) -> io::Result<Running<'a>> {
        let mut command = launch.command();
        let numbers = [
            ("RPS_ROUNDS", self.terms.rounds),
            ("RPS_GESTURES", self.terms.gestures),
            (SEED_VARIABLE, u32::from_le_bytes([a, b, c, d])),
            // So that a set has the same order each time.
            ("PYTHONHASHSEED", 0),
        ];
        command
            .envs(numbers.map(|(name, number)| (name, number.to_string())))
            .stderr(Stdio::piped());
        let mut program = Program::start(in_own_group(&mut command), MAX_ANSWER_BYTES)?;
        let errors = program.take_errors().map(ErrorTail::follow).transpose()?;
        Ok(Running {
            launch,
            program,
            errors,
            time_left: Duration::from_millis(self.limits.match_timeout),
        })
    }

    fn ask(&self, seated: &mut Seated<'_>, last: Option<[Move; 2]>) -> Play {
        let running = match seated {
            Seated::BuiltIn(strategy) => return strategy.play(&self.terms, last),
            Seated::Running(running) => running,
            Seated::Failed(..) => return Play::Silent,
        };
        let fault = match running.answer(self, last) {
            Ok(gesture) => return Play::Shows(gesture),
            Err(fault) => fault,
        };
        *seated = Seated::Failed(fault, running.errors.take());
        Play::Silent
    }
}

impl Running<'_> {
    fn answer(
        &mut self,
        table: &Table<'_>,
        last: Option<[Move; 2]>,
    ) -> std::result::Result<Move, Fault> {
        let &TimeLimits { move_timeout, start_timeout, match_timeout } = table.limits;
        let limit_ms = if last.is_none() { move_timeout.max(start_timeout) } else { move_timeout };
        let (limit, time_left) = (Duration::from_millis(limit_ms), self.time_left);
        self.program.say(&self.launch.question(&table.terms, last));
        let answer = self.program.hear(limit.min(time_left));
        self.time_left = time_left.saturating_sub(self.program.waited);
        let fault = match answer {
            Err(NoAnswer::TimedOut) if limit <= time_left => {
                let fix =
                    if last.is_none() { ": does it flush its output after each line?" } else { "" };
                (
                    Reason::TimedOut,
                    format!("gave no answer within {}{fix}", describe::duration(limit_ms)),
                )
            }
            Ok(_) | Err(NoAnswer::TimedOut) if self.time_left.is_zero() => (
                Reason::TimedOut,
                format!("used up its {} for the match", describe::duration(match_timeout)),
            ),
            Ok(line) => match playable(&line, table.terms.gestures) {
                Some(gesture) if self.program.bytes_ahead() <= MAX_BYTES_AHEAD => {
                    return Ok(gesture);
                }
                Some(_) => (
                    Reason::Flooded,
                    "flooded its output with moves that nobody had asked for".into(),
                ),
                None => {
                    let start = String::from_iter(line.trim().chars().take(SHOWN_CHARS));
                    (
                        Reason::NotAMove,
                        format!("answered {start:?}, which is not a move of this game"),
                    )
                }
            },
            Err(NoAnswer::TooLong(_)) => (
                Reason::Flooded,
                format!("flooded its output with a line of over {MAX_ANSWER_BYTES} bytes"),
            ),
            Err(_) => (Reason::Ended, self.ending(last.is_none())),
        };
        Err(fault)
    }

    fn ending(&mut self, is_first_move: bool) -> String {
        let status = self.program.status_within(TIME_TO_END);
        let was_silent = is_first_move && status.is_some_and(|status| status.success());
        let taken_for = if was_silent && self.launch.is_python_script() {
            ": it was run as a line program, and not as a Kaggle agent"
        } else {
            ""
        };
        let status = status.map_or("it closed its output".into(), |status| status.to_string());
        format!("ended without answering ({status}){taken_for}")
    }
}

/// Running out of memory, processes or files must not cost a bot its match.
fn is_the_machines_fault(why: &io::Error) -> bool {
    #[cfg(unix)]
    if matches!(
        rustix::io::Errno::from_io_error(why),
        Some(rustix::io::Errno::MFILE | rustix::io::Errno::NFILE)
    ) {
        return true;
    }
    matches!(why.kind(), io::ErrorKind::OutOfMemory | io::ErrorKind::WouldBlock)
}

//! Choosing a bot's moves by any program, which answers the opponent's last move with its own.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use rps_client::{Chooser, Turn, describe};
use rps_contract::{Address, Move};

use crate::args::playable;
use crate::program::{NoAnswer, Program};
use crate::{Result, output, signals, usage};

const MAX_LINE_BYTES: usize = 256;
/// Long enough for an interpreter to find that its script is missing.
const TIME_TO_FAIL: Duration = Duration::from_millis(300);
/// A program that had all but this much of a game's timeout has only itself to blame.
const UNUSABLE_PART_OF_A_TIMEOUT: Duration = Duration::from_secs(4);

pub(super) struct ProgramChooser<'a> {
    /// `None` once it has been given up.
    program: Option<Program>,
    patience: Duration,
    last_moves: HashMap<Address, Move>,
    /// When a question was asked whose answer could not be waited for.
    unanswered_since: Option<Instant>,
    has_been_hurried: bool,
    /// Why it was given up. Random moves then play on for it, so that no stake is forfeited.
    breakdown: &'a OnceCell<String>,
}

/// Why the program gave no move.
enum Failure {
    /// The bot had too little time to give it.
    Hurried,
    Broken(String),
}

impl<'a> ProgramChooser<'a> {
    pub(super) fn start(
        name: &str,
        arguments: &[String],
        patience: Duration,
        breakdown: &'a OnceCell<String>,
    ) -> Result<Self> {
        let program = Program::start(Command::new(name).args(arguments), MAX_LINE_BYTES);
        let program =
            program.map_err(|why| usage("bad_program", format!("cannot start {name}: {why}")))?;
        thread::sleep(TIME_TO_FAIL);
        let (last_moves, unanswered_since, has_been_hurried) = Default::default();
        Ok(Self {
            program: Some(program),
            patience,
            last_moves,
            unanswered_since,
            has_been_hurried,
            breakdown,
        })
    }

    fn ask(&mut self, turn: &Turn<'_>) -> std::result::Result<Move, Failure> {
        let until = Instant::now() + turn.time_to_think;
        if let Some(asked) = self.unanswered_since {
            self.hear(asked, until, false)?;
        }
        let question = self.last_moves.get(&turn.opponent).map_or("none".into(), Move::to_string);
        self.program.iter_mut().for_each(|program| program.say(&question));
        let terms = &turn.game.terms;
        let timeout = Duration::from_millis(terms.commit_timeout_ms.min(terms.reveal_timeout_ms));
        let (asked, had_its_due) =
            (Instant::now(), Instant::now() + timeout <= until + UNUSABLE_PART_OF_A_TIMEOUT);
        let answer = self.hear(asked, until, had_its_due)?;
        playable(&answer, terms.gestures).ok_or_else(|| {
            Failure::Broken(format!(
                "the program answered {:?}, which is not a move of this game",
                answer.trim()
            ))
        })
    }

    /// The answer to the question that was `asked`, if it comes before `until`.
    fn hear(
        &mut self,
        asked: Instant,
        until: Instant,
        had_its_due: bool,
    ) -> std::result::Result<String, Failure> {
        let (allowed, program) =
            (self.patience.min(until - asked), self.program.as_mut().ok_or(Failure::Hurried)?);
        self.unanswered_since = None;
        match program.hear(allowed.saturating_sub(asked.elapsed())) {
            Ok(answer) | Err(NoAnswer::TooLong(answer)) => Ok(answer),
            Err(NoAnswer::Ended | NoAnswer::Interrupted) => {
                Err(Failure::Broken("the program ended without answering".into()))
            }
            Err(NoAnswer::TimedOut) if allowed < self.patience && !had_its_due => {
                self.unanswered_since = Some(asked);
                Err(Failure::Hurried)
            }
            Err(NoAnswer::TimedOut) => {
                let waited_ms = if allowed == self.patience {
                    allowed.as_millis() as u64
                } else {
                    allowed.as_secs_f64().round() as u64 * 1_000
                };
                let waited = describe::duration(waited_ms);
                Err(Failure::Broken(format!(
                    "the program gave no answer within {waited}: does it flush its output after each line?"
                )))
            }
        }
    }

    fn give_up(&mut self, why: String) {
        self.program = None;
        // Ctrl-C reaches the program too, and that is no fault of its own.
        if !signals::stopped() {
            output::warn(&format!("{why}; no new game will be started"));
            self.breakdown.get_or_init(|| why);
        }
    }
}

impl Chooser for ProgramChooser<'_> {
    fn choose(&mut self, turn: &Turn<'_>) -> Option<Move> {
        match self.ask(turn) {
            Ok(gesture) => return Some(gesture),
            Err(Failure::Broken(why)) => self.give_up(why),
            Err(Failure::Hurried) => {}
        }
        self.choose_at_once(turn)
    }

    fn choose_at_once(&mut self, turn: &Turn<'_>) -> Option<Move> {
        if self.program.is_some() && !std::mem::replace(&mut self.has_been_hurried, true) {
            output::warn(&format!(
                "game {} leaves no time to ask the program; any such move is made at random",
                turn.game.game
            ));
        }
        turn.any_move()
    }

    fn observe(&mut self, opponent: Address, theirs: Move) {
        self.last_moves.insert(opponent, theirs);
    }

    /// Notices a program that has ended, before a stake depends on it.
    fn wants_games(&mut self) -> bool {
        if let Some(status) =
            self.program.as_mut().and_then(|program| program.status_within(Duration::ZERO))
        {
            self.give_up(format!("the program ended without answering ({status})"));
        }
        self.program.is_some()
    }
}

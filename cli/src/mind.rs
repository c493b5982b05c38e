//! What chooses the moves of a player that needs no person: a strategy, or any program.

use std::collections::HashMap;
use std::process::Command;
use std::thread;
use std::time::Duration;

use rps_contract::{Address, Hash, Move};
use rps_node::words;
use rps_simulator::{Bot, Strategy};

use crate::program::{self, NoAnswer};
use crate::{Result, hand, output, signals, usage};

const MAX_LINE_BYTES: usize = 256;

/// Long enough for an interpreter to find that its script is missing.
const TIME_TO_FAIL: Duration = Duration::from_millis(300);

pub(crate) struct Mind {
    strategy: Strategy,
    /// What is known of each opponent: a bot that has seen their moves, and their last one.
    opponents: HashMap<Address, (Bot, Option<Move>)>,
    program: Option<Program>,
    /// Why the program was given up. The strategy plays on for it, so that no stake is forfeited.
    pub(crate) breakdown: Option<String>,
}

impl Mind {
    pub(crate) fn new(strategy: Strategy, program: Option<Program>) -> Self {
        Self { strategy, opponents: HashMap::new(), program, breakdown: None }
    }

    /// Changes to another strategy, which starts knowing nothing.
    pub(crate) fn adopt(&mut self, strategy: Strategy) {
        if std::mem::replace(&mut self.strategy, strategy) != strategy {
            self.opponents.clear();
        }
    }

    /// Notices a program that has ended, before a stake depends on it.
    pub(crate) fn check_program(&mut self) {
        if let Some(status) =
            self.program.as_mut().and_then(|program| program.process.status_within(Duration::ZERO))
        {
            self.give_up(format!("the program ended without answering ({status})"));
        }
    }

    fn give_up(&mut self, why: String) {
        if !signals::stopped() {
            output::warn(&format!("{why}; no new game will be started"));
        }
        (self.program, self.breakdown) = (None, Some(why));
    }

    fn of(&mut self, opponent: Address) -> Result<&mut (Bot, Option<Move>)> {
        let stranger = (Bot::new(self.strategy, Hash(crate::random_bytes()?)), None);
        Ok(self.opponents.entry(opponent).or_insert(stranger))
    }

    pub(crate) fn observe(&mut self, opponent: Address, theirs: Move) -> Result<()> {
        let (bot, last) = self.of(opponent)?;
        bot.observe(theirs);
        *last = Some(theirs);
        Ok(())
    }

    /// A program gets no longer than `spare`, however patient its owner is.
    pub(crate) fn choose(
        &mut self,
        opponent: Address,
        gestures: u32,
        spare: Duration,
    ) -> Result<Move> {
        let last = self.of(opponent)?.1;
        match self.program.as_mut().map(|program| program.ask(last, gestures, spare)) {
            Some(Ok(gesture)) => return Ok(gesture),
            Some(Err(why)) => self.give_up(why),
            None => {}
        }
        Ok(self.of(opponent)?.0.choose(gestures))
    }
}

/// A running program that answers a line of the opponent's last move with a line of its own.
pub(crate) struct Program {
    process: program::Program,
    patience: Duration,
}

impl Program {
    pub(crate) fn start(name: &str, arguments: &[String], patience: Duration) -> Result<Self> {
        let process = program::Program::start(Command::new(name).args(arguments), MAX_LINE_BYTES);
        let process =
            process.map_err(|why| usage("bad_program", format!("cannot start {name}: {why}")))?;
        thread::sleep(TIME_TO_FAIL);
        Ok(Self { process, patience })
    }

    fn ask(
        &mut self,
        last: Option<Move>,
        gestures: u32,
        spare: Duration,
    ) -> std::result::Result<Move, String> {
        let (question, patience) =
            (last.map_or("none".into(), |last| last.to_string()), self.patience.min(spare));
        let answer = match self.process.ask(&question, patience) {
            Ok(answer) | Err(NoAnswer::TooLong(answer)) => answer,
            Err(NoAnswer::Ended | NoAnswer::Interrupted) => {
                return Err("the program ended without answering".into());
            }
            Err(NoAnswer::TimedOut) => {
                let waited = words::duration(patience.as_millis() as u64);
                return Err(format!(
                    "the program gave no answer within {waited}: does it flush its output after each line?"
                ));
            }
        };
        hand::playable(&answer, gestures).ok_or_else(|| {
            format!("the program answered {:?}, which is not a move of this game", answer.trim())
        })
    }
}

//! What chooses the moves of a player that needs no person: a strategy, or any program.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::Duration;

use rps_contract::{Address, Hash, Move};
use rps_node::words;
use rps_simulator::{Bot, Strategy};

use crate::{Result, hand, output, signals, usage};

const MAX_LINE_BYTES: u64 = 256;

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
            self.program.as_mut().and_then(|program| program.child.try_wait().ok()?)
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
    child: Child,
    questions: SyncSender<String>,
    answers: Receiver<String>,
    patience: Duration,
}

impl Program {
    pub(crate) fn start(name: &str, arguments: &[String], patience: Duration) -> Result<Self> {
        let child =
            Command::new(name).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child =
            child.map_err(|why| usage("bad_program", format!("cannot start {name}: {why}")))?;
        let (sender, answers) = mpsc::sync_channel(1);
        if let Some(mut output) = child.stdout.take().map(BufReader::new) {
            thread::spawn(move || {
                let mut line = Vec::new();
                while output
                    .by_ref()
                    .take(MAX_LINE_BYTES)
                    .read_until(b'\n', &mut line)
                    .is_ok_and(|read| read > 0)
                    && sender.send(String::from_utf8_lossy(&line).into_owned()).is_ok()
                {
                    line.clear();
                }
            });
        }
        // On a thread, because a program that never reads would in the end block the writer.
        let (questions, asked) = mpsc::sync_channel::<String>(1);
        if let Some(mut input) = child.stdin.take() {
            thread::spawn(move || {
                asked.iter().try_for_each(|line| input.write_all(line.as_bytes()))
            });
        }
        thread::sleep(TIME_TO_FAIL);
        Ok(Self { child, questions, answers, patience })
    }

    fn ask(
        &mut self,
        last: Option<Move>,
        gestures: u32,
        spare: Duration,
    ) -> std::result::Result<Move, String> {
        // A program that has gone, or is not listening, is judged by its answer alone.
        let _ =
            self.questions.try_send(last.map_or("none\n".into(), |gesture| format!("{gesture}\n")));
        let patience = self.patience.min(spare);
        let answer = self.answers.recv_timeout(patience).map_err(|why| match why {
            RecvTimeoutError::Disconnected => "the program ended without answering".into(),
            RecvTimeoutError::Timeout => {
                let waited = words::duration(patience.as_millis() as u64);
                format!("the program gave no answer within {waited}: does it flush its output after each line?")
            }
        })?;
        hand::playable(&answer, gestures).ok_or_else(|| {
            format!("the program answered {:?}, which is not a move of this game", answer.trim())
        })
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

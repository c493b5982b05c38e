//! Choosing a bot's moves by any program: one process for all games, or an agent's for each.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::thread;
use std::time::{Duration, Instant};

use rps_client::{Chooser, Code, Error, Turn};
use rps_contract::{Address, GameId, Move};

use super::process::{Failure, Talk};
use crate::Result;
use crate::bots::launcher::{Launch, line_for};
use crate::system::signals;
use crate::terminal::output;

/// Long enough for an interpreter to find that its script is missing.
const TIME_TO_FAIL: Duration = Duration::from_millis(300);

pub(crate) struct ProgramChooser<'a> {
    launch: Launch,
    patience: Duration,
    /// The process that was started first. An agent's goes to its first game.
    first: Option<Talk>,
    agents: HashMap<GameId, Talk>,
    last_moves: HashMap<Address, Move>,
    has_been_hurried: bool,
    /// Random moves then play on for it, so that no stake is forfeited.
    is_given_up: bool,
    breakdown: &'a OnceCell<String>,
}

impl<'a> ProgramChooser<'a> {
    pub(crate) fn start(
        words: &[String],
        patience: Duration,
        breakdown: &'a OnceCell<String>,
    ) -> Result<Self> {
        let launch = Launch::of_command(words)?;
        let first = Talk::start(&launch, patience).map_err(|why| {
            Error::new(
                Code::BadProgram,
                format!("cannot start {}: {why}", launch.command().get_program().display()),
            )
        })?;
        thread::sleep(TIME_TO_FAIL);
        let (agents, last_moves, has_been_hurried, is_given_up) = Default::default();
        Ok(Self {
            launch,
            patience,
            first: Some(first),
            agents,
            last_moves,
            has_been_hurried,
            is_given_up,
            breakdown,
        })
    }

    fn ask(&mut self, turn: &Turn<'_>) -> std::result::Result<Move, Failure> {
        let until = Instant::now() + turn.time_to_think;
        if self.launch.is_agent && !self.is_given_up {
            return self.ask_agent(turn, until);
        }
        let question = line_for(self.last_moves.get(&turn.opponent).copied());
        self.first.as_mut().ok_or(Failure::Hurried)?.ask(&question, &turn.game.terms, until)
    }

    /// An agent counts on seeing every step, so it is first taken through any that it missed.
    fn ask_agent(&mut self, turn: &Turn<'_>, until: Instant) -> std::result::Result<Move, Failure> {
        let (game, terms) = (turn.game.game, &turn.game.terms);
        if turn.history.len() + 1 != usize::from(turn.game.round) {
            return Err(Failure::Hurried);
        }
        let known = self.agents.remove(&game).filter(|talk| talk.asked <= turn.history.len());
        let talk = known
            .or_else(|| self.first.take())
            .map_or_else(|| Talk::start(&self.launch, self.patience), Ok);
        let talk =
            talk.map_err(|why| Failure::Broken(format!("the agent cannot be started: {why}")))?;
        let talk = self.agents.entry(game).or_insert(talk);
        loop {
            let last = talk.asked.checked_sub(1).and_then(|round| turn.history.get(round));
            let question =
                self.launch.question(terms, last.map(|round| [round.mine, round.theirs]));
            let answer = talk.ask(&question, terms, until)?;
            if talk.asked > turn.history.len() {
                return Ok(answer);
            }
            if Instant::now() > until {
                return Err(Failure::Hurried);
            }
        }
    }

    fn give_up(&mut self, why: String) {
        (self.is_given_up, self.first) = (true, None);
        self.agents.clear();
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
        if !self.is_given_up && !std::mem::replace(&mut self.has_been_hurried, true) {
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

    fn forget(&mut self, game: GameId) {
        self.agents.remove(&game);
    }

    /// Notices a program that has ended, before a stake depends on it.
    fn wants_games(&mut self) -> bool {
        if let Some(status) = self.first.as_mut().and_then(Talk::ending) {
            self.give_up(format!("the program ended without answering ({status})"));
        }
        !self.is_given_up
    }
}

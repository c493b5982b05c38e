//! Choosing the moves of `rps bot` by asking someone's program.
//!
//! This file keeps the processes: one for all games of a line program, and one for each game of a
//! Kaggle agent. `deadline` asks one of them for a move in time.

mod deadline;

use std::cell::OnceCell;
use std::collections::HashMap;
use std::thread;
use std::time::{Duration, Instant};

use rps_client::{Chooser, Code, Error, Turn};
use rps_contract::{Address, GameId, Move};

use super::launcher::Launcher;
use super::process::BotProcess;
use super::protocol::{BotProtocol, line_program_question};
use crate::system::signals;
use crate::terminal::output;
use deadline::{MoveDeadline, NoMove};

/// Long enough for an interpreter to find that its script is missing, and exit.
const STARTUP_WAIT: Duration = Duration::from_millis(300);

/// Asks a program for each move. If the program fails, its unfinished games are played out with
/// random moves, so that no stake is forfeited.
pub(crate) struct ProgramChooser<'a> {
    launcher: Launcher,
    move_timeout: Duration,
    /// A line program's only process, or an agent's until its first game takes it over.
    initial_process: Option<BotProcess>,
    agent_processes: HashMap<GameId, BotProcess>,
    /// The last move that each opponent has shown, in any game.
    last_moves: HashMap<Address, Move>,
    has_warned_of_no_time: bool,
    has_given_up: bool,
    failure: &'a OnceCell<String>,
}

impl<'a> ProgramChooser<'a> {
    /// Starts the program. If it fails later, the message is put in `failure`, which the caller can
    /// still read after it has given the chooser to a player.
    pub(crate) fn start(
        launcher: Launcher,
        move_timeout: Duration,
        failure: &'a OnceCell<String>,
    ) -> Result<Self, Error> {
        let process = BotProcess::start_for_stake(&launcher).map_err(|error| {
            let program = launcher.program().display();
            Error::new(Code::BadProgram, format!("cannot start {program}: {error}"))
        })?;
        thread::sleep(STARTUP_WAIT);
        Ok(Self {
            launcher,
            move_timeout,
            initial_process: Some(process),
            agent_processes: HashMap::new(),
            last_moves: HashMap::new(),
            has_warned_of_no_time: false,
            has_given_up: false,
            failure,
        })
    }

    fn request_move(&mut self, turn: &Turn<'_>) -> Result<Move, NoMove> {
        let deadline = MoveDeadline {
            terms: &turn.game.terms,
            move_timeout: self.move_timeout,
            expires_at: Instant::now() + turn.time_to_think,
        };
        match self.launcher.protocol() {
            BotProtocol::Lines => self.request_from_line_program(turn, &deadline),
            BotProtocol::Agent => self.request_from_agent(turn, &deadline),
        }
    }

    fn request_from_line_program(
        &mut self,
        turn: &Turn<'_>,
        deadline: &MoveDeadline<'_>,
    ) -> Result<Move, NoMove> {
        let question = line_program_question(self.last_moves.get(&turn.opponent).copied());
        #[expect(
            clippy::expect_used,
            reason = "only `give_up` takes it, and then nothing is asked"
        )]
        let process = self.initial_process.as_mut().expect("a line program keeps its process");
        deadline.request_move(process, &question)
    }

    /// An agent counts on seeing every round, so it is first taken through any that it missed.
    fn request_from_agent(
        &mut self,
        turn: &Turn<'_>,
        deadline: &MoveDeadline<'_>,
    ) -> Result<Move, NoMove> {
        let rounds_played = turn.history.len();
        let has_whole_history = rounds_played + 1 == usize::from(turn.game.round);
        if !has_whole_history {
            return Err(NoMove::NoTime);
        }
        let process = self.agent_process(turn.game.game, rounds_played)?;
        loop {
            let previous_index = process.questions_asked().checked_sub(1);
            let previous_round = previous_index.and_then(|index| turn.history.get(index));
            let previous_moves = previous_round.map(|round| [round.mine, round.theirs]);
            let question = BotProtocol::Agent.question(&turn.game.terms, previous_moves);
            let gesture = deadline.request_move(process, &question)?;
            if process.questions_asked() > rounds_played {
                return Ok(gesture);
            }
            if Instant::now() > deadline.expires_at {
                return Err(NoMove::NoTime);
            }
        }
    }

    /// The agent's process for a game. One that has been asked for the present round already cannot
    /// be asked again, so it is replaced.
    fn agent_process(
        &mut self,
        game: GameId,
        rounds_played: usize,
    ) -> Result<&mut BotProcess, NoMove> {
        let existing = self.agent_processes.remove(&game);
        let reusable = existing.filter(|process| process.questions_asked() <= rounds_played);
        let process = match reusable.or_else(|| self.initial_process.take()) {
            Some(process) => process,
            None => BotProcess::start_for_stake(&self.launcher).map_err(|error| {
                NoMove::ProgramFailed(format!("the agent cannot be started: {error}"))
            })?,
        };
        Ok(self.agent_processes.entry(game).or_insert(process))
    }

    /// Kills the program's processes. All further moves are random.
    fn give_up(&mut self, message: String) {
        self.has_given_up = true;
        self.initial_process = None;
        self.agent_processes.clear();
        // Ctrl-C reaches the program too, and that is no fault of its own.
        if !signals::is_stop_requested() {
            output::warn(&format!("{message}; no new game will be started"));
            self.failure.get_or_init(|| message);
        }
    }
}

impl Chooser for ProgramChooser<'_> {
    fn choose(&mut self, turn: &Turn<'_>) -> Option<Move> {
        if !self.has_given_up {
            match self.request_move(turn) {
                Ok(gesture) => return Some(gesture),
                Err(NoMove::ProgramFailed(message)) => self.give_up(message),
                Err(NoMove::NoTime) => {}
            }
        }
        self.choose_at_once(turn)
    }

    fn choose_at_once(&mut self, turn: &Turn<'_>) -> Option<Move> {
        if !self.has_given_up && !self.has_warned_of_no_time {
            self.has_warned_of_no_time = true;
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
        self.agent_processes.remove(&game);
    }

    /// Notices a program that has exited, before a stake depends on it.
    fn wants_games(&mut self) -> bool {
        if let Some(process) = &mut self.initial_process
            && let Some(status) = process.wait_for_exit(Duration::ZERO)
        {
            self.give_up(format!("the program ended without answering ({status})"));
        }
        !self.has_given_up
    }
}

//! Asking the player for each move.

use std::time::{Duration, Instant};

use rps_client::reports::GameSummary;
use rps_client::{Chooser, Turn, describe};
use rps_contract::{Address, Move, Score, format_duration};

use crate::Result;
use crate::args::parse_playable_move;
use crate::system::signals;
use crate::terminal::output;
use crate::terminal::prompt::{self, PromptAnswer};

/// Off a terminal, the input is given up after this many lines in a row that are not moves.
const MAX_BAD_LINES: usize = 10;

/// Takes moves from a hidden prompt, or without a terminal from the lines of standard input.
pub(super) struct KeyboardChooser {
    /// Whose moves they are.
    pub(super) player: Address,
    /// Whether the ledger's time passes by itself, so that the prompt counts down.
    pub(super) clock_runs: bool,
}

impl KeyboardChooser {
    /// The time that is left to move, or `None` once it has run out.
    fn time_left(&self, game: &GameSummary, turn_started: Instant) -> Option<Duration> {
        if !self.clock_runs {
            return Some(game.time_left());
        }
        game.time_left().checked_sub(turn_started.elapsed())
    }

    /// Reads one line, unless the time to move runs out first.
    fn read_input(&self, game: &GameSummary, turn_started: Instant) -> Result<PromptAnswer> {
        let seat = match game.seat_of(self.player) {
            Some(seat) if prompt::can_ask() => seat,
            _ => return prompt::read_line_while(|| self.time_left(game, turn_started).is_some()),
        };
        let round = game.round;
        let Score([mine, theirs]) = describe::score_of(seat, game.score);
        let score = format!("you {mine}, opponent {theirs}");
        let choices = choices(game);
        prompt::read_hidden(|| {
            let time_left = self.time_left(game, turn_started)?;
            let left = format_duration(time_left.as_secs() * 1_000);
            Some(format!("Round {round}, {score}, {left} left. Your move ({choices}; hidden): "))
        })
    }
}

impl Chooser for KeyboardChooser {
    fn choose(&mut self, turn: &Turn<'_>) -> Option<Move> {
        let game = turn.game;
        let turn_started = Instant::now();
        for bad_lines in 1.. {
            let line = match self.read_input(game, turn_started) {
                Ok(PromptAnswer::Line(line)) => line,
                Ok(PromptAnswer::Withdrawn) => return None,
                Ok(PromptAnswer::Interrupted) => break,
                Err(error) => {
                    output::warn(&format!("cannot read a move: {error}"));
                    break;
                }
            };
            if let Some(gesture) = parse_playable_move(&line, game.terms.gestures) {
                return Some(gesture);
            }
            if bad_lines >= MAX_BAD_LINES && !prompt::can_ask() {
                output::warn("standard input holds no moves, so it is read no further");
                break;
            }
            let choices = choices(game);
            output::warn(&format!("that is not a move: type {choices}, or Ctrl-C to leave"));
        }
        signals::request_stop();
        None
    }

    /// A person's move is never made for them.
    fn choose_at_once(&mut self, turn: &Turn<'_>) -> Option<Move> {
        self.choose(turn)
    }
}

fn choices(game: &GameSummary) -> &'static str {
    if game.terms.gestures == 5 { "r, p, s, spock, lizard" } else { "rock, paper, scissors" }
}

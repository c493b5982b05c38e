//! Asking the player for each move.

use std::time::Instant;

use rps_client::reports::GameSummary;
use rps_client::{Chooser, Turn, describe};
use rps_contract::{Address, Move};

use crate::Result;
use crate::args::parse_playable_move;
use crate::system::signals;
use crate::terminal::output;
use crate::terminal::prompt::{self, PromptAnswer};

/// Takes moves from a hidden prompt, or without a terminal from the lines of standard input.
pub(super) struct KeyboardChooser {
    /// Whose moves they are.
    pub(super) player: Address,
    /// Whether the ledger's time passes by itself, so that the prompt counts down.
    pub(super) clock_runs: bool,
}

impl KeyboardChooser {
    /// Reads one line. A prompt is withdrawn when the time to move has run out.
    fn read_input(&self, game: &GameSummary, turn_started: Instant) -> Result<PromptAnswer> {
        let seat = match game.seat_of(self.player) {
            Some(seat) if prompt::can_ask() => seat,
            _ => {
                return Ok(
                    prompt::read_line()?.map_or(PromptAnswer::Interrupted, PromptAnswer::Line)
                );
            }
        };
        let round = game.round;
        let score = describe::score_of(seat, game.score);
        let choices = choices(game);
        prompt::read_hidden(|| {
            let mut time_left = game.time_left();
            if self.clock_runs {
                time_left = time_left.checked_sub(turn_started.elapsed())?;
            }
            let left = describe::duration(time_left.as_secs() * 1_000);
            Some(format!("Round {round}, {score}, {left} left. Your move ({choices}; hidden): "))
        })
    }
}

impl Chooser for KeyboardChooser {
    fn choose(&mut self, turn: &Turn<'_>) -> Option<Move> {
        let game = turn.game;
        let turn_started = Instant::now();
        loop {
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

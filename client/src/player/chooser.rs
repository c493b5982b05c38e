//! Choosing moves: the one part of playing that is a bot's own.

use std::collections::HashMap;
use std::time::Duration;

use rps_contract::{Address, GameId, Hash, Move};
use rps_simulator::{Bot, Strategy};

use crate::random::random_bytes;
use crate::reports::GameSummary;

/// A round that has been played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Round {
    /// This player's move.
    pub mine: Move,
    /// The opponent's.
    pub theirs: Move,
}

/// What a chooser knows when it is asked for a move.
#[derive(Clone, Copy, Debug)]
pub struct Turn<'a> {
    /// The game, with its terms and score.
    pub game: &'a GameSummary,
    /// Who it is against.
    pub opponent: Address,
    /// Its rounds so far, the oldest first.
    pub history: &'a [Round],
    /// How long the choice may take before this game, or another, is in danger.
    pub time_to_think: Duration,
}

impl Turn<'_> {
    /// One of the game's moves, at random. It is `None` only if the system has no randomness.
    pub fn any_move(&self) -> Option<Move> {
        Strategist::new(Strategy::Random).choose(self)
    }
}

/// What chooses a [`Player`](crate::Player)'s moves. Any `FnMut(&Turn) -> Move` is one.
pub trait Chooser {
    /// The move for this turn. With `None`, it is asked again at the next step.
    fn choose(&mut self, turn: &Turn<'_>) -> Option<Move>;

    /// Called instead if there is less time left than a choice has been taking. By default, any
    /// move at random, since that is better than a forfeit.
    fn choose_at_once(&mut self, turn: &Turn<'_>) -> Option<Move> {
        turn.any_move()
    }

    /// Called with each move that an opponent reveals, the last of a game included.
    fn observe(&mut self, _opponent: Address, _theirs: Move) {}

    /// Called when a game is over, so that any state kept for it can be dropped.
    fn forget(&mut self, _game: GameId) {}

    /// Whether to take new games. Once this is false, the player finishes those that it has.
    fn wants_games(&mut self) -> bool {
        true
    }
}

impl<F: FnMut(&Turn<'_>) -> Move> Chooser for F {
    fn choose(&mut self, turn: &Turn<'_>) -> Option<Move> {
        Some(self(turn))
    }
}

/// A built-in strategy, which learns each opponent's habits over all of their games.
#[derive(Clone, Debug)]
pub struct Strategist {
    strategy: Strategy,
    opponents: HashMap<Address, Bot>,
}

impl Strategist {
    /// A strategy that has seen no moves yet.
    pub fn new(strategy: Strategy) -> Self {
        Self { strategy, opponents: HashMap::new() }
    }

    /// `None` only if the system has no randomness.
    fn bot_against(&mut self, opponent: Address) -> Option<&mut Bot> {
        let new_bot = Bot::new(self.strategy, Hash(random_bytes().ok()?));
        Some(self.opponents.entry(opponent).or_insert(new_bot))
    }
}

impl Chooser for Strategist {
    fn choose(&mut self, turn: &Turn<'_>) -> Option<Move> {
        Some(self.bot_against(turn.opponent)?.choose(turn.game.terms.gestures))
    }

    fn choose_at_once(&mut self, turn: &Turn<'_>) -> Option<Move> {
        self.choose(turn)
    }

    fn observe(&mut self, opponent: Address, theirs: Move) {
        if let Some(bot) = self.bot_against(opponent) {
            bot.observe(theirs);
        }
    }
}

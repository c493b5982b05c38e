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

/// A move that is wanted.
#[derive(Clone, Copy, Debug)]
pub struct Turn<'a> {
    /// The game, with its terms and score.
    pub game: &'a GameSummary,
    /// Who it is against.
    pub opponent: Address,
    /// Its rounds so far, the first first.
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

    /// Hears each move that an opponent shows, the last of a game included.
    fn observe(&mut self, _opponent: Address, _theirs: Move) {}

    /// Hears that a game is over, so that whatever was kept for it can go.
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
    /// One that has met nobody.
    pub fn new(strategy: Strategy) -> Self {
        Self { strategy, opponents: HashMap::new() }
    }

    fn against(&mut self, opponent: Address) -> Option<&mut Bot> {
        let stranger = Bot::new(self.strategy, Hash(random_bytes().ok()?));
        Some(self.opponents.entry(opponent).or_insert(stranger))
    }
}

impl Chooser for Strategist {
    fn choose(&mut self, turn: &Turn<'_>) -> Option<Move> {
        Some(self.against(turn.opponent)?.choose(turn.game.terms.gestures))
    }

    fn choose_at_once(&mut self, turn: &Turn<'_>) -> Option<Move> {
        self.choose(turn)
    }

    fn observe(&mut self, opponent: Address, theirs: Move) {
        self.against(opponent).into_iter().for_each(|bot| bot.observe(theirs));
    }
}

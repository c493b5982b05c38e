//! Where a player's background thread gets moves: none for the person, and a strategy's for the
//! computer.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rps_client::reports::GameSummary;
use rps_client::{COMPUTER_STRATEGY, Chooser, Strategist, Turn};
use rps_contract::{Address, GameId, Move};
use rps_simulator::Strategy;

use crate::home::offer_notes::OfferNotes;

/// A game that the page did not start may be one of `rps play`, whose computer has the strategy
/// that the person chose. That one is left this long to move first.
const TIME_FOR_OTHER_COMPUTER: Duration = Duration::from_secs(3);

/// Never chooses, since a person's moves come from the page.
pub(super) struct PassiveChooser;

impl Chooser for PassiveChooser {
    fn choose(&mut self, _: &Turn<'_>) -> Option<Move> {
        None
    }

    fn choose_at_once(&mut self, _: &Turn<'_>) -> Option<Move> {
        None
    }
}

/// Plays each game by the strategy that was noted for it. Every strategy learns from every game.
pub(super) struct ComputerChooser<'a> {
    notes: &'a Mutex<OfferNotes>,
    strategists: Vec<(Strategy, Strategist)>,
    /// For each game that the page did not start.
    rounds_seen: HashMap<GameId, SeenRound>,
}

#[derive(Clone, Copy)]
struct SeenRound {
    number: u16,
    first_seen_at: Instant,
}

impl<'a> ComputerChooser<'a> {
    /// `notes` are those of the person who plays against this computer.
    pub(super) fn new(notes: &'a Mutex<OfferNotes>) -> Self {
        let strategists =
            Strategy::ALL.iter().map(|&strategy| (strategy, Strategist::new(strategy))).collect();
        Self { notes, strategists, rounds_seen: HashMap::new() }
    }

    /// Whether this round began less than [`TIME_FOR_OTHER_COMPUTER`] ago.
    fn has_round_just_begun(&mut self, game: &GameSummary) -> bool {
        let now = SeenRound { number: game.round, first_seen_at: Instant::now() };
        let seen = self.rounds_seen.entry(game.game).or_insert(now);
        if seen.number != game.round {
            *seen = now;
        }
        seen.first_seen_at.elapsed() < TIME_FOR_OTHER_COMPUTER
    }
}

impl Chooser for ComputerChooser<'_> {
    fn choose(&mut self, turn: &Turn<'_>) -> Option<Move> {
        let noted = self.notes.lock().computer_strategy(turn.game.game);
        if noted.is_none() && self.has_round_just_begun(turn.game) {
            return None;
        }
        let wanted = noted.unwrap_or(COMPUTER_STRATEGY);
        let (_, strategist) =
            self.strategists.iter_mut().find(|(strategy, _)| *strategy == wanted)?;
        strategist.choose(turn)
    }

    fn choose_at_once(&mut self, turn: &Turn<'_>) -> Option<Move> {
        self.choose(turn)
    }

    fn forget(&mut self, game: GameId) {
        self.rounds_seen.remove(&game);
    }

    fn observe(&mut self, opponent: Address, their_move: Move) {
        for (_, strategist) in &mut self.strategists {
            strategist.observe(opponent, their_move);
        }
    }
}

//! Where a player's background thread gets moves: none for the person, and a strategy's for the
//! computer.

use parking_lot::Mutex;
use rps_client::{Chooser, Strategist, Turn};
use rps_contract::{Address, Move};
use rps_simulator::Strategy;

use crate::home::offer_notes::OfferNotes;
use crate::session::computer;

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
}

impl<'a> ComputerChooser<'a> {
    /// `notes` are those of the person who plays against this computer.
    pub(super) fn new(notes: &'a Mutex<OfferNotes>) -> Self {
        let strategists =
            Strategy::ALL.iter().map(|&strategy| (strategy, Strategist::new(strategy))).collect();
        Self { notes, strategists }
    }
}

impl Chooser for ComputerChooser<'_> {
    fn choose(&mut self, turn: &Turn<'_>) -> Option<Move> {
        let noted = self.notes.lock().computer_strategy(turn.game.game);
        // `rps play` may have started this game, with a computer of its own that moves at once.
        let has_person_moved = turn.game.committed.contains(&true);
        if noted.is_none() && !has_person_moved {
            return None;
        }
        let wanted = noted.unwrap_or(computer::DEFAULT_STRATEGY);
        let (_, strategist) =
            self.strategists.iter_mut().find(|(strategy, _)| *strategy == wanted)?;
        strategist.choose(turn)
    }

    fn choose_at_once(&mut self, turn: &Turn<'_>) -> Option<Move> {
        self.choose(turn)
    }

    fn observe(&mut self, opponent: Address, their_move: Move) {
        for (_, strategist) in &mut self.strategists {
            strategist.observe(opponent, their_move);
        }
    }
}

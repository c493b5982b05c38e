//! The interface through which the page acts for a player without holding their key.

use rps_client::Error;
use rps_client::reports::{GameSummary, TxReport};
use rps_contract::{Action, Address, GameId, Move, Terms};
use rps_simulator::Strategy;

/// Someone who plays through the page. Their key stays behind this interface.
pub trait PagePlayer: Send + Sync {
    /// The address of their account.
    fn address(&self) -> Address;
    /// The address of their computer opponent.
    fn computer_address(&self) -> Address;
    /// Signs and sends an action.
    fn send(&self, action: Action) -> Result<TxReport, Error>;
    /// Commits to a move in one round of a game.
    fn commit(&self, game: GameId, round: u16, gesture: Move) -> Result<TxReport, Error>;
    /// The move that they have committed to in the current round, if any.
    fn committed_move(&self, game: &GameSummary) -> Option<Move>;
    /// Starts a game against a built-in strategy. A guest's computer must have its stake already.
    fn play_computer(&self, strategy: Strategy, terms: Terms) -> Result<GameId, Error>;
    /// The strategy that the computer plays in one of their games, if it is known.
    fn computer_strategy(&self, game: GameId) -> Option<Strategy>;
}

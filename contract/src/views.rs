//! The read-only functions of the contract. The sixth is [`compute_hash`](crate::compute_hash).

use serde::Serialize;

use crate::{Address, Amount, Game, Phase, PhaseName, Seat};

/// What [`Game::get_game_state`] returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct GameState {
    /// Where the game stands.
    pub phase: PhaseName,
    /// The bets in escrow now, so 0 once it is complete.
    pub pot: Amount,
    /// Who took the pot.
    pub winner: Option<Address>,
}

/// What [`Game::get_game_players`] returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct GamePlayers {
    /// Who made the game.
    pub player1: Address,
    /// Who joined it.
    pub player2: Option<Address>,
}

/// What [`Game::get_commitment_status`] returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct CommitmentStatus {
    /// Whether player one has committed.
    pub p1_committed: bool,
    /// Whether player two has committed.
    pub p2_committed: bool,
}

/// What [`Game::get_reveal_status`] returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct RevealStatus {
    /// Whether player one has revealed.
    pub p1_revealed: bool,
    /// Whether player two has revealed.
    pub p2_revealed: bool,
}

impl Game {
    /// The phase, the pot and the winner.
    pub fn get_game_state(&self) -> GameState {
        let bet = self.terms.bet;
        let (pot, winner) = match self.phase {
            Phase::Waiting { .. } => (bet, None),
            // Both bets came out of a supply that fits, so this never saturates.
            Phase::Commit { .. } | Phase::Reveal { .. } => (Amount(bet.0.saturating_mul(2)), None),
            Phase::Complete { winner, .. } => (Amount::ZERO, winner),
        };
        let winner = winner.and_then(|seat| self.player(seat));
        GameState { phase: self.phase.name(), pot, winner }
    }

    /// Both players.
    pub fn get_game_players(&self) -> GamePlayers {
        GamePlayers { player1: self.player1, player2: self.player(Seat::Two) }
    }

    /// Whether the game is waiting and its offer has not ended.
    pub fn is_game_joinable(&self, now_ms: u64) -> bool {
        match self.phase {
            Phase::Waiting { deadline_ms } => deadline_ms.is_none_or(|last_ms| now_ms <= last_ms),
            _ => false,
        }
    }

    /// Who has committed in the current or last round.
    pub fn get_commitment_status(&self) -> CommitmentStatus {
        let [p1_committed, p2_committed] = self.phase.committed();
        CommitmentStatus { p1_committed, p2_committed }
    }

    /// Who has revealed in the current or last round.
    pub fn get_reveal_status(&self) -> RevealStatus {
        let [p1_revealed, p2_revealed] = self.phase.revealed();
        RevealStatus { p1_revealed, p2_revealed }
    }
}

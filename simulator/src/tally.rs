//! Counting wins, losses and draws, for players, leaderboards, tournaments and leagues alike.

use std::ops::AddAssign;

/// How one side's games ended. A forfeit is a win or a loss, and an abandoned game is a draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Tally {
    /// Games in which this side took the pot.
    pub wins: u64,
    /// Games in which the opponent took the pot.
    pub losses: u64,
    /// Games in which nobody took the pot.
    pub draws: u64,
}

impl Tally {
    /// Counts a game that `side` played. A side may be a seat or an address.
    pub fn count<Side: PartialEq>(&mut self, side: Side, winner: Option<Side>) {
        match winner {
            None => self.draws += 1,
            Some(winner) if winner == side => self.wins += 1,
            Some(_) => self.losses += 1,
        }
    }

    /// How many games have been counted.
    pub fn games(&self) -> u64 {
        self.wins + self.losses + self.draws
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.wins += other.wins;
        self.losses += other.losses;
        self.draws += other.draws;
    }
}

//! One player's results.

use std::ops::Deref;

use rps_contract::Address;
use rps_simulator::Tally;

use crate::reports::Gain;

/// How a player's games have gone. A cancelled offer does not count.
///
/// It dereferences to its [`Tally`], which gives `record.wins` and `record.games()`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Record {
    /// Its wins, losses and draws.
    pub tally: Tally,
    /// What it was paid as a player, less what it staked.
    pub net: Gain,
}

impl Record {
    /// Counts a finished game, in which `player` gained or lost `gain`.
    pub fn count(&mut self, player: Address, winner: Option<Address>, gain: Gain) {
        self.tally.count(player, winner);
        self.net.0 = self.net.0.saturating_add(gain.0);
    }
}

impl Deref for Record {
    type Target = Tally;

    fn deref(&self) -> &Tally {
        &self.tally
    }
}

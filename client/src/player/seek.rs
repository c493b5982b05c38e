//! Which new games a player takes.

use rps_contract::{Amount, Refusal, RoomId, Terms};

use crate::{Arena, Code, Error, describe};

/// Which games a [`Player`](crate::Player) takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seek {
    /// The most to put at risk in one game, bet and bond together. In a game for more, which the
    /// key has entered some other way, the player reveals and claims but chooses no move.
    pub max_stake: Amount,
    /// The room to keep entering, instead of taking open offers.
    pub room: Option<RoomId>,
    /// The longest timeout that an opponent could stall for. By default an hour.
    pub max_timeout_ms: u64,
    /// How many games to be in at a time, if there is time to think in all of them. By default 1.
    pub at_once: usize,
    /// How many games to play in all. By default there is no end.
    pub games: Option<u64>,
}

impl Seek {
    /// Open offers up to this stake, the oldest first.
    pub fn offers(max_stake: Amount) -> Self {
        Self { max_stake, room: None, max_timeout_ms: 3_600_000, at_once: 1, games: None }
    }

    pub(super) fn allows_stake(&self, terms: &Terms) -> bool {
        terms.stake().is_some_and(|stake| stake <= self.max_stake)
    }

    pub(super) fn accepts(&self, terms: &Terms) -> bool {
        self.allows_stake(terms)
            && terms.commit_timeout_ms.max(terms.reveal_timeout_ms) <= self.max_timeout_ms
    }

    /// The room's present terms. It is an error if the room is closed, or asks too much.
    pub(super) fn terms_of_room(&self, arena: &dyn Arena, id: RoomId) -> Result<Terms, Error> {
        let room = arena.find_room(id)?;
        if room.closed {
            return Err(Refusal::RoomClosed { room: id }.into());
        }
        if !self.accepts(&room.terms) {
            let message = format!(
                "room {id} asks more than --max-stake or --max-timeout allows: {}",
                describe::terms(&room.terms)
            );
            return Err(Error::new(Code::StakeTooHigh, message));
        }
        Ok(room.terms)
    }
}

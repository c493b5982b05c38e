//! Finding games to join.

use std::collections::BTreeMap;

use rps_contract::{Action, Address, Amount, GameId, Refusal, RoomId, Terms};

use crate::{Arena, Code, Error, Paging, describe};

/// The oldest so many acceptable offers are remembered. When they are used up, it looks again.
const MAX_CANDIDATES: usize = 10_000;

/// Which games a [`Player`](crate::Player) takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seek {
    /// The most to put at risk in one game, bet and bond together.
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

    fn accepts(&self, terms: &Terms) -> bool {
        terms.stake().is_some_and(|stake| stake <= self.max_stake)
            && terms.commit_timeout_ms.max(terms.reveal_timeout_ms) <= self.max_timeout_ms
    }

    /// The action that enters the room on its present terms.
    pub(super) fn entry(&self, arena: &dyn Arena, id: RoomId) -> Result<(Action, Terms), Error> {
        let room = arena.find_room(id)?;
        if room.closed {
            return Err(Refusal::RoomClosed { room: id }.into());
        }
        if !self.accepts(&room.terms) {
            let why = format!(
                "room {id} asks more than --max-stake or --max-timeout allows: {}",
                describe::terms(&room.terms)
            );
            return Err(Error::new(Code::StakeTooHigh, why));
        }
        Ok((Action::EnterRoom { room: id, terms: room.terms }, room.terms))
    }
}

/// The acceptable offers on a ledger. An offer's terms never change, so each is read once, however
/// many there are and however long the player waits.
#[derive(Default)]
pub(super) struct Lobby {
    pub(super) candidates: BTreeMap<GameId, Terms>,
    /// No offer up to this id has been missed.
    read_up_to: u64,
    /// In a reading that is under way: where it goes on, and the newest id that it has met.
    reading: Option<(u64, u64)>,
    has_overflowed: bool,
    has_read: bool,
}

impl Lobby {
    pub(super) fn is_being_read(&self) -> bool {
        self.reading.is_some()
    }

    /// Whether a page has been read since this was last asked, and there are more.
    pub(super) fn reads_on(&mut self) -> bool {
        std::mem::take(&mut self.has_read) && self.is_being_read()
    }

    /// Reads on, by at most one full page, so that no move is kept waiting.
    pub(super) fn read(
        &mut self,
        arena: &dyn Arena,
        seek: &Seek,
        me: Address,
    ) -> Result<(), Error> {
        if self.has_overflowed && self.candidates.is_empty() {
            *self = Self::default();
        }
        if self.reading.is_none() {
            self.read_page(arena, seek, me, Paging::first(1))?;
        }
        let Some((cursor, _)) = self.reading else { return Ok(()) };
        let unread = u32::try_from(cursor - self.read_up_to).unwrap_or(u32::MAX);
        self.read_page(arena, seek, me, Paging::first(unread.min(1_000)).at(Some(cursor)))
    }

    fn read_page(
        &mut self,
        arena: &dyn Arena,
        seek: &Seek,
        me: Address,
        paging: Paging,
    ) -> Result<(), Error> {
        let page = arena.offers(paging)?;
        self.has_read = true;
        let newest = self
            .reading
            .map_or(page.games.first().map_or(0, |game| game.game.0), |(_, newest)| newest);
        let acceptable =
            page.games.iter().filter(|game| game.is_open_to(me) && seek.accepts(&game.terms));
        self.candidates.extend(acceptable.map(|game| (game.game, game.terms)));
        while self.candidates.len() > MAX_CANDIDATES {
            self.has_overflowed = self.candidates.pop_last().is_some();
        }
        self.reading = page.next.filter(|&next| next > self.read_up_to).map(|next| (next, newest));
        if self.reading.is_none() {
            self.read_up_to = self.read_up_to.max(newest);
        }
        Ok(())
    }

    /// Whether a candidate can still be joined. One that cannot is forgotten.
    pub(super) fn still_stands(
        &mut self,
        arena: &dyn Arena,
        id: GameId,
        me: Address,
    ) -> Result<bool, Error> {
        let found = arena.offers(Paging::first(1).at(Some(id.0)))?.games.pop();
        let older = found.as_ref().map_or(GameId(0), |game| game.game);
        let stands = found.is_some_and(|game| game.game == id && game.is_open_to(me));
        // No offer waits between the one that was found and this one.
        self.candidates.retain(|&candidate, _| {
            candidate > id || (candidate == id && stands) || (candidate < id && candidate <= older)
        });
        Ok(stands)
    }
}

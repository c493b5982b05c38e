//! Rooms: templates that pair whoever enters them.

use alloc::borrow::ToOwned;

use super::draft::{Draft, count, require};
use super::{ExecuteError, Step};
use crate::{Event, Host, Refusal, Room, RoomId, Store, Terms, Write};

const MAX_NAME_BYTES: usize = 64;

impl<S: Store> Draft<'_, S> {
    pub(super) fn create_room(&mut self, name: &str, terms: &Terms) -> Step<S> {
        terms.check_for_room()?;
        let fits = (1..=MAX_NAME_BYTES).contains(&name.len());
        require(fits && !name.contains(char::is_control), Refusal::BadName { bytes: name.len() })?;

        let id = RoomId(count(&mut self.totals()?.rooms)?);
        let (owner, name, terms) = (self.sender, name.to_owned(), *terms);
        self.events.push(Event::RoomCreated { room: id, owner, name: name.clone(), terms });
        self.writes.push(Write::Room(id, Room { owner, name, terms, closed: false, offer: None }));
        Ok(())
    }

    pub(super) fn update_room(&mut self, id: RoomId, terms: &Terms) -> Step<S> {
        let room = self.own_open_room(id)?;
        terms.check_for_room()?;
        self.events.push(Event::RoomUpdated { room: id, terms: *terms });
        self.writes.push(Write::Room(id, Room { terms: *terms, offer: None, ..room }));
        Ok(())
    }

    pub(super) fn close_room(&mut self, id: RoomId) -> Step<S> {
        let room = self.own_open_room(id)?;
        self.events.push(Event::RoomClosed { room: id });
        self.writes.push(Write::Room(id, Room { closed: true, offer: None, ..room }));
        Ok(())
    }

    pub(super) fn enter_room(&mut self, id: RoomId, signed: &Terms) -> Step<S> {
        let room = self.room(id)?;
        require(!room.closed, Refusal::RoomClosed { room: id })?;
        require(*signed == room.terms, Refusal::TermsMismatch)?;

        if let Some(offer) = room.offer
            && self.game(offer)?.is_game_joinable(self.context.now_ms)
        {
            return self.join_game(offer, signed);
        }
        let host = Host { room: id, owner: room.owner };
        let offer = Some(self.open_game(room.terms, None, Some(host))?);
        self.writes.push(Write::Room(id, Room { offer, ..room }));
        Ok(())
    }

    fn room(&self, id: RoomId) -> Step<S, Room> {
        let room = self.store.room(id).map_err(ExecuteError::Store)?;
        Ok(room.ok_or(Refusal::NoSuchRoom { room: id })?)
    }

    fn own_open_room(&self, id: RoomId) -> Step<S, Room> {
        let room = self.room(id)?;
        require(self.sender == room.owner, Refusal::NotOwner { room: id })?;
        require(!room.closed, Refusal::RoomClosed { room: id })?;
        Ok(room)
    }
}

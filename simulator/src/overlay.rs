//! Writes that are not yet kept, laid over a store. Every action that is kept runs through here.

use std::collections::BTreeMap;

use rps_contract::{
    Account, Action, Address, Context, Event, ExecuteError, Game, GameId, Room, RoomId, Store,
    Totals, Write, execute,
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Overlay {
    accounts: BTreeMap<Address, Account>,
    games: BTreeMap<GameId, Box<Game>>,
    rooms: BTreeMap<RoomId, Room>,
    totals: Option<Totals>,
}

impl Overlay {
    /// Runs an action on top of what is pending, and adds its writes if it is accepted.
    pub(crate) fn act<S: Store>(
        &mut self,
        store: &S,
        context: &Context,
        sender: &Address,
        action: &Action,
    ) -> Result<Vec<Event>, ExecuteError<S::Error>> {
        let effects = execute(&self.over(store), context, sender, action)?;
        self.keep(effects.writes);
        Ok(effects.events)
    }

    pub(crate) fn keep(&mut self, writes: Vec<Write>) {
        for write in writes {
            match write {
                Write::Account(address, account) => drop(self.accounts.insert(address, account)),
                Write::Game(id, game) => drop(self.games.insert(id, game)),
                Write::Room(id, room) => drop(self.rooms.insert(id, room)),
                Write::Totals(totals) => self.totals = Some(totals),
            }
        }
    }

    pub(crate) fn over<'a, S>(&'a self, store: &'a S) -> Layered<'a, S> {
        Layered { overlay: self, store }
    }

    /// The last value of each record, in the key order that the state hash uses.
    pub(crate) fn into_writes(self) -> Vec<Write> {
        let accounts = self.accounts.into_iter().map(|(key, value)| Write::Account(key, value));
        let games = self.games.into_iter().map(|(key, value)| Write::Game(key, value));
        let rooms = self.rooms.into_iter().map(|(key, value)| Write::Room(key, value));
        accounts.chain(games).chain(rooms).chain(self.totals.map(Write::Totals)).collect()
    }
}

/// The events that `action` would have. It needs no signature, and nothing is kept.
pub fn dry_run<S: Store>(
    store: &S,
    context: &Context,
    sender: &Address,
    action: &Action,
) -> Result<Vec<Event>, ExecuteError<S::Error>> {
    action.check_form()?;
    Overlay::default().act(store, context, sender, action)
}

pub(crate) struct Layered<'a, S> {
    overlay: &'a Overlay,
    store: &'a S,
}

impl<S: Store> Store for Layered<'_, S> {
    type Error = S::Error;

    fn account(&self, address: &Address) -> Result<Account, S::Error> {
        let pending = self.overlay.accounts.get(address);
        pending.map_or_else(|| self.store.account(address), |account| Ok(*account))
    }

    fn game(&self, id: GameId) -> Result<Option<Game>, S::Error> {
        self.overlay.games.get(&id).map_or_else(|| self.store.game(id), |game| Ok(Some(**game)))
    }

    fn room(&self, id: RoomId) -> Result<Option<Room>, S::Error> {
        let pending = self.overlay.rooms.get(&id);
        pending.map_or_else(|| self.store.room(id), |room| Ok(Some(room.clone())))
    }

    fn totals(&self) -> Result<Totals, S::Error> {
        self.overlay.totals.map_or_else(|| self.store.totals(), Ok)
    }
}

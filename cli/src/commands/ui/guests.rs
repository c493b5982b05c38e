//! The guests that the page is serving: admitting new ones, and finding each by their cookie.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rps_client::{Code, Error};
use rps_contract::{Address, Hash};
use rps_node::{GuestRegistry, PagePlayer};
use rps_simulator::Key;

use super::context::UiContext;
use super::player::{PlayerRole, UiPlayer};
use crate::Result;
use crate::home::guests::{GuestFile, GuestStore, hash_cookie, nickname};
use crate::home::keys::{self, computer_key};
use crate::session::Session;
use crate::system::random::random_bytes;
use crate::terminal::output;

const MAX_GUESTS: usize = 250;
const COOKIE_BYTES: usize = 32;

struct ActiveGuest {
    display_name: String,
    player: Arc<UiPlayer>,
}

/// Every guest of the home, each with a running player.
pub(super) struct HomeGuests {
    store: GuestStore,
    context: Arc<UiContext>,
    role: PlayerRole,
    /// The names of the host's keys, which no guest may imitate.
    host_names: Vec<String>,
    by_cookie_hash: Mutex<HashMap<Hash, ActiveGuest>>,
    /// Held while a guest is admitted, so that two cannot take one name.
    admission_lock: Mutex<()>,
}

impl HomeGuests {
    /// Starts a player for each stored guest. The caller must hold [`GuestStore::lock`].
    pub(super) fn load(
        session: &Session,
        context: &Arc<UiContext>,
        role: PlayerRole,
    ) -> Result<Self> {
        let registry = Self {
            store: GuestStore::new(&session.home),
            context: Arc::clone(context),
            role,
            host_names: session.keys.names()?,
            by_cookie_hash: Mutex::default(),
            admission_lock: Mutex::default(),
        };
        for guest in registry.store.read_all()? {
            // One damaged file must not forfeit the other guests' games.
            if let Err(error) = guest.and_then(|guest| registry.activate(guest)) {
                output::warn(&format!("going on without a guest: {error}"));
            }
        }
        Ok(registry)
    }

    /// Starts a guest's player, and lets their cookie find it.
    fn activate(&self, guest: GuestFile) -> Result<()> {
        let player = UiPlayer::start(&self.context, guest.parse_key()?, self.role)?;
        let display_name = nickname::display_name(guest.nickname, &self.host_names);
        self.by_cookie_hash.lock().insert(guest.cookie_hash, ActiveGuest { display_name, player });
        Ok(())
    }

    /// Stores and activates a new guest, if there is room and the nickname is allowed.
    fn register(&self, typed_nickname: &str, key: &Key, cookie: &str) -> Result<()> {
        let _one_at_a_time = self.admission_lock.lock();
        let guest_names: Vec<String> =
            self.by_cookie_hash.lock().values().map(|guest| guest.display_name.clone()).collect();
        if guest_names.len() >= MAX_GUESTS {
            let message = "this host has 250 guests, which is the most: ask them to make room";
            return Err(Error::new(Code::TooManyGuests, message));
        }
        let taken = guest_names.iter().chain(&self.host_names).map(String::as_str);
        let nickname = nickname::validate(typed_nickname, taken)?;

        let guest = GuestFile::new(nickname, cookie, key);
        if let Err(error) = self.store.add(key.address(), &guest) {
            // Only the host sees the real error, since it names the host's paths.
            output::warn(&error.to_string());
            return Err(Error::storage(
                "the host's machine could not keep a key for you: tell them",
            ));
        }
        self.activate(guest)
    }

    fn player(&self, cookie: &str) -> Option<Arc<UiPlayer>> {
        let guests = self.by_cookie_hash.lock();
        let guest = guests.get(&hash_cookie(cookie))?;
        Some(Arc::clone(&guest.player))
    }
}

impl GuestRegistry for HomeGuests {
    fn find_by_cookie(&self, cookie: &str) -> Option<Arc<dyn PagePlayer>> {
        let player = self.player(cookie)?;
        Some(player)
    }

    fn register(&self, typed_nickname: &str) -> Result<String> {
        let key = keys::generate()?;
        let cookie = const_hex::encode(random_bytes::<COOKIE_BYTES>()?);
        self.register(typed_nickname, &key, &cookie)?;
        // If the first grant fails, the page offers the faucet.
        let ledger = &self.context.sender.ledger;
        if let Ok(status) = ledger.status() {
            let _ = ledger.fund(key.address(), status.grant());
        }
        Ok(cookie)
    }

    fn export_key(&self, cookie: &str) -> Option<String> {
        Some(self.player(cookie)?.key.to_text().to_string())
    }

    fn names(&self) -> Vec<(Address, String)> {
        let guests = self.by_cookie_hash.lock();
        let mut names = Vec::with_capacity(2 * guests.len());
        for guest in guests.values() {
            let key = &guest.player.key;
            names.push((key.address(), guest.display_name.clone()));
            names.push((computer_key(key).address(), "computer".into()));
        }
        names
    }
}

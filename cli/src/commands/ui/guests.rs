//! The guests that the page is serving: admitting new ones, and finding each by their token.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rps_client::{Code, Error};
use rps_contract::{Address, Hash};
use rps_node::{GuestRegistry, NewGuest, PagePlayer, TokenKind};

use super::context::UiContext;
use super::player::{PlayerRole, UiPlayer};
use crate::Result;
use crate::home::guests::{Guest, GuestStore, derive_token, hash_token, nickname};
use crate::home::keys;
use crate::session::Session;
use crate::terminal::output;

const MAX_GUESTS: usize = 250;

#[derive(Clone)]
struct ActiveGuest {
    name: String,
    player: Arc<UiPlayer>,
}

#[derive(Default)]
struct ActiveGuests {
    by_address: HashMap<Address, ActiveGuest>,
    by_token_hash: HashMap<(TokenKind, Hash), ActiveGuest>,
}

/// Every guest of the home, each with a running player.
pub(super) struct HomeGuests {
    store: GuestStore,
    context: Arc<UiContext>,
    role: PlayerRole,
    /// The names of the host's keys, which no guest may imitate.
    host_names: Vec<String>,
    active: Mutex<ActiveGuests>,
    /// Held while a guest is admitted, so that two cannot take one name or one token.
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
            active: Mutex::default(),
            admission_lock: Mutex::default(),
        };
        for guest in registry.store.read_all(&registry.host_names)? {
            // One damaged file must not forfeit the other guests' games.
            if let Err(error) = guest.and_then(|guest| registry.activate(guest)) {
                output::warn(&format!("going on without a guest: {error}"));
            }
        }
        context.watch_for_guests()?;
        Ok(registry)
    }

    /// Starts a guest's player, and lets their tokens find it.
    fn activate(&self, guest: Guest) -> Result<ActiveGuest> {
        let derived = |kind| (kind, hash_token(&derive_token(&guest.key, kind)));
        let token_hashes = [
            (TokenKind::SignIn, guest.signup_token_hash),
            derived(TokenKind::SignIn),
            derived(TokenKind::Returning),
        ];
        let player = UiPlayer::start(&self.context, guest.key, self.role)?;
        let guest = ActiveGuest { name: guest.name, player };
        let mut active = self.active.lock();
        active.by_address.insert(guest.player.address(), guest.clone());
        for hash in token_hashes {
            active.by_token_hash.insert(hash, guest.clone());
        }
        Ok(guest)
    }

    /// Stores and activates a new guest, if there is room and the nickname is allowed.
    fn admit(&self, typed_nickname: &str, token: &str) -> Result<ActiveGuest> {
        let guest_names: Vec<String> =
            self.active.lock().by_address.values().map(|guest| guest.name.clone()).collect();
        if guest_names.len() >= MAX_GUESTS {
            let message = "this host has 250 guests, which is the most: ask them to make room";
            return Err(Error::new(Code::TooManyGuests, message));
        }
        let taken = guest_names.iter().chain(&self.host_names).map(String::as_str);
        let name = nickname::validate(typed_nickname, taken)?;

        let guest = Guest { name, key: keys::generate()?, signup_token_hash: hash_token(token) };
        if let Err(error) = self.store.add(&guest) {
            // Only the host sees the real error, since it names the host's paths.
            output::warn(&error.to_string());
            return Err(Error::storage(
                "the host's machine could not keep a key for you: tell them",
            ));
        }
        self.activate(guest)
    }

    /// If this fails, the page offers the faucet.
    fn pay_first_grant(&self, guest: Address) {
        let ledger = &self.context.sender.ledger;
        if let Ok(status) = ledger.status() {
            let _ = ledger.fund(guest, status.grant());
        }
    }

    fn with_token(&self, kind: TokenKind, token: &str) -> Option<ActiveGuest> {
        self.active.lock().by_token_hash.get(&(kind, hash_token(token))).cloned()
    }

    fn player(&self, address: Address) -> Option<Arc<UiPlayer>> {
        self.active.lock().by_address.get(&address).map(|guest| Arc::clone(&guest.player))
    }
}

impl GuestRegistry for HomeGuests {
    fn find_by_token(&self, kind: TokenKind, token: &str) -> Option<Arc<dyn PagePlayer>> {
        Some(self.with_token(kind, token)?.player)
    }

    fn find_by_address(&self, address: Address) -> Option<Arc<dyn PagePlayer>> {
        Some(self.player(address)?)
    }

    fn register(&self, typed_nickname: &str, token: &str) -> Result<NewGuest> {
        let one_at_a_time = self.admission_lock.lock();
        if let Some(ActiveGuest { name, player }) = self.with_token(TokenKind::SignIn, token) {
            return Ok(NewGuest { name, player });
        }
        let ActiveGuest { name, player } = self.admit(typed_nickname, token)?;
        drop(one_at_a_time);
        self.pay_first_grant(player.address());
        Ok(NewGuest { name, player })
    }

    fn token(&self, kind: TokenKind, guest: Address) -> Option<String> {
        Some(derive_token(&self.player(guest)?.key, kind))
    }

    fn export_key(&self, guest: Address) -> Option<String> {
        Some(self.player(guest)?.key.to_text().to_string())
    }
}

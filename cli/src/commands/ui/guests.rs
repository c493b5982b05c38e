//! The guests of a home: a file for each, with a key that is apart from the host's own.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rps_client::{Code, Error};
use rps_contract::{Address, Hash};
use rps_node::{Guests, Player};
use rps_simulator::Key;
use serde::{Deserialize, Serialize};

use super::player::{Role, Service, User};
use crate::home::guests::{FOLDER, link, nickname};
use crate::Result;
use crate::home::keys;
use crate::home::stored::{self, Stored};
use crate::session::Session;
use crate::session::computer;
use crate::system::random::random_bytes;
use crate::terminal::output;

const MAX_GUESTS: usize = 250;

#[derive(Serialize, Deserialize)]
struct Guest {
    nickname: String,
    /// So that the file alone does not give the cookie.
    cookie_hash: Hash,
    key: String,
}

impl Stored for Guest {
    const VERSION: u32 = 1;
    const KIND: &str = "a guest's file";
}

pub(super) struct Roll {
    folder: PathBuf,
    service: Arc<Service>,
    role: Role,
    host_names: Vec<String>,
    /// By the hash of their cookie.
    guests: Mutex<HashMap<Hash, (String, Arc<User>)>>,
    /// Held while a guest is made, so that two cannot take one name.
    admitting: Mutex<()>,
}

fn hash_of(cookie: &str) -> Hash {
    Hash::of(&[b"rps/guest-cookie/v1", cookie.as_bytes()])
}

impl Roll {
    /// Two processes with the same guests would each miss the other's newcomers.
    pub(super) fn claim(home: &Path) -> Result<File> {
        let taken = || {
            Error::new(
                Code::BeingServed,
                "another `rps ui --guests` is running in this home: stop it, or use another --home",
            )
        };
        stored::claim(&home.join(FOLDER).join("lock"))?.ok_or_else(taken)
    }

    pub(super) fn open(session: &Session, service: &Arc<Service>, role: Role) -> Result<Self> {
        let (folder, host_names) = (session.home.join(FOLDER), session.keys.names()?);
        let (guests, admitting) = Default::default();
        let roll =
            Self { folder, service: Arc::clone(service), role, host_names, guests, admitting };
        for path in fs::read_dir(&roll.folder)?.flatten().map(|entry| entry.path()) {
            // One damaged file must not forfeit the others' games.
            if path.extension().is_some_and(|kind| kind == "json")
                && !path.ends_with(link::FILE)
                && let Err(why) = stored::read(&path).and_then(|guest| roll.seat(guest))
            {
                output::warn(&format!("going on without a guest: {why}"));
            }
        }
        Ok(roll)
    }

    fn seat(&self, guest: Guest) -> Result<()> {
        let key = Key::from_text(&guest.key)
            .map_err(|why| Error::new(Code::BadKey, format!("{}: {why}", guest.nickname)))?;
        let user = User::start(&self.service, key, self.role)?;
        let name = nickname::shown(guest.nickname, &self.host_names);
        self.guests.lock().insert(guest.cookie_hash, (name, user));
        Ok(())
    }

    fn user(&self, cookie: &str) -> Option<Arc<User>> {
        self.guests.lock().get(&hash_of(cookie)).map(|(_, user)| Arc::clone(user))
    }
}

impl Guests for Roll {
    fn find(&self, cookie: &str) -> Option<Arc<dyn Player>> {
        Some(self.user(cookie)?)
    }

    fn admit(&self, typed: &str) -> Result<String> {
        let (key, cookie) = (keys::random()?, const_hex::encode(random_bytes::<32>()?));
        let admitting = self.admitting.lock();
        let taken = Vec::from_iter(self.guests.lock().values().map(|(name, _)| name.clone()));
        if taken.len() >= MAX_GUESTS {
            return Err(Error::new(
                Code::TooManyGuests,
                "this host has 250 guests, which is the most: ask them to make room",
            ));
        }
        let nickname =
            nickname::choose(typed, taken.iter().chain(&self.host_names).map(String::as_str))?;
        let guest =
            Guest { nickname, cookie_hash: hash_of(&cookie), key: key.to_text().trim().into() };
        // A guest is not told the host's paths.
        stored::write(&self.folder.join(format!("{}.json", key.address())), &guest).map_err(
            |why| {
                output::warn(&why.to_string());
                Error::storage("the host's machine could not keep a key for you: tell them")
            },
        )?;
        self.seat(guest)?;
        drop(admitting);
        // If this fails, the page offers the faucet.
        let ledger = &self.service.sender.ledger;
        let _ = ledger.status().and_then(|status| ledger.fund(key.address(), status.grant()));
        Ok(cookie)
    }

    fn key_of(&self, cookie: &str) -> Option<String> {
        Some(self.user(cookie)?.key.to_text().to_string())
    }

    fn names(&self) -> Vec<(Address, String)> {
        let both = |(name, user): &(String, Arc<User>)| {
            [
                (user.key.address(), name.clone()),
                (computer::key(&user.key).address(), "computer".into()),
            ]
        };
        self.guests.lock().values().flat_map(both).collect()
    }
}

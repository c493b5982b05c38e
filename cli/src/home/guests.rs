//! The guests of a home: people who play through `rps ui --guests`, with keys apart from the
//! host's.
//!
//! This file manages the `guests` folder, which has one file for each guest. `link` makes the URL
//! that admits them, and `nickname` holds the rules for what they may be called.

mod link;
pub(crate) mod nickname;

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::{Path, PathBuf};

use rps_client::{Code, Error};
use rps_contract::{Address, Hash};
use rps_simulator::Key;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::home::json_file::{self, JsonFile};
use crate::home::lock;
use crate::system::files;

/// The only JSON file in the folder that is not a guest's.
const LINK_FILE: &str = "link.json";

/// The content of a guest's file.
#[derive(Serialize, Deserialize)]
pub(crate) struct GuestFile {
    pub(crate) nickname: String,
    /// Only the hash is stored, so that the file does not reveal the cookie.
    pub(crate) cookie_hash: Hash,
    /// The secret key, as text.
    key: String,
}

impl JsonFile for GuestFile {
    const VERSION: u32 = 1;
    const KIND: &str = "a guest's file";
}

impl GuestFile {
    pub(crate) fn new(nickname: String, cookie: &str, key: &Key) -> Self {
        Self { nickname, cookie_hash: hash_cookie(cookie), key: key.to_text().trim().into() }
    }

    pub(crate) fn parse_key(&self) -> Result<Key> {
        Key::from_text(&self.key)
            .map_err(|error| Error::new(Code::BadKey, format!("{}: {error}", self.nickname)))
    }
}

/// The hash by which a guest's cookie is recognised.
pub(crate) fn hash_cookie(cookie: &str) -> Hash {
    Hash::of(&[b"rps/guest-cookie/v1", cookie.as_bytes()])
}

/// The `guests` folder of a home.
pub(crate) struct GuestStore {
    folder: PathBuf,
}

impl GuestStore {
    pub(crate) fn new(home: &Path) -> Self {
        Self { folder: home.join("guests") }
    }

    /// Reserves the guests for this process until the returned file is dropped. Two processes that
    /// served them would each miss the guests that the other admits.
    pub(crate) fn lock(&self) -> Result<File> {
        lock::try_acquire(&self.folder.join("lock"))?.ok_or_else(|| {
            let message =
                "another `rps ui --guests` is running in this home: stop it, or use another --home";
            Error::new(Code::BeingServed, message)
        })
    }

    /// Reads each guest's file in turn. A damaged file gives an error for that guest alone.
    pub(crate) fn read_all(&self) -> Result<impl Iterator<Item = Result<GuestFile>>> {
        let entries =
            fs::read_dir(&self.folder).map_err(|error| files::unreadable(&self.folder, error))?;
        let paths = entries.flatten().map(|entry| entry.path());
        let guest_paths = paths.filter(|path| is_json(path) && !path.ends_with(LINK_FILE));
        Ok(guest_paths.map(|path| json_file::read(&path)))
    }

    /// Stores the guest whose key has this address.
    pub(crate) fn add(&self, address: Address, guest: &GuestFile) -> Result<()> {
        json_file::write(&self.folder.join(format!("{address}.json")), guest)
    }

    /// The URL that admits guests. It leads to `public_url`, or else straight to `listener`.
    pub(crate) fn link(
        &self,
        listener: &TcpListener,
        public_url: Option<String>,
    ) -> Result<String> {
        link::url(&self.folder.join(LINK_FILE), listener, public_url)
    }

    /// Whether this home has ever admitted guests.
    pub(crate) fn exists(&self) -> bool {
        self.folder.is_dir()
    }
}

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json")
}

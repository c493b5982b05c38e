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
use rps_contract::Hash;
use rps_node::TokenKind;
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
struct GuestFile {
    nickname: String,
    /// The hash of the token with which they signed up, so that the file does not reveal it.
    cookie_hash: Hash,
    /// The secret key, as text.
    key: String,
}

impl JsonFile for GuestFile {
    const VERSION: u32 = 1;
    const KIND: &str = "a guest's file";
}

/// Someone whose key the home holds for them.
pub(crate) struct Guest {
    /// Their nickname, as it is shown.
    pub(crate) name: String,
    pub(crate) key: Key,
    pub(crate) signup_token_hash: Hash,
}

/// The hash by which a guest's token is recognised.
pub(crate) fn hash_token(token: &str) -> Hash {
    Hash::of(&[b"rps/guest-cookie/v1", token.as_bytes()])
}

/// A guest's token. It is derived from their key, so nothing need store it.
pub(crate) fn derive_token(key: &Key, kind: TokenKind) -> String {
    let purpose = match kind {
        TokenKind::SignIn => "sign-in",
        TokenKind::Returning => "returning",
    };
    const_hex::encode(key.derive(purpose).secret())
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

    /// Reads each guest's file. A damaged file gives an error for that guest alone. `key_names` are
    /// those of the host's keys, from which a guest's name is set apart.
    pub(crate) fn read_all(&self, key_names: &[String]) -> Result<Vec<Result<Guest>>> {
        let entries =
            fs::read_dir(&self.folder).map_err(|error| files::unreadable(&self.folder, error))?;
        let paths = entries.flatten().map(|entry| entry.path());
        let guest_paths = paths.filter(|path| is_json(path) && !path.ends_with(LINK_FILE));
        Ok(guest_paths.map(|path| read_guest(&path, key_names)).collect())
    }

    /// Stores a new guest, whose name is their nickname.
    pub(crate) fn add(&self, guest: &Guest) -> Result<()> {
        let file = GuestFile {
            nickname: guest.name.clone(),
            cookie_hash: guest.signup_token_hash,
            key: guest.key.to_text().trim().into(),
        };
        json_file::write(&self.folder.join(format!("{}.json", guest.key.address())), &file)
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

fn read_guest(path: &Path, key_names: &[String]) -> Result<Guest> {
    let file: GuestFile = json_file::read(path)?;
    let name = nickname::display_name(&file.nickname, key_names);
    let key = Key::from_text(&file.key)
        .map_err(|error| Error::new(Code::BadKey, format!("{name}: {error}")))?;
    Ok(Guest { name, key, signup_token_hash: file.cookie_hash })
}

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json")
}

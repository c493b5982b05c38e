//! A key's file. Version 1 is in the clear; version 2 holds that key's line in the age format.

use std::path::Path;

use age::scrypt::{Identity, Recipient};
use age::secrecy::SecretString;
use rps_client::{Code, Error};
use rps_contract::{Address, PublicKey};
use rps_simulator::{Key, values};
use zeroize::Zeroizing;

use crate::Result;
use crate::session::computer;
use crate::system::files;

/// The first line of a key file is this and the format's version.
const HEADER: &str = "rps-key ";
const MAX_FILE_BYTES: usize = 4_096;
/// The base-2 logarithm of scrypt's cost: 256 MB, and about a second.
const WORK: u8 = 18;
const MOST_WORK: u8 = 20;

#[derive(Clone)]
pub(crate) struct KeyFile {
    pub(crate) public_key: PublicKey,
    /// Kept beside a locked key, so that its computer has a name without the passphrase.
    pub(crate) computer: Address,
    secret: Secret,
}

#[derive(Clone)]
enum Secret {
    Clear(Box<Key>),
    Locked(String),
}

impl KeyFile {
    pub(crate) fn clear(key: &Key) -> Self {
        let (public_key, computer) = (key.public_key(), computer::key(key).address());
        Self { public_key, computer, secret: Secret::Clear(Box::new(key.clone())) }
    }

    pub(crate) fn locked(key: &Key, passphrase: &SecretString) -> Result<Self> {
        let mut recipient = Recipient::new(passphrase.clone());
        recipient.set_work_factor(WORK);
        let armour =
            age::encrypt_and_armor(&recipient, key.to_text().as_bytes()).map_err(Error::storage)?;
        Ok(Self { secret: Secret::Locked(armour), ..Self::clear(key) })
    }

    /// Reads one of our key files, `ed25519-priv-0x…`, or bare hex.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let bytes = Zeroizing::new(files::read(path, MAX_FILE_BYTES)?);
        let text = Zeroizing::new(encoding_rs::UTF_8.decode(&bytes).0.into_owned());
        let clear = |text| {
            Key::from_text(text)
                .map(|key| Self::clear(&key))
                .map_err(|why| Error::new(Code::BadKey, why))
        };
        let file = match text
            .trim()
            .strip_prefix(HEADER)
            .and_then(|rest| rest.split_once(char::is_whitespace))
        {
            None => clear(&text),
            Some(("1", secret)) => clear(secret),
            Some(("2", rest)) => Self::parse_locked(rest).ok_or_else(damaged),
            Some((version, _)) => {
                let version =
                    version.parse::<u32>().map_or("unknown".into(), |number| number.to_string());
                let why = format!(
                    "the key has format version {version}, and this rps reads only versions 1 and 2: upgrade rps"
                );
                Err(Error::new(Code::NewerVersion, why))
            }
        };
        file.map_err(files::about(path))
    }

    fn parse_locked(text: &str) -> Option<Self> {
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let mut field =
            |name| values::hash(lines.next()?.strip_prefix(name)?).ok().map(|hash| hash.0);
        let (public_key, computer) = (PublicKey(field("public-key")?), Address(field("computer")?));
        Some(Self {
            public_key,
            computer,
            secret: Secret::Locked(lines.flat_map(|line| [line, "\n"]).collect()),
        })
    }

    pub(crate) fn text(&self) -> Zeroizing<String> {
        Zeroizing::new(match &self.secret {
            Secret::Clear(key) => format!("{HEADER}1\n{}", *key.to_text()),
            Secret::Locked(armour) => format!(
                "{HEADER}2\npublic-key {}\ncomputer {}\n{armour}",
                self.public_key, self.computer
            ),
        })
    }

    pub(crate) fn address(&self) -> Address {
        self.public_key.address()
    }

    /// The key, unless it is locked.
    pub(crate) fn key(&self) -> Option<Key> {
        let Secret::Clear(key) = &self.secret else { return None };
        Some((**key).clone())
    }

    /// `None` means that the passphrase is wrong.
    pub(crate) fn unlock(&self, passphrase: &SecretString) -> Result<Option<Key>> {
        let Secret::Locked(armour) = &self.secret else { return Ok(self.key()) };
        let mut identity = Identity::new(passphrase.clone());
        identity.set_max_work_factor(MOST_WORK);
        let line = match age::decrypt(&identity, armour.as_bytes()) {
            Err(age::DecryptError::DecryptionFailed) => return Ok(None),
            line => Zeroizing::new(line.map_err(|_| damaged())?),
        };
        let key = str::from_utf8(&line).ok().and_then(|line| Key::from_text(line).ok());
        key.filter(|key| key.public_key() == self.public_key).map(Some).ok_or_else(damaged)
    }
}

fn damaged() -> Error {
    Error::new(Code::BadKey, "this locked key is damaged: restore its file from a backup")
}

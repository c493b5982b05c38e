//! The format of a key's file.
//!
//! Version 1 holds the secret key as a line of plain text. Version 2 holds the public key, the
//! address of the key's computer, and that same line encrypted in the age format.

use std::path::Path;

use age::scrypt::{Identity, Recipient};
use age::secrecy::{ExposeSecret, SecretString};
use rps_client::{Code, Error};
use rps_contract::{Address, Hash, PublicKey};
use rps_simulator::{Key, values};
use unicode_normalization::UnicodeNormalization;
use zeroize::Zeroizing;

use crate::Result;
use crate::system::files;

/// The first line of a key file is this and the format's version.
const HEADER: &str = "rps-key ";
const MAX_FILE_BYTES: usize = 4_096;
/// The base-2 logarithm of scrypt's cost: 256 MB, and about a second.
const WORK_FACTOR: u8 = 18;
/// The highest cost that a file may demand when it is decrypted.
const MAX_WORK_FACTOR: u8 = 20;

/// The key of the computer that `owner` plays against. It is derived, so it needs no file and
/// does not count among a home's keys.
pub(crate) fn computer_key(owner: &Key) -> Key {
    owner.derive("computer")
}

/// The content of a key's file, plain or encrypted.
#[derive(Clone)]
pub(crate) struct KeyFile {
    pub(crate) public_key: PublicKey,
    /// The address of [`computer_key`]. An encrypted file stores it, so that the computer can be
    /// shown by name without the passphrase.
    pub(crate) computer_address: Address,
    secret: Secret,
}

#[derive(Clone)]
enum Secret {
    Plain(Box<Key>),
    /// In age's ASCII armour.
    Encrypted(String),
}

impl KeyFile {
    pub(crate) fn plain(key: &Key) -> Self {
        Self {
            public_key: key.public_key(),
            computer_address: computer_key(key).address(),
            secret: Secret::Plain(Box::new(key.clone())),
        }
    }

    pub(super) fn encrypted(key: &Key, passphrase: &SecretString) -> Result<Self> {
        let composed: String = passphrase.expose_secret().nfc().collect();
        let mut recipient = Recipient::new(composed.into());
        recipient.set_work_factor(WORK_FACTOR);
        let ciphertext =
            age::encrypt_and_armor(&recipient, key.to_text().as_bytes()).map_err(Error::storage)?;
        Ok(Self { secret: Secret::Encrypted(ciphertext), ..Self::plain(key) })
    }

    /// Reads a key file of either version, `ed25519-priv-0x…`, or bare hex.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let text = files::read_secret_text(path, MAX_FILE_BYTES)?;
        Self::parse(&text).map_err(files::prefix_with_path(path))
    }

    fn parse(text: &str) -> Result<Self> {
        let after_header = text.trim().strip_prefix(HEADER);
        let version_and_body = after_header.and_then(|rest| rest.split_once(char::is_whitespace));
        match version_and_body {
            None => Self::parse_plain(text),
            Some(("1", body)) => Self::parse_plain(body),
            Some(("2", body)) => Self::parse_encrypted(body).ok_or_else(damaged),
            Some((version, _)) => Err(unsupported_version(version)),
        }
    }

    fn parse_plain(text: &str) -> Result<Self> {
        let key = Key::from_text(text).map_err(|error| Error::new(Code::BadKey, error))?;
        Ok(Self::plain(&key))
    }

    fn parse_encrypted(body: &str) -> Option<Self> {
        let mut lines = body.lines().map(str::trim).filter(|line| !line.is_empty());
        let public_key = PublicKey(parse_hex_field(lines.next()?, "public-key")?.0);
        let computer_address = Address(parse_hex_field(lines.next()?, "computer")?.0);
        let ciphertext = lines.flat_map(|line| [line, "\n"]).collect();
        Some(Self { public_key, computer_address, secret: Secret::Encrypted(ciphertext) })
    }

    pub(super) fn to_text(&self) -> Zeroizing<String> {
        Zeroizing::new(match &self.secret {
            Secret::Plain(key) => format!("{HEADER}1\n{}", *key.to_text()),
            Secret::Encrypted(ciphertext) => format!(
                "{HEADER}2\npublic-key {}\ncomputer {}\n{ciphertext}",
                self.public_key, self.computer_address
            ),
        })
    }

    pub(crate) fn address(&self) -> Address {
        self.public_key.address()
    }

    pub(crate) fn is_encrypted(&self) -> bool {
        matches!(self.secret, Secret::Encrypted(_))
    }

    /// The secret key, unless it is encrypted.
    pub(crate) fn plain_key(&self) -> Option<Key> {
        match &self.secret {
            Secret::Plain(key) => Some(Key::clone(key)),
            Secret::Encrypted(_) => None,
        }
    }

    /// The secret key, or `None` if the passphrase is wrong.
    pub(super) fn decrypt(&self, passphrase: &SecretString) -> Result<Option<Key>> {
        for spelling in spellings(passphrase) {
            if let Some(key) = self.decrypt_exactly(spelling)? {
                return Ok(Some(key));
            }
        }
        Ok(None)
    }

    fn decrypt_exactly(&self, passphrase: SecretString) -> Result<Option<Key>> {
        let Secret::Encrypted(ciphertext) = &self.secret else { return Ok(self.plain_key()) };
        let mut identity = Identity::new(passphrase);
        identity.set_max_work_factor(MAX_WORK_FACTOR);
        let plaintext = match age::decrypt(&identity, ciphertext.as_bytes()) {
            Ok(plaintext) => Zeroizing::new(plaintext),
            Err(age::DecryptError::DecryptionFailed) => return Ok(None),
            Err(_) => return Err(damaged()),
        };
        let text = str::from_utf8(&plaintext).map_err(|_| damaged())?;
        let key = Key::from_text(text).map_err(|_| damaged())?;
        if key.public_key() != self.public_key {
            return Err(damaged());
        }
        Ok(Some(key))
    }
}

/// The distinct ways in which a passphrase may have been spelled when a key was encrypted.
///
/// Keyboards differ in whether `ñ` is one character or two. A key is encrypted with the composed
/// form, but release 0.1.0 took whichever was typed.
fn spellings(passphrase: &SecretString) -> Vec<SecretString> {
    let typed = passphrase.expose_secret();
    let forms: [String; 3] = [typed.nfc().collect(), typed.into(), typed.nfd().collect()];
    let mut spellings = Vec::from(forms.map(SecretString::from));
    spellings.dedup_by(|one, other| one.expose_secret() == other.expose_secret());
    spellings
}

/// The 32 bytes of a line `NAME 0x…`.
fn parse_hex_field(line: &str, name: &str) -> Option<Hash> {
    values::hash(line.strip_prefix(name)?).ok()
}

fn unsupported_version(version: &str) -> Error {
    // Anything but a number could be part of a secret, so it is not repeated.
    let version = match version.parse::<u32>() {
        Ok(number) => number.to_string(),
        Err(_) => "unknown".to_owned(),
    };
    let message = format!(
        "the key has format version {version}, and this rps reads only versions 1 and 2: upgrade rps"
    );
    Error::new(Code::NewerVersion, message)
}

fn damaged() -> Error {
    Error::new(Code::BadKey, "this encrypted key is damaged: restore its file from a backup")
}

//! Encrypting and decrypting keys, with passphrases that are remembered for the rest of a command.

use std::cell::{OnceCell, RefCell};
use std::path::Path;

use age::secrecy::SecretString;
use rps_client::{Code, Error};
use rps_simulator::Key;

use super::file::KeyFile;
use super::passphrase;
use crate::Result;
use crate::system::files;
use crate::terminal::output;

const MAX_PROMPT_ATTEMPTS: usize = 3;

/// Takes passphrases from the passphrase file if there is one, and otherwise from a prompt.
#[derive(Default)]
pub(super) struct Unlocker {
    /// The content of the passphrase file. It may be a pipe, which can be read only once.
    from_file: OnceCell<Option<SecretString>>,
    /// The last typed passphrase that worked, so that keys which share one need only one prompt.
    last_typed: RefCell<Option<SecretString>>,
}

impl Unlocker {
    /// Encrypts `key` under a new passphrase. `name` is for the prompt.
    pub(super) fn encrypt(&self, name: &str, key: &Key) -> Result<KeyFile> {
        match self.passphrase_from_file()? {
            Some(passphrase) => KeyFile::encrypted(key, passphrase),
            None => KeyFile::encrypted(key, &passphrase::prompt_for_new(name)?),
        }
    }

    /// Decrypts `file`. Its `name` and `path` are for prompts and errors.
    pub(super) fn decrypt(&self, name: &str, path: &Path, file: &KeyFile) -> Result<Key> {
        let try_passphrase = |passphrase: &SecretString| {
            file.decrypt(passphrase).map_err(files::prefix_with_path(path))
        };

        if let Some(passphrase) = self.passphrase_from_file()? {
            if let Some(key) = try_passphrase(passphrase)? {
                return Ok(key);
            }
            let hint = passphrase::whitespace_hint(passphrase);
            return Err(wrong_passphrase(name).reworded(|message| format!("{message}{hint}")));
        }

        if let Some(passphrase) = self.last_typed.borrow().as_ref()
            && let Some(key) = try_passphrase(passphrase)?
        {
            return Ok(key);
        }

        for attempt in 1..=MAX_PROMPT_ATTEMPTS {
            let passphrase = passphrase::prompt(&format!("Passphrase for {name} (hidden): "))?;
            if let Some(key) = try_passphrase(&passphrase)? {
                self.last_typed.replace(Some(passphrase));
                return Ok(key);
            }
            if attempt < MAX_PROMPT_ATTEMPTS {
                output::warn(&wrong_passphrase(name).to_string());
            }
        }
        Err(wrong_passphrase(name))
    }

    fn passphrase_from_file(&self) -> Result<Option<&SecretString>> {
        if let Some(cached) = self.from_file.get() {
            return Ok(cached.as_ref());
        }
        let passphrase = passphrase::from_file()?;
        Ok(self.from_file.get_or_init(|| passphrase).as_ref())
    }
}

fn wrong_passphrase(name: &str) -> Error {
    Error::new(Code::BadPassphrase, format!("that is not the passphrase of {name}"))
}

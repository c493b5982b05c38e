//! The keys of a home: one file each, readable only by its owner, and never overwritten.
//!
//! This file manages the `keys` folder. `file` is the format of one key's file, `passphrase` gets a
//! passphrase from the user, and `unlocker` encrypts and decrypts keys, asking as seldom as it can.

mod file;
mod passphrase;
mod unlocker;

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rps_client::{Code, Error, ErrorKind, random_bytes};
use rps_contract::{Address, RefusalCode};
use rps_node::fs::{IfExists, remove_file};
use rps_simulator::Key;
use zeroize::Zeroizing;

use crate::Result;
use crate::home::lock;
use crate::system::files;
pub(crate) use file::{KeyFile, computer_key};
use unlocker::Unlocker;

pub(crate) const MAX_NAME_CHARS: usize = 32;

/// Refuses a name that would be unsafe as a file name or as an argument.
pub(crate) fn check_name(name: &str) -> Result<()> {
    let is_valid = name.chars().count() <= MAX_NAME_CHARS
        && name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_');
    if is_valid {
        return Ok(());
    }
    let message =
        "a key's name is 1 to 32 letters, digits, - or _, and starts with a letter or digit";
    Err(Error::new(RefusalCode::BadName, message).with_kind(ErrorKind::Usage))
}

/// A new key from the operating system's randomness.
pub(crate) fn generate() -> Result<Key> {
    let secret = Zeroizing::new(random_bytes()?);
    Ok(Key::from_secret(&secret))
}

/// A key's file, with the name under which the home has it.
pub(crate) struct NamedKey {
    pub(crate) name: String,
    pub(crate) file: KeyFile,
}

/// The `keys` folder of a home.
pub(crate) struct KeyStore {
    folder: PathBuf,
    unlocker: Unlocker,
    /// Keys that this command has decrypted, or was given through [`Self::add_to_cache`].
    cache: RefCell<Vec<Key>>,
}

impl KeyStore {
    pub(crate) fn new(home: &Path) -> Self {
        Self { folder: home.join("keys"), unlocker: Unlocker::default(), cache: RefCell::default() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.key"))
    }

    /// The name of every key, sorted.
    pub(crate) fn names(&self) -> Result<Vec<String>> {
        let entries = match fs::read_dir(&self.folder) {
            Ok(entries) => entries,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            Err(error) => return Err(self.folder_error(error)),
        };
        let mut names: Vec<String> =
            entries.flatten().filter_map(|entry| key_name_of(&entry)).collect();
        names.sort();
        Ok(names)
    }

    /// Every key that can be read. A damaged file must not stop commands that do not need it.
    pub(crate) fn readable(&self) -> Vec<NamedKey> {
        let Ok(names) = self.names() else { return Vec::new() };
        let mut keys = Vec::new();
        for name in names {
            if let Ok(file) = KeyFile::read(&self.path(&name)) {
                keys.push(NamedKey { name, file });
            }
        }
        keys
    }

    /// Whether a key file has this name, even a damaged one.
    pub(crate) fn contains(&self, name: &str) -> bool {
        check_name(name).is_ok() && self.path(name).exists()
    }

    /// Reads a key's file, which needs no passphrase.
    pub(crate) fn read_file(&self, name: &str) -> Result<KeyFile> {
        check_name(name)?;
        if self.contains(name) {
            return KeyFile::read(&self.path(name));
        }
        let names = self.names()?;
        let alternative = if names.is_empty() {
            String::new()
        } else {
            format!("use one of {}, or ", names.join(", "))
        };
        let message =
            format!("there is no key named {name}: {alternative}make it with `rps key new {name}`");
        Err(Error::new(Code::NoSuchKey, message))
    }

    /// The secret key. If it is encrypted and not yet cached, this needs its passphrase.
    pub(crate) fn unlock(&self, name: &str) -> Result<Key> {
        let file = self.read_file(name)?;
        if let Some(key) = file.plain_key().or_else(|| self.cached(file.address())) {
            return Ok(key);
        }
        let key = self.unlocker.decrypt(name, &self.path(name), &file)?;
        self.add_to_cache(&key);
        Ok(key)
    }

    /// Keeps a key in memory, so that the rest of this command can sign with it. It needs no file.
    pub(crate) fn add_to_cache(&self, key: &Key) {
        self.cache.borrow_mut().push(key.clone());
    }

    /// The key of `address`, if it is in memory.
    pub(crate) fn cached(&self, address: Address) -> Option<Key> {
        self.cache.borrow().iter().find(|key| key.address() == address).cloned()
    }

    /// Encrypts a key under a new passphrase. Nothing is stored.
    pub(crate) fn encrypt(&self, name: &str, key: &Key) -> Result<KeyFile> {
        self.unlocker.encrypt(name, key)
    }

    /// Refuses a name that is invalid or taken.
    pub(crate) fn check_available(&self, name: &str) -> Result<()> {
        check_name(name)?;
        if self.contains(name) {
            return Err(name_taken(name));
        }
        Ok(())
    }

    /// Refuses a key that this home has already, since an account is shown under only one name.
    pub(crate) fn check_not_stored(&self, file: &KeyFile) -> Result<()> {
        let Some(same) =
            self.readable().into_iter().find(|key| key.file.address() == file.address())
        else {
            return Ok(());
        };
        let message = format!("this home has that key already, as {}: use that name", same.name);
        Err(Error::new(Code::KeyExists, message))
    }

    /// Stores a key that has just been generated. It fails if the name is taken.
    pub(crate) fn add(&self, name: &str, file: &KeyFile) -> Result<()> {
        check_name(name)?;
        let path = self.path(name);
        match files::write_private(&path, file.to_text().as_bytes(), IfExists::Fail) {
            Ok(()) => Ok(()),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists && path.exists() => {
                Err(name_taken(name))
            }
            Err(error) => Err(files::unwritable(&path, error)),
        }
    }

    /// Stores a key from elsewhere. It also fails if the home has that key under another name.
    pub(crate) fn import(&self, name: &str, file: &KeyFile) -> Result<()> {
        let _lock = self.lock()?;
        self.check_not_stored(file)?;
        self.add(name, file)
    }

    /// The address of the key with this name, which is generated if there is none.
    pub(crate) fn generate_if_absent(&self, name: &str) -> Result<Address> {
        if !self.contains(name) {
            self.add(name, &KeyFile::plain(&generate()?))?;
        }
        Ok(self.read_file(name)?.address())
    }

    /// Atomically replaces a key's file with another form of the same key, and erases the old form.
    pub(crate) fn replace(&self, name: &str, new: &KeyFile) -> Result<()> {
        let _lock = self.lock_if_unchanged(name, Some(new.address()))?;
        self.replace_file(name, new).map_err(|error| files::unwritable(&self.path(name), error))
    }

    fn replace_file(&self, name: &str, new: &KeyFile) -> io::Result<()> {
        let path = fs::canonicalize(self.path(name))?;
        // Opened before it loses its name, so that its bytes can be overwritten afterwards.
        let old = File::options().write(true).open(&path);
        files::write_private(&path, new.to_text().as_bytes(), IfExists::Replace)?;
        if let Ok(old) = old {
            zero_if_unlinked(old);
        }
        self.remove_drafts_of(new.address())
    }

    /// Removes the drafts that a killed process left of this key, since they may be unencrypted.
    fn remove_drafts_of(&self, address: Address) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder)?.flatten() {
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            let path = entry.path();
            if is_hidden && KeyFile::read(&path).is_ok_and(|draft| draft.address() == address) {
                remove_file(&path)?;
            }
        }
        Ok(())
    }

    /// Removes a key, if it still has the `expected` address. `None` expects an unreadable file.
    pub(crate) fn remove(&self, name: &str, expected: Option<Address>) -> Result<()> {
        let _lock = self.lock_if_unchanged(name, expected)?;
        remove_file(&self.path(name)).map_err(|error| self.folder_error(error))
    }

    /// Locks the folder against changes by other commands.
    fn lock(&self) -> Result<File> {
        lock::acquire(&self.folder.with_extension("lock"))
    }

    /// Like [`Self::lock`], but fails if `name` no longer has the `expected` address, as can happen
    /// while this command waits at a prompt.
    fn lock_if_unchanged(&self, name: &str, expected: Option<Address>) -> Result<File> {
        let lock = self.lock()?;
        let current = self.read_file(name).ok().map(|file| file.address());
        if current != expected {
            let message =
                format!("another command has changed {name}, so nothing was done: try again");
            return Err(Error::new(Code::KeyChanged, message));
        }
        Ok(lock)
    }

    fn folder_error(&self, error: io::Error) -> Error {
        let folder = self.folder.display();
        Error::from(error).reworded(|cause| format!("cannot use {folder}: {cause}"))
    }
}

/// The name of the key in `entry`, if that is called like a key's file.
fn key_name_of(entry: &fs::DirEntry) -> Option<String> {
    let file_name = entry.file_name();
    let name = file_name.to_str()?.strip_suffix(".key")?;
    check_name(name).ok()?;
    Some(name.to_owned())
}

fn name_taken(name: &str) -> Error {
    let message =
        format!("a key named {name} exists, and is never overwritten: choose another name");
    Error::new(Code::KeyExists, message)
}

/// Overwrites a replaced file with zeros, unless a hard link to it remains. This is best-effort,
/// since some disks keep the old blocks anyway.
fn zero_if_unlinked(mut file: File) {
    #[cfg(unix)]
    if let Ok(metadata) = file.metadata()
        && std::os::unix::fs::MetadataExt::nlink(&metadata) == 0
    {
        let zeros = vec![0; metadata.len() as usize];
        if file.write_all(&zeros).is_ok() {
            let _ = file.sync_all();
        }
    }
}

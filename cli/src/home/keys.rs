//! The keys of a home: one file each, readable only by its owner, and never overwritten.

mod file;
mod passphrase;

use std::cell::{OnceCell, RefCell};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use age::secrecy::SecretString;
use rps_client::{Code, Error, ErrorKind};
use rps_contract::{Address, RefusalCode};
use rps_node::fs::{IfExists, sync_folder};
use rps_simulator::Key;
use zeroize::Zeroizing;

use crate::Result;
use crate::home::stored;
use crate::system::files;
use crate::system::random::random_bytes;
use crate::terminal::output;
pub(crate) use file::KeyFile;

const MAX_NAME_CHARS: usize = 32;
const TRIES_AT_A_PROMPT: usize = 3;

pub(crate) struct Keys {
    folder: PathBuf,
    /// What the passphrase file held. It may be a pipe, which can be read only once.
    from_file: OnceCell<Option<SecretString>>,
    /// The last that worked, so that keys which share one are asked for once.
    passphrase: RefCell<Option<SecretString>>,
    unlocked: RefCell<Vec<Key>>,
}

/// Refuses a name that could not safely be a file's or an argument.
pub(crate) fn check_name(name: &str) -> Result<()> {
    let fits = name.chars().count() <= MAX_NAME_CHARS && name.starts_with(char::is_alphanumeric);
    if fits && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) {
        return Ok(());
    }
    Err(Error::new(
        RefusalCode::BadName,
        "a key's name is 1 to 32 letters, digits, - or _, and starts with a letter or digit",
    )
    .with_kind(ErrorKind::Usage))
}

pub(crate) fn random() -> Result<Key> {
    Ok(Key::from_secret(&Zeroizing::new(random_bytes()?)))
}

impl Keys {
    pub(crate) fn new(home: &Path) -> Self {
        Self {
            folder: home.join("keys"),
            from_file: OnceCell::new(),
            passphrase: RefCell::default(),
            unlocked: RefCell::default(),
        }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.key"))
    }

    /// The name of every key, in order.
    pub(crate) fn names(&self) -> Result<Vec<String>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(why) if why.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(|why| self.failure(why))?,
        };
        let name = |entry: fs::DirEntry| {
            Some(entry.file_name().to_str()?.strip_suffix(".key")?.to_owned())
        };
        let mut names: Vec<String> =
            entries.flatten().filter_map(name).filter(|name| check_name(name).is_ok()).collect();
        names.sort();
        Ok(names)
    }

    /// Every key that can be read. One damaged file must not stop commands that do not need it.
    pub(crate) fn readable(&self) -> Vec<(String, KeyFile)> {
        let names = self.names().unwrap_or_default().into_iter();
        names
            .filter_map(|name| KeyFile::read(&self.path(&name)).ok().map(|key| (name, key)))
            .collect()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        check_name(name).is_ok() && self.path(name).exists()
    }

    /// What can be known of a key without its passphrase.
    pub(crate) fn file(&self, name: &str) -> Result<KeyFile> {
        check_name(name)?;
        if !self.has(name) {
            let known = Some(self.names()?.join(", ")).filter(|names| !names.is_empty());
            let known = known.map_or(String::new(), |names| format!("use one of {names}, or "));
            return Err(Error::new(
                Code::NoSuchKey,
                format!("there is no key named {name}: {known}make it with `rps key new {name}`"),
            ));
        }
        KeyFile::read(&self.path(name))
    }

    /// The key itself. If it is locked, this asks for its passphrase.
    pub(crate) fn get(&self, name: &str) -> Result<Key> {
        let file = self.file(name)?;
        if let Some(key) = file.key().or_else(|| self.at_hand(file.address())) {
            return Ok(key);
        }
        self.unlock(name, &file).inspect(|key| self.lend(key))
    }

    /// Has a key at hand for the rest of this command.
    pub(crate) fn lend(&self, key: &Key) {
        self.unlocked.borrow_mut().push(key.clone());
    }

    pub(crate) fn at_hand(&self, address: Address) -> Option<Key> {
        self.unlocked.borrow().iter().find(|key| key.address() == address).cloned()
    }

    fn passphrase_from_file(&self) -> Result<Option<&SecretString>> {
        if let Some(known) = self.from_file.get() {
            return Ok(known.as_ref());
        }
        passphrase::from_file().map(|read| self.from_file.get_or_init(|| read).as_ref())
    }

    /// The locked form of a key, under a new passphrase.
    pub(crate) fn locked(&self, name: &str, key: &Key) -> Result<KeyFile> {
        match self.passphrase_from_file()? {
            Some(passphrase) => KeyFile::locked(key, passphrase),
            None => KeyFile::locked(key, &passphrase::ask_for_new(name)?),
        }
    }

    fn unlock(&self, name: &str, file: &KeyFile) -> Result<Key> {
        let open = |passphrase: &SecretString| {
            file.unlock(passphrase).map_err(files::about(&self.path(name)))
        };
        let wrong =
            || Error::new(Code::BadPassphrase, format!("that is not the passphrase of {name}"));
        if let Some(passphrase) = self.passphrase_from_file()? {
            let remark = passphrase::remark_on(passphrase);
            return open(passphrase)?
                .ok_or_else(|| wrong().reworded(|why| format!("{why}{remark}")));
        }
        if let Some(key) = self.passphrase.borrow().as_ref().map(open).transpose()?.flatten() {
            return Ok(key);
        }
        for tries_left in (0..TRIES_AT_A_PROMPT).rev() {
            let passphrase = passphrase::ask(&format!("Passphrase for {name} (hidden): "))?;
            if let Some(key) = open(&passphrase)? {
                self.passphrase.replace(Some(passphrase));
                return Ok(key);
            }
            (tries_left > 0).then(|| output::warn(&wrong().to_string()));
        }
        Err(wrong())
    }

    /// Refuses a name that could not be given to a new key.
    pub(crate) fn check_free(&self, name: &str) -> Result<()> {
        check_name(name)?;
        if self.has(name) { Err(taken(name)) } else { Ok(()) }
    }

    pub(crate) fn add(&self, name: &str, file: &KeyFile) -> Result<()> {
        check_name(name)?;
        self.store(name, file.text().as_bytes())
    }

    /// Puts the same key in another form in its place, in one step, and blots out the old form.
    pub(crate) fn replace(&self, name: &str, new: &KeyFile) -> Result<()> {
        let _lock = self.hold(name, Some(new.address()))?;
        let replaced = || {
            let path = fs::canonicalize(self.path(name))?;
            let old = File::options().write(true).open(&path).ok();
            files::write_private(&path, new.text().as_bytes(), IfExists::Replace)?;
            old.into_iter().for_each(blot_out);
            self.remove_drafts_of(new.address())
        };
        replaced().map_err(|why| self.failure(why))
    }

    /// Removes the key with this address, or with `None` a file that cannot be read as one.
    pub(crate) fn remove(&self, name: &str, address: Option<Address>) -> Result<()> {
        let _lock = self.hold(name, address)?;
        let removed = fs::remove_file(self.path(name)).and_then(|()| sync_folder(&self.folder));
        removed.map_err(|why| self.failure(why))
    }

    /// Keeps other commands from changing keys, if `name` is still the key that it was when this
    /// command began to wait for an answer.
    fn hold(&self, name: &str, address: Option<Address>) -> Result<File> {
        let lock = stored::take_turn(&self.folder.with_extension("lock"))?;
        if self.file(name).ok().map(|file| file.address()) == address {
            return Ok(lock);
        }
        let why = format!("another command has changed {name}, so nothing was done: try again");
        Err(Error::new(Code::KeyChanged, why))
    }

    /// A change that was killed outright leaves its draft, which may be in the clear.
    fn remove_drafts_of(&self, address: Address) -> io::Result<()> {
        let hidden = fs::read_dir(&self.folder)?
            .flatten()
            .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"."));
        let mut drafts = hidden
            .map(|entry| entry.path())
            .filter(|path| KeyFile::read(path).is_ok_and(|draft| draft.address() == address));
        drafts.try_for_each(fs::remove_file)
    }

    /// Copies each key's file as it is, also one that cannot be read as a key, and names them.
    pub(crate) fn copy_to(&self, other: &Self) -> Result<Vec<String>> {
        let names = self.names()?;
        for name in &names {
            let file = fs::read(self.path(name)).map_err(|why| self.failure(why))?;
            other.store(name, &Zeroizing::new(file))?;
        }
        Ok(names)
    }

    fn store(&self, name: &str, file: &[u8]) -> Result<()> {
        files::write_private(&self.path(name), file, IfExists::Fail).map_err(|why| {
            match self.has(name) {
                true => taken(name),
                false => self.failure(why),
            }
        })
    }

    /// The address of the key with this name, which is made now if there is none.
    pub(crate) fn make_if_absent(&self, name: &str) -> Result<Address> {
        if !self.has(name) {
            self.add(name, &KeyFile::clear(&random()?))?;
        }
        Ok(self.file(name)?.address())
    }

    fn failure(&self, why: io::Error) -> Error {
        Error::from(why).reworded(|why| format!("cannot use {}: {why}", self.folder.display()))
    }
}

fn taken(name: &str) -> Error {
    Error::new(
        Code::KeyExists,
        format!("a key named {name} exists, and is never overwritten: choose another name"),
    )
}

/// Writes over a file that has just lost its name, unless it has another. Some disks keep the old
/// blocks all the same, so this is only an effort.
fn blot_out(mut file: File) {
    #[cfg(unix)]
    if let Ok(metadata) = file.metadata()
        && std::os::unix::fs::MetadataExt::nlink(&metadata) == 0
    {
        let _ = file.write_all(&vec![0; metadata.len() as usize]).and_then(|()| file.sync_all());
    }
}

//! The keys of a home: one file each, readable only by its owner, and never overwritten.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rps_client::Error;
use rps_simulator::Key;
use zeroize::Zeroizing;

use crate::{Result, files, usage};

/// The first line of a key file is this and the format's version.
const HEADER: &str = "rps-key ";
const VERSION: &str = "1";
const MAX_FILE_BYTES: usize = 4_096;
const MAX_NAME_CHARS: usize = 32;

pub(crate) struct Keys {
    folder: PathBuf,
}

/// Refuses a name that could not safely be a file's or an argument.
pub(crate) fn check_name(name: &str) -> Result<()> {
    let fits = name.chars().count() <= MAX_NAME_CHARS && name.starts_with(char::is_alphanumeric);
    if fits && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) {
        return Ok(());
    }
    Err(usage(
        "bad_name",
        "a key's name is 1 to 32 letters, digits, - or _, and starts with a letter or digit",
    ))
}

pub(crate) fn random() -> Result<Key> {
    Ok(Key::from_secret(&Zeroizing::new(crate::random_bytes()?)))
}

/// Reads one of our key files, `ed25519-priv-0x…`, or bare hex.
pub(crate) fn read(path: &Path) -> Result<Key> {
    let bytes = Zeroizing::new(files::read(path, MAX_FILE_BYTES)?);
    let text = Zeroizing::new(encoding_rs::UTF_8.decode(&bytes).0.into_owned());
    let headed =
        text.trim().strip_prefix(HEADER).and_then(|rest| rest.split_once(char::is_whitespace));
    let key = match headed {
        None => Key::from_text(&text),
        Some((VERSION, secret)) => Key::from_text(secret),
        Some((version, _)) => {
            let version =
                version.parse::<u32>().map_or("unknown".into(), |number| number.to_string());
            let why = format!(
                "the key has format version {version}, and this rps reads only version 1: upgrade rps"
            );
            return Err(files::about(path)(usage("newer_version", why)));
        }
    };
    key.map_err(|why| files::about(path)(usage("bad_key", why)))
}

impl Keys {
    pub(crate) fn new(home: &Path) -> Self {
        Self { folder: home.join("keys") }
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
    pub(crate) fn readable(&self) -> Vec<(String, Key)> {
        let names = self.names().unwrap_or_default().into_iter();
        names.filter_map(|name| read(&self.path(&name)).ok().map(|key| (name, key))).collect()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        check_name(name).is_ok() && self.path(name).exists()
    }

    pub(crate) fn get(&self, name: &str) -> Result<Key> {
        check_name(name)?;
        if !self.has(name) {
            let known = Some(self.names()?.join(", ")).filter(|names| !names.is_empty());
            let known = known.map_or(String::new(), |names| format!("use one of {names}, or "));
            return Err(usage(
                "no_such_key",
                format!("there is no key named {name}: {known}make it with `rps key new {name}`"),
            ));
        }
        read(&self.path(name))
    }

    pub(crate) fn add(&self, name: &str, key: &Key) -> Result<()> {
        check_name(name)?;
        let stored = || {
            fs::create_dir_all(&self.folder)?;
            // A temporary file starts with mode 0600.
            let mut draft = tempfile::NamedTempFile::new_in(&self.folder)?;
            write!(draft, "{HEADER}{VERSION}\n{}", *key.to_text())?;
            draft.as_file().sync_all()?;
            draft.persist_noclobber(self.path(name))?;
            files::sync_folder(&self.folder)
        };
        stored().map_err(|why: io::Error| match self.has(name) {
            true => usage(
                "key_exists",
                format!("a key named {name} exists, and is never overwritten: choose another name"),
            ),
            false => self.failure(why),
        })
    }

    /// The key with this name, made now if there is none.
    pub(crate) fn get_or_make(&self, name: &str) -> Result<Key> {
        if !self.has(name) {
            self.add(name, &random()?)?;
        }
        self.get(name)
    }

    fn failure(&self, why: io::Error) -> Error {
        Error::from(why).reworded(|why| format!("cannot use {}: {why}", self.folder.display()))
    }
}

//! One of a league's players: its name, and where its moves come from.

use std::fs;
use std::path::{Path, PathBuf};

use rps_client::{Code, Error, ErrorKind};
use rps_contract::RefusalCode;
use rps_simulator::Strategy;

use super::folder;
use super::sources::Sources;
use crate::bots::python::is_python_file;
use crate::{Result, args};

/// The limit on a room's name, since a player's name goes into the log as one.
const MAX_NAME_BYTES: usize = 64;
/// Before a strategy's name, this says that no file is meant.
const BUILT_IN_PREFIX: &str = "builtin:";

/// A player, as the command line gives it.
pub(super) struct Player {
    pub(super) name: String,
    pub(super) origin: Origin,
    /// How the user would write it after `NAME=`.
    pub(super) written: String,
    pub(super) given: Given,
}

/// How the user has asked for a player.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Given {
    /// As `NAME=`.
    WithName,
    /// By its own path or name, or by a pattern that the shell has matched.
    Alone,
    /// Through a folder.
    InFolder,
}

/// What a player's moves come from.
pub(super) enum Origin {
    BuiltIn(Strategy),
    File(PathBuf),
    Folder { folder: PathBuf, program: PathBuf },
    Command { program: String, arguments: Vec<String> },
}

impl Player {
    pub(super) fn new(name: &str, origin: Origin, written: &str) -> Self {
        Self { name: name.trim().into(), origin, written: written.into(), given: Given::Alone }
    }

    /// The player of an argument `NAME=WRITTEN`.
    pub(super) fn named(name: &str, written: &str, sources: &mut Sources) -> Result<Self> {
        let origin = parse_origin(written, sources)?;
        Ok(Self { given: Given::WithName, ..Self::new(name, origin, written) })
    }

    /// Its whole file name, if it came from a folder and does not go by that yet.
    pub(super) fn longer_name(&self) -> Option<String> {
        let name = match (&self.origin, self.given) {
            (Origin::File(file), Given::InFolder) => file.file_name()?.display().to_string(),
            (Origin::Folder { folder, .. }, Given::InFolder) => {
                format!("{}/", folder.file_name()?.display())
            }
            _ => return None,
        };
        (name != self.name && check_name(&name).is_ok()).then_some(name)
    }

    pub(super) fn of_file(file: &Path) -> Self {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        Self::new(&stem, Origin::File(file.into()), &file.to_string_lossy())
    }

    pub(super) fn of_folder(folder: &Path, program: PathBuf) -> Self {
        // Resolved, since `.` has no name of its own.
        let resolved = fs::canonicalize(folder).unwrap_or_default();
        let name = folder.file_name().or(resolved.file_name()).unwrap_or_default();
        let origin = Origin::Folder { folder: folder.into(), program };
        Self::new(&name.to_string_lossy(), origin, &folder.to_string_lossy())
    }
}

/// The strategy that `text` names, if it names one.
pub(super) fn parse_strategy(text: &str) -> Result<Option<Strategy>> {
    if let Some(name) = text.strip_prefix(BUILT_IN_PREFIX) {
        return Ok(name.parse().ok());
    }
    let Ok(strategy) = text.parse() else { return Ok(None) };
    if Path::new(text).exists() {
        let message = format!(
            "{text} is ambiguous, since it names both a built-in strategy and something in this folder: write {BUILT_IN_PREFIX}{text} or ./{text}"
        );
        return Err(Error::new(Code::BadUsage, message));
    }
    Ok(Some(strategy))
}

/// What follows `NAME=`.
fn parse_origin(written: &str, sources: &mut Sources) -> Result<Origin> {
    if let Some(strategy) = parse_strategy(written)? {
        return Ok(Origin::BuiltIn(strategy));
    }
    let path = PathBuf::from(expand_tilde(written.to_owned()));
    if path.is_file() {
        return Ok(Origin::File(path));
    }
    if !path.is_dir() {
        return parse_command(written);
    }
    match folder::find_program(&path, sources) {
        Ok(program) => Ok(Origin::Folder { folder: path, program }),
        Err(reason) => {
            Err(Error::new(Code::NoSuchPlayer, format!("{written} is no player: {reason}")))
        }
    }
}

/// Splits a command into words as a shell would.
fn parse_command(command: &str) -> Result<Origin> {
    let not_a_command = || {
        let message =
            format!("{command:?} is not a command: write one after the =, and close its quotes");
        Error::new(Code::BadUsage, message)
    };
    let mut words = shlex::split(command).ok_or_else(not_a_command)?.into_iter().map(expand_tilde);
    let program = words.next().ok_or_else(not_a_command)?;
    let arguments: Vec<String> = words.collect();
    let path = Path::new(&program);
    if arguments.is_empty() && is_python_file(path) && !path.is_file() {
        return Err(no_such_file(path));
    }
    Ok(Origin::Command { program, arguments })
}

/// No shell sees the command, so nothing else would expand a `~/` in it.
fn expand_tilde(word: String) -> String {
    if word.starts_with("~/")
        && let Ok(path) = args::expand_home((&word).into())
    {
        return path.display().to_string();
    }
    word
}

pub(super) fn check_name(name: &str) -> Result<()> {
    if (1..=MAX_NAME_BYTES).contains(&name.len()) && !name.contains(char::is_control) {
        return Ok(());
    }
    let message = format!(
        "{name:?} cannot be a player's name, which is 1 to 64 bytes with no control characters: give one as NAME=COMMAND"
    );
    Err(Error::new(RefusalCode::BadName, message).with_kind(ErrorKind::Usage))
}

pub(super) fn no_such_file(path: &Path) -> Error {
    let strategies: Vec<String> = Strategy::ALL.iter().map(Strategy::to_string).collect();
    let message = format!(
        "there is no file {}: a player is a file, a folder, NAME=COMMAND, or one of {}",
        path.display(),
        strategies.join(", ")
    );
    Error::new(Code::NoSuchPlayer, message)
}

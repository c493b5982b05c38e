//! Reading a league's players from the command line.

use std::path::Path;

use rayon::prelude::*;
use rps_client::{Code, Error, ErrorKind};
use rps_contract::RefusalCode;
use rps_simulator::Strategy;

use crate::bots::BotKind;
use crate::bots::launcher::{Launcher, is_python_file};
use crate::{Result, args};

/// The limit on a room's name, since a player's name goes into the log as one.
const MAX_NAME_BYTES: usize = 64;

/// A player in a league.
pub(super) struct LeagueEntrant {
    pub(super) name: String,
    pub(super) kind: BotKind,
}

/// The players, sorted by name, since the order of `*.py` differs from one machine to the next.
pub(super) fn parse_all(arguments: &[String]) -> Result<Vec<LeagueEntrant>> {
    let mut specs = Vec::new();
    for argument in arguments {
        let spec = EntrantSpec::parse(argument)?;
        check_name(&spec.name)?;
        specs.push(spec);
    }
    specs.sort_by(|a, b| a.name.cmp(&b.name));
    check_names_differ(&specs)?;
    // In parallel, since Python starts once for each file. All results are collected first, so that
    // the error is always that of the first player in order.
    let results: Vec<Result<LeagueEntrant>> =
        specs.into_par_iter().map(EntrantSpec::into_entrant).collect();
    results.into_iter().collect()
}

/// One `PLAYER` argument, split into a name and what to run.
struct EntrantSpec<'a> {
    name: String,
    /// The whole argument, or the part after `NAME=`.
    source: &'a str,
    /// Whether `source` came after `NAME=`.
    may_be_command: bool,
}

impl<'a> EntrantSpec<'a> {
    fn parse(argument: &'a str) -> Result<Self> {
        if let Ok(strategy) = argument.parse::<Strategy>() {
            return Ok(Self {
                name: strategy.to_string(),
                source: argument,
                may_be_command: false,
            });
        }
        let path = Path::new(argument);
        if let Some((name, command)) = argument.split_once('=')
            && !path.is_file()
        {
            return Ok(Self { name: name.trim().into(), source: command, may_be_command: true });
        }
        check_is_file(path)?;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        Ok(Self { name: stem.trim().into(), source: argument, may_be_command: false })
    }

    fn into_entrant(self) -> Result<LeagueEntrant> {
        let path = Path::new(self.source);
        let kind = if let Ok(strategy) = self.source.parse() {
            BotKind::BuiltIn(strategy)
        } else if self.may_be_command && !path.is_file() {
            BotKind::Program(parse_command(self.source)?)
        } else {
            BotKind::Program(Launcher::for_file(path)?)
        };
        Ok(LeagueEntrant { name: self.name, kind })
    }
}

fn check_name(name: &str) -> Result<()> {
    if (1..=MAX_NAME_BYTES).contains(&name.len()) && !name.contains(char::is_control) {
        return Ok(());
    }
    let message = format!(
        "{name:?} cannot be a player's name, which is 1 to 64 bytes with no control characters: give one as NAME=COMMAND"
    );
    Err(Error::new(RefusalCode::BadName, message).with_kind(ErrorKind::Usage))
}

fn check_names_differ(sorted_specs: &[EntrantSpec<'_>]) -> Result<()> {
    let duplicate = sorted_specs.windows(2).find(|pair| pair[0].name == pair[1].name);
    let Some([first, second]) = duplicate else { return Ok(()) };
    let message = format!(
        "two players are named {name}, {first} and {second}: call one something else, as in {name}2={second}",
        name = first.name,
        first = first.source,
        second = second.source,
    );
    Err(Error::new(Code::DuplicateName, message))
}

/// Splits a command into words as a shell would.
fn parse_command(command: &str) -> Result<Launcher> {
    let not_a_command = || {
        let message =
            format!("{command:?} is not a command: write one after the =, and close its quotes");
        Error::new(Code::BadUsage, message)
    };
    let words = shlex::split(command).ok_or_else(not_a_command)?;
    let words: Vec<String> = words.into_iter().map(expand_tilde).collect();
    let (program, arguments) = words.split_first().ok_or_else(not_a_command)?;
    if arguments.is_empty() && is_python_file(Path::new(program)) {
        check_is_file(Path::new(program))?;
    }
    Launcher::for_command(program, arguments)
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

fn check_is_file(path: &Path) -> Result<()> {
    if path.is_file() {
        return Ok(());
    }
    let message = if path.is_dir() {
        let pattern = path.join("*.py");
        format!("{} is a folder: name the files in it, as in {}", path.display(), pattern.display())
    } else {
        let strategies: Vec<String> = Strategy::ALL.iter().map(Strategy::to_string).collect();
        format!(
            "there is no file {}: a player is a file, NAME=COMMAND, or one of {}",
            path.display(),
            strategies.join(", ")
        )
    };
    Err(Error::new(Code::NoSuchPlayer, message))
}

//! Who plays in a league, from the words on the command line.

use std::path::Path;

use rayon::prelude::*;
use rps_client::{Code, Error, ErrorKind};
use rps_contract::RefusalCode;
use rps_simulator::Strategy;

use crate::bots::launcher::{Launch, is_python};
use crate::{Result, args};

pub(super) const MOST: u32 = 500;
/// The name goes into the log as a room's.
const MAX_NAME_BYTES: usize = 64;

pub(super) struct Entrant {
    pub(super) name: String,
    pub(super) brain: Brain,
}

pub(super) enum Brain {
    BuiltIn(Strategy),
    Program(Launch),
}

/// In the order of their names, since that of `*.py` differs from one machine to the next.
pub(super) fn all(players: &[String]) -> Result<Vec<Entrant>> {
    let mut named = players.iter().map(|player| split(player)).collect::<Result<Vec<_>>>()?;
    named.sort_by(|a, b| a.0.cmp(&b.0));
    if let Some([(name, one), (_, two)]) = named.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        let (one, two) = (one.text(), two.text());
        let why = format!(
            "two players are named {name}, {one} and {two}: call one something else, as in {name}2={two}"
        );
        return Err(Error::new(Code::DuplicateName, why));
    }
    // Python starts once for each file. Collected twice, so that the error is the first in order.
    let entrants: Vec<Result<Entrant>> = named
        .into_par_iter()
        .map(|(name, source)| Ok(Entrant { name, brain: source.brain()? }))
        .collect();
    entrants.into_iter().collect()
}

enum Source<'a> {
    StrategyOrFile(&'a str),
    Command(&'a str),
}

fn split(player: &str) -> Result<(String, Source<'_>)> {
    let (name, source) = match (player.parse::<Strategy>(), player.split_once('=')) {
        (Ok(strategy), _) => (strategy.to_string(), Source::StrategyOrFile(player)),
        (_, Some((name, command))) if !Path::new(player).is_file() => {
            (name.trim().into(), Source::Command(command))
        }
        _ => {
            check_file(Path::new(player))?;
            let stem = Path::new(player).file_stem().unwrap_or_default();
            (stem.to_string_lossy().trim().into(), Source::StrategyOrFile(player))
        }
    };
    if !(1..=MAX_NAME_BYTES).contains(&name.len()) || name.contains(char::is_control) {
        let why = format!(
            "{name:?} cannot be a player's name, which is 1 to 64 bytes with no control characters: give one as NAME=COMMAND"
        );
        return Err(Error::new(RefusalCode::BadName, why).with_kind(ErrorKind::Usage));
    }
    Ok((name, source))
}

impl Source<'_> {
    fn text(&self) -> &str {
        let (Self::StrategyOrFile(text) | Self::Command(text)) = self;
        text
    }

    fn brain(&self) -> Result<Brain> {
        let text = self.text();
        if let Ok(strategy) = text.parse() {
            return Ok(Brain::BuiltIn(strategy));
        }
        if matches!(self, Self::StrategyOrFile(_)) || Path::new(text).is_file() {
            return Launch::of_file(Path::new(text)).map(Brain::Program);
        }
        let words = shlex::split(text).filter(|words| !words.is_empty()).ok_or_else(|| {
            Error::new(
                Code::BadUsage,
                format!("{text:?} is not a command: write one after the =, and close its quotes"),
            )
        })?;
        let words = Vec::from_iter(words.into_iter().map(with_home));
        if let [file] = &words[..]
            && is_python(file.as_ref())
        {
            check_file(file.as_ref())?;
        }
        Launch::of_command(&words).map(Brain::Program)
    }
}

/// No shell sees the command, so nothing else would expand a `~` in it.
fn with_home(word: String) -> String {
    let expanded = word.starts_with("~/").then(|| args::expand_home((&word).into()).ok()).flatten();
    expanded.map_or(word, |path| path.display().to_string())
}

fn check_file(path: &Path) -> Result<()> {
    let shown = path.display();
    let why = match () {
        () if path.is_file() => return Ok(()),
        () if path.is_dir() => format!(
            "{shown} is a folder: name the files in it, as in {}",
            path.join("*.py").display()
        ),
        () => {
            let strategies =
                Vec::from_iter(Strategy::ALL.iter().map(Strategy::to_string)).join(", ");
            format!(
                "there is no file {shown}: a player is a file, NAME=COMMAND, or one of {strategies}"
            )
        }
    };
    Err(Error::new(Code::NoSuchPlayer, why))
}

//! Reading all of a league's players from the command line, and setting aside what cannot play.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use rps_client::{Code, Error};

use super::folder;
use super::player::{Given, Origin, Player, check_name, no_such_file, parse_strategy};
use super::source_file::{FileKind, has_main_name};
use super::sources::Sources;
use crate::Result;
use crate::render::league::NotEntered;

/// All that the `PLAYER` arguments stand for.
#[derive(Default)]
pub(super) struct Roster {
    /// Sorted by name, since the order of `*.py` differs from one machine to the next.
    pub(super) players: Vec<Player>,
    /// The files that players use, and that are no players themselves.
    pub(super) helpers: Vec<PathBuf>,
    pub(super) not_entered: Vec<NotEntered>,
}

impl Roster {
    pub(super) fn read(arguments: &[String], sources: &mut Sources) -> Result<Self> {
        let mut roster = Self::default();
        for argument in arguments {
            roster.add_argument(argument, sources)?;
        }
        roster.set_helpers_aside(sources);
        roster.settle_shared_names();
        roster.players.sort_by(|a, b| a.name.cmp(&b.name));
        check_names_differ(&roster.players)?;
        Ok(roster)
    }

    fn add_argument(&mut self, argument: &str, sources: &mut Sources) -> Result<()> {
        let path = Path::new(argument);
        let player = if let Some(strategy) = parse_strategy(argument)? {
            Player::new(&strategy.to_string(), Origin::BuiltIn(strategy), argument)
        } else if path.is_dir() {
            return self.add_class_folder(path, sources);
        } else if path.is_file() {
            if let Some(reason) = why_not_to_enter(path, sources) {
                let reason = reason.to_owned();
                self.not_entered.push(NotEntered { path: path.into(), reason });
                return Ok(());
            }
            Player::of_file(path)
        } else if let Some((name, written)) = argument.split_once('=') {
            Player::named(name, written, sources)?
        } else {
            return Err(no_such_file(path));
        };
        check_name(&player.name)?;
        self.players.push(player);
        Ok(())
    }

    fn add_class_folder(&mut self, path: &Path, sources: &mut Sources) -> Result<()> {
        // As with `class/*`, the folder may be one author's.
        let content = folder::read(path, sources)?;
        let is_one_player = content.loose_bots.len() <= 1 && content.subfolders.is_empty();
        if is_one_player
            && let Ok(program) = folder::find_program(path, sources)
            && has_main_name(&program)
        {
            self.add_found(Player::of_folder(path, program));
            return Ok(());
        }
        sources.class_folders.extend(fs::canonicalize(path));
        for file in content.loose_bots {
            self.add_found(Player::of_file(&file));
        }
        for (folder, program) in content.subfolders {
            self.add_found(Player::of_folder(&folder, program));
        }
        self.not_entered.extend(content.not_entered);
        Ok(())
    }

    /// One author's choice of a name must not stop the league.
    fn add_found(&mut self, player: Player) {
        match check_name(&player.name) {
            Ok(()) => self.players.push(Player { given: Given::InFolder, ..player }),
            Err(error) => {
                let path = player.written.into();
                self.not_entered.push(NotEntered { path, reason: error.to_string() });
            }
        }
    }

    /// A player from a folder whose name is another's too goes by its whole file name.
    fn settle_shared_names(&mut self) {
        // A longer name can be taken in its turn.
        let mut has_renamed = true;
        while has_renamed {
            has_renamed = false;
            let mut counts: BTreeMap<String, usize> = BTreeMap::new();
            for player in &self.players {
                *counts.entry(player.name.clone()).or_default() += 1;
            }
            for player in self.players.iter_mut().filter(|player| counts[&player.name] > 1) {
                if let Some(name) = player.longer_name() {
                    player.name = name;
                    has_renamed = true;
                }
            }
        }
    }

    /// Takes out what is no bot and is used by a player. A folder or `*.py` brings such files in.
    fn set_helpers_aside(&mut self, sources: &mut Sources) {
        let mut used = BTreeSet::new();
        for player in &self.players {
            if let Origin::File(file) = &player.origin
                && let Ok(file) = fs::canonicalize(file)
            {
                used.extend(sources.helpers_of(&file, &[]));
            }
        }
        let is_used = |path: &Path| fs::canonicalize(path).is_ok_and(|path| used.contains(&path));
        let is_a_helper = |player: &mut Player| match &player.origin {
            Origin::File(path) | Origin::Folder { folder: path, .. } => {
                player.given != Given::WithName && is_used(path)
            }
            Origin::BuiltIn(_) | Origin::Command { .. } => false,
        };
        let players = self.players.extract_if(.., is_a_helper);
        self.helpers.extend(players.map(|player| PathBuf::from(player.written)));
        let others = self.not_entered.extract_if(.., |entry| is_used(&entry.path));
        self.helpers.extend(others.map(|entry| entry.path));
        self.helpers.sort();
        self.not_entered.sort_by(|a, b| a.path.cmp(&b.path));
    }
}

/// Why a file that the user has named, perhaps as `class/*`, is not entered, if it is not.
fn why_not_to_enter(file: &Path, sources: &mut Sources) -> Option<&'static str> {
    // An author's `eve.py` could lead to a key, whose first line an error would then show.
    let target = fs::canonicalize(file).unwrap_or_default();
    if file.is_symlink() && target.extension() != file.extension() {
        return Some(
            "it is a link to another kind of file: if you trust it, enter it as NAME=FILE",
        );
    }
    let kind = sources.kind(file);
    matches!(kind, FileKind::OtherContest | FileKind::Unplayable(_) | FileKind::Document)
        .then(|| folder::advice(kind))
}

fn check_names_differ(sorted_players: &[Player]) -> Result<()> {
    let duplicate = sorted_players.windows(2).find(|pair| pair[0].name == pair[1].name);
    let Some([first, second]) = duplicate else { return Ok(()) };
    let message = format!(
        "two players are named {name}, {first} and {second}: rename one, or give it in the form {name}2={second}",
        name = first.name,
        first = first.written,
        second = second.written,
    );
    Err(Error::new(Code::DuplicateName, message))
}

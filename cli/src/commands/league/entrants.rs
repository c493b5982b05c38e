//! Getting each player ready to play: how it is started, and which files are its own.

use std::fs;
use std::path::{Path, PathBuf};

use rps_simulator::Strategy;

use super::player::{Origin, Player};
use super::sources::Sources;
use crate::Result;
use crate::bots::launcher::Launcher;
use crate::bots::portable::PortableCommand;
use crate::bots::python::Neighbours;
use crate::system::sandbox::Permissions;
use crate::system::sandbox::readable::resolved;

/// A player that is ready to play.
pub(super) struct Entrant {
    pub(super) name: String,
    pub(super) bot: EntrantBot,
}

/// What makes an entrant's moves.
pub(super) enum EntrantBot {
    /// A strategy that runs in this process.
    BuiltIn(Strategy),
    Program(Box<Program>),
}

/// Someone's program.
pub(super) struct Program {
    pub(super) launcher: Launcher,
    pub(super) command: PortableCommand,
    /// Its file or its folder, and whatever else its command names. All are resolved.
    pub(super) own_paths: Vec<PathBuf>,
    /// The files beside a loose file that it uses, and may read.
    pub(super) helpers: Vec<PathBuf>,
    /// What its author should be told.
    pub(super) warnings: Vec<String>,
    /// `None` if it runs with no sandbox.
    pub(super) permissions: Option<Permissions>,
    is_a_folder: bool,
}

impl Entrant {
    pub(super) fn program(&self) -> Option<&Program> {
        match &self.bot {
            EntrantBot::BuiltIn(_) => None,
            EntrantBot::Program(program) => Some(program),
        }
    }

    pub(super) fn program_mut(&mut self) -> Option<&mut Program> {
        match &mut self.bot {
            EntrantBot::BuiltIn(_) => None,
            EntrantBot::Program(program) => Some(program),
        }
    }
}

impl Program {
    /// Whether a resolved path is one of its own, or lies in its own folder.
    pub(super) fn owns(&self, path: &Path) -> bool {
        self.own_paths.iter().any(|own| own == path || (self.is_a_folder && path.starts_with(own)))
    }

    /// Its files that lie among other people's.
    pub(super) fn loose_files(&self) -> Vec<PathBuf> {
        let is_loose = |path: &&PathBuf| !self.is_a_folder && path.is_file();
        self.own_paths.iter().filter(is_loose).cloned().collect()
    }
}

/// The players, in the same order, ready to play with no sandbox.
pub(super) fn prepare(players: Vec<Player>, sources: &mut Sources) -> Result<Vec<Entrant>> {
    let mut entrants = Vec::new();
    for Player { name, origin, .. } in players {
        entrants.push(Entrant { name, bot: prepare_bot(origin, sources)? });
    }
    let entered = entered_paths(&entrants);
    for program in entrants.iter_mut().filter_map(Entrant::program_mut) {
        for file in program.loose_files() {
            program.helpers.extend(sources.helpers_of(&file, &entered));
        }
    }
    Ok(entrants)
}

/// The own paths of every program.
pub(super) fn entered_paths(entrants: &[Entrant]) -> Vec<PathBuf> {
    let programs = entrants.iter().filter_map(Entrant::program);
    programs.flat_map(|program| program.own_paths.clone()).collect()
}

fn prepare_bot(origin: Origin, sources: &mut Sources) -> Result<EntrantBot> {
    let interpreters = &mut sources.interpreters;
    let launcher = match &origin {
        Origin::BuiltIn(strategy) => return Ok(EntrantBot::BuiltIn(*strategy)),
        Origin::File(file) => Launcher::for_file(file, Neighbours::Shared, interpreters)?,
        Origin::Folder { program, .. } => {
            Launcher::for_file(program, Neighbours::Own, interpreters)?
        }
        Origin::Command { program, arguments } => {
            Launcher::for_command(program, arguments, interpreters)?
        }
    };
    let command = PortableCommand::of(&launcher, interpreters);
    let mut own_paths = resolved(&command.named_paths);
    // As in `java -cp . Main`, the working folder can be named without being anyone's own.
    let working_folder = fs::canonicalize(".").unwrap_or_default();
    own_paths.retain(|path| !working_folder.starts_with(path));
    if let Origin::Folder { folder, .. } = &origin {
        own_paths.extend(fs::canonicalize(folder));
    }
    Ok(EntrantBot::Program(Box::new(Program {
        warnings: launcher.warning().map(str::to_owned).into_iter().collect(),
        launcher,
        command,
        own_paths,
        helpers: Vec::new(),
        permissions: None,
        is_a_folder: matches!(origin, Origin::Folder { .. }),
    })))
}

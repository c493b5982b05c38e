//! Finding the players in a class's folder.

use std::fs;
use std::path::{Path, PathBuf};

use rps_client::{Code, Error};

use super::source_file::{FileKind, can_all_be_parsed, has_main_name, is_hidden, main_name_rank};
use super::sources::Sources;
use crate::Result;
use crate::bots::launcher::interpreter_for;
use crate::bots::python::is_python_file;
use crate::render::league::NotEntered;
use crate::system::files;

const MAX_ENTRIES: usize = 10_000;
/// What tools leave in a folder.
const TOOL_FOLDERS: [&str; 3] = ["__pycache__", "__MACOSX", "node_modules"];
/// Unpacking an archive often leaves a folder inside a folder.
const MAX_WRAPPING_FOLDERS: usize = 3;

/// What a folder holds.
#[derive(Default)]
pub(super) struct FolderContent {
    pub(super) loose_bots: Vec<PathBuf>,
    /// Each subfolder, with its program.
    pub(super) subfolders: Vec<(PathBuf, PathBuf)>,
    /// Some of these are helpers, if a player uses them.
    pub(super) not_entered: Vec<NotEntered>,
}

/// Sorts the entries of a class's folder.
pub(super) fn read(folder: &Path, sources: &mut Sources) -> Result<FolderContent> {
    let mut content = FolderContent::default();
    for path in list(folder)? {
        if path.is_symlink() {
            let reason = "it is a link, which could lead to anything: put a copy in its place";
            content.not_entered.push(NotEntered { path, reason: reason.into() });
        } else if path.is_dir() {
            match find_program(&path, sources) {
                Ok(program) => content.subfolders.push((path, program)),
                Err(reason) => content.not_entered.push(NotEntered { path, reason }),
            }
        } else {
            match kind_of(&path, sources) {
                FileKind::Bot => content.loose_bots.push(path),
                FileKind::Document => {}
                kind => content.not_entered.push(NotEntered { path, reason: advice(kind).into() }),
            }
        }
    }
    Ok(content)
}

/// The program that plays for one player's folder, or else why there is none.
pub(super) fn find_program(
    folder: &Path,
    sources: &mut Sources,
) -> std::result::Result<PathBuf, String> {
    let mut folder = folder.to_owned();
    for _ in 0..MAX_WRAPPING_FOLDERS {
        let mut entries =
            list(&folder).map_err(|error| format!("its files cannot be listed: {error}"))?;
        entries.retain(|path| !path.is_symlink());
        let (subfolders, mut files): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|path| path.is_dir());
        if !can_all_be_parsed(&files) {
            files.retain(|file| has_main_name(file));
        }
        let files: Vec<(FileKind, PathBuf)> =
            files.into_iter().map(|file| (kind_of(&file, sources), file)).collect();
        match &subfolders[..] {
            [only] if files.iter().all(|(kind, _)| *kind == FileKind::Document) => {
                folder.clone_from(only);
            }
            _ => return choose_program(&files),
        }
    }
    choose_program(&[])
}

/// Why a file of this kind is not entered, and what to do about it.
pub(super) fn advice(kind: FileKind) -> &'static str {
    match kind {
        FileKind::Unplayable(advice) => advice,
        FileKind::OtherContest => {
            "it is written for another contest: have it define agent(observation, configuration), \
             which returns 0, 1 or 2"
        }
        FileKind::NeedsRunBit => "it is not executable: run chmod +x on it",
        FileKind::OtherSource => {
            "it has no agent(observation, configuration), reads no moves, and no player uses it: \
             if it is a bot, enter it as NAME=COMMAND"
        }
        FileKind::Bot | FileKind::Document | FileKind::Unknown => {
            "it is not a program: a bot is a .py, .js or .java file, or an executable with a #! line"
        }
    }
}

/// How sure it is that a file is its folder's program. The surest sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likelihood {
    /// With the rank of its name.
    NamedBot(usize),
    /// It may leave the playing to the files that it imports.
    NamedSource(usize),
    Bot,
    Source,
}

impl Likelihood {
    /// `None` if the file cannot be run.
    fn of(kind: FileKind, file: &Path) -> Option<Self> {
        let name_rank = main_name_rank(file);
        match kind {
            FileKind::Bot => Some(name_rank.map_or(Self::Bot, Self::NamedBot)),
            FileKind::OtherSource if !interpreter_for(file).is_empty() => {
                Some(name_rank.map_or(Self::Source, Self::NamedSource))
            }
            _ => None,
        }
    }

    /// Whether a file of this kind, which cannot play, is more likely what its author meant.
    fn gives_way_to(self, kind: FileKind) -> bool {
        match kind {
            FileKind::OtherContest => matches!(self, Self::NamedSource(_) | Self::Source),
            FileKind::NeedsRunBit | FileKind::Unplayable(_) => self == Self::Source,
            _ => false,
        }
    }
}

fn choose_program(files: &[(FileKind, PathBuf)]) -> std::result::Result<PathBuf, String> {
    let mut ranked: Vec<(Likelihood, &PathBuf)> = files
        .iter()
        .filter_map(|(kind, file)| Some((Likelihood::of(*kind, file)?, file)))
        .collect();
    ranked.sort();
    let best = ranked.first().map_or(Likelihood::Source, |&(likelihood, _)| likelihood);
    if let Some((kind, file)) = files.iter().find(|(kind, _)| best.gives_way_to(*kind)) {
        return Err(format!("{} in it cannot play, as {}", files::name(file), advice(*kind)));
    }
    match ranked[..] {
        [(_, first), (next, second), ..] if next == best => Err(format!(
            "it has several programs, such as {} and {}: give just one of them the name main",
            files::name(first),
            files::name(second)
        )),
        [(_, program), ..] => Ok(program.clone()),
        [] => Err("it has no program: put one in it, such as main.py".to_owned()),
    }
}

/// Reading a pipe or a device could wait for ever.
fn kind_of(path: &Path, sources: &mut Sources) -> FileKind {
    if path.is_file() { sources.kind(path) } else { FileKind::Unknown }
}

/// Whether an entry is hidden, or is a tool's and not an author's.
pub(super) fn is_incidental(path: &Path) -> bool {
    is_hidden(path) || TOOL_FOLDERS.contains(&&*files::name(path)) || is_only_a_venv(path)
}

/// An author may have made a virtual environment of the folder that holds their bot.
fn is_only_a_venv(path: &Path) -> bool {
    let mut entries = fs::read_dir(path).into_iter().flatten().flatten();
    path.join("pyvenv.cfg").exists() && !entries.any(|entry| is_python_file(&entry.path()))
}

/// A folder's entries in order, but for the incidental ones.
fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let unreadable = |error| files::unreadable(folder, error);
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).map_err(unreadable)?.take(MAX_ENTRIES + 1) {
        paths.push(entry.map_err(unreadable)?.path());
    }
    if paths.len() > MAX_ENTRIES {
        let message = format!(
            "{} has over {MAX_ENTRIES} entries: put the programs in a folder of their own",
            folder.display()
        );
        return Err(Error::new(Code::BadUsage, message));
    }
    paths.retain(|path| !is_incidental(path));
    paths.sort();
    Ok(paths)
}

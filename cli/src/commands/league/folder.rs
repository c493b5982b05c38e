//! Finding the players in a class's folder.

use std::fs;
use std::path::{Path, PathBuf};

use rps_client::{Code, Error};

use super::sources::{FileKind, Sources};
use crate::Result;
use crate::bots::launcher::interpreter_for;
use crate::render::league::NotEntered;
use crate::system::files;

const MAX_ENTRIES: usize = 10_000;
/// The names of a subfolder's program, the most telling first.
const MAIN_NAMES: [&str; 3] = ["main", "bot", "agent"];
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
    /// Source files that are no bots. Each is a helper, if a player uses it.
    pub(super) other_sources: Vec<PathBuf>,
    pub(super) not_entered: Vec<NotEntered>,
}

/// Sorts the entries of a class's folder.
pub(super) fn read(folder: &Path, sources: &mut Sources) -> Result<FolderContent> {
    let mut content = FolderContent::default();
    for path in list(folder)? {
        let reason = if path.is_symlink() {
            "it is a link, which could lead to anything: name it as a player of its own".to_owned()
        } else if path.is_dir() {
            match find_program(&path, sources) {
                Ok(program) => {
                    content.subfolders.push((path, program));
                    continue;
                }
                Err(reason) => reason,
            }
        } else {
            match kind_of(&path, sources) {
                FileKind::Bot => content.loose_bots.push(path),
                FileKind::OtherSource => content.other_sources.push(path),
                FileKind::Document => {}
                kind => content.not_entered.push(NotEntered { path, reason: advice(kind).into() }),
            }
            continue;
        };
        content.not_entered.push(NotEntered { path, reason });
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
        let mut entries = list(&folder).map_err(|error| error.to_string())?;
        entries.retain(|path| !path.is_symlink());
        let (subfolders, files): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|path| path.is_dir());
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

/// Whether a file has a name that makes it a folder's program.
pub(super) fn has_main_name(file: &Path) -> bool {
    main_name_rank(file).is_some()
}

/// Why a file of this kind is not entered, and what to do about it.
pub(super) fn advice(kind: FileKind) -> &'static str {
    match kind {
        FileKind::Unplayable(advice) => advice,
        FileKind::NeedsRunBit => "it lacks its run bit: give it one with chmod +x",
        FileKind::OtherSource => {
            "it has no agent(observation, configuration), reads no moves, and no player uses it: \
             if it is a bot, enter it as NAME=COMMAND"
        }
        FileKind::Bot | FileKind::Document | FileKind::Unknown => {
            "it is no program: a bot is a .py, .js or .java file, or has the run bit and a #! line"
        }
    }
}

/// A bot with a main name, or other source with one, or the only bot, or the only source.
fn choose_program(files: &[(FileKind, PathBuf)]) -> std::result::Result<PathBuf, String> {
    let mut ranked = Vec::new();
    for (kind, file) in files {
        let can_run = *kind == FileKind::OtherSource && !interpreter_for(file).is_empty();
        if *kind == FileKind::Bot || can_run {
            ranked.push(((!has_main_name(file), can_run, main_name_rank(file)), file));
        }
    }
    ranked.sort();
    // A helper must not play for a program that only needs mending.
    let needs_mending = files
        .iter()
        .find(|(kind, _)| matches!(kind, FileKind::NeedsRunBit | FileKind::Unplayable(_)));
    let is_only_a_guess = |&((lacks_name, is_no_bot, _), _): &(_, _)| lacks_name && is_no_bot;
    match (&ranked[..], needs_mending) {
        (ranked, Some((kind, file))) if ranked.iter().all(is_only_a_guess) => {
            Err(format!("it has only {}, and {}", file_name(file), advice(*kind)))
        }
        ([(best, first), (next, second), ..], _) if best == next => Err(format!(
            "it has several programs, such as {} and {}: let only one be named main, bot or agent",
            file_name(first),
            file_name(second)
        )),
        ([(_, best), ..], _) => Ok(best.to_path_buf()),
        ([], _) => Err("it has no program: put one in it, such as main.py".to_owned()),
    }
}

fn main_name_rank(file: &Path) -> Option<usize> {
    let stem = file.file_stem()?;
    MAIN_NAMES.iter().position(|name| stem.eq_ignore_ascii_case(name))
}

fn file_name(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Reading a pipe or a device could wait for ever.
fn kind_of(path: &Path, sources: &mut Sources) -> FileKind {
    if path.is_file() { sources.kind(path) } else { FileKind::Unknown }
}

/// Whether an entry is hidden, or is a tool's and not an author's.
pub(super) fn is_incidental(path: &Path) -> bool {
    let name = file_name(path);
    name.starts_with('.') || TOOL_FOLDERS.contains(&&*name) || path.join("pyvenv.cfg").exists()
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

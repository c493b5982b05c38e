//! The files among the players, and which of them each one uses.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{self, Path, PathBuf};
use std::rc::Rc;

use walkdir::{DirEntry, WalkDir};

use super::source_file::{FileKind, SourceFile, has_main_name, is_source};
use crate::bots::interpreters::Interpreters;

/// How much of a package beside a bot is looked at.
const MAX_PACKAGE_ENTRIES: usize = 1_000;
/// Reads each file and each folder once.
#[derive(Default)]
pub(super) struct Sources {
    pub(super) interpreters: Interpreters,
    /// The folders that were read for players, resolved. Only there can a subfolder be a helper,
    /// since elsewhere it holds the user's own files.
    pub(super) class_folders: Vec<PathBuf>,
    files: HashMap<PathBuf, Rc<SourceFile>>,
    folders: HashMap<PathBuf, Rc<Listing>>,
}

/// What in a folder could be a helper. No link could, since an author's can lead anywhere.
#[derive(Default)]
struct Listing {
    files: Vec<PathBuf>,
    subfolders: Vec<PathBuf>,
}

impl Sources {
    pub(super) fn kind(&mut self, file: &Path) -> FileKind {
        self.read(file).kind
    }

    pub(super) fn is_javascript_module(&mut self, file: &Path) -> bool {
        file.is_file() && self.read(file).is_javascript_module()
    }

    /// The source files beside `file` that it imports or names, and those of the packages beside it
    /// that it imports. `file` must be resolved.
    fn neighbours_used_by(&mut self, file: &Path) -> Vec<PathBuf> {
        let Some(folder) = file.parent().filter(|_| file.is_file()) else { return Vec::new() };
        let source = self.read(file);
        let mut used = self.list(folder).files.clone();
        used.retain(|other| other != file && source.uses(file, other));
        if self.class_folders.iter().any(|class| class == folder) {
            for package in self.packages_used_by(file) {
                used.extend(self.files_of_package(&package));
            }
        }
        used
    }

    /// The folders beside `file` that it imports from.
    pub(super) fn packages_used_by(&mut self, file: &Path) -> Vec<PathBuf> {
        let source = self.read(file);
        let mut packages = self.list(file.parent().unwrap_or(file)).subfolders.clone();
        packages.retain(|folder| source.uses_package(folder));
        packages
    }

    /// The source files in a folder, or none if it holds a bot, and so is a player's.
    fn files_of_package(&mut self, folder: &Path) -> Vec<PathBuf> {
        let entries = WalkDir::new(folder).into_iter().flatten().take(MAX_PACKAGE_ENTRIES);
        let files = entries.filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path);
        let mut files: Vec<PathBuf> = files.collect();
        let may_be_a_bot = |file: &PathBuf| {
            let is_main = has_main_name(file) && file.parent() == Some(folder);
            is_main || matches!(self.kind(file), FileKind::Bot | FileKind::OtherContest)
        };
        if files.iter().any(may_be_a_bot) {
            return Vec::new();
        }
        files.retain(|file| is_source(file));
        files
    }

    /// The neighbours that `file` uses, directly or through each other, and that are neither bots
    /// nor among the `entered`.
    pub(super) fn helpers_of(&mut self, file: &Path, entered: &[PathBuf]) -> BTreeSet<PathBuf> {
        let mut helpers = BTreeSet::new();
        let mut unchecked = self.neighbours_used_by(file);
        while let Some(neighbour) = unchecked.pop() {
            let is_new = !helpers.contains(&neighbour)
                && !entered.iter().any(|path| neighbour.starts_with(path));
            if is_new && self.kind(&neighbour) == FileKind::OtherSource {
                unchecked.extend(self.neighbours_used_by(&neighbour));
                helpers.insert(neighbour);
            }
        }
        helpers
    }

    /// The bots beside `file` that it imports as Python modules.
    pub(super) fn bots_imported_by(&mut self, file: &Path) -> Vec<PathBuf> {
        let source = self.read(file);
        let mut imported = self.neighbours_used_by(file);
        imported.retain(|other| source.imports(other) && self.kind(other) == FileKind::Bot);
        imported
    }

    fn read(&mut self, file: &Path) -> Rc<SourceFile> {
        let key = path::absolute(file).unwrap_or_else(|_| file.into());
        let read = || Rc::new(SourceFile::read(file, &mut self.interpreters));
        Rc::clone(self.files.entry(key).or_insert_with(read))
    }

    fn list(&mut self, folder: &Path) -> Rc<Listing> {
        Rc::clone(self.folders.entry(folder.into()).or_insert_with(|| Rc::new(Listing::of(folder))))
    }
}

impl Listing {
    fn of(folder: &Path) -> Self {
        let mut listing = Self::default();
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            match entry.file_type() {
                Ok(kind) if kind.is_dir() => listing.subfolders.push(entry.path()),
                Ok(kind) if kind.is_file() && is_source(&entry.path()) => {
                    listing.files.push(entry.path());
                }
                _ => {}
            }
        }
        listing
    }
}

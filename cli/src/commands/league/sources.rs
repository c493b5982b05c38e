//! The files among the players, and which of them each one uses.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{self, Path, PathBuf};
use std::rc::Rc;

use walkdir::{DirEntry, WalkDir};

use super::source_file::{
    FileKind, SourceFile, can_all_be_parsed, has_main_name, is_hidden, is_source,
};
use crate::bots::interpreters::Interpreters;

/// What a package may hold besides source.
const LEFTOVERS: [&str; 2] = ["__pycache__", ".DS_Store"];
/// A larger folder is no helper.
const MAX_PACKAGE_ENTRIES: usize = 1_000;

/// Reads each file and each folder once.
#[derive(Default)]
pub(super) struct Sources {
    pub(super) interpreters: Interpreters,
    /// The folders that were read for players, resolved. Only there can a subfolder be a helper,
    /// since elsewhere it holds the user's own files.
    pub(super) class_folders: Vec<PathBuf>,
    files: HashMap<PathBuf, Rc<SourceFile>>,
    folders: HashMap<PathBuf, Rc<FolderEntries>>,
}

/// What in a folder could be a helper. No link could, since an author's can lead anywhere.
#[derive(Default)]
struct FolderEntries {
    files: Vec<PathBuf>,
    subfolders: Vec<PathBuf>,
}

impl Sources {
    pub(super) fn kind(&mut self, file: &Path) -> FileKind {
        self.read(file).kind
    }

    /// What `file` uses of its folder, directly or not, apart from bots and the `entered`: source
    /// files, and in a class's folder also packages. `file` must be resolved.
    pub(super) fn helpers_of(&mut self, file: &Path, entered: &[PathBuf]) -> BTreeSet<PathBuf> {
        let is_in_a_class = self.class_folders.iter().any(|class| Some(&**class) == file.parent());
        let mut helpers = BTreeSet::new();
        let mut unchecked = vec![file.to_owned()];
        while let Some(user) = unchecked.pop() {
            let is_new =
                |path: &PathBuf| path != file && !helpers.contains(path) && !entered.contains(path);
            let mut files = self.neighbours_used_by(&user);
            files.retain(|other| is_new(other) && self.kind(other) == FileKind::OtherSource);
            let mut packages = self.packages_used_by(&user);
            packages.retain(|other| is_in_a_class && is_new(other) && self.is_plain_source(other));
            unchecked.extend(files.iter().cloned());
            helpers.extend(files.into_iter().chain(packages));
        }
        helpers
    }

    /// The folders beside `file` that it imports from.
    pub(super) fn packages_used_by(&mut self, file: &Path) -> Vec<PathBuf> {
        let source = self.read(file);
        let mut packages = self.list(file.parent().unwrap_or(file)).subfolders.clone();
        packages.retain(|folder| source.uses_package(folder));
        packages
    }

    /// The bots beside `file` that it imports as Python modules.
    pub(super) fn bots_imported_by(&mut self, file: &Path) -> Vec<PathBuf> {
        let source = self.read(file);
        let mut imported = self.neighbours_used_by(file);
        imported.retain(|other| source.imports(other) && self.kind(other) == FileKind::Bot);
        imported
    }

    /// The source files beside `file` that it imports or names.
    fn neighbours_used_by(&mut self, file: &Path) -> Vec<PathBuf> {
        let source = self.read(file);
        let mut used = self.list(file.parent().unwrap_or(file)).files.clone();
        used.retain(|other| other != file && source.uses(file, other));
        used
    }

    /// Whether a folder holds source code, and neither a bot nor anyone's data.
    fn is_plain_source(&mut self, folder: &Path) -> bool {
        let is_leftover =
            |entry: &DirEntry| LEFTOVERS.iter().any(|name| entry.file_name() == *name);
        let entries = WalkDir::new(folder).into_iter().filter_entry(|entry| !is_leftover(entry));
        let entries: Vec<DirEntry> = entries.flatten().take(MAX_PACKAGE_ENTRIES + 1).collect();
        let files = entries.iter().filter(|entry| !entry.file_type().is_dir());
        let files: Vec<PathBuf> = files.map(|entry| entry.path().to_owned()).collect();
        if entries.len() > MAX_PACKAGE_ENTRIES || files.is_empty() || !can_all_be_parsed(&files) {
            return false;
        }
        files.iter().all(|file| {
            let is_main = has_main_name(file) && file.parent() == Some(folder);
            let is_plain = file.is_file() && !file.is_symlink() && !is_hidden(file);
            is_plain && !is_main && self.kind(file) == FileKind::OtherSource
        })
    }

    fn read(&mut self, file: &Path) -> Rc<SourceFile> {
        let key = path::absolute(file).unwrap_or_else(|_| file.into());
        let read = || Rc::new(SourceFile::read(file, &mut self.interpreters));
        Rc::clone(self.files.entry(key).or_insert_with(read))
    }

    fn list(&mut self, folder: &Path) -> Rc<FolderEntries> {
        let list = || Rc::new(FolderEntries::of(folder));
        Rc::clone(self.folders.entry(folder.into()).or_insert_with(list))
    }
}

impl FolderEntries {
    fn of(folder: &Path) -> Self {
        let mut listing = Self::default();
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            match entry.file_type() {
                _ if is_hidden(&entry.path()) => {}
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

//! Telling what each file among the players is, and which of its neighbours it uses.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{self, Path, PathBuf};
use std::rc::Rc;

use crate::bots::interpreters::Interpreters;
use crate::bots::python::{DEFAULT_PYTHON, PythonRole};
use crate::system::files;

/// How much of a file is searched for what it reads, and for its neighbours' names.
const MAX_SEARCHED_BYTES: usize = 1_024 * 1_024;
/// Only these can be helpers.
const SOURCE_EXTENSIONS: [&str; 9] = ["py", "js", "mjs", "cjs", "java", "sh", "rb", "pl", "lua"];
const NODE_INPUT_WORDS: [&str; 4] = ["stdin", "readline", "readFileSync(0", "readSync(0"];
/// How a script, and a program for Linux or macOS, start.
const PROGRAM_STARTS: [&[u8]; 3] = [b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe"];

/// What a file is, as far as a league is concerned.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FileKind {
    /// A program that is meant to play.
    Bot,
    /// Source code that neither has an agent nor reads moves, such as a helper.
    OtherSource,
    /// A program that the system would not run.
    NeedsRunBit,
    /// It cannot play as it is. The text says why, and what to do.
    Unplayable(&'static str),
    /// Nobody would expect it to play: notes, results, or a compiler's leftovers.
    Document,
    Unknown,
}

/// Reads each file and each folder once.
#[derive(Default)]
pub(super) struct Sources {
    pub(super) interpreters: Interpreters,
    files: HashMap<PathBuf, Rc<SourceFile>>,
    /// The source files in each folder.
    folders: HashMap<PathBuf, Rc<Vec<PathBuf>>>,
}

struct SourceFile {
    kind: FileKind,
    /// Its start, if it is source code.
    text: String,
    python_imports: Vec<String>,
}

impl Sources {
    pub(super) fn kind(&mut self, file: &Path) -> FileKind {
        self.read(file).kind
    }

    /// The source files beside `file` that it imports or names. `file` must be resolved.
    pub(super) fn neighbours_used_by(&mut self, file: &Path) -> Vec<PathBuf> {
        let Some(folder) = file.parent().filter(|_| file.is_file()) else { return Vec::new() };
        let source = self.read(file);
        let neighbours = self.sources_in(folder);
        let used = neighbours.iter().filter(|other| *other != file && source.uses(file, other));
        used.cloned().collect()
    }

    /// The neighbours that `file` uses, directly or through each other, and that are neither bots
    /// nor among the `entered`.
    pub(super) fn helpers_of(&mut self, file: &Path, entered: &[PathBuf]) -> BTreeSet<PathBuf> {
        let mut helpers = BTreeSet::new();
        let mut unchecked = self.neighbours_used_by(file);
        while let Some(neighbour) = unchecked.pop() {
            let is_new = !helpers.contains(&neighbour) && !entered.contains(&neighbour);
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

    /// Links are left out, since one that a bot's author sent could lead anywhere.
    fn sources_in(&mut self, folder: &Path) -> Rc<Vec<PathBuf>> {
        let list = || {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
            Rc::new(files.map(|entry| entry.path()).filter(|path| is_source(path)).collect())
        };
        Rc::clone(self.folders.entry(folder.into()).or_insert_with(list))
    }
}

impl SourceFile {
    fn read(file: &Path, interpreters: &mut Interpreters) -> Self {
        let extension = files::extension(file);
        if let Some(kind) = kind_by_name(file, &extension) {
            return Self { kind, text: String::new(), python_imports: Vec::new() };
        }
        let bytes = files::read(file, MAX_SEARCHED_BYTES).unwrap_or_default();
        let mut text = String::from_utf8_lossy(&bytes).into_owned();
        let mut python_imports = Vec::new();
        let bot_if = |is_bot| if is_bot { FileKind::Bot } else { FileKind::OtherSource };
        let kind = match extension.as_str() {
            "py" => {
                // Without Python it counts as a bot, and entering it says what is missing.
                let python = interpreters.python(DEFAULT_PYTHON.as_ref());
                let found = python.map(|python| python.classify(file)).unwrap_or_default();
                python_imports = found.imports;
                kind_of_python(found.role)
            }
            "js" | "mjs" | "cjs" => bot_if(NODE_INPUT_WORDS.iter().any(|word| text.contains(word))),
            "java" => bot_if(text.contains("void main")),
            _ => kind_of_other(file, &bytes),
        };
        if !is_source(file) && !bytes.starts_with(b"#!") {
            text = String::new();
        }
        Self { kind, text, python_imports }
    }

    /// Whether this, the file at `own_path`, imports or names the file `other` beside it.
    fn uses(&self, own_path: &Path, other: &Path) -> bool {
        let name = other.file_name().unwrap_or_default().to_string_lossy();
        let stem = other.file_stem().unwrap_or_default().to_string_lossy();
        let is_same_language = own_path.extension() == other.extension();
        let is_imported = match files::extension(other).as_str() {
            "py" => self.imports(other),
            "js" | "mjs" | "cjs" => self.text.contains(&format!("./{stem}")),
            _ => is_same_language && self.text.contains(&*stem),
        };
        is_imported || self.text.contains(&*name)
    }

    fn imports(&self, other: &Path) -> bool {
        let is_named = |module: &String| other.file_stem().is_some_and(|stem| stem == &**module);
        files::extension(other) == "py" && self.python_imports.iter().any(is_named)
    }
}

fn kind_by_name(file: &Path, extension: &str) -> Option<FileKind> {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let advice = match extension {
        "jar" => return Some(FileKind::Bot),
        "md" | "json" | "jsonl" | "log" | "csv" | "svg" | "toml" | "lock" | "class" | "o"
        | "so" | "pyc" | "h" | "ini" | "db" => return Some(FileKind::Document),
        "" | "txt" if ["readme", "license", "makefile", "requirements"].contains(&&*stem) => {
            return Some(FileKind::Document);
        }
        "ipynb" => "it is a notebook: save the cell that has its agent as a .py file",
        "zip" | "gz" | "tgz" | "tar" | "7z" | "rar" => {
            "it is an archive: unpack it into a folder of its own"
        }
        "c" | "cc" | "cpp" | "cs" | "go" | "kt" | "rs" | "ts" => {
            "it must be compiled: put the program in its place"
        }
        _ => return None,
    };
    Some(FileKind::Unplayable(advice))
}

fn kind_of_python(role: PythonRole) -> FileKind {
    match role {
        PythonRole::Bot => FileKind::Bot,
        PythonRole::Unclear => FileKind::OtherSource,
        PythonRole::OtherContest => FileKind::Unplayable(
            "it is written for another contest: have it define agent(observation, configuration), \
             which returns 0, 1 or 2",
        ),
    }
}

/// On some disks every file has the run bit, so a program is known by how it starts.
fn kind_of_other(file: &Path, bytes: &[u8]) -> FileKind {
    let is_program = PROGRAM_STARTS.iter().any(|start| bytes.starts_with(start));
    match (is_program, files::has_run_bit(file)) {
        (true, true) => FileKind::Bot,
        (true, false) => FileKind::NeedsRunBit,
        (false, _) if is_source(file) => FileKind::OtherSource,
        (false, _) => FileKind::Unknown,
    }
}

fn is_source(file: &Path) -> bool {
    SOURCE_EXTENSIONS.contains(&files::extension(file).as_str())
}

//! Telling from its name and its text what one file is: a bot, a helper, or something else.

use std::path::{Path, PathBuf};

use crate::bots::interpreters::Interpreters;
use crate::bots::python::{DEFAULT_PYTHON, PythonRole, is_python_file};
use crate::system::files;

/// How much of a file is searched for what it reads, and for its neighbours' names.
const MAX_SEARCHED_BYTES: usize = 1_024 * 1_024;
/// Parsing takes seconds for each megabyte.
const MAX_PARSED_BYTES_IN_FOLDER: u64 = 4 * 1_024 * 1_024;
/// The names of a folder's program, the most telling first.
const MAIN_NAMES: [&str; 4] = ["main", "bot", "agent", "submission"];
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
    /// A bot that speaks another contest's protocol.
    OtherContest,
    /// It cannot play as it is. The text says why, and what to do.
    Unplayable(&'static str),
    /// Nobody would expect it to play: notes, results, or a compiler's leftovers.
    Document,
    Unknown,
}

/// A file, as far as it has been read.
pub(super) struct SourceFile {
    pub(super) kind: FileKind,
    /// Its start, if it is source code.
    text: String,
    python_imports: Vec<String>,
}

impl SourceFile {
    pub(super) fn read(file: &Path, interpreters: &mut Interpreters) -> Self {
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
    pub(super) fn uses(&self, own_path: &Path, other: &Path) -> bool {
        let name = files::name(other);
        let stem = other.file_stem().unwrap_or_default().to_string_lossy();
        let is_same_language = own_path.extension() == other.extension();
        let is_imported = match files::extension(other).as_str() {
            "py" => self.imports(other),
            "js" | "mjs" | "cjs" => self.text.contains(&format!("./{stem}")),
            _ => is_same_language && self.text.contains(&*stem),
        };
        // In Python, a name that does not end a string is in a comment.
        let endings = if is_python_file(own_path) { &["'", "\""][..] } else { &[""] };
        is_imported || endings.iter().any(|ending| self.text.contains(&format!("{name}{ending}")))
    }

    /// Whether it imports from the folder beside it.
    pub(super) fn uses_package(&self, folder: &Path) -> bool {
        let name = files::name(folder);
        let is_imported_by_node = self.text.contains(&format!("'./{name}/"))
            || self.text.contains(&format!("\"./{name}/"));
        is_imported_by_node || self.python_imports.contains(&name)
    }

    /// Whether it imports `other` as a Python module.
    pub(super) fn imports(&self, other: &Path) -> bool {
        let is_named = |module: &String| other.file_stem().is_some_and(|stem| stem == &**module);
        is_python_file(other) && self.python_imports.iter().any(is_named)
    }
}

/// Whether it is hidden, as a name that starts with a dot is.
pub(super) fn is_hidden(path: &Path) -> bool {
    files::name(path).starts_with('.')
}

/// Whether there is little enough Python among `files` to find out what each is.
pub(super) fn can_all_be_parsed(files: &[PathBuf]) -> bool {
    let python_files = files.iter().filter(|file| is_python_file(file));
    let sizes = python_files.filter_map(|file| Some(file.metadata().ok()?.len()));
    sizes.fold(0, u64::saturating_add) <= MAX_PARSED_BYTES_IN_FOLDER
}

/// Whether a file has a name that makes it its folder's program.
pub(super) fn has_main_name(file: &Path) -> bool {
    main_name_rank(file).is_some()
}

/// The lower, the more telling its name is.
pub(super) fn main_name_rank(file: &Path) -> Option<usize> {
    let stem = file.file_stem()?;
    MAIN_NAMES.iter().position(|name| stem.eq_ignore_ascii_case(name))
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
        PythonRole::OtherContest => FileKind::OtherContest,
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

/// Whether its name says that it is source code.
pub(super) fn is_source(file: &Path) -> bool {
    SOURCE_EXTENSIONS.contains(&files::extension(file).as_str())
}

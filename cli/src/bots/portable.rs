//! Changing a bot's command so that it works in a sandbox: from another folder, with a clean
//! environment, and with only the interpreters that it needs.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{self, Path, PathBuf};
use std::process::Command;

use super::interpreters::{Installation, Interpreters};
use super::launcher::{Launcher, WordOrigin, shebang_interpreter};
use super::python::{DEFAULT_PYTHON, is_python_interpreter};
use crate::system::files;
use crate::system::sandbox::{Permissions, Sandbox};

const SYSTEM_PROGRAM_FOLDERS: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];
const SHELLS: [&str; 4] = ["sh", "bash", "dash", "zsh"];
/// A script that has the first of a pair in it may run the second.
const INTERPRETER_MENTIONS: [(&str, &str); 3] =
    [("python", DEFAULT_PYTHON), ("node", "node"), ("java", "java")];
/// How much of a script is searched for those.
const MAX_SCRIPT_BYTES: usize = 64 * 1_024;

/// A bot's command that works from any folder, and what it refers to.
#[derive(Default)]
pub(crate) struct PortableCommand {
    words: Vec<OsString>,
    /// The files and folders that it names, apart from interpreters.
    pub(crate) named_paths: Vec<PathBuf>,
    /// The installed programs that it runs.
    pub(crate) installations: Vec<Installation>,
    /// The files of an interpreter whose path an author has put in a `#!` line.
    pub(crate) paths_from_first_line: Vec<PathBuf>,
}

impl PortableCommand {
    pub(crate) fn of(launcher: &Launcher, interpreters: &mut Interpreters) -> Self {
        let mut command = Self::default();
        let words = launcher.words();
        for (index, word) in words.iter().enumerate() {
            let portable = match launcher.origin_of_word(index) {
                WordOrigin::PythonRunner => word.clone(),
                // Taken for an interpreter, it would be run outside the sandbox.
                WordOrigin::Author => command.add_path(Path::new(word)).into(),
                WordOrigin::User if index == 0 => command.add_program(word, interpreters),
                WordOrigin::User if is_shell_script(&words[..index]) => {
                    command.add_shell_script(word, interpreters)
                }
                WordOrigin::User => command.add_argument(word, interpreters),
            };
            command.words.push(portable);
        }
        for path in command.named_paths.clone() {
            command.add_interpreters_of_script(&path, interpreters);
        }
        command
    }

    /// A program with a folder in its name is the bot itself, unless it is a tool.
    fn add_program(&mut self, program: &OsStr, interpreters: &mut Interpreters) -> OsString {
        if has_folder(program) && !is_a_tool(program) {
            return self.add_path(Path::new(program)).into();
        }
        match self.add_installation(program, interpreters) {
            Some(executable) => executable.into(),
            None => program.into(),
        }
    }

    /// Makes each path in an argument absolute: `FILE`, `--option=FILE`, or `FILE:FILE`.
    fn add_argument(&mut self, argument: &OsStr, interpreters: &mut Interpreters) -> OsString {
        let is_a_path = names_a_path(Path::new(argument));
        if is_a_path && !is_a_tool(argument) {
            return self.add_path(Path::new(argument)).into();
        }
        // It may be a program that another starts, as in `nice ruby bot.rb`.
        if let Some(executable) = self.add_installation(argument, interpreters) {
            return if is_a_path { executable.into() } else { argument.into() };
        }
        let Some(text) = argument.to_str() else { return argument.into() };
        let mut portable = OsString::new();
        for piece in text.split_inclusive(['=', ':']) {
            let (path, separator) = piece.split_at(piece.trim_end_matches(['=', ':']).len());
            if separator != "=" && names_a_path(Path::new(path)) {
                portable.push(self.add_path(Path::new(path)));
                portable.push(separator);
            } else {
                portable.push(piece);
            }
        }
        portable
    }

    /// The same for each word of what follows `sh -c`.
    fn add_shell_script(&mut self, script: &OsStr, interpreters: &mut Interpreters) -> OsString {
        let Some(script) = script.to_str() else { return script.into() };
        let is_separator = |letter: char| letter.is_whitespace() || ";|&()<".contains(letter);
        let mut portable = String::new();
        for piece in script.split_inclusive(is_separator) {
            let (word, separator) = piece.split_at(piece.trim_end_matches(is_separator).len());
            // A lone dot is the shell's own command.
            let changed = match word {
                "." => OsString::from(word),
                _ => self.add_argument(word.as_ref(), interpreters),
            };
            match shlex::try_quote(&changed.to_string_lossy()) {
                Ok(quoted) if changed != word => portable.push_str(&quoted),
                _ => portable.push_str(word),
            }
            portable.push_str(separator);
        }
        portable.into()
    }

    /// Adds what a script's `#!` line names, and the interpreters that a shell script mentions.
    /// Its author wrote those, so only known interpreters count, and no path of theirs is run.
    fn add_interpreters_of_script(&mut self, script: &Path, interpreters: &mut Interpreters) {
        if !script.is_file() {
            return;
        }
        let shebang = shebang_interpreter(script).unwrap_or_default();
        if !has_folder(shebang.as_os_str()) && is_interpreter(shebang.as_os_str()) {
            self.add_installation(shebang.as_os_str(), interpreters);
        } else if is_installed_interpreter(&shebang) {
            self.paths_from_first_line.extend(Installation::at(shebang.clone()).paths);
        }
        if is_shell(shebang.as_os_str()) || files::extension(script) == "sh" {
            let text = files::read(script, MAX_SCRIPT_BYTES).unwrap_or_default();
            let text = String::from_utf8_lossy(&text);
            for (mention, interpreter) in INTERPRETER_MENTIONS {
                if text.contains(mention) {
                    self.add_installation(interpreter.as_ref(), interpreters);
                }
            }
        }
    }

    fn add_path(&mut self, path: &Path) -> PathBuf {
        let absolute = path::absolute(path).unwrap_or_else(|_| path.into());
        self.named_paths.push(absolute.clone());
        absolute
    }

    fn add_installation(
        &mut self,
        program: &OsStr,
        interpreters: &mut Interpreters,
    ) -> Option<PathBuf> {
        let installation = interpreters.installation(program)?;
        let executable = installation.executable.clone();
        self.installations.push(installation);
        Some(executable)
    }

    /// The command for one run of the bot in `sandbox`.
    pub(super) fn command_in(&self, sandbox: &Sandbox, permissions: &Permissions) -> Command {
        let folder = sandbox.working_folder();
        let mut command = sandbox.command(permissions, &self.words);
        command.env("HOME", &folder).env("TMPDIR", &folder).env("LANG", "C.UTF-8");

        let installations = &self.installations;
        let system_folders = SYSTEM_PROGRAM_FOLDERS.map(Path::new);
        let own_folders = installations.iter().filter_map(|found| found.executable.parent());
        // The system's come last, or its `python3` would be found before the user's.
        let own_folders = own_folders.filter(|folder| !system_folders.contains(folder));
        let program_folders = own_folders.chain(system_folders);
        command.env("PATH", env::join_paths(program_folders).unwrap_or_default());
        if let Some(base) = installations.iter().find_map(|found| found.python_user_base.as_ref()) {
            command.env("PYTHONUSERBASE", base);
        }

        // Left alone, these size their threads and memory by the machine, and pass the limits.
        command.env("OMP_NUM_THREADS", "1").env("OPENBLAS_NUM_THREADS", "1");
        let java_options = format!(
            "-XX:MaxRAM={} -XX:MaxRAMPercentage=60 -XX:ActiveProcessorCount=1 -XX:-UsePerfData -Djava.io.tmpdir=.",
            permissions.memory.as_u64()
        );
        command.env("JAVA_TOOL_OPTIONS", java_options);
        command
    }
}

/// A lone slash is more likely a division than the root folder.
fn names_a_path(word: &Path) -> bool {
    word.parent().is_some() && word.exists()
}

fn has_folder(program: &OsStr) -> bool {
    Path::new(program).components().count() > 1
}

fn is_named(program: &OsStr, names: &[&str]) -> bool {
    let name = Path::new(program).file_name().and_then(OsStr::to_str);
    name.is_some_and(|name| names.contains(&name))
}

fn is_shell(program: &OsStr) -> bool {
    is_named(program, &SHELLS)
}

fn is_interpreter(program: &OsStr) -> bool {
    let others = ["java", "node", "lua", "perl", "php", "ruby", "Rscript", "env"];
    is_python_interpreter(program) || is_shell(program) || is_named(program, &others)
}

/// Whether a path is an interpreter's or a system program's, and so belongs to no one player.
fn is_a_tool(program: &OsStr) -> bool {
    let folder = Path::new(program).parent().and_then(Path::to_str).unwrap_or_default();
    is_interpreter(program) || SYSTEM_PROGRAM_FOLDERS.contains(&folder)
}

/// Whether `path` leads to an interpreter in a `bin` folder. A link that is only named like one
/// could lead to anything.
fn is_installed_interpreter(path: &Path) -> bool {
    let is_in_bin = |path: &Path| path.parent().is_some_and(|folder| folder.ends_with("bin"));
    let is_installed = |path: &Path| is_in_bin(path) && is_interpreter(path.as_os_str());
    path.is_absolute()
        && is_installed(path)
        && path.canonicalize().is_ok_and(|real| is_installed(&real))
}

/// Whether the word after these is a script, as in `sh -c SCRIPT`.
fn is_shell_script(words_before: &[OsString]) -> bool {
    matches!(words_before, [.., shell, option] if is_shell(shell) && option == "-c")
}

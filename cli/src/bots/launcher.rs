//! Working out the command that runs someone's bot.

use std::ffi::{OsStr, OsString};
use std::ops::Range;
use std::path::{Path, PathBuf};

use rps_client::{Code, Error};

use super::interpreters::Interpreters;
use super::protocol::BotProtocol;
use super::python::{
    DEFAULT_PYTHON, Neighbours, is_python_file, is_python_interpreter, runner_arguments,
};
use crate::Result;
use crate::system::files;

/// How much of a file is read to find its `#!` line.
const MAX_SHEBANG_BYTES: usize = 256;

/// How to start a bot's program, and which protocol it speaks.
pub(crate) struct Launcher {
    /// The program, and then its arguments. It is never empty.
    words: Vec<OsString>,
    protocol: BotProtocol,
    /// Which of the words are the Python runner's, and not the user's.
    runner_words: Range<usize>,
    /// Whether the last word is a file that an author has handed in, whatever it is named like.
    ends_with_authors_file: bool,
    warning: Option<String>,
}

/// Where a word of a launcher's command comes from.
#[derive(Clone, Copy)]
pub(super) enum WordOrigin {
    User,
    PythonRunner,
    Author,
}

impl Launcher {
    /// Runs a file under the interpreter that its name calls for, or else directly.
    pub(crate) fn for_file(
        file: &Path,
        neighbours: Neighbours,
        interpreters: &mut Interpreters,
    ) -> Result<Self> {
        // With a folder in front, it is taken neither for an option nor for a program on the PATH.
        let file = Path::new(".").join(file.strip_prefix(".").unwrap_or(file));
        let interpreter = interpreter_for(&file);
        let mut words: Vec<OsString> = interpreter.iter().map(OsString::from).collect();
        words.push(file.clone().into());
        if !is_python_file(&file) {
            // A missing interpreter is no fault of the bot's, so it must not become a forfeit.
            if let Some(program) = interpreter.first().filter(|name| which::which(name).is_err()) {
                let file = file.display();
                let message =
                    format!("{file} needs {program}, which is not on the PATH: install it");
                return Err(Error::new(Code::BadProgram, message));
            }
            return Ok(Self { ends_with_authors_file: true, ..Self::as_given(words) });
        }
        let call = PythonCall { interpreter: 0, file: 1 };
        Self::with_runner(&words, call, neighbours, interpreters).ok_or_else(|| {
            let file = file.display();
            let message = format!(
                "{file} needs {DEFAULT_PYTHON}, which does not run here: install Python, or name it as in `python {file}`"
            );
            Error::new(Code::NoPython, message)
        })
    }

    /// Runs a command as it is given, except that a Python file goes through the runner. A Kaggle
    /// agent would not play if it were only run.
    pub(crate) fn for_command(
        program: &str,
        arguments: &[String],
        interpreters: &mut Interpreters,
    ) -> Result<Self> {
        if arguments.is_empty() && needs_interpreter(Path::new(program), interpreters) {
            return Self::for_file(Path::new(program), Neighbours::Shared, interpreters);
        }
        let mut words = vec![OsString::from(program)];
        words.extend(arguments.iter().map(OsString::from));
        let Some(call) = PythonCall::find(&words) else { return Ok(Self::as_given(words)) };
        Ok(Self::with_runner(&words, call, Neighbours::Own, interpreters)
            .unwrap_or_else(|| Self::as_given(words)))
    }

    fn as_given(words: Vec<OsString>) -> Self {
        Self {
            words,
            protocol: BotProtocol::Lines,
            runner_words: 0..0,
            ends_with_authors_file: false,
            warning: None,
        }
    }

    /// Puts the runner before the file. This is `None` if the interpreter does not work.
    fn with_runner(
        words: &[OsString],
        call: PythonCall,
        neighbours: Neighbours,
        interpreters: &mut Interpreters,
    ) -> Option<Self> {
        let python = interpreters.python(&words[call.interpreter])?;
        let path = Path::new(&words[call.file]);
        let file = python.classify(path);
        let is_neighbour =
            |module: &String| path.with_file_name(module).with_extension("py").exists();
        let needs_runner =
            file.protocol == BotProtocol::Agent || file.imports.iter().any(is_neighbour);

        let mut words = words.to_vec();
        if call.interpreter == 0 {
            words[0] = python.layout.executable.clone().into();
        } else if !needs_runner {
            // The program in front may be `ssh`, which would not pass the runner's source on whole.
            return Some(Self::as_given(words));
        }
        let runner = runner_arguments(file.protocol, neighbours);
        let runner_words = call.file..call.file + runner.len();
        words.splice(call.file..call.file, runner);
        let warning = file.warning(path);
        Some(Self { protocol: file.protocol, runner_words, warning, ..Self::as_given(words) })
    }

    /// The executable that is run.
    pub(crate) fn program(&self) -> &OsStr {
        &self.words[0]
    }

    /// The program and its arguments.
    pub(crate) fn words(&self) -> &[OsString] {
        &self.words
    }

    /// Where the word at `index` comes from.
    pub(super) fn origin_of_word(&self, index: usize) -> WordOrigin {
        if self.runner_words.contains(&index) {
            WordOrigin::PythonRunner
        } else if self.ends_with_authors_file && index + 1 == self.words.len() {
            WordOrigin::Author
        } else {
            WordOrigin::User
        }
    }

    /// Which questions the program expects.
    pub(crate) fn protocol(&self) -> BotProtocol {
        self.protocol
    }

    /// What its author should be told before it plays.
    pub(crate) fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
    }

    /// Whether this runs a Python file as a line program, and not as an agent.
    pub(crate) fn is_python_line_program(&self) -> bool {
        let has_python_file = self.words.iter().any(|word| is_python_file(Path::new(word)));
        self.protocol == BotProtocol::Lines && has_python_file
    }
}

/// Where a command has a Python interpreter, and the file that this is to run.
#[derive(Clone, Copy)]
struct PythonCall {
    interpreter: usize,
    file: usize,
}

impl PythonCall {
    /// Finds `python`, its options and a `.py` file, wherever they stand in a command.
    fn find(words: &[OsString]) -> Option<Self> {
        let interpreter = words.iter().position(|word| is_python_interpreter(word))?;
        let mut file = interpreter + 1;
        loop {
            match words.get(file)?.as_encoded_bytes() {
                b"-W" | b"-X" => file += 2,
                [b'-', b'W' | b'X', ..] => file += 1,
                // These run a module, or code, and any file is only their argument.
                [b'-', letters @ ..] if letters.contains(&b'm') || letters.contains(&b'c') => {
                    return None;
                }
                [b'-', ..] => file += 1,
                _ => break,
            }
        }
        let path = Path::new(&words[file]);
        (is_python_file(path) && path.is_file()).then_some(Self { interpreter, file })
    }
}

/// The words that go before a file of this name. There are none for a file that is run directly.
pub(crate) fn interpreter_for(file: &Path) -> &'static [&'static str] {
    match files::extension(file).as_str() {
        "py" => &[DEFAULT_PYTHON],
        // One with a `#!` line and the run bit chooses its own.
        _ if is_executable_script(file) => &[],
        "js" | "mjs" | "cjs" => &["node"],
        "java" => &["java"],
        "jar" => &["java", "-jar"],
        _ => &[],
    }
}

/// Whether a file that is a whole command is better run as [`Launcher::for_file`] would.
fn needs_interpreter(file: &Path, interpreters: &mut Interpreters) -> bool {
    if !file.is_file() || interpreter_for(file).is_empty() {
        return false;
    }
    // Without a folder in its name, the system would look for it on the PATH.
    let runs_by_itself = is_executable_script(file) && file.components().count() > 1;
    if !runs_by_itself || shebang_interpreter(file) == Some(DEFAULT_PYTHON.into()) {
        return true;
    }
    let python = interpreters.python(DEFAULT_PYTHON.as_ref());
    python.is_some_and(|python| python.classify(file).protocol == BotProtocol::Agent)
}

fn is_executable_script(file: &Path) -> bool {
    files::has_run_bit(file) && shebang_interpreter(file).is_some()
}

/// The interpreter in a file's `#!` line: a path, or after `env` a name.
pub(crate) fn shebang_interpreter(file: &Path) -> Option<PathBuf> {
    let start = files::read(file, MAX_SHEBANG_BYTES).ok()?;
    let start = String::from_utf8_lossy(start.strip_prefix(b"#!")?);
    let mut words = start.lines().next()?.split_whitespace();
    let program = Path::new(words.next()?);
    if !program.ends_with("env") {
        return Some(program.into());
    }
    words.find(|word| !word.starts_with('-') && !word.contains('=')).map(PathBuf::from)
}

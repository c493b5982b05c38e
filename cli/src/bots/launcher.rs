//! Working out the command that runs someone's bot.
//!
//! Three Python programs in `launcher/` are compiled in. `classify.py` says whether a file is a
//! Kaggle agent or a line program. `agent.py` runs the former, and `script.py` the latter.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use rps_client::{Code, Error};

use super::protocol::BotProtocol;
use crate::Result;
use crate::system::files;
use crate::system::process::LineProcess;

const DEFAULT_PYTHON: &str = "python3";
const CLASSIFY_SOURCE: &str = include_str!("launcher/classify.py");
const AGENT_RUNNER_SOURCE: &str = include_str!("launcher/agent.py");
const SCRIPT_RUNNER_SOURCE: &str = include_str!("launcher/script.py");
const CLASSIFY_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_CLASSIFICATION_BYTES: usize = 8_192;

/// How to start a bot's program, and which protocol it speaks.
pub(crate) struct Launcher {
    program: OsString,
    arguments: Vec<OsString>,
    protocol: BotProtocol,
}

impl Launcher {
    /// Runs a `.py` file under `python3`, and any other file directly.
    pub(crate) fn for_file(file: &Path) -> Result<Self> {
        // With a folder in front, it is taken neither for an option nor for a program on the PATH.
        let file = Path::new(".").join(file.strip_prefix(".").unwrap_or(file));
        if !is_python_file(&file) {
            let program = file.into();
            return Ok(Self { program, arguments: Vec::new(), protocol: BotProtocol::Lines });
        }
        Self::with_python(DEFAULT_PYTHON, &file).ok_or_else(|| {
            let file = file.display();
            let message = format!(
                "{file} needs {DEFAULT_PYTHON}, which does not run here: install Python, or name it as in `python {file}`"
            );
            Error::new(Code::NoPython, message)
        })
    }

    /// Runs a command as it is given, with two exceptions: a Python file that cannot be executed
    /// directly, and a Kaggle agent, which would not play if it were only run.
    pub(crate) fn for_command(program: &str, arguments: &[String]) -> Result<Self> {
        let as_given = Self {
            program: program.into(),
            arguments: arguments.iter().map(OsString::from).collect(),
            protocol: BotProtocol::Lines,
        };
        let file = Path::new(as_given.last_word());
        if !is_python_file(file) || !file.is_file() {
            return Ok(as_given);
        }
        let python = match arguments {
            [] if is_executable_script(file) => DEFAULT_PYTHON,
            [] => return Self::for_file(file),
            [flags @ .., _file] if is_plain_python_call(program, flags) => program,
            _ => return Ok(as_given),
        };
        match Self::with_python(python, file) {
            Some(launcher) if launcher.protocol == BotProtocol::Agent => Ok(launcher),
            _ => Ok(as_given),
        }
    }

    /// Runs `file` inside the runner for its kind. This is `None` if `python` does not work.
    fn with_python(python: &str, file: &Path) -> Option<Self> {
        let classification = classify(python, file)?;
        // The interpreter's own path is used, since a version manager's stub would add its start-up
        // time to every match.
        let (kind, interpreter) = classification.split_once(' ')?;
        let (protocol, runner) = match kind {
            "agent" => (BotProtocol::Agent, AGENT_RUNNER_SOURCE),
            _ => (BotProtocol::Lines, SCRIPT_RUNNER_SOURCE),
        };
        let arguments = vec!["-c".into(), runner.into(), file.into()];
        Some(Self { program: interpreter.into(), arguments, protocol })
    }

    /// The executable that is run.
    pub(crate) fn program(&self) -> &OsStr {
        &self.program
    }

    /// Which questions the program expects.
    pub(crate) fn protocol(&self) -> BotProtocol {
        self.protocol
    }

    /// Whether this runs a Python file as a line program, and not as an agent.
    pub(crate) fn is_python_line_program(&self) -> bool {
        self.protocol == BotProtocol::Lines && is_python_file(Path::new(self.last_word()))
    }

    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        // So that a `print` needs no flush.
        command.env("PYTHONUNBUFFERED", "1");
        command
    }

    fn last_word(&self) -> &OsStr {
        self.arguments.last().unwrap_or(&self.program)
    }
}

/// Whether the name ends in `.py`, in either case.
pub(crate) fn is_python_file(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("py"))
}

/// The line that `classify.py` prints: `agent` or `lines`, a space, and the interpreter's path.
fn classify(python: &str, file: &Path) -> Option<String> {
    let mut command = Command::new(python);
    command.args(["-I", "-c", CLASSIFY_SOURCE]).arg(file).stderr(Stdio::null());
    let mut process = LineProcess::spawn(&mut command, MAX_CLASSIFICATION_BYTES).ok()?;
    process.read_line(CLASSIFY_TIMEOUT).ok()
}

/// Whether `program` is named like a Python interpreter, and is given no flag other than `-u`.
fn is_plain_python_call(program: &str, flags: &[String]) -> bool {
    let Some(name) = Path::new(program).file_name() else { return false };
    name.as_encoded_bytes().starts_with(b"py") && flags.iter().all(|flag| flag == "-u")
}

/// Whether the system can run `file` as it is named. That takes the run bit, a folder in the name,
/// so that the PATH is not searched, and a `#!` line.
fn is_executable_script(file: &Path) -> bool {
    #[cfg(unix)]
    let has_run_bit = rustix::fs::access(file, rustix::fs::Access::EXEC_OK).is_ok();
    #[cfg(not(unix))]
    let has_run_bit = false;
    let has_folder = file.components().count() > 1;
    // `files::read` returns one byte more than its limit.
    has_run_bit && has_folder && files::read(file, 1).is_ok_and(|start| start == b"#!")
}

//! How to start someone's bot, and what to say to it: a line program, or a Kaggle agent.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use rps_client::{Code, Error};
use rps_contract::{Move, Terms};

use crate::Result;
use crate::system::files;
use crate::system::process::Program;

pub(crate) const MAX_ANSWER_BYTES: usize = 256;
/// Holds a number from which a bot may seed its randomness.
pub(crate) const SEED_VARIABLE: &str = "RPS_SEED";
const PYTHON: &str = "python3";
const TIME_TO_CLASSIFY: Duration = Duration::from_secs(30);

pub(crate) struct Launch {
    words: Vec<OsString>,
    /// An agent needs a process for each match, and is told more than a line program.
    pub(crate) is_agent: bool,
}

pub(crate) fn is_python(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("py"))
}

impl Launch {
    pub(crate) fn of_file(file: &Path) -> Result<Self> {
        // With a folder, it is taken neither for an option nor for a program on the PATH.
        let file = Path::new(".").join(file.strip_prefix(".").unwrap_or(file));
        if !is_python(&file) {
            return Ok(Self { words: vec![file.into()], is_agent: false });
        }
        Self::under(PYTHON.as_ref(), &file).ok_or_else(|| {
            let why = format!("{} needs {PYTHON}, which does not run here: install Python, or name it as in `python {0}`", file.display());
            Error::new(Code::NoPython, why)
        })
    }

    /// A command runs as it is, unless it is a Python file that could not run or play that way.
    pub(crate) fn of_command(words: &[String]) -> Result<Self> {
        let as_given = Self { words: words.iter().map(OsString::from).collect(), is_agent: false };
        let Some((file, before)) = words.split_last() else { return Ok(as_given) };
        let file = Path::new(file);
        let is_interpreter = |word| {
            Path::new(word)
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"py"))
        };
        let python = match before {
            _ if !is_python(file) || !file.is_file() => return Ok(as_given),
            [] if !runs_by_itself(file) => return Self::of_file(file),
            [] => PYTHON,
            [python, flags @ ..]
                if is_interpreter(python) && flags.iter().all(|flag| flag == "-u") =>
            {
                python
            }
            _ => return Ok(as_given),
        };
        Ok(Self::under(python.as_ref(), file).filter(|launch| launch.is_agent).unwrap_or(as_given))
    }

    /// Asks `python` what the file is, and for its own path: a version manager's stub would add its
    /// start to every match.
    fn under(python: &OsStr, file: &Path) -> Option<Self> {
        let mut command = Command::new(python);
        command
            .args(["-I", "-c", include_str!("launcher/classify.py")])
            .arg(file)
            .stderr(Stdio::null());
        let answer = Program::start(&mut command, 8_192).ok()?.hear(TIME_TO_CLASSIFY).ok()?;
        let (kind, python) = answer.split_once(' ')?;
        let is_agent = kind == "agent";
        let host = if is_agent {
            include_str!("launcher/agent.py")
        } else {
            include_str!("launcher/script.py")
        };
        let words = [python, "-c", host].into_iter().map(OsString::from);
        Some(Self { words: words.chain([file.into()]).collect(), is_agent })
    }

    pub(crate) fn command(&self) -> Command {
        let mut words = self.words.iter();
        let mut command = Command::new(words.next().map_or(OsStr::new(""), |name| name));
        // So that a `print` needs no flush.
        command.args(words).env("PYTHONUNBUFFERED", "1");
        command
    }

    /// Whether a Python file was found not to be an agent.
    pub(crate) fn is_python_script(&self) -> bool {
        !self.is_agent && self.words.last().is_some_and(|file| is_python(file.as_ref()))
    }

    /// What is said before a move, given the bot's own last one and the opponent's.
    pub(crate) fn question(&self, terms: &Terms, last: Option<[Move; 2]>) -> String {
        match last {
            None if self.is_agent => format!("{} {}", terms.rounds, terms.gestures),
            Some([mine, theirs]) if self.is_agent => format!("{} {}", mine as u8, theirs as u8),
            _ => line_for(last.map(|[_, theirs]| theirs)),
        }
    }
}

/// What a line program reads before a move.
pub(crate) fn line_for(theirs: Option<Move>) -> String {
    theirs.map_or("none".into(), |gesture| gesture.to_string())
}

fn runs_by_itself(file: &Path) -> bool {
    #[cfg(unix)]
    let has_run_bit = rustix::fs::access(file, rustix::fs::Access::EXEC_OK).is_ok();
    #[cfg(not(unix))]
    let has_run_bit = false;
    has_run_bit
        && file.components().count() > 1
        && files::read(file, 1).is_ok_and(|start| start == b"#!")
}

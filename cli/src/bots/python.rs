//! Asking a Python interpreter about itself, and about a bot's file.
//!
//! Three programs in `python/` are compiled in. `classify.py` answers those questions, and only
//! parses the files. `runner.py` runs a bot, and gives it `kaggle_agents.py` if it imports those.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::protocol::BotProtocol;
use crate::system::files;
use crate::system::process::LineProcess;

/// The interpreter of a file that comes with no command.
pub(crate) const DEFAULT_PYTHON: &str = "python3";
const CLASSIFY_SOURCE: &str = include_str!("python/classify.py");
const RUNNER_SOURCE: &str = include_str!("python/runner.py");
const KAGGLE_AGENTS_SOURCE: &str = include_str!("python/kaggle_agents.py");
const REPLY_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_REPLY_BYTES: usize = 256 * 1_024;

/// An interpreter that works.
pub(crate) struct Python {
    pub(crate) layout: PythonLayout,
    /// `None` after a file has ended it, until the next one is asked about.
    classifier: Option<LineProcess>,
}

/// Where an interpreter's files are.
#[derive(Deserialize)]
pub(crate) struct PythonLayout {
    /// The interpreter itself. A version manager's stub would add its start-up time to each match.
    pub(crate) executable: PathBuf,
    /// Its virtual environment, and the installation that this was made from.
    pub(crate) prefixes: Vec<PathBuf>,
    /// Its `sys.path`.
    pub(crate) packages: Vec<PathBuf>,
    /// Where `pip install --user` puts packages.
    pub(crate) user_base: PathBuf,
}

/// What a Python file is. The default is for one that cannot be parsed.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct PythonFile {
    pub(crate) role: PythonRole,
    /// How it is run if it is entered, whatever its role.
    pub(crate) protocol: BotProtocol,
    /// The modules that it imports, apart from Python's own and Kaggle's.
    pub(crate) imports: Vec<String>,
    misplaced_helper: Option<MisplacedHelper>,
}

/// Whether a Python file is meant to play.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PythonRole {
    #[default]
    Bot,
    /// Nothing in it says so. It is probably a helper.
    Unclear,
    OtherContest,
}

/// A function that plays instead of the agent, since it stands below it.
#[derive(Clone, Deserialize)]
struct MisplacedHelper {
    helper: String,
    agent: String,
}

/// Whose files lie beside a bot's.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Neighbours {
    /// Its author's.
    Own,
    /// Anyone's.
    Shared,
}

impl Python {
    /// `None` if `program` is no working Python 3.
    pub(super) fn start(program: &OsStr) -> Option<Self> {
        let (classifier, layout) = start_classifier(program)?;
        Some(Self { layout, classifier: Some(classifier) })
    }

    /// What `file` is. It is parsed, and not run.
    pub(crate) fn classify(&mut self, file: &Path) -> PythonFile {
        self.try_to_classify(file).unwrap_or_default()
    }

    fn try_to_classify(&mut self, file: &Path) -> Option<PythonFile> {
        let mut classifier = match self.classifier.take() {
            Some(classifier) => classifier,
            None => start_classifier(self.layout.executable.as_os_str())?.0,
        };
        classifier.write_line(&const_hex::encode(file.as_os_str().as_encoded_bytes()));
        let classified = read_reply(&mut classifier)?;
        self.classifier = Some(classifier);
        Some(classified)
    }
}

impl PythonFile {
    /// What its author should be told before it plays.
    pub(crate) fn warning(&self, file: &Path) -> Option<String> {
        let MisplacedHelper { helper, agent } = self.misplaced_helper.as_ref()?;
        Some(format!(
            "in {}, `{helper}` plays and `{agent}` does not, since the last callable is the agent, as in Kaggle: move `{helper}` above `{agent}`",
            file.display()
        ))
    }
}

/// What goes between an interpreter and a file, to have the runner run that file.
pub(super) fn runner_arguments(protocol: BotProtocol, neighbours: Neighbours) -> [OsString; 4] {
    let boolean = |value| if value { "True" } else { "False" };
    let is_agent = boolean(protocol == BotProtocol::Agent);
    // Python looks for modules in a script's folder first, and Kaggle in an agent's last. A shared
    // one always comes last, so that nobody's `random.py` replaces Python's.
    let is_folder_first = boolean(protocol == BotProtocol::Lines && neighbours == Neighbours::Own);
    let source = format!("{RUNNER_SOURCE}\nmain({is_agent}, {is_folder_first})");
    // With `-u`, a `print` needs no flush, even if `-I` has Python ignore its environment.
    ["-u".into(), "-c".into(), source.into(), KAGGLE_AGENTS_SOURCE.into()]
}

/// Whether the name ends in `.py`, in either case.
pub(crate) fn is_python_file(file: &Path) -> bool {
    files::extension(file) == "py"
}

/// Whether a program has a name such as `python`, `python3.13t`, `pypy3` or `py.exe`.
pub(crate) fn is_python_interpreter(program: &OsStr) -> bool {
    let name = Path::new(program).file_name().and_then(OsStr::to_str).unwrap_or_default();
    let name = name.trim_end_matches(".exe");
    // After the version, `t` marks a build with free threads.
    let without_version = name.trim_end_matches(|letter| matches!(letter, '0'..='9' | '.' | 't'));
    matches!(without_version, "python" | "pypy" | "py")
}

fn start_classifier(program: &OsStr) -> Option<(LineProcess, PythonLayout)> {
    let mut command = Command::new(program);
    // With `-I`, nothing is imported from the working folder, which may hold anyone's files.
    command.args(["-I", "-c", CLASSIFY_SOURCE]).stderr(Stdio::null());
    let mut classifier = LineProcess::spawn(&mut command, MAX_REPLY_BYTES).ok()?;
    let layout = read_reply(&mut classifier)?;
    Some((classifier, layout))
}

fn read_reply<T: DeserializeOwned>(classifier: &mut LineProcess) -> Option<T> {
    serde_json::from_str(&classifier.read_line(REPLY_TIMEOUT).ok()?).ok()
}

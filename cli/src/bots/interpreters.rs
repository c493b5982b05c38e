//! Finding the interpreters on this machine, and the files that each needs.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::python::{Python, is_python_interpreter};
use crate::system::process;

/// What an interpreter needs of the folder that it is installed in. `share` is left out, since in
/// `~/.local` that holds the user's data.
const INSTALLED_PARTS: [&str; 7] =
    ["bin", "conf", "lib", "lib64", "libexec", "pyvenv.cfg", "release"];

/// Remembers each interpreter, so that it is asked about itself only once.
#[derive(Default)]
pub(crate) struct Interpreters {
    pythons: HashMap<OsString, Option<Python>>,
    installations: HashMap<OsString, Option<Installation>>,
}

/// An installed program.
#[derive(Clone)]
pub(crate) struct Installation {
    /// The real program, and not a version manager's stub.
    pub(crate) executable: PathBuf,
    /// Its files and packages.
    pub(crate) paths: Vec<PathBuf>,
    /// For Python, where the user's own packages are.
    pub(crate) python_user_base: Option<PathBuf>,
}

impl Interpreters {
    /// `None` if `program` is no working Python 3.
    pub(crate) fn python(&mut self, program: &OsStr) -> Option<&mut Python> {
        self.pythons.entry(program.into()).or_insert_with(|| Python::start(program)).as_mut()
    }

    /// Finds a program by its path, or on the PATH. Python, Node.js and Java are run, unconfined,
    /// to ask where they are, so a path must never come from a bot's author.
    pub(crate) fn installation(&mut self, program: &OsStr) -> Option<Installation> {
        if !self.installations.contains_key(program) {
            let found = self.find_installation(program);
            self.installations.insert(program.into(), found);
        }
        self.installations[program].clone()
    }

    fn find_installation(&mut self, program: &OsStr) -> Option<Installation> {
        if is_python_interpreter(program)
            && let Some(Python { layout, .. }) = self.python(program)
        {
            let mut installation = Installation::at(layout.executable.clone());
            installation.paths.extend(layout.prefixes.iter().flat_map(|prefix| parts_of(prefix)));
            installation.paths.extend(layout.packages.iter().cloned());
            installation.python_user_base = Some(layout.user_base.clone());
            return Some(installation);
        }
        let found = which::which(program).ok()?;
        let real = match found.file_name().and_then(OsStr::to_str) {
            Some("node") => real_node(&found),
            Some("java") => real_java(&found),
            _ => None,
        };
        Some(Installation::at(real.unwrap_or(found)))
    }
}

impl Installation {
    /// What the place of a program says about it, without running it.
    pub(crate) fn at(executable: PathBuf) -> Self {
        let mut paths = vec![executable.clone()];
        let resolved = fs::canonicalize(&executable).ok();
        for file in [Some(&executable), resolved.as_ref()].into_iter().flatten() {
            let bin_folder = file.parent().filter(|folder| folder.ends_with("bin"));
            paths.extend(bin_folder.and_then(Path::parent).into_iter().flat_map(parts_of));
        }
        Self { executable, paths, python_user_base: None }
    }
}

fn parts_of(prefix: &Path) -> Vec<PathBuf> {
    let Ok(prefix) = fs::canonicalize(prefix) else { return Vec::new() };
    let home = dirs::home_dir().and_then(|home| fs::canonicalize(home).ok());
    // The root and the user's home have a `bin` too, and are no installations.
    if prefix.parent().is_none() || home.as_ref() == Some(&prefix) {
        return Vec::new();
    }
    // The prefix may be an author's, and a link in it could lead anywhere.
    INSTALLED_PARTS.iter().map(|part| prefix.join(part)).filter(|path| !path.is_symlink()).collect()
}

fn real_node(program: &Path) -> Option<PathBuf> {
    find_in_output(program, &["-p", "'path = ' + process.execPath"], "path = ")
}

fn real_java(program: &Path) -> Option<PathBuf> {
    let home = find_in_output(program, &["-XshowSettings:properties", "-version"], "java.home = ")?;
    Some(home.join("bin/java"))
}

/// The rest of the line that starts with `label`, on either of the program's outputs.
fn find_in_output(program: &Path, arguments: &[&str], label: &str) -> Option<PathBuf> {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::null());
    let output = process::run_to_end(&mut command).ok()?;
    let text = String::from_utf8([output.stdout, output.stderr].concat()).ok()?;
    text.lines().find_map(|line| line.trim_start().strip_prefix(label)).map(PathBuf::from)
}

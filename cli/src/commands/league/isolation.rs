//! Deciding what each bot's sandbox allows, so that no bot reads another.

use std::env;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use clap::Args;
use rps_client::{Code, Error};

use super::entrants::{Entrant, Program, entered_paths};
use super::sources::Sources;
use crate::Result;
use crate::session::default_home;
use crate::system::files;
use crate::system::sandbox::readable::{self, OWN_PROCESS, resolved};
use crate::system::sandbox::{self, Permissions};

/// Importing PyTorch alone takes 0.8 GiB of this.
const DEFAULT_MEMORY: ByteSize = ByteSize::gib(2);
const MIN_MEMORY: ByteSize = ByteSize::mb(16);

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Sandbox")]
pub(super) struct SandboxArgs {
    /// The most memory for one bot, such as 512MB or 4GB [default: 2GiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    memory: Option<ByteSize>,
    /// Let every bot read this file or folder too; may be repeated
    #[arg(long, value_name = "PATH", value_parser = crate::args::path())]
    allow_read: Vec<PathBuf>,
    /// Give bots full access to your files, environment and network
    #[arg(long, conflicts_with_all = ["memory", "allow_read"])]
    no_sandbox: bool,
}

/// The folders that stay closed even if they lie inside one that a bot may read.
struct PrivateFolders {
    /// The user's, and that of rps.
    homes: Vec<PathBuf>,
    /// Those that were read for players.
    classes: Vec<PathBuf>,
    /// Both of those, and the working folder.
    all: Vec<PathBuf>,
}

impl SandboxArgs {
    /// Gives each program its permissions, unless there is to be no sandbox.
    pub(super) fn confine(
        &self,
        entrants: &mut [Entrant],
        rps_home: &Path,
        threads: NonZeroUsize,
        sources: &mut Sources,
    ) -> Result<()> {
        let entered = entered_paths(entrants);
        let mut programs: Vec<_> = entrants.iter_mut().filter_map(Entrant::program_mut).collect();
        if self.no_sandbox || programs.is_empty() {
            return Ok(());
        }
        sandbox::check_support().map_err(|reason| {
            let message = format!(
                "this system cannot confine bots: {reason}. If you trust them with your files and keys, add --no-sandbox"
            );
            Error::new(Code::NoSandbox, message)
        })?;
        let shared = self.shared_paths()?;
        let private = PrivateFolders::new(rps_home, &sources.class_folders);
        if programs.iter().any(|program| runs_under_node(program)) {
            check_node_modules(&private.classes, &shared)?;
        }
        let system = resolved(readable::system_paths());
        let system = readable::without(system, &[&private.all[..], &entered].concat());

        for program in &mut programs {
            let rivals: Vec<PathBuf> =
                entered.iter().filter(|path| !program.owns(path)).cloned().collect();
            let mut paths = system.clone();
            paths.push(OWN_PROCESS.into());
            paths.extend(interpreter_paths(program, &private, &rivals));
            paths.extend(node_packages(program, &private));
            let named = resolved(&program.command.named_paths);
            let named = [&named[..], &program.own_paths, &program.helpers, &shared].concat();
            paths.extend(readable::without(named, &[&private.homes[..], &rivals].concat()));

            program.warnings.extend(import_warnings(program, &paths, sources));
            program.permissions = Some(Permissions {
                readable: paths,
                memory: self.memory.unwrap_or(DEFAULT_MEMORY),
                sandboxes_at_once: 2 * threads.get(),
            });
        }
        Ok(())
    }

    fn shared_paths(&self) -> Result<Vec<PathBuf>> {
        if let Some(missing) = self.allow_read.iter().find(|path| !path.exists()) {
            let message = format!("--allow-read names {}, which does not exist", missing.display());
            return Err(Error::new(Code::BadPath, message));
        }
        Ok(resolved(&self.allow_read))
    }
}

impl PrivateFolders {
    fn new(rps_home: &Path, class_folders: &[PathBuf]) -> Self {
        let homes = [dirs::home_dir(), default_home(), Some(rps_home.into())];
        let homes = resolved(homes.into_iter().flatten());
        let mut all = homes.clone();
        all.extend(resolved(env::current_dir()));
        all.extend_from_slice(class_folders);
        Self { homes, classes: class_folders.to_vec(), all }
    }
}

/// The files of a program's interpreters, and their packages.
fn interpreter_paths(
    program: &Program,
    private: &PrivateFolders,
    rivals: &[PathBuf],
) -> Vec<PathBuf> {
    let installations = &program.command.installations;
    let mut paths = resolved(installations.iter().flat_map(|found| &found.paths));
    // `pip install -e` can put any folder among the packages.
    paths.retain(|path| !private.all.contains(path));

    let is_handed_in =
        |path: &Path| rivals.iter().chain(&private.classes).any(|folder| path.starts_with(folder));
    let asked_for = resolved(&program.command.paths_from_first_line);
    paths.extend(asked_for.into_iter().filter(|path| !is_handed_in(path)));
    readable::without(paths, &[&private.all[..], rivals].concat())
}

fn runs_under_node(program: &Program) -> bool {
    program.command.installations.iter().any(|found| found.executable.ends_with("node"))
}

/// Node.js would take a class's `node_modules` before any other, and fail if it cannot read it.
fn check_node_modules(classes: &[PathBuf], shared: &[PathBuf]) -> Result<()> {
    for packages in classes.iter().map(|class| class.join("node_modules")) {
        if packages.exists() && !shared.iter().any(|allowed| packages.starts_with(allowed)) {
            let message = format!(
                "the class has a node_modules, whose code every JavaScript bot could run: remove it, or if it is yours, add --allow-read {}",
                packages.display()
            );
            return Err(Error::new(Code::BadUsage, message));
        }
    }
    Ok(())
}

/// The packages in the folders above a bot that runs under Node.js. Those in a class's folder could
/// be a rival's, and would run as part of this bot.
fn node_packages(program: &Program, private: &PrivateFolders) -> Vec<PathBuf> {
    if !runs_under_node(program) {
        return Vec::new();
    }
    let mut paths = Vec::new();
    for folder in program.own_paths.iter().flat_map(|path| path.ancestors().skip(1)) {
        if !private.classes.iter().any(|class| class == folder) {
            paths.extend(["node_modules", "package.json"].map(|name| folder.join(name)));
        }
    }
    paths.retain(|path| path.exists() && !path.is_symlink());
    paths
}

/// Explains each import that the sandbox will refuse.
fn import_warnings(program: &Program, readable: &[PathBuf], sources: &mut Sources) -> Vec<String> {
    let is_closed = |path: &PathBuf| {
        !readable.iter().any(|open| path.starts_with(open) || open.starts_with(path))
    };
    let mut warnings = Vec::new();
    for file in program.loose_files() {
        let own_name = files::name(&file);
        for bot in sources.bots_imported_by(&file).into_iter().filter(is_closed) {
            warnings.push(format!(
                "{own_name} imports {}, which looks like a bot, and so cannot be read: if they belong together, put both in a subfolder",
                files::name(&bot)
            ));
        }
        for package in sources.packages_used_by(&file).into_iter().filter(is_closed) {
            warnings.push(format!(
                "{own_name} imports from the folder {}, which it cannot read: if that is its own, put both in a subfolder, or add --allow-read",
                files::name(&package)
            ));
        }
    }
    warnings
}

fn parse_memory(text: &str) -> std::result::Result<ByteSize, &'static str> {
    let size = text.parse().ok().filter(|&size| size >= MIN_MEMORY);
    size.ok_or("give at least 16MB, with its unit, as in 512MB or 4GB")
}

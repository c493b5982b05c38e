//! Compiling someone's contract, as its project does.
//!
//! In a Foundry project that is done by `forge`. Otherwise `sources` collects the files, by the
//! imports and pragmas that `directives` reads, and `solc` runs a compiler that fits the `versions`
//! that they allow. `build_json` reads a build that is imported in place of source, `cache` names
//! the folders that are kept between runs, `paths` reads and names files, and `tool`
//! runs another program.

mod build_json;
mod cache;
mod directives;
mod forge;
mod paths;
mod solc;
mod sources;
mod tool;
mod versions;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use rps_client::{Code, Error};
use rps_evm::{Build, Contract};

use crate::Result;
pub(crate) use build_json::is_build_json;
pub(crate) use paths::{absolute, read_source, relative_path, shown};

/// A file to compile.
#[derive(Clone, Copy)]
pub(crate) struct SoliditySource<'a> {
    /// It is absolute.
    pub(crate) path: &'a Path,
    /// What to compile in its place, if it has not been written yet.
    pub(crate) unsaved_text: Option<&'a str>,
}

/// A file that has been compiled, with all that it imports.
pub(crate) struct Compiled {
    pub(crate) build: Build,
    /// The folder to which the names of the build's files are relative.
    root: PathBuf,
}

impl Compiled {
    /// The path of one of the build's files.
    pub(crate) fn path_of(&self, file: &str) -> PathBuf {
        self.root.join(paths::path_of(file))
    }

    pub(crate) fn contracts_in(&self, path: &Path) -> impl Iterator<Item = &Contract> {
        self.build.contracts().iter().filter(move |contract| self.path_of(&contract.file) == path)
    }
}

/// Which compiler builds a file.
#[derive(Clone)]
pub(crate) enum Toolchain {
    /// `forge`, in the project with this root.
    Forge(PathBuf),
    Solc,
}

impl Toolchain {
    /// Forge, if the file is in its project. It cannot read a build's JSON.
    pub(crate) fn of(path: &Path) -> Result<Self> {
        let Some(root) = forge::project_of(path).filter(|_| !is_build_json(path)) else {
            return Ok(Self::Solc);
        };
        let imports = directives::read(&read_source(path)?).imports;
        let imports_json = imports.iter().any(|import| is_build_json(Path::new(import)));
        Ok(if imports_json { Self::Solc } else { Self::Forge(root.to_owned()) })
    }

    pub(crate) fn compile(&self, file: SoliditySource<'_>) -> Result<Compiled> {
        match self {
            Self::Forge(root) => {
                Ok(Compiled { build: forge::compile(root, file)?, root: root.clone() })
            }
            Self::Solc => Ok(Compiled { build: solc::compile(file)?, root: PathBuf::new() }),
        }
    }
}

/// The error for a contract that cannot be built or used.
pub(crate) fn bad_contract(message: impl Display) -> Error {
    Error::new(Code::BadTarget, message)
}

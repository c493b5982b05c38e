//! The sandbox of a system that has none. It refuses to be made.

use std::convert::Infallible;
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Command;

use super::{Permissions, SandboxFailure};

const REASON: &str = "that needs Linux, on x86-64 or 64-bit ARM";

pub(crate) struct Sandbox(Infallible);

impl Sandbox {
    pub(crate) fn new() -> io::Result<Self> {
        Err(io::Error::other(REASON))
    }

    pub(crate) fn working_folder(&self) -> PathBuf {
        match self.0 {}
    }

    pub(crate) fn command(&self, _: &Permissions, _: &[OsString]) -> Command {
        match self.0 {}
    }

    pub(crate) fn watch(&mut self, _: u32, _: &Permissions) -> io::Result<()> {
        match self.0 {}
    }

    pub(crate) fn stop_watching(&mut self) {}

    pub(crate) fn failure(&self) -> Option<SandboxFailure> {
        None
    }
}

pub(crate) fn check_support() -> Result<(), String> {
    Err(REASON.to_owned())
}

pub(crate) fn run_if_asked(_: &[OsString]) -> bool {
    false
}

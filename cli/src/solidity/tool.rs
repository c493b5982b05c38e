//! Running a compiler or a package manager.

use std::io;
use std::process::{Command, Output};

use rps_client::{Code, Error};

use super::bad_contract;
use crate::Result;
use crate::system::{process, signals};

/// How much of a tool's complaint an error repeats.
const MAX_QUOTED_LINES: usize = 60;

/// Runs the tool to its end. `if_missing` says what to do if it is not installed.
pub(super) fn run(command: &mut Command, if_missing: &str) -> Result<Output> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = process::run_to_end(command.env("NO_COLOR", "1"));
    if signals::is_stop_requested() {
        return Err(Error::new(Code::Interrupted, "the build was interrupted"));
    }
    output.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => {
            bad_contract(format!("`{program}` is not on the PATH: {if_missing}"))
        }
        _ => bad_contract(format!("cannot start `{program}` ({error}): {if_missing}")),
    })
}

/// The beginning of all that a tool has printed.
pub(super) fn complaint(output: &Output) -> String {
    quoted(&String::from_utf8_lossy(&[&output.stderr[..], &output.stdout].concat()))
}

pub(super) fn quoted(text: &str) -> String {
    text.trim().lines().take(MAX_QUOTED_LINES).collect::<Vec<_>>().join("\n")
}

//! The calls of the `cometbft` program. Each takes a validator's folder as its `--home`.

use std::io;
use std::path::Path;
use std::process::Command;

use rps_client::{Code, Error};

use crate::Result;
use crate::system::process;

const INSTALL_COMMAND: &str = "go install github.com/cometbft/cometbft/cmd/cometbft@v0.38.25";

/// The command that runs a validator's engine, which looks for its sockets where it is started.
pub(super) fn start_command(home: &Path) -> Command {
    let mut command = subcommand("start");
    command.args(["--home", "."]).current_dir(home);
    command
}

/// Makes the folders `node0`, `node1` and so on in `out`, with keys and configuration.
pub(super) fn create_testnet(out: &Path, validators: usize, home: &Path) -> Result<()> {
    let mut command = subcommand("testnet");
    command.arg("--v").arg(validators.to_string());
    command.arg("--o").arg(out);
    command.arg("--home").arg(home);
    run(&mut command)?;
    Ok(())
}

/// The id by which the other validators know this one.
pub(super) fn node_id(home: &Path) -> Result<String> {
    let printed = run(subcommand("show-node-id").arg("--home").arg(home))?;
    let last_line = printed.lines().last().unwrap_or_default();
    Ok(last_line.trim().to_owned())
}

/// Deletes the engine's data, and writes a blank signing state.
pub(super) fn reset_data(home: &Path) -> Result<()> {
    run(subcommand("unsafe-reset-all").arg("--home").arg(home))?;
    Ok(())
}

/// The error for a failure to start the program.
pub(super) fn cannot_run(error: io::Error) -> Error {
    let message = format!(
        "cannot run cometbft: {error}; install it with `{INSTALL_COMMAND}`, and put it on the PATH"
    );
    Error::new(Code::NoCometbft, message)
}

fn subcommand(name: &str) -> Command {
    let mut command = Command::new("cometbft");
    command.arg(name);
    command
}

/// Runs the command to its end, and returns its standard output.
fn run(command: &mut Command) -> Result<String> {
    let output = process::run_to_end(command).map_err(cannot_run)?;
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        return Err(Error::new(Code::DevnetFailed, format!("cometbft failed: {}", stderr.trim())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

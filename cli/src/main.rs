//! `rps`: rock-paper-scissors for a stake. This crate holds arguments, keys, and what is shown.
//!
//! Each folder imports only from those below it:
//!
//! | Folder | Its job |
//! |---|---|
//! | `commands` | Each command's arguments, its call, and its result. Shared logic lives below |
//! | `transact` | Sending a transaction, or only trying or signing it |
//! | `render` | Games, lists, tables and plots, in words, JSON and CSV |
//! | `session` | The ledger in use, and who acts on it |
//! | `home` | Keys, evidence and the other stored files |
//! | `bots` | Starting someone's bot, and talking to it |
//! | `solidity` | Compiling someone's contract, as its project does |
//! | `terminal` | Output and prompts |
//! | `system` | Signals, child processes, their sandbox, and the files that users name |
//! | `args` | The arguments and value parsers that commands share |

mod args;
mod bots;
mod commands;
mod home;
mod render;
mod session;
mod solidity;
mod system;
mod terminal;
mod transact;

use std::env;
use std::ffi::OsString;
use std::process::ExitCode;

use rps_client::Error;

use commands::Cli;
use session::Session;
use system::process::watchdog;
use system::sandbox;
use terminal::output::Output;

/// By default, the result of a command.
type Result<T = terminal::report::Report> = std::result::Result<T, Error>;

fn main() -> ExitCode {
    let arguments: Vec<OsString> = env::args_os().collect();
    if watchdog::run_if_asked(&arguments) {
        return ExitCode::SUCCESS;
    }
    if sandbox::run_if_asked(&arguments) {
        // It returns only if the program could not be started.
        return ExitCode::FAILURE;
    }
    let (cli, access) = match Cli::parse_with_access(&arguments) {
        Ok(parsed) => parsed,
        Err(error) => {
            let wants_json = arguments.iter().any(|argument| argument == "--json");
            return Output::new(wants_json).finish_unparsed(&error);
        }
    };
    let output = Output::new(cli.globals.json);
    // The session is dropped before the result is printed, since dropping it may wait and warn.
    let result =
        Session::new(cli.globals, output).and_then(|session| cli.command.run(access, &session));
    watchdog::finish();
    output.finish(result)
}

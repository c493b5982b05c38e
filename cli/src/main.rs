//! `rps`: rock-paper-scissors for a stake. This crate holds arguments, keys, and what is shown.

mod args;
mod commands;
mod computer;
mod evidence;
mod files;
mod keys;
mod lag;
mod launch;
mod listing;
mod log_files;
mod orphans;
mod output;
mod present;
mod program;
mod prompt;
mod request;
mod sender;
mod session;
mod signals;
mod stored;
mod transact;

use std::process::ExitCode;

use rps_client::{Error, random_bytes};

use output::Output;
use session::Session;

type Result<T = output::Report> = std::result::Result<T, Error>;

fn main() -> ExitCode {
    let (cli, access) = match commands::Cli::read() {
        Ok(read) => read,
        Err(error) => {
            return Output::new(std::env::args_os().any(|arg| arg == "--json")).unparsed(&error);
        }
    };
    let output = Output::new(cli.globals.json);
    output.finish(
        Session::new(cli.globals, output).and_then(|session| cli.command.run(access, &session)),
    )
}

//! `rps`: rock-paper-scissors for a stake. This crate holds arguments, keys, and what is shown.

mod args;
mod bots;
mod commands;
mod home;
mod render;
mod session;
mod system;
mod terminal;
mod transact;

use std::process::ExitCode;

use rps_client::Error;

use session::Session;
use terminal::output::Output;

type Result<T = terminal::output::Report> = std::result::Result<T, Error>;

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

//! `rps`: rock-paper-scissors for a stake. This crate holds arguments, keys, and what is shown.

mod args;
mod automaton;
mod commands;
mod files;
mod hand;
mod keys;
mod mind;
mod output;
mod present;
mod program;
mod prompt;
mod session;
mod signals;
mod transact;

use std::process::ExitCode;

use clap::Parser;
use rps_node::{Error, Problem};

use output::Output;
use session::Session;

type Result<T = output::Report> = std::result::Result<T, Error>;

/// A failure that is the user's to fix, with exit status 2.
fn usage(code: &str, message: impl std::fmt::Display) -> Error {
    Error::Usage(Problem::new(code, message))
}

fn random_bytes<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|why| std::io::Error::other(why.to_string()))?;
    Ok(bytes)
}

fn main() -> ExitCode {
    let cli = match args::Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => {
            return Output::new(std::env::args_os().any(|arg| arg == "--json")).unparsed(&error);
        }
    };
    let output = Output::new(cli.globals.json);
    output.finish(Session::new(cli.globals, output).and_then(|session| cli.command.run(&session)))
}

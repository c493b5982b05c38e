//! `devnet`: validators under CometBFT, on this machine.
//!
//! This file runs each validator's node and engine. `setup` makes or opens their folders, and
//! `cometbft` calls the engine's program.

mod cometbft;
mod setup;

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use clap::Args;
use rps_client::{Code, Error, Ledger, RemoteLedger};
use serde_json::json;

use crate::Result;
use crate::render::tables;
use crate::session::Session;
use crate::system::process::ChildProcess;
use crate::system::{files, signals};
use crate::terminal::output;
use crate::terminal::report::Report;
use setup::LocalValidator;

const START_TIMEOUT: Duration = Duration::from_secs(120);
/// The processes of a devnet that has just been killed take a moment to end.
const FREE_PORT_TIMEOUT: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Args)]
pub(crate) struct DevnetArgs {
    /// The folder for the validators' files, which is created on the first run
    #[arg(value_parser = crate::args::path())]
    dir: PathBuf,
    /// How many validators, 1 to 16. It takes four to survive the failure of one [default: 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=16))]
    validators: Option<u8>,
    /// Only create a folder for each of these machines, for you to copy there
    #[arg(long, value_name = "A,B", value_delimiter = ',', conflicts_with = "validators")]
    hosts: Vec<String>,
}

impl DevnetArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        if !self.hosts.is_empty() {
            setup::create_for_hosts(&self.dir, &self.hosts)?;
            return Ok(self.hosts_report());
        }
        setup::create_if_absent(&self.dir, self.validators)?;
        let _reserved = setup::reserve(&self.dir)?;
        let validators = setup::open(&self.dir, self.validators)?;
        for validator in &validators {
            wait_for_free_port(validator)?;
        }
        signals::stop_gracefully()?;
        // Each validator's node, followed by its engine.
        let mut processes = Vec::new();
        for validator in &validators {
            processes.push(LoggedProcess::start_node(validator)?);
            processes.push(LoggedProcess::start_engine(validator)?);
        }
        wait_until_ready(&validators, &mut processes)?;
        if !signals::is_stop_requested() {
            session.output.print_report(&ready_report(&validators, &processes))?;
        }
        while !signals::is_stop_requested() {
            for message in remove_exited(&mut processes) {
                output::warn(&message);
            }
            if processes.is_empty() && !signals::is_stop_requested() {
                let message =
                    "every validator has stopped: see node.log and engine.log in their folders";
                return Err(Error::new(Code::DevnetFailed, message));
            }
            thread::sleep(POLL_INTERVAL);
        }
        Ok(Report::default())
    }

    /// Says which folder is for which machine.
    fn hosts_report(&self) -> Report {
        let mut entries = Vec::new();
        let mut rows = Vec::new();
        for (index, host) in self.hosts.iter().enumerate() {
            let dir = setup::validator_dir(&self.dir, index).display().to_string();
            entries.push(json!({ "dir": dir, "host": host }));
            rows.push(vec![dir, host.clone()]);
        }
        let hint = "Move each folder to its machine, and in it run `rps node --validator .` and `cometbft start --home .`";
        Report::new(json!({ "validators": entries }))
            .lines(tables::table(&["Folder", "Machine"], rows, ""))
            .hints([hint.into()])
    }
}

/// A node or an engine, whose output goes to a log file. Both sync before they answer, so it is
/// safe that dropping this kills them.
struct LoggedProcess {
    process: ChildProcess,
    log_path: PathBuf,
}

impl LoggedProcess {
    fn start_node(validator: &LocalValidator) -> Result<Self> {
        let mut command = Command::new(env::current_exe()?);
        command.args(["node", "--listen", &validator.listen, "--validator"]).arg(&validator.dir);
        Self::start(command, validator.dir.join("node.log"), |error| {
            Error::new(Code::DevnetFailed, format!("cannot run `rps node`: {error}"))
        })
    }

    fn start_engine(validator: &LocalValidator) -> Result<Self> {
        // An engine that was killed leaves its socket behind, and the next one fails on it.
        let socket = validator.dir.join(rps_node::ENGINE_SOCKET);
        if socket.exists() {
            fs::remove_file(&socket).map_err(|error| files::unwritable(&socket, error))?;
        }
        let command = cometbft::start_command(&validator.dir);
        Self::start(command, validator.dir.join("engine.log"), cometbft::cannot_run)
    }

    fn start(
        mut command: Command,
        log_path: PathBuf,
        cannot_run: fn(io::Error) -> Error,
    ) -> Result<Self> {
        let log = File::options().create(true).append(true).open(&log_path);
        let log = log.map_err(|error| files::unwritable(&log_path, error))?;
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        let process = ChildProcess::spawn(&mut command).map_err(cannot_run)?;
        Ok(Self { process, log_path })
    }
}

/// Fails if another program has the validator's address, and would answer in its place.
fn wait_for_free_port(validator: &LocalValidator) -> Result<()> {
    let start = Instant::now();
    while let Err(error) = TcpListener::bind(&validator.listen) {
        if start.elapsed() > FREE_PORT_TIMEOUT {
            let message = format!(
                "the validator in {} cannot listen on {}: {error}; stop what listens there, or change that address in devnet.json",
                validator.dir.display(),
                validator.listen
            );
            return Err(Error::new(Code::DevnetFailed, message));
        }
        thread::sleep(POLL_INTERVAL);
    }
    Ok(())
}

/// Waits until a transaction could land through every validator, or a signal stops the command.
fn wait_until_ready(
    validators: &[LocalValidator],
    processes: &mut Vec<LoggedProcess>,
) -> Result<()> {
    let start = Instant::now();
    for validator in validators {
        let node = RemoteLedger::new(&validator.url())?;
        while !signals::is_stop_requested() && !is_ready(&node) {
            if let Some(message) = remove_exited(processes).pop() {
                return Err(Error::new(Code::DevnetFailed, message));
            }
            if start.elapsed() > START_TIMEOUT {
                let message = format!(
                    "a validator was not ready within 2 minutes: see the logs in {}",
                    validator.dir.display()
                );
                return Err(Error::new(Code::DevnetFailed, message));
            }
            thread::sleep(POLL_INTERVAL);
        }
    }
    Ok(())
}

fn is_ready(node: &RemoteLedger) -> bool {
    node.status().is_ok_and(|status| status.height > 0 && status.trouble.is_none())
}

/// Removes the processes that have exited, and returns a message about each.
fn remove_exited(processes: &mut Vec<LoggedProcess>) -> Vec<String> {
    let mut messages = Vec::new();
    for exited in processes.extract_if(.., |logged| logged.process.exit_status().is_some()) {
        let id = exited.process.id();
        messages.push(format!("process {id} has ended: see {}", exited.log_path.display()));
    }
    messages
}

/// `processes` holds each validator's node, followed by its engine.
fn ready_report(validators: &[LocalValidator], processes: &[LoggedProcess]) -> Report {
    let mut entries = Vec::new();
    let mut rows = Vec::new();
    let (pairs, _) = processes.as_chunks();
    for (validator, [node, engine]) in validators.iter().zip(pairs) {
        let url = validator.url();
        let node_pid = node.process.id();
        let engine_pid = engine.process.id();
        let dir = validator.dir.display().to_string();
        entries.push(
            json!({ "url": url, "node_pid": node_pid, "engine_pid": engine_pid, "dir": dir }),
        );
        rows.push(vec![url, node_pid.to_string(), engine_pid.to_string(), dir]);
    }
    let urls: Vec<String> = validators.iter().map(LocalValidator::url).collect();
    let urls = urls.join(",");
    let hint = "Paste that line to play through all of them, or give any to --node. Ctrl-C stops them all.";
    Report::new(json!({ "validators": entries, "nodes": urls }))
        .lines(tables::table(&["URL", "Node pid", "Engine pid", "Folder"], rows, ""))
        .line(format!("\nexport RPS_NODE={urls}"))
        .hints([hint.into()])
}

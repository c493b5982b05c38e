//! `devnet`: validators under CometBFT, on this machine.

mod setup;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use clap::Args;
use rps_client::reports::Status;
use rps_client::{Code, Error, Ledger, RemoteLedger};
use serde_json::json;

use crate::Result;
use crate::render::present;
use crate::session::Session;
use crate::system::process::Process;
use crate::system::signals;
use crate::terminal::output::{self, Report};
use setup::Validator;

const START_TIMEOUT: Duration = Duration::from_secs(120);
const POLL: Duration = Duration::from_millis(100);

#[derive(Args)]
pub(crate) struct Devnet {
    /// Where the validators' folders are, or are to be made
    #[arg(value_parser = crate::args::path())]
    dir: PathBuf,
    /// How many to make, 1 to 16; it takes four to outlive one [default: 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=16))]
    validators: Option<u8>,
    /// Run nothing: make a folder for each of these machines, to be copied there
    #[arg(long, value_name = "A,B", value_delimiter = ',', conflicts_with = "validators")]
    hosts: Vec<String>,
}

impl Devnet {
    pub(super) fn run(self, session: &Session) -> Result {
        if !self.hosts.is_empty() {
            return setup::for_hosts(&self.dir, &self.hosts);
        }
        let validators = setup::open_or_make(&self.dir, self.validators)?;
        signals::listen()?;
        let mut processes = Vec::new();
        for validator in &validators {
            let mut node = Command::new(env::current_exe()?);
            node.args(["node", "--listen", &validator.listen, "--validator"]).arg(&validator.dir);
            processes.push(Server::start(node, &validator.dir.join("node.log"))?);
            let mut engine = setup::cometbft();
            engine.args(["start", "--home"]).arg(&validator.dir);
            processes.push(Server::start(engine, &validator.dir.join("engine.log"))?);
        }
        await_all(&validators, &mut processes)?;
        if !signals::stopped() {
            session.output.show(&ready(&validators, &processes))?;
        }
        while !signals::stopped() {
            reap(&mut processes)
                .into_iter()
                .for_each(|death| output::warn(&format!("{death}; the others go on")));
            thread::sleep(POLL);
        }
        Ok(Report::default())
    }
}

/// Waits until a transaction could land through every validator.
fn await_all(validators: &[Validator], processes: &mut Vec<Server>) -> Result<()> {
    let failed = |why: String| Error::new(Code::DevnetFailed, why);
    let start = Instant::now();
    for validator in validators {
        let node = RemoteLedger::new(&validator.url())?;
        let is_ready = |status: Status| status.height > 0 && status.trouble.is_none();
        while !signals::stopped() && !node.status().is_ok_and(is_ready) {
            if let Some(death) = reap(processes).pop() {
                return Err(failed(death));
            }
            if start.elapsed() > START_TIMEOUT {
                return Err(failed(format!(
                    "a validator was not ready within 2 minutes: see the logs in {}",
                    validator.dir.display()
                )));
            }
            thread::sleep(POLL);
        }
    }
    Ok(())
}

fn ready(validators: &[Validator], processes: &[Server]) -> Report {
    let running = || {
        validators
            .iter()
            .zip(processes.chunks(2))
            .map(|(validator, pair)| (validator, pair[0].id(), pair[1].id()))
    };
    let entries = running().map(|(validator, node, engine)| json!({ "url": validator.url(), "node_pid": node, "engine_pid": engine, "dir": validator.dir.display().to_string() }));
    let rows = running().map(|(validator, node, engine)| {
        vec![
            validator.url(),
            node.to_string(),
            engine.to_string(),
            validator.dir.display().to_string(),
        ]
    });
    let all = Vec::from_iter(validators.iter().map(Validator::url)).join(",");
    Report::new(json!({ "validators": entries.collect::<Vec<_>>(), "nodes": all }))
        .lines(present::table(&["URL", "Node pid", "Engine pid", "Folder"], rows, ""))
        .line(format!("\nexport RPS_NODE={all}"))
        .hints(["Paste that line to play through all of them, or give any to --node. Ctrl-C stops them all.".into()])
}

/// Takes out the processes that have ended, and says which.
fn reap(processes: &mut Vec<Server>) -> Vec<String> {
    let ended = processes
        .extract_if(.., |server| server.process.0.try_wait().is_ok_and(|status| status.is_some()));
    ended
        .map(|process| format!("process {} has ended: see {}", process.id(), process.log.display()))
        .collect()
}

/// A node or its engine. Both sync before they answer, so neither needs a gentler end than a kill.
struct Server {
    process: Process,
    log: PathBuf,
}

impl Server {
    fn start(mut command: Command, log: &Path) -> Result<Self> {
        let file = File::options().create(true).append(true).open(log)?;
        command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file);
        let process = Process::start(&mut command).map_err(|why| cannot_run(&why))?;
        Ok(Self { process, log: log.into() })
    }

    fn id(&self) -> u32 {
        self.process.0.id()
    }
}

fn cannot_run(why: &std::io::Error) -> Error {
    let install = "go install github.com/cometbft/cometbft/cmd/cometbft@v0.38.25";
    Error::new(
        Code::NoCometbft,
        format!("cannot run cometbft: {why}; install it with `{install}`, and put it on the PATH"),
    )
}

//! What a command works with: a home, its keys, and whichever ledger the options choose.

mod accounts;
pub(crate) mod computer;
pub(crate) mod lag;
pub(crate) mod log_files;
pub(crate) mod sender;

use std::cell::{Cell, OnceCell};
use std::env;
use std::path::PathBuf;
use std::sync::Arc;

use rps_client::describe::Names;
use rps_client::{Code, Error, Ledger, RemoteLedger};
use rps_node::{IndexScope, LocalLedger};
use rps_simulator::log::ReplayOptions;

use crate::Result;
use crate::args::{self, Globals};
use crate::home::evidence::Witness;
use crate::home::keys::Keys;
use crate::session::sender::Sender;
use crate::system::files;
use crate::terminal::output::{self, Output};

pub(crate) struct Session {
    pub(crate) options: Globals,
    pub(crate) output: Output,
    pub(crate) home: PathBuf,
    pub(crate) keys: Keys,
    ledger: OnceCell<Arc<dyn Ledger>>,
    names: OnceCell<Names>,
    index_scope: Cell<Option<IndexScope>>,
    /// Dropping it waits for the signed head of the last receipt.
    witness: OnceCell<Witness>,
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The nodes as a command would name them. A user, a path or a query may hold a secret.
fn shown(urls: &[String]) -> String {
    let is_plain = |url: &String| {
        !url.split_once("://")
            .map_or(&**url, |(_, rest)| rest)
            .trim_end_matches('/')
            .contains(['@', '/', '?', '#'])
    };
    Vec::from_iter(urls.iter().map(|url| if is_plain(url) { url } else { "URL" })).join(",")
}

impl Session {
    pub(crate) fn new(options: Globals, output: Output) -> Result<Self> {
        let from_env = env::var_os("RPS_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let from_env = from_env
            .map(args::expand_home)
            .transpose()
            .map_err(|why| Error::new(Code::NoHome, why))?;
        let home =
            options.home.clone().or(from_env).or_else(|| Some(dirs::data_dir()?.join("rps")));
        let home = home.ok_or_else(|| {
            Error::new(Code::NoHome, "this system has no data folder: give --home DIR")
        })?;
        Ok(Self {
            keys: Keys::new(&home),
            home,
            options,
            output,
            ledger: OnceCell::new(),
            names: OnceCell::new(),
            index_scope: Cell::new(None),
            witness: OnceCell::new(),
        })
    }

    /// The nodes in use. A list that names none is kept as one empty address, to be refused.
    pub(crate) fn nodes(&self) -> Vec<String> {
        let given = Some(self.options.node.join(",")).filter(|_| !self.options.node.is_empty());
        let Some(list) =
            given.or_else(|| variable("RPS_NODE")).filter(|_| self.options.log.is_none())
        else {
            return Vec::new();
        };
        let urls = Vec::from_iter(
            list.split(',').map(str::trim).filter(|url| !url.is_empty()).map(str::to_owned),
        );
        if urls.is_empty() { vec![String::new()] } else { urls }
    }

    pub(crate) fn is_remote(&self) -> bool {
        !self.nodes().is_empty()
    }

    pub(crate) fn sender(&self) -> Result<Sender> {
        Ok(Sender::new(Arc::clone(self.ledger()?), &self.home, self.is_remote()))
    }

    pub(crate) fn replay_options(&self) -> ReplayOptions {
        let mut options = ReplayOptions::default();
        options.to_height = self.options.to_height;
        options
    }

    /// Limits how much of a `--log` is indexed. It counts only before the ledger is first used.
    pub(crate) fn index_only(&self, scope: IndexScope) {
        self.index_scope.set(Some(scope));
    }

    pub(crate) fn remote(&self) -> Result<RemoteLedger> {
        let ledger = RemoteLedger::of_nodes(self.nodes())?;
        Ok(ledger
            .on_retry(|why| output::warn(&format!("sending again, for up to 2 minutes: {why}")))
            .on_drop(|why| output::warn(&format!("going on without it: {why}")))
            .on_receipt(
                self.witness.get_or_init(|| Witness::new(&self.home, self.nodes())).listener(),
            ))
    }

    /// Makes this the ledger in use, if none has been opened yet.
    pub(crate) fn adopt(&self, ledger: Arc<dyn Ledger>) {
        self.ledger.get_or_init(|| ledger);
    }

    pub(crate) fn ledger(&self) -> Result<&Arc<dyn Ledger>> {
        if let Some(ledger) = self.ledger.get() {
            return Ok(ledger);
        }
        let ledger: Arc<dyn Ledger> = match &self.options.log {
            Some(path) => {
                let (log, options) = (log_files::open(path)?, self.replay_options());
                let ledger = LocalLedger::from_log(log, options, self.index_scope.take());
                Arc::new(ledger.map_err(files::about(path))?)
            }
            _ if self.is_remote() => Arc::new(self.remote()?),
            _ => Arc::new(LocalLedger::open(&self.home)?),
        };
        Ok(self.ledger.get_or_init(|| ledger))
    }

    /// The command for an opponent: on their own machine if there is a node, and else in this home.
    pub(crate) fn opponents_command(&self, words: &str) -> String {
        match &self.nodes()[..] {
            [] => self.command(&format!("{words} --as NAME")),
            urls => format!("rps {words} --node {}", shown(urls)),
        }
    }

    /// A command to paste, with the options that chose this home and ledger.
    pub(crate) fn command(&self, words: &str) -> String {
        let home = self.options.home.as_ref().map(|home| ("home", home.display().to_string()));
        let log = self.options.log.as_ref().map(|log| ("log", log.display().to_string()));
        let node = (!self.options.node.is_empty()).then(|| ("node", shown(&self.nodes())));
        [home, log, node].into_iter().flatten().fold(
            format!("rps {words}"),
            |line, (option, value)| {
                format!("{line} --{option} {}", shlex::try_quote(&value).unwrap_or_default())
            },
        )
    }
}

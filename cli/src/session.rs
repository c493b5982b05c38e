//! What a command works with: a home, its keys, and whichever ledger the options choose.
//!
//! This file chooses the home and opens the ledger. `accounts` turns names into addresses and keys,
//! and `suggestions` writes commands for the user to paste. `sender` sends transactions, and
//! `computer` starts games against the built-in opponent. `checked_reads` reads from nodes that may
//! be behind or lying, and `evidence` checks nodes against what they signed. `log_files` opens and
//! writes logs, and `output_files` asks before any file is replaced.

mod accounts;
pub(crate) mod checked_reads;
pub(crate) mod computer;
pub(crate) mod evidence;
pub(crate) mod log_files;
mod output_files;
pub(crate) mod sender;
pub(crate) mod suggestions;

use std::cell::{Cell, OnceCell};
use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rps_client::describe::Names;
use rps_client::{Code, Error, Ledger, RemoteLedger};
use rps_node::{IndexScope, LocalLedger};
use rps_simulator::log::ReplayOptions;

use crate::Result;
use crate::args::{self, GlobalArgs};
use crate::home::evidence::recorder::HeadRecorder;
use crate::home::guests::Guest;
use crate::home::keys::KeyStore;
use crate::system::files;
use crate::terminal::output::{self, Output};
use sender::Sender;

/// The context of one command. The ledger is opened only when it is first needed.
pub(crate) struct Session {
    pub(crate) options: GlobalArgs,
    pub(crate) output: Output,
    pub(crate) home: PathBuf,
    pub(crate) keys: KeyStore,
    ledger: OnceCell<Arc<dyn Ledger>>,
    names: OnceCell<Names>,
    guests: OnceCell<Vec<Guest>>,
    index_scope: Cell<Option<IndexScope>>,
    /// Dropping it waits for the signed head of the last receipt.
    head_recorder: OnceCell<HeadRecorder>,
}

impl Session {
    pub(crate) fn new(options: GlobalArgs, output: Output) -> Result<Self> {
        let home = choose_home(&options)?;
        files::finish_interrupted(&home)?;
        Ok(Self {
            keys: KeyStore::new(&home),
            home,
            options,
            output,
            ledger: OnceCell::new(),
            names: OnceCell::new(),
            guests: OnceCell::new(),
            index_scope: Cell::new(None),
            head_recorder: OnceCell::new(),
        })
    }

    /// The URLs of the nodes in use, from `--node` or else `RPS_NODE`. With `--log` there are none.
    pub(crate) fn node_urls(&self) -> Vec<String> {
        if self.options.log.is_some() {
            return Vec::new();
        }
        let list = if self.options.node.is_empty() {
            non_empty_env("RPS_NODE")
        } else {
            Some(self.options.node.join(","))
        };
        let Some(list) = list else { return Vec::new() };
        let urls: Vec<String> =
            list.split(',').map(str::trim).filter(|url| !url.is_empty()).map(Into::into).collect();
        if urls.is_empty() {
            // An empty URL is refused later. With none, the local ledger would be used by mistake.
            return vec![String::new()];
        }
        urls
    }

    /// Whether the ledger in use is on a node.
    pub(crate) fn is_remote(&self) -> bool {
        !self.node_urls().is_empty()
    }

    /// The ledger in use: that of `--log`, or else of the nodes, or else of the home.
    pub(crate) fn ledger(&self) -> Result<&Arc<dyn Ledger>> {
        if let Some(ledger) = self.ledger.get() {
            return Ok(ledger);
        }
        let ledger = self.open_ledger()?;
        Ok(self.ledger.get_or_init(|| ledger))
    }

    fn open_ledger(&self) -> Result<Arc<dyn Ledger>> {
        if let Some(path) = &self.options.log {
            return Ok(Arc::new(self.open_log(path)?));
        }
        if self.is_remote() {
            return Ok(Arc::new(self.remote_ledger()?));
        }
        Ok(Arc::new(LocalLedger::open(&self.home)?))
    }

    /// Verifies the log at `path`, and holds it as a ledger.
    pub(crate) fn open_log(&self, path: &Path) -> Result<LocalLedger> {
        let log = log_files::open(path)?;
        LocalLedger::from_log(log, self.replay_options(), self.index_scope.take())
            .map_err(files::prefix_with_path(path))
    }

    /// Makes this the ledger in use, unless one has been opened already.
    pub(crate) fn set_ledger(&self, ledger: Arc<dyn Ledger>) {
        self.ledger.get_or_init(|| ledger);
    }

    /// A new client for all the nodes in use together. It warns of retries and of nodes that it
    /// drops, and records a signed head for each receipt.
    pub(crate) fn remote_ledger(&self) -> Result<RemoteLedger> {
        let ledger = RemoteLedger::of_nodes(self.node_urls())?;
        let recorder =
            self.head_recorder.get_or_init(|| HeadRecorder::new(&self.home, self.node_urls()));
        Ok(ledger
            .on_retry(|error| output::warn(&format!("sending again, for up to 2 minutes: {error}")))
            .on_exclude(|error| output::warn(&format!("going on without it: {error}")))
            .on_receipt(recorder.receipt_listener()))
    }

    /// A new client for each of the nodes in use, to question them separately.
    pub(crate) fn node_clients(&self) -> Result<Vec<RemoteLedger>> {
        self.node_urls().iter().map(|url| RemoteLedger::new(url)).collect()
    }

    /// A sender to the ledger in use.
    pub(crate) fn sender(&self) -> Result<Sender> {
        let ledger = Arc::clone(self.ledger()?);
        Ok(Sender::new(ledger, &self.home, self.is_remote()))
    }

    /// How to replay a log, given `--to-height`.
    pub(crate) fn replay_options(&self) -> ReplayOptions {
        ReplayOptions { to_height: self.options.to_height, ..ReplayOptions::default() }
    }

    /// Limits how much of a `--log` is indexed. It has no effect once the ledger is open.
    pub(crate) fn limit_index(&self, scope: IndexScope) {
        self.index_scope.set(Some(scope));
    }
}

/// `--home`, or else `RPS_HOME`, or else `rps` in the user's data folder.
fn choose_home(options: &GlobalArgs) -> Result<PathBuf> {
    if let Some(home) = &options.home {
        return Ok(home.clone());
    }
    if let Some(path) = env::var_os("RPS_HOME").filter(|path| !path.is_empty()) {
        return args::expand_home(path.into()).map_err(|message| Error::new(Code::NoHome, message));
    }
    default_home()
        .ok_or_else(|| Error::new(Code::NoHome, "this system has no data folder: give --home DIR"))
}

/// The home of a user who names none.
pub(crate) fn default_home() -> Option<PathBuf> {
    Some(dirs::data_dir()?.join("rps"))
}

/// An environment variable, unless it is unset, empty or not Unicode.
fn non_empty_env(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

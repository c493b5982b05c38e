//! What a command works with: a home, its keys, and whichever ledger the options choose.

use std::cell::OnceCell;
use std::env;
use std::path::PathBuf;
use std::sync::Arc;

use rps_client::describe::Names;
use rps_client::{Ledger, RemoteLedger};
use rps_contract::Address;
use rps_node::LocalLedger;
use rps_simulator::log::ReplayOptions;
use rps_simulator::{Key, values};

use crate::args::{self, Globals};
use crate::keys::Keys;
use crate::output::{self, Output};
use crate::sender::Sender;
use crate::{Result, computer, files, usage};

pub(crate) struct Session {
    pub(crate) options: Globals,
    pub(crate) output: Output,
    pub(crate) home: PathBuf,
    pub(crate) keys: Keys,
    ledger: OnceCell<Arc<dyn Ledger>>,
    names: OnceCell<Names>,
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
        let from_env =
            from_env.map(args::expand_home).transpose().map_err(|why| usage("no_home", why))?;
        let home =
            options.home.clone().or(from_env).or_else(|| Some(dirs::data_dir()?.join("rps")));
        let home = home
            .ok_or_else(|| usage("no_home", "this system has no data folder: give --home DIR"))?;
        Ok(Self {
            keys: Keys::new(&home),
            home,
            options,
            output,
            ledger: OnceCell::new(),
            names: OnceCell::new(),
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

    pub(crate) fn ledger(&self) -> Result<&Arc<dyn Ledger>> {
        if let Some(ledger) = self.ledger.get() {
            return Ok(ledger);
        }
        let ledger: Arc<dyn Ledger> = match &self.options.log {
            Some(log) => Arc::new(
                LocalLedger::from_log(files::open_log(log)?, self.replay_options())
                    .map_err(files::about(log))?,
            ),
            _ if self.is_remote() => Arc::new(
                RemoteLedger::of_nodes(self.nodes())?
                    .on_retry(|why| {
                        output::warn(&format!("sending again, for up to 2 minutes: {why}"))
                    })
                    .on_drop(|why| output::warn(&format!("going on without it: {why}"))),
            ),
            _ => Arc::new(LocalLedger::open(&self.home)?),
        };
        Ok(self.ledger.get_or_init(|| ledger))
    }

    /// The names of this home's keys, of the computer that each can play, and of the faucet.
    pub(crate) fn names(&self) -> &Names {
        self.names.get_or_init(|| {
            let both = |(name, key): (String, Key)| {
                [(computer::key(&key).address(), "computer".into()), (key.address(), name)]
            };
            let faucet = self.ledger.get().and_then(|ledger| ledger.status().ok()?.faucet);
            let faucet = faucet.map(|address| (address, "faucet".into()));
            faucet.into_iter().chain(self.keys.readable().into_iter().flat_map(both)).collect()
        })
    }

    /// The name or address given for who signs.
    pub(crate) fn chosen_signer(&self) -> Option<String> {
        self.options.signer.clone().or_else(|| variable("RPS_ACCOUNT"))
    }

    pub(crate) fn signer(&self) -> Result<Key> {
        // A home with no ledger is told that, before anything about its keys.
        self.ledger()?;
        let Some(chosen) = self.chosen_signer() else {
            return match &self.keys.names()?[..] {
                [only] => self.keys.get(only),
                [] => {
                    Err(usage("no_key", "this home has no key: make one with `rps key new NAME`"))
                }
                several => Err(usage(
                    "which_key",
                    format!("say who with --as NAME: this home has {}", several.join(", ")),
                )),
            };
        };
        let Ok(address) = values::address(&chosen) else { return self.keys.get(&chosen) };
        let mut keys = self.keys.readable().into_iter().map(|(_, key)| key);
        keys.find(|key| key.address() == address)
            .ok_or_else(|| usage("no_such_key", "no key in this home has that address"))
    }

    /// A key's name or an address. With neither, the signer.
    pub(crate) fn account(&self, text: Option<&str>) -> Result<Address> {
        let Some(text) = text else { return Ok(self.signer()?.address()) };
        self.ledger()?;
        let looks_like_address = !self.keys.has(text)
            && (text.len() > 32 || text.starts_with("0x") || text.contains(':'));
        match values::address(text) {
            Ok(address) => Ok(address),
            Err(_) if text.contains('…') => Err(usage(
                "bad_address",
                "that address is shortened: `rps show GAME` has its players' in full",
            )),
            Err(why) if looks_like_address => {
                Err(usage("bad_address", format!("bad address: {why}")))
            }
            Err(_) => Ok(self.keys.get(text)?.address()),
        }
    }

    /// The name of the key for `address`, if this home has it.
    pub(crate) fn key_name(&self, address: &Address) -> Option<String> {
        Some(self.names().of(address)).filter(|name| self.keys.has(name))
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

//! Reading a validator's folder, which holds CometBFT's own files, our faucet key and our ledger.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use rps_client::{Clock, Code, Error, ErrorKind, Ledger};
use rps_contract::RefusalCode;
use rps_simulator::{Genesis, Key};
use serde::Deserialize;
use serde_json::Value;
use toml_edit::{DocumentMut, Item};

use super::app_state::{AppState, RestPolicy};
use super::engine::MAX_RPC_BATCH_SIZE;
use crate::LocalLedger;

pub(super) const CONFIG_FILE: &str = "config/config.toml";
pub(super) const GENESIS_FILE: &str = "config/genesis.json";
pub(super) const FAUCET_KEY_FILE: &str = "config/faucet.key";
/// This is inside the engine's data, so that `cometbft unsafe-reset-all` empties both together.
const LEDGER_DIR: &str = "data/rps";

/// What a node needs from a validator's folder.
pub(crate) struct ValidatorHome {
    genesis: Genesis,
    faucet_key: Option<Key>,
    ledger_dir: PathBuf,
    /// Where the node listens for the engine, as `host:port`.
    pub(super) abci_address: String,
    /// Where the engine listens for the node, as `host:port`.
    pub(super) rpc_address: String,
    /// How many JSON-RPC calls to send the engine in one request.
    pub(super) rpc_batch_size: usize,
    /// The validators, each as `id@host:port`.
    pub(super) peers: Vec<String>,
    pub(super) rest_policy: RestPolicy,
}

impl ValidatorHome {
    /// Reads the configuration, the genesis and any faucet key in `dir`.
    pub(crate) fn read(dir: &Path) -> Result<Self, Error> {
        let config: DocumentMut = parse_file(dir, CONFIG_FILE, str::parse)?;
        let app_state = parse_file(dir, GENESIS_FILE, parse_app_state)?;
        let rest_policy = app_state.rest_policy();
        let genesis = app_state.into_genesis()?;
        let faucet_key = if dir.join(FAUCET_KEY_FILE).exists() {
            Some(parse_file(dir, FAUCET_KEY_FILE, Key::from_text)?)
        } else {
            None
        };
        Ok(Self {
            genesis,
            faucet_key,
            ledger_dir: dir.join(LEDGER_DIR),
            abci_address: tcp_address(dir, config.get("proxy_app"))?,
            rpc_address: tcp_address(dir, setting(&config, "rpc", "laddr"))?,
            rpc_batch_size: rpc_batch_size(&config),
            peers: persistent_peers(&config),
            rest_policy,
        })
    }

    /// Opens the validator's ledger. If there is none, makes one from the genesis, into which the
    /// engine then replays its blocks.
    pub(crate) fn open_ledger(&self) -> Result<LocalLedger, Error> {
        let ledger = if LocalLedger::exists(&self.ledger_dir) {
            LocalLedger::open(&self.ledger_dir)?
        } else {
            let faucet_key = self.faucet_key.as_ref();
            LocalLedger::from_genesis(
                &self.ledger_dir,
                &self.genesis,
                Clock::Consensus,
                faucet_key,
            )?
        };
        let status = ledger.status()?;
        if status.chain_id != self.genesis.chain_id() || status.clock != Clock::Consensus {
            let message = format!(
                "the ledger in {} is not a replica of this validator's chain: move it away",
                self.ledger_dir.display()
            );
            return Err(Error::new(RefusalCode::WrongChain, message).with_kind(ErrorKind::Usage));
        }
        Ok(ledger)
    }
}

fn parse_app_state(genesis_text: &str) -> serde_json::Result<AppState> {
    let genesis: Value = serde_json::from_str(genesis_text)?;
    AppState::deserialize(&genesis["app_state"])
}

fn setting<'a>(config: &'a DocumentMut, table: &str, name: &str) -> Option<&'a Item> {
    config.get(table)?.get(name)
}

/// The `host:port` of a setting that must have the form `tcp://host:port`.
fn tcp_address(dir: &Path, setting: Option<&Item>) -> Result<String, Error> {
    let url = setting.and_then(Item::as_str);
    match url.and_then(|url| url.strip_prefix("tcp://")) {
        Some(address) => Ok(address.to_owned()),
        None => Err(bad_file(dir, CONFIG_FILE, "proxy_app and rpc.laddr must start with tcp://")),
    }
}

fn rpc_batch_size(config: &DocumentMut) -> usize {
    match setting(config, "rpc", "max_request_batch_size").and_then(Item::as_integer) {
        None => 1,
        // To the engine, zero means no limit.
        Some(..=0) => MAX_RPC_BATCH_SIZE,
        Some(limit) => MAX_RPC_BATCH_SIZE.min(limit as usize),
    }
}

fn persistent_peers(config: &DocumentMut) -> Vec<String> {
    let Some(list) = setting(config, "p2p", "persistent_peers").and_then(Item::as_str) else {
        return Vec::new();
    };
    list.split(',').map(str::trim).filter(|peer| !peer.is_empty()).map(str::to_owned).collect()
}

/// Reads and parses `file` in the validator's folder `dir`. Either step fails as `bad_validator`.
pub(super) fn parse_file<T, E: Display>(
    dir: &Path,
    file: &str,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Result<T, Error> {
    let text = fs::read_to_string(dir.join(file)).map_err(|error| bad_file(dir, file, error))?;
    parse(&text).map_err(|error| bad_file(dir, file, error))
}

fn bad_file(dir: &Path, file: &str, cause: impl Display) -> Error {
    let path = dir.join(file);
    let message = format!("{}: {cause}; `rps devnet` makes a validator's folder", path.display());
    Error::new(Code::BadValidator, message)
}

//! A validator's folder: CometBFT's own files, with our genesis and a faucet key among them.

use std::fs;
use std::path::{Path, PathBuf};

use rps_client::{Code, Error};
use rps_contract::{Address, Amount, Hash};
use rps_simulator::{Genesis, Key};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toml_edit::{DocumentMut, Item, value};

use super::engine::MAX_CALLS;
use crate::LocalLedger;
use crate::fs::{IfExists, Readers};
use crate::random::random_bytes;

const CONFIG: &str = "config/config.toml";
const GENESIS: &str = "config/genesis.json";
const FAUCET_KEY: &str = "config/faucet.key";
/// Inside the engine's data, so that `cometbft unsafe-reset-all` empties both together.
const LEDGER: &str = "data/rps";

/// Room for a full block of ordinary transactions. The engine's default is five times this.
const MAX_BLOCK_BYTES: &str = "4194304";

/// Version 1 differs only in its app hash, which changes with every block.
const APP_STATE_VERSION: u32 = 2;

/// Our genesis, as the engine's `app_state` carries it.
#[derive(Serialize, Deserialize)]
pub(super) struct AppState {
    version: u32,
    seed: Hash,
    balances: Vec<(Address, Amount)>,
}

impl AppState {
    pub(super) fn genesis(self) -> Result<Genesis, Error> {
        if !(1..=APP_STATE_VERSION).contains(&self.version) {
            let why = format!(
                "the genesis has format version {}, and this rps reads only versions 1 and 2: upgrade rps",
                self.version
            );
            return Err(Error::new(Code::NewerVersion, why));
        }
        Genesis::new(self.seed, self.balances).map_err(|why| Error::new(Code::BadGenesis, why))
    }
}

/// What a node needs from a validator's folder.
pub(crate) struct ValidatorHome {
    pub(super) genesis: Genesis,
    pub(super) faucet: Option<Key>,
    pub(super) ledger: PathBuf,
    pub(super) abci: String,
    pub(super) rpc: String,
    /// How many calls the engine takes in one request.
    pub(super) calls_at_once: usize,
    /// The validators, each as `id@host:port`.
    pub(super) peers: Vec<String>,
    pub(super) may_rest: bool,
}

impl ValidatorHome {
    pub(super) fn read(dir: &Path) -> Result<Self, Error> {
        let config: DocumentMut = read(dir, CONFIG, str::parse)?;
        let address = |item: Option<&Item>| {
            let address = item.and_then(|item| item.as_str()?.strip_prefix("tcp://"));
            address.map(str::to_owned).ok_or_else(|| {
                unusable(dir, CONFIG, "proxy_app and rpc.laddr must start with tcp://")
            })
        };
        let app_state =
            |text: &str| AppState::deserialize(&serde_json::from_str::<Value>(text)?["app_state"]);
        let faucet = dir.join(FAUCET_KEY).exists().then(|| read(dir, FAUCET_KEY, Key::from_text));
        let app_state = read(dir, GENESIS, app_state)?;
        let setting = |table, name| config.get(table).and_then(|table| table.get(name));
        let peers = setting("p2p", "persistent_peers").and_then(Item::as_str).unwrap_or_default();
        let peers = peers.split(',').map(str::trim).filter(|peer| !peer.is_empty());
        let calls_at_once = setting("rpc", "max_request_batch_size").and_then(Item::as_integer);
        Ok(Self {
            peers: peers.map(str::to_owned).collect(),
            calls_at_once: match calls_at_once.unwrap_or(1) {
                ..=0 => MAX_CALLS,
                limit => MAX_CALLS.min(limit as usize),
            },
            may_rest: app_state.version > 1,
            genesis: app_state.genesis()?,
            faucet: faucet.transpose()?,
            ledger: dir.join(LEDGER),
            abci: address(config.get("proxy_app"))?,
            rpc: address(setting("rpc", "laddr"))?,
        })
    }
}

fn read<T, E: std::fmt::Display>(
    dir: &Path,
    file: &str,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Result<T, Error> {
    let text = fs::read_to_string(dir.join(file)).map_err(|why| unusable(dir, file, why))?;
    parse(&text).map_err(|why| unusable(dir, file, why))
}

fn unusable(dir: &Path, file: &str, why: impl std::fmt::Display) -> Error {
    Error::new(
        Code::BadValidator,
        format!("{}: {why}; `rps devnet` makes a validator's folder", dir.join(file).display()),
    )
}

/// One validator of a new network, in a folder that `cometbft testnet` has made.
#[derive(Clone, Debug)]
pub struct ValidatorSite {
    /// Its folder.
    pub dir: PathBuf,
    /// What `cometbft show-node-id` prints for it.
    pub node_id: String,
    /// Where the others reach it. On `127.0.0.1` it listens there alone, and else everywhere.
    pub host: String,
    /// Its port for the others.
    pub peer_port: u16,
    /// The engine's port for the node, on loopback.
    pub rpc_port: u16,
    /// The node's port for the engine, on loopback.
    pub abci_port: u16,
}

impl ValidatorSite {
    /// A validator on CometBFT's usual ports.
    pub fn new(dir: PathBuf, node_id: String, host: String) -> Self {
        Self { dir, node_id, host, peer_port: 26_656, rpc_port: 26_657, abci_port: 26_658 }
    }
}

/// Gives validators one new genesis, a faucet each, and each other's addresses.
///
/// One shared faucet would need its key on every machine, and their nonces would collide.
pub fn configure_validators(sites: &[ValidatorSite]) -> Result<(), Error> {
    let faucets: Vec<Key> = sites
        .iter()
        .map(|_| Ok(Key::from_secret(&random_bytes()?)))
        .collect::<Result<_, Error>>()?;
    let balances =
        faucets.iter().map(|faucet| (faucet.address(), LocalLedger::FAUCET_FUNDS)).collect();
    let app_state = AppState { version: APP_STATE_VERSION, seed: Hash(random_bytes()?), balances };
    let carried = serde_json::to_value(&app_state).map_err(Error::storage)?;
    // The engine's chain id holds only 50 characters.
    let label = format!("rps-{}", &app_state.genesis()?.chain_id().to_string()[..16]);

    for (site, faucet) in sites.iter().zip(&faucets) {
        let mut genesis: serde_json::Map<String, Value> =
            read(&site.dir, GENESIS, |text| serde_json::from_str(text))?;
        genesis.extend([
            ("chain_id".into(), label.as_str().into()),
            ("app_state".into(), carried.clone()),
        ]);
        let mut genesis = Value::Object(genesis);
        genesis
            .pointer_mut("/consensus_params/block/max_bytes")
            .into_iter()
            .for_each(|limit| *limit = MAX_BLOCK_BYTES.into());
        let write = |name: &str, text: &str, readers: Readers| {
            crate::fs::write(&site.dir.join(name), text.as_bytes(), readers, IfExists::Replace)
        };
        write(GENESIS, &format!("{genesis:#}\n"), Readers::Anyone)?;
        write(CONFIG, &configured(site, sites)?.to_string(), Readers::Anyone)?;
        write(FAUCET_KEY, &faucet.to_text(), Readers::Owner)?;
    }
    Ok(())
}

fn configured(site: &ValidatorSite, all: &[ValidatorSite]) -> Result<DocumentMut, Error> {
    const LOOPBACK: &str = "127.0.0.1";
    let (p2p, rpc, abci) = (site.peer_port, site.rpc_port, site.abci_port);
    let others = all.iter().filter(|other| other.dir != site.dir);
    let peers: Vec<String> = others
        .map(|other| format!("{}@{}:{}", other.node_id, other.host, other.peer_port))
        .collect();
    let interface = if site.host == LOOPBACK { LOOPBACK } else { "0.0.0.0" };

    let mut config: DocumentMut = read(&site.dir, CONFIG, str::parse)?;
    config["proxy_app"] = value(format!("tcp://{LOOPBACK}:{abci}"));
    config["log_level"] = value("error");
    config["rpc"]["laddr"] = value(format!("tcp://{LOOPBACK}:{rpc}"));
    config["p2p"]["laddr"] = value(format!("tcp://{interface}:{p2p}"));
    config["p2p"]["persistent_peers"] = value(peers.join(","));
    config["rpc"]["max_request_batch_size"] = value(MAX_CALLS as i64);
    // The engine dials only its persistent peers, and this lets the node tell it when.
    config["p2p"]["pex"] = value(false);
    config["rpc"]["unsafe"] = value(true);
    config["p2p"]["flush_throttle_timeout"] = value("10ms");
    config["consensus"]["create_empty_blocks"] = value(false);
    config["consensus"]["timeout_propose"] = value("2s");
    config["consensus"]["timeout_commit"] = value("300ms");
    config["consensus"]["peer_gossip_sleep_duration"] = value("25ms");
    config["mempool"]["max_tx_bytes"] = value(rps_contract::SignedTransaction::MAX_BYTES as i64);
    // Our own database answers every lookup.
    config["tx_index"]["indexer"] = value("null");
    Ok(config)
}

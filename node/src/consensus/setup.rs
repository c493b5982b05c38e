//! Turning the folders that `cometbft testnet` makes into those of a new rps network.

use std::path::PathBuf;

use rps_client::{Error, random_bytes};
use rps_contract::{Hash, SignedTransaction};
use rps_simulator::Key;
use serde_json::{Map, Value};
use toml_edit::{DocumentMut, value};

use super::access::restrict_validator;
use super::app_state::AppState;
use super::files::{CONFIG_FILE, FAUCET_KEY_FILE, GENESIS_FILE, parse_file, replace_file};
use crate::LocalLedger;
use crate::fs::Readers;

/// Room for a full block of ordinary transactions. The engine's default is five times this.
const MAX_BLOCK_BYTES: &str = "4194304";
const LOOPBACK: &str = "127.0.0.1";

/// One validator of a new network, in a folder that `cometbft testnet` has made.
#[derive(Clone, Debug)]
pub struct ValidatorConfig {
    /// Its folder.
    pub dir: PathBuf,
    /// What `cometbft show-node-id` prints for it.
    pub node_id: String,
    /// The host at which the other validators reach it. If this is `127.0.0.1`, it listens only
    /// there, and otherwise on all interfaces.
    pub host: String,
    /// The port on which it listens for the other validators.
    pub peer_port: u16,
}

impl ValidatorConfig {
    /// A validator on CometBFT's usual port.
    pub fn new(dir: PathBuf, node_id: String, host: String) -> Self {
        Self { dir, node_id, host, peer_port: 26_656 }
    }
}

/// Gives the validators one new genesis, a faucet each, and each other's addresses.
///
/// They do not share a faucet, because its key would be on every machine and their nonces would
/// collide.
pub fn configure_validators(validators: &[ValidatorConfig]) -> Result<(), Error> {
    let mut faucet_keys = Vec::new();
    for _ in validators {
        faucet_keys.push(Key::from_secret(&random_bytes()?));
    }
    let balances =
        faucet_keys.iter().map(|key| (key.address(), LocalLedger::FAUCET_FUNDS)).collect();
    let app_state = AppState::new(Hash(random_bytes()?), balances);
    let app_state_json = serde_json::to_value(&app_state).map_err(Error::storage)?;
    let chain_id = app_state.into_genesis()?.chain_id().to_string();
    // The engine's chain id holds only 50 characters, so it gets just the start of ours.
    let engine_chain_id = format!("rps-{}", &chain_id[..16]);

    for (validator, faucet_key) in validators.iter().zip(&faucet_keys) {
        let genesis = edited_genesis(validator, &engine_chain_id, &app_state_json)?;
        replace_file(&validator.dir, GENESIS_FILE, &format!("{genesis:#}\n"), Readers::Anyone)?;
        let config = edited_config(validator, validators)?;
        replace_file(&validator.dir, CONFIG_FILE, &config.to_string(), Readers::Anyone)?;
        replace_file(&validator.dir, FAUCET_KEY_FILE, &faucet_key.to_text(), Readers::Owner)?;
        restrict_validator(&validator.dir)?;
    }
    Ok(())
}

/// The validator's `genesis.json`, with our chain id, genesis and block size put in.
fn edited_genesis(
    validator: &ValidatorConfig,
    engine_chain_id: &str,
    app_state: &Value,
) -> Result<Value, Error> {
    let mut fields: Map<String, Value> =
        parse_file(&validator.dir, GENESIS_FILE, |text| serde_json::from_str(text))?;
    fields.insert("chain_id".into(), engine_chain_id.into());
    fields.insert("app_state".into(), app_state.clone());
    let mut genesis = Value::Object(fields);
    if let Some(max_bytes) = genesis.pointer_mut("/consensus_params/block/max_bytes") {
        *max_bytes = MAX_BLOCK_BYTES.into();
    }
    Ok(genesis)
}

/// The validator's `config.toml`, with its addresses, its peers and our settings put in.
fn edited_config(
    validator: &ValidatorConfig,
    all_validators: &[ValidatorConfig],
) -> Result<DocumentMut, Error> {
    let peers: Vec<String> = all_validators
        .iter()
        .filter(|other| other.dir != validator.dir)
        .map(|other| format!("{}@{}:{}", other.node_id, other.host, other.peer_port))
        .collect();
    let interface = if validator.host == LOOPBACK { LOOPBACK } else { "0.0.0.0" };

    let mut config: DocumentMut = parse_file(&validator.dir, CONFIG_FILE, str::parse)?;
    config["log_level"] = value("error");
    config["p2p"]["laddr"] = value(format!("tcp://{interface}:{}", validator.peer_port));
    config["p2p"]["persistent_peers"] = value(peers.join(","));
    // The engine dials only its persistent peers.
    config["p2p"]["pex"] = value(false);
    config["p2p"]["flush_throttle_timeout"] = value("10ms");
    config["consensus"]["create_empty_blocks"] = value(false);
    config["consensus"]["timeout_propose"] = value("2s");
    config["consensus"]["timeout_commit"] = value("300ms");
    config["consensus"]["peer_gossip_sleep_duration"] = value("25ms");
    config["mempool"]["max_tx_bytes"] = value(SignedTransaction::MAX_BYTES as i64);
    // The engine needs no index, since our own database answers every lookup.
    config["tx_index"]["indexer"] = value("null");
    Ok(config)
}

//! Reading a validator's folder, which holds CometBFT's own files, our faucet key and our ledger.

use std::path::{Path, PathBuf};

use rps_client::{Clock, Error, ErrorKind, Ledger};
use rps_contract::RefusalCode;
use rps_simulator::{Genesis, Key};
use serde::Deserialize;
use serde_json::Value;
use toml_edit::DocumentMut;

use super::access::{ABCI_SOCKET, ENGINE_SOCKET};
use super::app_state::{AppState, RestPolicy};
use super::files::{CONFIG_FILE, FAUCET_KEY_FILE, GENESIS_FILE, parse_file};
use super::peers::Peers;
use crate::LocalLedger;

/// This is inside the engine's data, so that `cometbft unsafe-reset-all` empties both together.
const LEDGER_DIR: &str = "data/rps";

/// What a node needs from a validator's folder.
pub(crate) struct ValidatorHome {
    genesis: Genesis,
    faucet_key: Option<Key>,
    ledger_dir: PathBuf,
    /// Where the node listens for the engine.
    pub(super) abci_socket: PathBuf,
    /// Where the engine listens for the node.
    pub(super) engine_socket: PathBuf,
    pub(super) peers: Peers,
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
            abci_socket: dir.join(ABCI_SOCKET),
            engine_socket: dir.join(ENGINE_SOCKET),
            peers: Peers::in_config(&config),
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

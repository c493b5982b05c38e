//! Making and opening the folders of a network of validators.

use std::io;
use std::net::TcpListener;
use std::path::{Path, PathBuf};

use rps_client::{Code, Error, random_bytes};
use rps_node::ValidatorConfig;
use rps_node::fs::{FolderLock, is_vacant};
use serde::{Deserialize, Serialize};

use super::cometbft;
use crate::Result;
use crate::home::json_file::{self, JsonFile};
use crate::system::files;

const MANIFEST_FILE: &str = "devnet.json";
const LOOPBACK: &str = "127.0.0.1";
const DEFAULT_VALIDATORS: u8 = 4;
const MAX_HOSTS: usize = 16;
/// One for its node's HTTP, and one for its engine's peers.
const PORTS_PER_VALIDATOR: usize = 2;

/// What the engine's own files do not say: where each node serves HTTP.
#[derive(Serialize, Deserialize)]
struct Manifest {
    #[serde(default)]
    listen: Vec<String>,
}

impl JsonFile for Manifest {
    const VERSION: u32 = 1;
    const KIND: &str = "a devnet's list of addresses";
}

/// A validator that runs on this machine.
pub(super) struct LocalValidator {
    pub(super) dir: PathBuf,
    /// The address at which its node serves HTTP.
    pub(super) listen: String,
}

impl LocalValidator {
    pub(super) fn url(&self) -> String {
        format!("http://{}", self.listen)
    }
}

/// Where a new validator is to run.
struct ValidatorAddress<'a> {
    host: &'a str,
    /// With `None`, it uses CometBFT's usual port.
    peer_port: Option<u16>,
}

/// A validator's folder, as `cometbft testnet` names it.
pub(super) fn validator_dir(dir: &Path, index: usize) -> PathBuf {
    dir.join(format!("node{index}"))
}

/// Reserves the validators in `dir` for this process, until the lock is dropped.
pub(super) fn reserve(dir: &Path) -> Result<FolderLock> {
    FolderLock::try_acquire(dir).map_err(|error| match error.kind() {
        io::ErrorKind::WouldBlock => {
            let message =
                format!("another `rps devnet` is running in {}: stop it first", dir.display());
            Error::new(Code::BeingServed, message)
        }
        _ => files::unreadable(dir, error),
    })
}

/// Makes a network in `dir`, unless it has one.
pub(super) fn create_if_absent(dir: &Path, count: Option<u8>) -> Result<()> {
    files::finish_interrupted(dir)?;
    if dir.join(MANIFEST_FILE).exists() {
        return Ok(());
    }
    create_on_loopback(dir, count.unwrap_or(DEFAULT_VALIDATORS))
}

/// The validators in `dir`. If `wanted_count` is given, there must be that many.
pub(super) fn open(dir: &Path, wanted_count: Option<u8>) -> Result<Vec<LocalValidator>> {
    let manifest: Manifest = json_file::read(&dir.join(MANIFEST_FILE))?;
    let count = manifest.listen.len();
    if wanted_count.is_some_and(|wanted| usize::from(wanted) != count) {
        let message = format!(
            "{} holds {count} validators: leave out --validators, or choose another folder",
            dir.display()
        );
        return Err(Error::new(Code::BadUsage, message));
    }
    let mut validators = Vec::new();
    for (index, listen) in manifest.listen.into_iter().enumerate() {
        let dir = validator_dir(dir, index);
        ensure_signing_state(&dir)?;
        rps_node::restrict_validator(&dir)?;
        validators.push(LocalValidator { dir, listen });
    }
    Ok(validators)
}

/// Makes a validator's folder for each of these machines.
pub(super) fn create_for_hosts(dir: &Path, hosts: &[String]) -> Result<()> {
    if hosts.len() > MAX_HOSTS || !hosts.iter().all(|host| is_host(host)) {
        return Err(Error::new(
            Code::BadUsage,
            "--hosts takes up to 16 host names or IPv4 addresses, without ports",
        ));
    }
    let addresses: Vec<ValidatorAddress<'_>> =
        hosts.iter().map(|host| ValidatorAddress { host, peer_port: None }).collect();
    files::finish_interrupted(dir)?;
    create_network(dir, &addresses, None)
}

fn is_host(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '.' || c == '-')
}

/// A data folder that was emptied gets the engine's blank signing state again. In any other, that
/// state is all that keeps the validator from signing twice at one height, so it must be there.
fn ensure_signing_state(validator_dir: &Path) -> Result<()> {
    let data_dir = validator_dir.join("data");
    if is_vacant(&data_dir) {
        return cometbft::reset_data(validator_dir);
    }
    let state_file = validator_dir.join("data/priv_validator_state.json");
    if state_file.exists() {
        return Ok(());
    }
    let message = format!(
        "{} is missing, and nothing was changed: put it back, or move {} away to have this validator fetch every block from the others",
        state_file.display(),
        data_dir.display()
    );
    Err(Error::new(Code::BadValidator, message))
}

fn create_on_loopback(dir: &Path, count: u8) -> Result<()> {
    let ports = find_free_ports(usize::from(count) * PORTS_PER_VALIDATOR)?;
    let (ports_by_validator, _) = ports.as_chunks::<PORTS_PER_VALIDATOR>();
    let mut addresses = Vec::new();
    let mut listen = Vec::new();
    for &[http, peer] in ports_by_validator {
        addresses.push(ValidatorAddress { host: LOOPBACK, peer_port: Some(peer) });
        listen.push(format!("{LOOPBACK}:{http}"));
    }
    create_network(dir, &addresses, Some(Manifest { listen }))
}

/// Builds the validators' folders in a draft, so that `dir` gets all of them or none.
fn create_network(
    dir: &Path,
    addresses: &[ValidatorAddress<'_>],
    manifest: Option<Manifest>,
) -> Result<()> {
    if !is_vacant(dir) {
        let message = format!("{} holds other files: choose a new or empty folder", dir.display());
        return Err(Error::new(Code::BadPath, message));
    }
    // A draft that is killed then lies inside, where the next one removes it with its keys.
    files::make_folder(dir)?;
    let draft = files::draft_folder(dir)?;
    cometbft::create_testnet(draft.path(), addresses.len(), &validator_dir(draft.path(), 0))?;

    let mut configs = Vec::new();
    for (index, address) in addresses.iter().enumerate() {
        configs.push(validator_config(validator_dir(draft.path(), index), address)?);
    }
    rps_node::configure_validators(&configs)?;

    if let Some(manifest) = manifest {
        let text = format!("{:#}\n", json_file::to_json(&manifest));
        files::write_if_absent(&draft.path().join(MANIFEST_FILE), &text)?;
    }
    draft.finish().map_err(|error| files::unwritable(dir, error))
}

fn validator_config(dir: PathBuf, address: &ValidatorAddress<'_>) -> Result<ValidatorConfig> {
    let node_id = cometbft::node_id(&dir)?;
    let config = ValidatorConfig::new(dir, node_id, address.host.to_owned());
    Ok(ValidatorConfig { peer_port: address.peer_port.unwrap_or(config.peer_port), ..config })
}

/// Ports below those that the system hands out, so that they are still free at the next start.
fn find_free_ports(count: usize) -> Result<Vec<u16>> {
    let first = 20_000 + u16::from_le_bytes(random_bytes()?) % 10_000;
    let ports: Vec<u16> = (first..32_000)
        .filter(|&port| TcpListener::bind((LOOPBACK, port)).is_ok())
        .take(count)
        .collect();
    if ports.len() < count {
        return Err(Error::new(Code::Network, "there are not enough free ports on loopback"));
    }
    Ok(ports)
}

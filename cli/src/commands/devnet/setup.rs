//! Making the folders of a network of validators.

use std::ffi::OsStr;
use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;

use rps_client::{Code, Error};
use rps_node::ValidatorSite;
use rps_node::fs::{IfExists, Readers, create_folder};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::cannot_run;
use crate::Result;
use crate::render::present;
use crate::system::files;
use crate::system::random::random_bytes;
use crate::terminal::output::Report;

const MANIFEST: &str = "devnet.json";
const VERSION: u32 = 1;
const LOOPBACK: &str = "127.0.0.1";
/// What the engine's own files do not say: where each node serves HTTP.
#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u32,
    #[serde(default)]
    listen: Vec<String>,
}

pub(super) struct Validator {
    pub(super) dir: PathBuf,
    pub(super) listen: String,
}

impl Validator {
    pub(super) fn url(&self) -> String {
        format!("http://{}", self.listen)
    }
}

pub(super) fn cometbft() -> Command {
    Command::new("cometbft")
}

fn folder(dir: &Path, index: usize) -> PathBuf {
    dir.join(format!("node{index}"))
}

pub(super) fn open_or_make(dir: &Path, wanted: Option<u8>) -> Result<Vec<Validator>> {
    if !dir.join(MANIFEST).exists() {
        let ports = free_ports(usize::from(wanted.unwrap_or(4)) * 4)?;
        let sites =
            ports.chunks(4).map(|ports| (LOOPBACK.into(), Some([ports[1], ports[2], ports[3]])));
        let listen = ports.chunks(4).map(|ports| format!("{LOOPBACK}:{}", ports[0])).collect();
        make(dir, sites.collect(), Some(Manifest { version: VERSION, listen }))?;
    }
    let manifest = serde_json::from_slice::<Manifest>(&fs::read(dir.join(MANIFEST))?);
    let Manifest { version, listen } = manifest.map_err(|why| {
        Error::new(Code::Unreadable, format!("{}: {why}", dir.join(MANIFEST).display()))
    })?;
    if version != VERSION {
        return Err(Error::new(
            Code::NewerVersion,
            format!(
                "the devnet has format version {version}, and this rps reads only version 1: upgrade rps"
            ),
        ));
    }
    if wanted.is_some_and(|wanted| usize::from(wanted) != listen.len()) {
        return Err(Error::new(
            Code::BadUsage,
            format!(
                "{} holds {} validators: leave out --validators, or choose another folder",
                dir.display(),
                listen.len()
            ),
        ));
    }
    let validators: Vec<Validator> = listen
        .into_iter()
        .enumerate()
        .map(|(index, listen)| Validator { dir: folder(dir, index), listen })
        .collect();
    validators.iter().try_for_each(|validator| check_signing_state(&validator.dir))?;
    Ok(validators)
}

/// A data folder that was emptied gets the engine's blank signing state again. In any other, that
/// state is all that keeps the validator from signing twice at one height.
fn check_signing_state(dir: &Path) -> Result<()> {
    let (data, state) = (dir.join("data"), dir.join("data/priv_validator_state.json"));
    if files::is_vacant(&data) {
        return run(&["unsafe-reset-all".as_ref(), "--home".as_ref(), dir.as_ref()]).map(drop);
    }
    if state.exists() {
        return Ok(());
    }
    let why = format!(
        "{} is missing, and nothing was changed: put it back, or move {} away to have this validator fetch every block from the others",
        state.display(),
        data.display()
    );
    Err(Error::new(Code::BadValidator, why))
}

pub(super) fn for_hosts(dir: &Path, hosts: &[String]) -> Result {
    let is_host = |host: &String| {
        !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c))
    };
    if hosts.len() > 16 || !hosts.iter().all(is_host) {
        return Err(Error::new(
            Code::BadUsage,
            "--hosts takes up to 16 host names or IPv4 addresses, without ports",
        ));
    }
    make(dir, hosts.iter().map(|host| (host.clone(), None)).collect(), None)?;
    let folders = || {
        hosts
            .iter()
            .enumerate()
            .map(|(index, host)| (folder(dir, index).display().to_string(), host))
    };
    let entries: Vec<_> =
        folders().map(|(dir, host)| json!({ "dir": dir, "host": host })).collect();
    let hint = "Move each folder to its machine, and there run `rps node --validator DIR` and `cometbft start --home DIR`.";
    Ok(Report::new(json!({ "validators": entries }))
        .lines(present::table(
            &["Folder", "Machine"],
            folders().map(|(dir, host)| vec![dir, host.clone()]),
            "",
        ))
        .hints([hint.into()]))
}

/// Builds the folders out of sight, so that a failure leaves `dir` empty.
fn make(
    dir: &Path,
    places: Vec<(String, Option<[u16; 3]>)>,
    manifest: Option<Manifest>,
) -> Result<()> {
    if !files::is_vacant(dir) {
        return Err(Error::new(
            Code::BadPath,
            format!("{} holds other files: choose a new or empty folder", dir.display()),
        ));
    }
    create_folder(dir)?;
    let draft = tempfile::Builder::new().prefix(".unfinished-").tempdir_in(dir)?;
    let count = places.len().to_string();
    run(&[
        "testnet".as_ref(),
        "--v".as_ref(),
        count.as_ref(),
        "--o".as_ref(),
        draft.path().as_ref(),
        "--home".as_ref(),
        folder(draft.path(), 0).as_ref(),
    ])?;
    let sites = places.into_iter().enumerate().map(|(index, (host, ports))| {
        let dir = folder(draft.path(), index);
        let node_id = run(&["show-node-id".as_ref(), "--home".as_ref(), dir.as_ref()])?;
        let mut site = ValidatorSite::new(dir, node_id, host);
        if let Some(ports) = ports {
            [site.peer_port, site.rpc_port, site.abci_port] = ports;
        }
        Ok(site)
    });
    let sites: Vec<ValidatorSite> = sites.collect::<Result<_>>()?;
    rps_node::configure_validators(&sites)?;
    for (index, site) in sites.iter().enumerate() {
        fs::rename(&site.dir, folder(dir, index))?;
    }
    if let Some(manifest) = manifest {
        let text = format!("{:#}\n", json!(manifest));
        rps_node::fs::write(&dir.join(MANIFEST), text.as_bytes(), Readers::Anyone, IfExists::Fail)?;
    }
    Ok(())
}

/// Runs cometbft to its end, and returns the last line that it printed.
fn run(arguments: &[&OsStr]) -> Result<String> {
    let output = cometbft().args(arguments).output().map_err(|why| cannot_run(&why))?;
    if !output.status.success() {
        let why = format!("cometbft failed: {}", String::from_utf8_lossy(&output.stderr).trim());
        return Err(Error::new(Code::DevnetFailed, why));
    }
    Ok(String::from_utf8_lossy(&output.stdout).lines().last().unwrap_or_default().trim().to_owned())
}

/// Ports below those that the system hands out, so that they are still free at the next start.
fn free_ports(count: usize) -> Result<Vec<u16>> {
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

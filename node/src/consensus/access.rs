//! Who can reach a validator's engine, and the node's side of it.
//!
//! The engine and the node talk over two Unix sockets in the validator's folder, which only its
//! owner can enter. On the peer port, only the other validators are let in.

use std::fs;
use std::io;
use std::path::Path;

use rps_client::Error;
use toml_edit::{DocumentMut, Item, value};

use super::engine::MAX_RPC_BATCH_SIZE;
use super::files::{CONFIG_FILE, bad_file, parse_file, replace_file};
use super::peers::Peers;
use crate::fs::{Readers, cannot_use};

/// Where the node listens for the engine.
pub(super) const ABCI_SOCKET: &str = "abci.sock";
/// Where a validator's engine listens for its node, in the validator's folder. The engine does not
/// start while a dead one is there.
pub const ENGINE_SOCKET: &str = "rpc.sock";

/// Makes the validator's folder private, and closes its engine to all but its node and its peers.
///
/// This changes only what is not so yet. It also brings a folder of release 0.1.0 up to date, and
/// must then run before the engine starts.
pub fn restrict_validator(dir: &Path) -> Result<(), Error> {
    let mut config: DocumentMut = parse_file(dir, CONFIG_FILE, str::parse)?;
    if !["rpc", "p2p"].iter().all(|&table| config.get(table).is_some_and(Item::is_table)) {
        return Err(bad_file(dir, CONFIG_FILE, "it needs the tables [rpc] and [p2p]"));
    }
    make_private(dir).map_err(cannot_use(dir))?;

    let before = config.to_string();
    // The engine resolves these against its working directory. A whole path could be too long for a
    // socket, and the engine fails on one that is not ASCII.
    config["proxy_app"] = value(format!("unix://{ABCI_SOCKET}"));
    config["rpc"]["laddr"] = value(format!("unix://{ENGINE_SOCKET}"));
    // `unsafe` lets the node tell the engine when to dial a peer.
    config["rpc"]["unsafe"] = value(true);
    config["rpc"]["max_request_batch_size"] = value(MAX_RPC_BATCH_SIZE as i64);
    // The engine asks the node about each peer, and has room for these whoever else connects.
    config["filter_peers"] = value(true);
    let peer_ids = Peers::in_config(&config).ids().collect::<Vec<_>>().join(",");
    config["p2p"]["unconditional_peer_ids"] = value(peer_ids);

    let after = config.to_string();
    if after == before {
        return Ok(());
    }
    replace_file(dir, CONFIG_FILE, &after, Readers::Anyone)
}

#[cfg(unix)]
fn make_private(dir: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let mode = fs::metadata(dir)?.permissions().mode();
    if mode & 0o077 == 0 {
        return Ok(());
    }
    fs::set_permissions(dir, fs::Permissions::from_mode(mode & !0o077))
}

#[cfg(not(unix))]
fn make_private(_: &Path) -> io::Result<()> {
    Ok(())
}

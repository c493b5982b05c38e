//! The files that a home stores, apart from its ledger.
//!
//! `keys` holds the players' keys, `guests` the keys and the link of `rps ui --guests`, `evidence`
//! the block hashes that nodes have signed, `offer_notes` the offers made through the page, and
//! `page_address` that page's address. `send_lock` makes the commands of one home send with a key
//! one at a time. They build on `json_file`, which reads and writes versioned JSON, and on `lock`,
//! which locks a file against other processes. `copy` copies them all, for a backup.

pub(crate) mod copy;
pub(crate) mod evidence;
pub(crate) mod guests;
pub(crate) mod json_file;
pub(crate) mod keys;
mod lock;
pub(crate) mod offer_notes;
pub(crate) mod page_address;
pub(crate) mod send_lock;

use std::path::{Path, PathBuf};

use rps_contract::{Address, Hash};

/// The path of a file in which the page keeps something for one key on one chain.
fn page_file(home: &Path, chain_id: Hash, player: Address, extension: &str) -> PathBuf {
    let name = format!("{:.16}-{:.18}.{extension}", chain_id.to_string(), player.to_string());
    home.join("ui").join(name)
}

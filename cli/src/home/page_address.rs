//! The address of `rps ui`, kept so that an open tab goes on working after a restart.
//!
//! Each of the page's keys has a copy, since the next run may have only some of them. A backup
//! leaves the files out.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rps_client::random_bytes;
use rps_contract::{Address, Hash};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::home::json_file::{self, JsonFile};
use crate::home::page_file;

/// How long after a stop the token still opens the page.
pub(crate) const TOKEN_LIFETIME: Duration = Duration::from_secs(600);
const TOKEN_BYTES: usize = 16;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PageAddress {
    /// 0 stands for any.
    pub(crate) port: u16,
    pub(crate) guest_port: u16,
    pub(crate) token: String,
    /// Every key that has played under this token. Its place, from 1, is in its address.
    players: Vec<Address>,
    /// In Unix time.
    expires_s: u64,
}

impl JsonFile for PageAddress {
    const VERSION: u32 = 1;
    const KIND: &str = "the page's address";
}

impl PageAddress {
    /// A new token, on any ports.
    pub(crate) fn generate() -> Result<Self> {
        let token = const_hex::encode(random_bytes::<TOKEN_BYTES>()?);
        Ok(Self { port: 0, guest_port: 0, token, players: Vec::new(), expires_s: 0 })
    }

    /// Whether its token may be used again.
    pub(crate) fn is_current(&self) -> bool {
        let is_token = const_hex::decode_to_array::<_, TOKEN_BYTES>(&self.token).is_ok();
        // A later expiry than any that is written means that the system's clock was set back.
        let is_in_time =
            (unix_time(Duration::ZERO)..=unix_time(2 * TOKEN_LIFETIME)).contains(&self.expires_s);
        is_token && is_in_time
    }

    /// The number in a key's address. A key that is new to this token gets the next.
    pub(crate) fn number_of(&mut self, player: Address) -> usize {
        let index = self.players.iter().position(|&known| known == player).unwrap_or_else(|| {
            self.players.push(player);
            self.players.len() - 1
        });
        index + 1
    }
}

/// The files that hold the address of a page for some keys on one chain.
pub(crate) struct PageAddressFiles {
    paths: Vec<PathBuf>,
}

impl PageAddressFiles {
    pub(crate) fn new(home: &Path, chain_id: Hash, players: &[Address]) -> Self {
        Self {
            paths: players
                .iter()
                .map(|&player| page_file(home, chain_id, player, "address"))
                .collect(),
        }
    }

    /// The address that was in use last. A file that cannot be read only means a new address.
    pub(crate) fn read_latest(&self) -> Option<PageAddress> {
        let addresses =
            self.paths.iter().filter_map(|path| json_file::read::<PageAddress>(path).ok());
        addresses.max_by_key(|address| address.expires_s)
    }

    /// Stores `address`, with a token that may be used again for `lifetime` from now.
    pub(crate) fn write(&self, address: &PageAddress, lifetime: Duration) -> Result<()> {
        let address = PageAddress { expires_s: unix_time(lifetime), ..address.clone() };
        self.paths.iter().try_for_each(|path| json_file::write(path, &address))
    }
}

/// The time in seconds, once `from_now` has passed.
fn unix_time(from_now: Duration) -> u64 {
    (SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default() + from_now).as_secs()
}

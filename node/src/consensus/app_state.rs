//! Our genesis, in the form that it has as `app_state` in the engine's genesis file.

use rps_client::{Code, Error};
use rps_contract::{Address, Amount, Hash};
use rps_simulator::Genesis;
use serde::{Deserialize, Serialize};

/// The version that new networks get. Version 1 differs only in its [`RestPolicy`].
const APP_STATE_VERSION: u32 = 2;

/// The value of `app_state`.
#[derive(Serialize, Deserialize)]
pub(super) struct AppState {
    version: u32,
    seed: Hash,
    balances: Vec<(Address, Amount)>,
}

/// Whether a network's validators may rest, which means to make no blocks.
///
/// The engine makes blocks for as long as the app hash changes, so this fixes how that is made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RestPolicy {
    /// The app hash changes with every block.
    Never,
    /// An empty block does not change the app hash while no deadline lies ahead.
    WhenIdle,
}

impl AppState {
    /// The state for a new network.
    pub(super) fn new(seed: Hash, balances: Vec<(Address, Amount)>) -> Self {
        Self { version: APP_STATE_VERSION, seed, balances }
    }

    /// The policy that this version implies.
    pub(super) fn rest_policy(&self) -> RestPolicy {
        if self.version > 1 { RestPolicy::WhenIdle } else { RestPolicy::Never }
    }

    /// Fails if the version is unknown, or if the balances make no valid genesis.
    pub(super) fn into_genesis(self) -> Result<Genesis, Error> {
        if !(1..=APP_STATE_VERSION).contains(&self.version) {
            let message = format!(
                "the genesis has format version {}, and this rps reads only versions 1 and 2: upgrade rps",
                self.version
            );
            return Err(Error::new(Code::NewerVersion, message));
        }
        Genesis::new(self.seed, self.balances).map_err(|error| Error::new(Code::BadGenesis, error))
    }
}

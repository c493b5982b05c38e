//! A node's clock without the node.

use std::fs::File;

use rps_client::Error;
use tokio::sync::watch;

use super::sequencer::Sequencer;
use crate::LocalLedger;
use crate::writing::Pulse;

/// Makes a ledger's time move only while this lives, as it does only while a node serves it.
pub struct Timekeeper {
    sequencer: Sequencer,
    _lock: File,
}

impl Timekeeper {
    /// Refuses, as `being_served`, a ledger whose time another process keeps.
    pub fn start(ledger: &LocalLedger) -> Result<Self, Error> {
        let (lock, pulse) =
            (ledger.lock_for_node()?, watch::Sender::new(Pulse { height: 0, failure: None }));
        Ok(Self { sequencer: Sequencer::start(ledger, pulse)?, _lock: lock })
    }
}

impl Drop for Timekeeper {
    fn drop(&mut self) {
        self.sequencer.stop_clock();
        self.sequencer.stop();
    }
}

//! Running a ledger's clock without serving the ledger.

use std::fs::File;

use rps_client::Error;
use tokio::sync::watch;

use super::sequencer::Sequencer;
use crate::LocalLedger;
use crate::writing::WriterStatus;

/// Runs a ledger's clock as a node would: time moves until this is dropped, and then stands still.
pub struct ClockDriver {
    sequencer: Sequencer,
    /// The lock that a node holds, so that only one process runs the clock.
    _lock: File,
}

impl ClockDriver {
    /// Starts the clock. Fails as `being_served` if another process runs it already.
    pub fn start(ledger: &LocalLedger) -> Result<Self, Error> {
        let lock = ledger.lock_for_node()?;
        let unread_status = watch::Sender::new(WriterStatus::default());
        let sequencer = Sequencer::start(ledger, unread_status)?;
        Ok(Self { sequencer, _lock: lock })
    }
}

impl Drop for ClockDriver {
    fn drop(&mut self) {
        self.sequencer.stop_clock();
        self.sequencer.stop();
    }
}

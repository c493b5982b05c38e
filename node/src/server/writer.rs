//! One interface to the two ways in which a node gets blocks made.

use rps_client::Error;
use rps_contract::{Action, Hash};
use rps_simulator::{Key, Verified};

use super::sequencer::Sequencer;
use crate::consensus::Replica;
use crate::store::IncomingTransaction;
use crate::writing::{TxResult, single_result};

/// Whatever puts a node's transactions into blocks.
pub(super) enum BlockWriter {
    /// A lone node makes its own blocks.
    Sequencer(Sequencer),
    /// A validator's blocks are decided by consensus.
    Replica(Replica),
}

impl BlockWriter {
    /// Returns each transaction's result, in the same order. A receipt means that it is on disk.
    pub(super) async fn submit(&self, batch: Vec<Verified>) -> Result<Vec<TxResult>, Error> {
        match self {
            Self::Sequencer(sequencer) => {
                let incoming = batch.into_iter().map(IncomingTransaction::Signed).collect();
                Ok(sequencer.record(incoming).await)
            }
            Self::Replica(replica) => replica.submit(batch).await,
        }
    }

    /// Has time pass until a transaction that failed has expired, so that nobody can send it again
    /// much later. A lone node's time passes anyway.
    pub(super) async fn let_expire(&self, expires_ms: u64) -> Result<(), Error> {
        match self {
            Self::Sequencer(_) => Ok(()),
            Self::Replica(replica) => replica.stay_awake_past(expires_ms).await,
        }
    }

    /// Signs `action` with the faucet's `key`, and submits it. A repeat of `call_id` pays nothing
    /// more.
    pub(super) async fn pay_from_faucet(
        &self,
        key: &Key,
        action: Action,
        call_id: Hash,
    ) -> TxResult {
        match self {
            Self::Sequencer(sequencer) => {
                let key = Box::new(key.clone());
                let incoming =
                    IncomingTransaction::Unsigned { key, action, call_id: Some(call_id) };
                single_result(sequencer.record(vec![incoming]).await)
            }
            Self::Replica(replica) => replica.pay_from_faucet(key, action, call_id).await,
        }
    }

    /// Why a transaction could not get into a block now, or `None` if it could.
    pub(super) fn trouble(&self) -> Option<String> {
        match self {
            Self::Sequencer(sequencer) => sequencer.trouble(),
            Self::Replica(replica) => replica.trouble(),
        }
    }

    /// Stops a lone node's clock. A validator's time comes from consensus, and cannot be stopped.
    pub(super) fn stop_clock(&self) {
        if let Self::Sequencer(sequencer) = self {
            sequencer.stop_clock();
        }
    }

    /// Stops a lone node's sequencer. A validator's replica runs until the process ends.
    pub(super) fn stop(&self) {
        if let Self::Sequencer(sequencer) = self {
            sequencer.stop();
        }
    }
}

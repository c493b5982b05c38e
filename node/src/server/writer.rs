//! Who makes the blocks: this node alone, or the validators.

use rps_client::Error;
use rps_contract::{Action, Hash};
use rps_simulator::{Key, Verified};

use super::sequencer::Sequencer;
use crate::consensus::Replica;
use crate::store::Order;
use crate::writing::only;
use rps_client::reports::TxReport;

pub(super) enum Writer {
    Alone(Sequencer),
    Validator(Replica),
}

impl Writer {
    pub(super) async fn submit(
        &self,
        transactions: Vec<Verified>,
    ) -> Result<Vec<Result<TxReport, Error>>, Error> {
        match self {
            Self::Alone(sequencer) => {
                Ok(sequencer.record(transactions.into_iter().map(Order::Signed).collect()).await)
            }
            Self::Validator(replica) => replica.submit(transactions).await,
        }
    }

    /// Why a transaction could not land now.
    pub(super) fn trouble(&self) -> Option<String> {
        match self {
            Self::Alone(sequencer) => sequencer.trouble(),
            Self::Validator(replica) => replica.trouble(),
        }
    }

    /// Signs with the faucet's key, and sends. A repeat of `request` pays nothing more.
    pub(super) async fn pay(
        &self,
        key: &Key,
        action: Action,
        request: Hash,
    ) -> Result<TxReport, Error> {
        match self {
            Self::Alone(sequencer) => {
                let order =
                    Order::Unsigned { key: Box::new(key.clone()), action, request: Some(request) };
                only(sequencer.record(vec![order]).await)
            }
            Self::Validator(replica) => replica.pay(key, action, request).await,
        }
    }

    pub(super) fn sequencer(&self) -> Option<&Sequencer> {
        match self {
            Self::Alone(sequencer) => Some(sequencer),
            Self::Validator(_) => None,
        }
    }
}

//! The account that gives out free coins, and how many it may give.

use rps_client::{Code, Error};
use rps_contract::Amount;
use rps_simulator::Key;

use super::limits::Limits;
use crate::LocalLedger;

/// A faucet that the operator has left turned on.
#[derive(Clone)]
pub(super) struct Faucet {
    pub(super) key: Key,
    /// The most that it gives in one call.
    pub(super) max_amount: Amount,
}

impl Faucet {
    /// Fails if the operator has turned the faucet off, or if the ledger has none.
    pub(super) fn new(ledger: &LocalLedger, limits: &Limits) -> Result<Self, Error> {
        let Some(max_amount) = limits.faucet_amount else {
            let message =
                "this node's faucet is turned off: ask someone with coins for an `rps transfer`";
            return Err(Error::new(Code::NoFaucet, message));
        };
        Ok(Self { key: ledger.faucet()?, max_amount })
    }

    /// The amount to pay for a call. One that names no amount gets the maximum.
    pub(super) fn amount_to_pay(&self, requested: Option<Amount>) -> Result<Amount, Error> {
        let amount = requested.unwrap_or(self.max_amount);
        if amount > self.max_amount {
            let message = format!("this node's faucet gives at most {} a call", self.max_amount);
            return Err(Error::new(Code::FaucetLimit, message));
        }
        Ok(amount)
    }
}

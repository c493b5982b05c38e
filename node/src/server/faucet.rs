//! Free coins, within the operator's limits.

use rps_client::bodies::FaucetRequest;
use rps_client::{Code, Error};
use rps_contract::{Action, Amount, Hash};
use rps_simulator::Key;

use super::caller::Caller;
use super::{Limits, Shared};
use crate::LocalLedger;
use crate::random::random_bytes;
use rps_client::reports::TxReport;

#[derive(Clone)]
pub(super) struct Faucet {
    key: Key,
    /// The most that it gives in one call.
    pub(super) amount: Amount,
}

impl Faucet {
    /// The faucet, or why there is none.
    pub(super) fn of(ledger: &LocalLedger, limits: &Limits) -> Result<Self, Error> {
        let amount = limits.faucet_amount.ok_or_else(|| {
            let why =
                "this node's faucet is turned off: ask someone with coins for an `rps transfer`";
            Error::new(Code::NoFaucet, why)
        })?;
        Ok(Self { key: ledger.faucet()?, amount })
    }
}

impl Shared {
    pub(super) async fn fund(
        &self,
        caller: Caller,
        request: FaucetRequest,
    ) -> Result<TxReport, Error> {
        let faucet = self.faucet.clone()?;
        let amount = request.amount.unwrap_or(faucet.amount);
        if amount > faucet.amount {
            let why = format!("this node's faucet gives at most {} a call", faucet.amount);
            return Err(Error::new(Code::FaucetLimit, why));
        }
        let action = Action::Transfer { to: request.address, amount };
        let _pass = self.admission.ordinary(&action)?;
        self.allowances.faucet.spend(&caller)?;
        let id = request.request_id.map_or_else(random_bytes, |id| Ok(id.0))?;
        self.writer.pay(&faucet.key, action, Hash::of(&[&id, &request.address.0])).await
    }
}

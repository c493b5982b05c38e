//! Free coins, within a rate limit.

use std::net::IpAddr;
use std::num::NonZeroU32;

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use rps_contract::{Action, Hash};
use rps_simulator::Key;

use super::Shared;
use crate::reports::TxReport;
use crate::{Error, LocalLedger, random_bytes};
use rps_client::bodies::FaucetRequest;

/// A class of 30 behind one address can each call ten times at once, and then twice a minute.
const BURST: NonZeroU32 = NonZeroU32::new(300).unwrap();
/// Past this many addresses, those with their whole allowance back are forgotten.
const MAX_CALLERS: usize = 10_000;

pub(super) struct Faucet {
    key: Result<Key, Error>,
    limiter: DefaultKeyedRateLimiter<IpAddr>,
}

impl Faucet {
    pub(super) fn new(key: Result<Key, Error>) -> Self {
        Self {
            key,
            limiter: RateLimiter::keyed(Quota::per_second(NonZeroU32::MIN).allow_burst(BURST)),
        }
    }

    fn check_rate(&self, caller: IpAddr) -> Result<(), Error> {
        if self.limiter.len() > MAX_CALLERS {
            self.limiter.retain_recent();
        }
        let why =
            "the faucet gives each address 300 calls at once, then one a second: wait a moment";
        self.limiter.check_key(&caller).map_err(|_| Error::unavailable("rate_limited", why))
    }
}

impl Shared {
    pub(super) async fn fund(
        &self,
        caller: IpAddr,
        request: FaucetRequest,
    ) -> Result<TxReport, Error> {
        let (key, amount) =
            (self.faucet.key.clone()?, request.amount.unwrap_or(LocalLedger::GRANT));
        if amount > LocalLedger::GRANT {
            let why = format!("a node's faucet gives at most {} a call", LocalLedger::GRANT);
            return Err(Error::usage("faucet_limit", why));
        }
        let action = Action::Transfer { to: request.address, amount };
        let _ticket = self.admission.transaction(&action)?;
        self.faucet.check_rate(caller)?;
        let id = request.request_id.map_or_else(random_bytes, |id| Ok(id.0))?;
        self.writer.pay(&key, action, Hash::of(&[&id, &request.address.0])).await
    }
}

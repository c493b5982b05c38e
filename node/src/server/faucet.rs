//! Free coins, within a rate limit.

use std::collections::{HashMap, VecDeque};
use std::net::IpAddr;
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, PoisonError};

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use rps_contract::{Action, Address, Hash};
use rps_simulator::Key;
use tokio::sync::OnceCell;

use super::Shared;
use super::bodies::FaucetRequest;
use crate::reports::TxReport;
use crate::{Error, LocalLedger};

/// A class of 30 behind one address can each call ten times at once, and then twice a minute.
const BURST: NonZeroU32 = NonZeroU32::new(300).unwrap();
const REMEMBERED_CALLS: usize = 10_000;

type Call = Arc<OnceCell<TxReport>>;
type CallId = (Hash, Address);

pub(super) struct Faucet {
    key: Result<Key, Error>,
    limiter: DefaultKeyedRateLimiter<IpAddr>,
    recent: Mutex<(HashMap<CallId, Call>, VecDeque<CallId>)>,
}

impl Faucet {
    pub(super) fn new(key: Result<Key, Error>) -> Self {
        let limiter = RateLimiter::keyed(Quota::per_second(NonZeroU32::MIN).allow_burst(BURST));
        Self { key, limiter, recent: Mutex::default() }
    }

    /// The call with this id, which a repeat shares.
    fn call(&self, id: CallId) -> Call {
        let (calls, order) = &mut *self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if order.len() == REMEMBERED_CALLS {
            order.pop_front().map(|oldest| calls.remove(&oldest));
        }
        let new = || {
            order.push_back(id);
            Call::default()
        };
        Arc::clone(calls.entry(id).or_insert_with(new))
    }

    fn check_rate(&self, caller: IpAddr) -> Result<(), Error> {
        if self.limiter.len() > REMEMBERED_CALLS {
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
        let call = request
            .request_id
            .map(|id| self.faucet.call((id, request.address)))
            .unwrap_or_default();
        let pay = || async {
            let action = Action::Transfer { to: request.address, amount };
            let _ticket = self.admission.transaction(&action)?;
            self.faucet.check_rate(caller)?;
            self.writer.send(&key, action).await
        };
        call.get_or_try_init(pay).await.cloned()
    }
}

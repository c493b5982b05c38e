//! How much each key and each caller may have for free.

use std::hash::Hash;

use governor::clock::Clock as _;
use governor::{DefaultKeyedRateLimiter, RateLimiter};
use rps_client::{Code, Error, describe};
use rps_contract::{Action, Address};

use super::caller::Caller;
use super::{Limits, Rate};

pub(super) struct Allowances {
    pub(super) faucet: Allowance<Caller>,
    rooms: (Allowance<Address>, Allowance<Caller>),
    transactions: (Allowance<Address>, Allowance<Caller>),
}

impl Allowances {
    pub(super) fn new(limits: &Limits) -> Self {
        Self {
            faucet: Allowance::new(limits.faucet_rate, "faucet calls from one network address"),
            rooms: (
                Allowance::new(limits.rooms_per_key, "new rooms of one key"),
                Allowance::new(limits.rooms_per_caller, "new rooms from one network address"),
            ),
            transactions: (
                Allowance::new(limits.transactions_per_key, "transactions of one key"),
                Allowance::new(
                    limits.transactions_per_caller,
                    "transactions from one network address",
                ),
            ),
        }
    }

    /// Whatever plays or ends a game is free, since a stake depends on it.
    pub(super) fn spend(&self, sender: Address, caller: Caller, on: &Action) -> Result<(), Error> {
        let (of_key, of_caller) = match on {
            Action::CommitMove { .. }
            | Action::RevealMove { .. }
            | Action::ClaimTimeout { .. }
            | Action::CancelGame { .. } => return Ok(()),
            Action::CreateRoom { .. } => &self.rooms,
            _ => &self.transactions,
        };
        of_key.spend(&sender).and_then(|()| of_caller.spend(&caller))
    }

    /// Forgets whoever has their whole allowance back.
    pub(super) fn tidy(&self) {
        self.faucet.limiter.retain_recent();
        for (of_key, of_caller) in [&self.rooms, &self.transactions] {
            of_key.limiter.retain_recent();
            of_caller.limiter.retain_recent();
        }
    }
}

pub(super) struct Allowance<K: Hash + Eq + Clone> {
    limiter: DefaultKeyedRateLimiter<K>,
    rule: String,
}

impl<K: Hash + Eq + Clone> Allowance<K> {
    fn new(rate: Rate, what: &str) -> Self {
        let rule = format!("this node limits {what} to {}", rate.in_words());
        Self { limiter: RateLimiter::keyed(rate.quota()), rule }
    }

    pub(super) fn spend(&self, who: &K) -> Result<(), Error> {
        self.limiter.check_key(who).map_err(|until| {
            let wait = until.wait_time_from(self.limiter.clock().now());
            let seconds = wait.as_secs() + 1;
            let why =
                format!("{}: try again in {}", self.rule, describe::duration(seconds * 1_000));
            Error::new(Code::RateLimited, why).retry_after(seconds)
        })
    }
}

//! Enforcing the operator's rate limits, for each key and each caller.

use std::hash::Hash;

use governor::clock::Clock as _;
use governor::{DefaultKeyedRateLimiter, RateLimiter};
use rps_client::{Code, Error};
use rps_contract::{Action, Address, format_duration};

use super::caller::Caller;
use super::limits::{Limits, Rate};

/// A limiter for each [`Rate`] in the [`Limits`].
pub(super) struct RateLimiters {
    faucet_calls: KeyedLimiter<Caller>,
    rooms: TransactionLimiter,
    other_transactions: TransactionLimiter,
}

impl RateLimiters {
    pub(super) fn new(limits: &Limits) -> Self {
        Self {
            faucet_calls: KeyedLimiter::new(
                limits.faucet_rate,
                "faucet calls from one network address",
            ),
            rooms: TransactionLimiter {
                per_sender: KeyedLimiter::new(limits.rooms_per_key, "new rooms of one key"),
                per_caller: KeyedLimiter::new(
                    limits.rooms_per_caller,
                    "new rooms from one network address",
                ),
            },
            other_transactions: TransactionLimiter {
                per_sender: KeyedLimiter::new(
                    limits.transactions_per_key,
                    "transactions of one key",
                ),
                per_caller: KeyedLimiter::new(
                    limits.transactions_per_caller,
                    "transactions from one network address",
                ),
            },
        }
    }

    /// Counts a call on the faucet, or fails as `rate_limited`.
    pub(super) fn charge_faucet_call(&self, caller: Caller) -> Result<(), Error> {
        self.faucet_calls.charge(&caller)
    }

    /// Counts a transaction against its sender and then its caller, or fails as `rate_limited`.
    pub(super) fn charge_transaction(
        &self,
        sender: Address,
        caller: Caller,
        action: &Action,
    ) -> Result<(), Error> {
        let limiter = match action {
            // Whatever plays or ends a game has no limit, since a stake depends on it.
            Action::CommitMove { .. }
            | Action::RevealMove { .. }
            | Action::ClaimTimeout { .. }
            | Action::CancelGame { .. } => return Ok(()),
            Action::CreateRoom { .. } => &self.rooms,
            _ => &self.other_transactions,
        };
        limiter.per_sender.charge(&sender)?;
        limiter.per_caller.charge(&caller)
    }

    /// Forgets each sender and caller who has their whole quota back, to save memory.
    pub(super) fn prune(&self) {
        self.faucet_calls.prune();
        for limiter in [&self.rooms, &self.other_transactions] {
            limiter.per_sender.prune();
            limiter.per_caller.prune();
        }
    }
}

/// The two limits on one kind of transaction.
struct TransactionLimiter {
    per_sender: KeyedLimiter<Address>,
    per_caller: KeyedLimiter<Caller>,
}

/// One rate, applied to each `K` separately.
struct KeyedLimiter<K: Hash + Eq + Clone> {
    limiter: DefaultKeyedRateLimiter<K>,
    /// The limit in words, with which its error message starts.
    description: String,
}

impl<K: Hash + Eq + Clone> KeyedLimiter<K> {
    fn new(rate: Rate, what_is_limited: &str) -> Self {
        let description = format!("this node limits {what_is_limited} to {}", rate.in_words());
        Self { limiter: RateLimiter::keyed(rate.quota()), description }
    }

    fn charge(&self, key: &K) -> Result<(), Error> {
        let Err(not_until) = self.limiter.check_key(key) else { return Ok(()) };
        let wait = not_until.wait_time_from(self.limiter.clock().now());
        // Rounded up, so that a client who waits this long succeeds.
        let seconds = wait.as_secs() + 1;
        let message =
            format!("{}: try again in {}", self.description, format_duration(seconds * 1_000));
        Err(Error::new(Code::RateLimited, message).retry_after(seconds))
    }

    fn prune(&self) {
        self.limiter.retain_recent();
    }
}

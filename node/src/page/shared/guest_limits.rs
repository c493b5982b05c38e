//! The limits on what is done through the guests' link, by a browser or from a command line.

use std::collections::HashMap;
use std::hash::Hash;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, DefaultKeyedRateLimiter, Quota, RateLimiter};
use parking_lot::Mutex;
use rps_client::reports::TxReport;
use rps_client::{Code, Error, GameFilter, Ledger, Paging};
use rps_contract::{Address, Amount, Terms, format_duration};
use tokio::sync::Semaphore;

use super::accounts::owned_coins;
use super::action::FAUCET_THRESHOLD;

/// For each guest.
const REQUEST_QUOTA: Quota = per_second(30, 300);
/// For all who have not signed up, together, and for each machine that uses the link as a node.
pub(crate) const SHARED_REQUEST_QUOTA: Quota = per_second(300, 3_000);
/// For each key. Moves and withdrawals are not counted.
const ACTION_QUOTA: Quota = per_second(1, 60);
/// For all keys that are no guest's, together, since one guest can fund any number of keys.
const OTHER_KEYS_ACTION_QUOTA: Quota = per_second(30, 600);
/// For each guest, who could give each payment away, and for their computer, from which they could
/// win it.
const FAUCET_QUOTA: Quota = Quota::per_hour(NonZeroU32::new(10).unwrap());
/// For each guest, and for all who have not signed up together.
const MAX_SCREENS_AT_ONCE: usize = 2;
const MAX_LIVE_GAMES: usize = 20;
const MAX_STAKE_AGAINST_COMPUTER: Amount = Amount::coins(1_000);
/// A limiter with more keys than this forgets those that have their whole quota.
const KEYS_BEFORE_PRUNING: usize = 10_000;

#[expect(clippy::unwrap_used, reason = "it is only evaluated for constants")]
const fn per_second(rate: u32, at_once: u32) -> Quota {
    Quota::per_second(NonZeroU32::new(rate).unwrap()).allow_burst(NonZeroU32::new(at_once).unwrap())
}

/// A quota for each of any number of keys.
pub(crate) struct KeyedQuota<K: Clone + Eq + Hash>(DefaultKeyedRateLimiter<K>);

impl<K: Clone + Eq + Hash> KeyedQuota<K> {
    pub(crate) fn new(quota: Quota) -> Self {
        Self(RateLimiter::keyed(quota))
    }

    /// Counts one use. The error is the time until one is allowed.
    pub(crate) fn take(&self, key: &K) -> Result<(), Duration> {
        if self.0.len() > KEYS_BEFORE_PRUNING {
            self.0.retain_recent();
        }
        self.0.check_key(key).map_err(|refusal| refusal.wait_time_from(self.0.clock().now()))
    }
}

pub(crate) struct GuestLimits {
    requests: KeyedQuota<Address>,
    newcomer_requests: DefaultDirectRateLimiter,
    screen_turns: Mutex<HashMap<Option<Address>, Arc<Semaphore>>>,
    actions: KeyedQuota<Address>,
    other_keys_actions: DefaultDirectRateLimiter,
    faucet_payments: KeyedQuota<Address>,
    /// Held while a guest is paid, so that two calls cannot both find them poor.
    faucet_lock: Mutex<()>,
}

impl GuestLimits {
    pub(crate) fn new() -> Self {
        Self {
            requests: KeyedQuota::new(REQUEST_QUOTA),
            newcomer_requests: RateLimiter::direct(SHARED_REQUEST_QUOTA),
            screen_turns: Mutex::default(),
            actions: KeyedQuota::new(ACTION_QUOTA),
            other_keys_actions: RateLimiter::direct(OTHER_KEYS_ACTION_QUOTA),
            faucet_payments: KeyedQuota::new(FAUCET_QUOTA),
            faucet_lock: Mutex::default(),
        }
    }

    /// Counts a request or a transaction. `None` is someone who has not signed up.
    pub(crate) fn count_request(&self, key: Option<Address>) -> Result<(), Error> {
        let is_allowed = match key {
            Some(key) => self.requests.take(&key).is_ok(),
            None => self.newcomer_requests.check().is_ok(),
        };
        if is_allowed { Ok(()) } else { Err(too_many("requests")) }
    }

    /// Limits how many of a guest's screens are rendered at once. `None` is all newcomers.
    pub(crate) fn screen_turns(&self, guest: Option<Address>) -> Arc<Semaphore> {
        let mut turns = self.screen_turns.lock();
        Arc::clone(
            turns.entry(guest).or_insert_with(|| Arc::new(Semaphore::new(MAX_SCREENS_AT_ONCE))),
        )
    }

    /// Counts an action that is neither a move nor a withdrawal.
    pub(crate) fn count_action(&self, key: Address) -> Result<(), Error> {
        self.actions.take(&key).map_err(|_| too_many("actions"))
    }

    /// Also counts it against the quota that is shared by keys that are no guest's.
    pub(crate) fn count_action_of_other_key(&self) -> Result<(), Error> {
        self.other_keys_actions.check().map_err(|_| too_many("actions"))
    }

    /// Pays a guest who has run out of coins.
    pub(crate) fn pay_guest(&self, ledger: &dyn Ledger, guest: Address) -> Result<TxReport, Error> {
        let _one_at_a_time = self.faucet_lock.lock();
        let live_games = ledger.games(&GameFilter::live_games_of(guest), Paging::LARGEST)?.games;
        let owned = owned_coins(ledger.account(guest)?.balance, &live_games);
        if owned >= FAUCET_THRESHOLD {
            let message = format!(
                "the faucet is for players who own under {FAUCET_THRESHOLD}, and with its stakes this account owns {owned}"
            );
            return Err(Error::new(Code::FaucetLimit, message));
        }
        self.pay(ledger, guest, "a guest")
    }

    /// Pays a guest's computer opponent once, unless it can afford any game already.
    pub(crate) fn pay_computer(
        &self,
        ledger: &dyn Ledger,
        computer: Address,
    ) -> Result<TxReport, Error> {
        if ledger.account(computer)?.balance >= MAX_STAKE_AGAINST_COMPUTER {
            return Err(stake_too_high());
        }
        self.pay(ledger, computer, "the computer").map_err(|error| match error.typed_code() {
            Code::FaucetLimit => error.reworded(|cause| format!("{cause}, or lower the bet")),
            _ => error,
        })
    }

    /// Pays a guest's computer opponent until it can afford a game on these terms.
    pub(crate) fn fund_computer(
        &self,
        ledger: &dyn Ledger,
        computer: Address,
        terms: &Terms,
    ) -> Result<(), Error> {
        let Some(stake) = terms.stake().filter(|&stake| stake <= MAX_STAKE_AGAINST_COMPUTER) else {
            return Err(stake_too_high());
        };
        while ledger.account(computer)?.balance < stake {
            self.pay_computer(ledger, computer)?;
        }
        Ok(())
    }

    fn pay(&self, ledger: &dyn Ledger, to: Address, whom: &str) -> Result<TxReport, Error> {
        let grant = ledger.status()?.grant();
        if let Err(wait) = self.faucet_payments.take(&to) {
            let wait = format_duration((wait.as_secs() + 1) * 1_000);
            let message = format!(
                "the faucet pays {whom} {grant} 10 times, and then once in 6m: try again in {wait}"
            );
            return Err(Error::new(Code::FaucetLimit, message));
        }
        ledger.fund(to, grant)
    }
}

fn stake_too_high() -> Error {
    let message = format!("the computer plays guests for at most {MAX_STAKE_AGAINST_COMPUTER}");
    Error::new(Code::GuestLimit, message)
}

pub(crate) fn too_many(what: &str) -> Error {
    let message = format!("too many {what} came at once, so this one was not sent: try it again");
    Error::new(Code::RateLimited, message).retry_after(1)
}

/// Refuses one more game to a key that has the most, counting `unsent` that are on their way.
pub(crate) fn check_live_games(
    ledger: &dyn Ledger,
    key: Address,
    unsent: usize,
) -> Result<(), Error> {
    let paging = Paging::first(MAX_LIVE_GAMES as u32);
    let live_games = ledger.games(&GameFilter::live_games_of(key), paging)?.games;
    if live_games.len() + unsent >= MAX_LIVE_GAMES {
        let message = format!(
            "a guest can be in {MAX_LIVE_GAMES} games at once: finish or withdraw one first"
        );
        return Err(Error::new(Code::GuestLimit, message));
    }
    Ok(())
}

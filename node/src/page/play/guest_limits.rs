//! The limits on what guests can request and do.

use std::num::NonZeroU32;

use axum::http::StatusCode;
use governor::{DefaultDirectRateLimiter, DefaultKeyedRateLimiter, Quota, RateLimiter};
use rps_client::{GameFilter, Paging};
use rps_contract::{Address, Amount, Terms};

use crate::page::shared::action::{FAUCET_THRESHOLD, FormAction};
use crate::page::shared::form::FormError;
use crate::page::shared::site::Site;

/// For each guest.
const GUEST_REQUEST_QUOTA: Quota =
    Quota::per_second(NonZeroU32::new(30).unwrap()).allow_burst(NonZeroU32::new(300).unwrap());
/// For all who have not signed up, together.
const NEWCOMER_REQUEST_QUOTA: Quota =
    Quota::per_second(NonZeroU32::new(300).unwrap()).allow_burst(NonZeroU32::new(3_000).unwrap());
/// For each guest.
const ACTION_QUOTA: Quota =
    Quota::per_second(NonZeroU32::new(1).unwrap()).allow_burst(NonZeroU32::new(60).unwrap());
const MAX_LIVE_GAMES: u32 = 20;
/// The faucet pays the computer's stake, so without a limit a guest could win all its coins.
const MAX_STAKE_AGAINST_COMPUTER: Amount = Amount::coins(1_000);

pub(super) struct GuestLimits {
    guest_requests: DefaultKeyedRateLimiter<Address>,
    newcomer_requests: DefaultDirectRateLimiter,
    actions: DefaultKeyedRateLimiter<Address>,
}

impl GuestLimits {
    pub(super) fn new() -> Self {
        Self {
            guest_requests: RateLimiter::keyed(GUEST_REQUEST_QUOTA),
            newcomer_requests: RateLimiter::direct(NEWCOMER_REQUEST_QUOTA),
            actions: RateLimiter::keyed(ACTION_QUOTA),
        }
    }

    /// Counts a request, and says whether it is within the quota. `None` is a newcomer.
    pub(super) fn allow_request(&self, guest: Option<Address>) -> bool {
        match guest {
            Some(guest) => self.guest_requests.check_key(&guest).is_ok(),
            None => self.newcomer_requests.check().is_ok(),
        }
    }

    /// Counts an action, and refuses it if it is over a limit. It may read the ledger.
    ///
    /// A move or a withdrawal is never counted or refused.
    pub(super) fn check_action(
        &self,
        site: &Site,
        guest: Address,
        action: FormAction,
    ) -> Result<(), FormError> {
        if matches!(action, FormAction::Commit { .. } | FormAction::Cancel { .. }) {
            return Ok(());
        }
        if self.actions.check_key(&guest).is_err() {
            return Err(over_limit(
                "That is a lot of games at once. Wait a moment, and try again.",
            ));
        }
        // The reads below would wait for the ledger, and starting the action refuses it anyway.
        if site.outage().is_some() {
            return Ok(());
        }
        match action {
            FormAction::Fund => check_needs_faucet(site, guest),
            FormAction::Practise { terms, .. } => {
                check_stake_against_computer(&terms)?;
                check_live_games(site, guest)
            }
            _ => check_live_games(site, guest),
        }
    }
}

fn check_needs_faucet(site: &Site, guest: Address) -> Result<(), FormError> {
    if site.ledger.account(guest).is_ok_and(|account| account.balance >= FAUCET_THRESHOLD) {
        return Err(over_limit("The faucet is for players with under 10 RPS."));
    }
    Ok(())
}

fn check_stake_against_computer(terms: &Terms) -> Result<(), FormError> {
    if terms.stake().is_none_or(|stake| stake > MAX_STAKE_AGAINST_COMPUTER) {
        return Err(over_limit("The computer plays guests for at most 1000 RPS."));
    }
    Ok(())
}

fn check_live_games(site: &Site, guest: Address) -> Result<(), FormError> {
    // A page one short of the limit has a next page exactly when the limit has been reached.
    let paging = Paging::first(MAX_LIVE_GAMES - 1);
    let live_games = site.ledger.games(&GameFilter::live_games_of(guest), paging);
    if live_games.is_ok_and(|list| list.next.is_some()) {
        return Err(over_limit("You are in 20 games, which is the most. Finish one first."));
    }
    Ok(())
}

fn over_limit(message: &str) -> FormError {
    FormError::new(StatusCode::TOO_MANY_REQUESTS, message)
}

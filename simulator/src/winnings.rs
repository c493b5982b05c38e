//! What a finished game was worth to one of its players.

use rps_contract::{Address, Event, Reason, Terms};

/// What `events` pay to `player` as a player, which leaves out a room owner's fee.
pub(crate) fn payout(events: &[Event], player: Address) -> u128 {
    let share = |event: &Event| match *event {
        Event::Paid { to, amount, reason, .. } if to == player && reason != Reason::Fee => {
            amount.0.into()
        }
        _ => 0u128,
    };
    events.iter().map(share).sum()
}

/// A player's payout less their stake, given the events that ended a game on these terms.
pub fn winnings(ending: &[Event], player: Address, terms: &Terms) -> i128 {
    payout(ending, player).cast_signed() - i128::from(terms.bet.0) - i128::from(terms.bond.0)
}

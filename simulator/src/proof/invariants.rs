//! The properties that can be decided from one transition alone.
//!
//! Each is reported to users under the name of its function, so a rename changes the output.

use rps_contract::{Action, Address, Event, Game, Outcome, Phase, PhaseName, Reason, Seat, Write};

use super::transition::{GameChange, Transition};
use crate::SimulatorError;
use crate::winnings::payout;

pub(super) fn a_refusal_changes_nothing(transition: &Transition<'_>) -> bool {
    transition.result.is_ok() || transition.writes.is_empty()
}

pub(super) fn balances_plus_escrow_equal_the_supply(transition: &Transition<'_>) -> bool {
    if transition.writes.is_empty() {
        // Nothing changed, but the contract may itself have found that its totals are wrong.
        return transition.result != Err(&SimulatorError::Corrupt);
    }
    let state = transition.after;
    let balances: u128 = state.accounts().map(|(_, account)| u128::from(account.balance.0)).sum();
    let live_games = state.games().filter(|(_, game)| game.phase.outcome().is_none());
    let escrow: u128 = live_games.map(|(_, game)| total_stake(game)).sum();
    let supply = transition.accounts.genesis().supply();
    escrow == u128::from(state.escrow().0) && balances + escrow == u128::from(supply.0)
}

pub(super) fn events_tell_every_change_of_balance(transition: &Transition<'_>) -> bool {
    let reported_changes: Vec<(Address, i128)> =
        transition.events().iter().flat_map(Event::balance_changes).collect();
    for write in transition.writes {
        let Write::Account(address, account) = write else { continue };
        let reported_change: i128 = reported_changes
            .iter()
            .filter(|(owner, _)| owner == address)
            .map(|(_, change)| change)
            .sum();
        let old_balance = i128::from(transition.before.account(address).balance.0);
        if old_balance + reported_change != i128::from(account.balance.0) {
            return false;
        }
    }
    true
}

/// The diagram is at the top of the contract's `game.rs`.
pub(super) fn phases_follow_the_diagram(transition: &Transition<'_>) -> bool {
    transition.game_changes().all(|change| follows_the_diagram(transition.action, change))
}

fn follows_the_diagram(action: &Action, change: GameChange<'_>) -> bool {
    use Outcome::{Abandoned, Cancelled, Draw, Forfeit, Won};
    use PhaseName::{Commit, Complete, Reveal, Waiting};

    let to = change.after.phase.name();
    let Some(before) = change.before else { return to == Waiting };
    let from = before.phase.name();
    let is_allowed = match (action, change.after.phase.outcome()) {
        (Action::JoinGame { .. } | Action::EnterRoom { .. }, None) => {
            from == Waiting && to == Commit
        }
        (Action::CommitMove { .. }, None) => from == Commit && matches!(to, Commit | Reveal),
        (Action::RevealMove { .. }, None | Some(Won | Draw)) => {
            from == Reveal && matches!(to, Reveal | Commit | Complete)
        }
        (Action::CancelGame { .. } | Action::ClaimTimeout { .. }, Some(Cancelled)) => {
            from == Waiting
        }
        (Action::ClaimTimeout { .. }, Some(Forfeit | Abandoned)) => matches!(from, Commit | Reveal),
        _ => false,
    };
    let starts_next_round = from == Reveal && to == Commit;
    let expected_round = if starts_next_round { round(before) + 1 } else { round(before) };
    is_allowed && round(change.after) == expected_round
}

pub(super) fn terms_and_finished_games_never_change(transition: &Transition<'_>) -> bool {
    transition.game_changes().all(only_advances_a_live_game)
}

fn only_advances_a_live_game(change: GameChange<'_>) -> bool {
    let Some(before) = change.before else { return true };
    let after = change.after;
    let was_live = before.phase.outcome().is_none();
    // The second player is stored in the phase, so comparing the other fields does not cover it.
    let keeps_player2 =
        before.player(Seat::Two).is_none_or(|player2| after.player(Seat::Two) == Some(player2));
    was_live && keeps_player2 && *after == Game { phase: after.phase, ..*before }
}

/// A game may pay only in the step that ends it. That step comes once, because a finished game
/// never changes.
pub(super) fn a_game_pays_once_and_only_its_players_and_room_owner(
    transition: &Transition<'_>,
) -> bool {
    let ended = transition.game_changes().find(GameChange::is_finished);
    let mut total_paid = 0;
    for event in transition.events() {
        let &Event::Paid { game: paying_game, to, amount, reason } = event else { continue };
        let Some(ended) = ended else { return false };
        let is_entitled = match reason {
            Reason::Fee => ended.after.host.is_some_and(|host| host.owner == to),
            _ => ended.after.seat_of(&to).is_some(),
        };
        if paying_game != ended.id || !is_entitled {
            return false;
        }
        total_paid += u128::from(amount.0);
    }
    let total_owed = ended.map_or(0, |ended| total_stake(ended.after));
    total_paid == total_owed
}

/// A diligent player is one who has missed no deadline.
pub(super) fn a_diligent_player_loses_only_the_bet_and_only_by_losing(
    transition: &Transition<'_>,
) -> bool {
    transition
        .game_changes()
        .filter(GameChange::is_finished)
        .all(|ended| pays_diligent_players(transition, ended))
}

fn pays_diligent_players(transition: &Transition<'_>, ended: GameChange<'_>) -> bool {
    let game = ended.after;
    let ended_by_reveal = matches!(transition.action, Action::RevealMove { .. });
    let score = game.phase.play().map_or([0, 0], |play| play.score.0);
    for seat in Seat::BOTH {
        let Some(player) = game.player(seat) else { continue };
        if !was_diligent(seat, ended.before, transition.action) {
            continue;
        }
        let lost_match = ended_by_reveal && seat.pick(score) < seat.other().pick(score);
        let min_payout =
            if lost_match { u128::from(game.terms.bond.0) } else { stake_per_player(game) };
        if payout(transition.events(), player) < min_payout {
            return false;
        }
    }
    true
}

/// Only the last phase matters: the game would not have reached it unless both players had acted
/// in every earlier one.
fn was_diligent(seat: Seat, before_end: Option<&Game>, last_action: &Action) -> bool {
    match before_end.map(|game| game.phase) {
        Some(Phase::Commit { first, .. }) => first.is_some_and(|(committed, _)| committed == seat),
        Some(Phase::Reveal { first, .. }) => {
            let both_revealed = matches!(last_action, Action::RevealMove { .. });
            both_revealed || first.is_some_and(|(revealed, _)| revealed == seat)
        }
        _ => true,
    }
}

/// A game that nobody has joined counts as in round 1.
fn round(game: &Game) -> u16 {
    game.phase.play().map_or(1, |play| play.round)
}

fn stake_per_player(game: &Game) -> u128 {
    u128::from(game.terms.bet.0) + u128::from(game.terms.bond.0)
}

fn total_stake(game: &Game) -> u128 {
    let players = if game.phase.play().is_some() { 2 } else { 1 };
    players * stake_per_player(game)
}

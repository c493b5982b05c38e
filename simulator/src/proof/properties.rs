//! What must hold at every step, written once for the fuzzer and the search.

use std::sync::Arc;

use rps_contract::{
    Action, Address, Event, Game, GameId, Outcome, Phase, PhaseName, Reason, Seat, Write,
};

use super::lockstep::{AGREEMENT, Violation};
use super::lookahead::{self, Probe};
use super::rules::Rules;
use crate::scenario::accounts::{Cast, Memory};
use crate::winnings::payout;
use crate::{SimulatorError, State};

/// One action, accepted or refused, with the state on both sides of it.
pub struct Transition<'a> {
    /// The state that it met.
    pub before: &'a State,
    /// The state that it left.
    pub after: &'a State,
    /// When it ran.
    pub now_ms: u64,
    /// Who sent it.
    pub sender: Address,
    /// What they sent.
    pub action: &'a Action,
    /// Its events, or why it was refused.
    pub result: Result<&'a [Event], &'a SimulatorError>,
    pub(super) writes: &'a [Write],
    pub(super) cast: &'a Cast,
    pub(super) memory: &'a Memory,
}

/// A property that a user of the library added.
pub(super) type Property = (String, Arc<dyn Fn(&Transition<'_>) -> bool + Send + Sync>);

macro_rules! named {
    ($($module:ident :: $property:ident),* $(,)?) => { &[$((stringify!($property), $module::$property)),*] };
}

type OfStep = fn(&Transition<'_>) -> bool;

const OF_EACH_STEP: &[(&str, OfStep)] = named![
    self::a_refusal_changes_nothing,
    self::balances_plus_escrow_equal_the_supply,
    self::events_tell_every_change_of_balance,
    self::phases_follow_the_diagram,
    self::terms_and_finished_games_never_change,
    self::a_game_pays_once_and_only_its_players_and_room_owner,
    self::a_diligent_player_loses_only_the_bet_and_only_by_losing,
];

const OF_EACH_LIVE_GAME: &[(&str, lookahead::Property)] = named![
    lookahead::a_claim_is_never_allowed_while_play_is,
    lookahead::one_player_alone_can_end_any_game,
    lookahead::a_forfeit_never_pays_better_than_revealing,
];

/// The name of each built-in property.
pub fn properties() -> Vec<&'static str> {
    let names = OF_EACH_STEP.iter().map(|(name, _)| *name);
    names.chain(OF_EACH_LIVE_GAME.iter().map(|(name, _)| *name)).chain([AGREEMENT]).collect()
}

pub(super) fn judge(
    rules: &dyn Rules,
    step: &Transition<'_>,
    extra: &[Property],
) -> Result<(), Violation> {
    let built_in = OF_EACH_STEP.iter().find(|(_, holds)| !holds(step)).map(|(name, _)| *name);
    let added = || extra.iter().find(|(_, holds)| !holds(step)).map(|(name, _)| name.as_str());
    if let Some(name) = built_in.or_else(added) {
        return Err(Violation { property: name.into(), sequel: Vec::new() });
    }
    for (id, _, game) in step.games().filter(|(_, _, game)| game.phase.outcome().is_none()) {
        let probe = Probe::new(rules, step, id, game);
        for (name, holds) in OF_EACH_LIVE_GAME {
            holds(&probe).map_err(|sequel| Violation { property: (*name).into(), sequel })?;
        }
    }
    Ok(())
}

impl Transition<'_> {
    fn events(&self) -> &[Event] {
        self.result.unwrap_or_default()
    }

    /// Each game that was written: its id, what it was, and what it is.
    fn games(&self) -> impl Iterator<Item = (GameId, Option<&Game>, &Game)> {
        self.writes.iter().filter_map(|write| match write {
            Write::Game(id, game) => Some((*id, self.before.game(*id), &**game)),
            _ => None,
        })
    }
}

fn seat_price(game: &Game) -> u128 {
    u128::from(game.terms.bet.0) + u128::from(game.terms.bond.0)
}

fn staked(game: &Game) -> u128 {
    seat_price(game) * if game.phase.play().is_some() { 2 } else { 1 }
}

/// The writes are all that the overlay holds after the action, whatever its result.
fn a_refusal_changes_nothing(step: &Transition<'_>) -> bool {
    step.result.is_ok() || step.writes.is_empty()
}

fn balances_plus_escrow_equal_the_supply(step: &Transition<'_>) -> bool {
    if step.writes.is_empty() {
        return step.result != Err(&SimulatorError::Corrupt);
    }
    let balances: u128 =
        step.after.accounts().map(|(_, account)| u128::from(account.balance.0)).sum();
    let live = step.after.games().filter(|(_, game)| game.phase.outcome().is_none());
    let escrow: u128 = live.map(|(_, game)| staked(game)).sum();
    escrow == step.after.escrow().0.into()
        && balances + escrow == step.cast.genesis.supply().0.into()
}

fn events_tell_every_change_of_balance(step: &Transition<'_>) -> bool {
    let told: Vec<(Address, i128)> =
        step.events().iter().flat_map(Event::balance_changes).collect();
    step.writes.iter().all(|write| {
        let Write::Account(address, account) = write else { return true };
        let change: i128 =
            told.iter().filter(|(who, _)| who == address).map(|(_, change)| change).sum();
        i128::from(step.before.account(address).balance.0) + change == account.balance.0.into()
    })
}

fn phases_follow_the_diagram(step: &Transition<'_>) -> bool {
    use Outcome::{Abandoned, Cancelled, Draw, Forfeit, Won};
    use PhaseName::{Commit, Complete, Reveal, Waiting};
    let round = |game: &Game| game.phase.play().map_or(1, |play| play.round);
    step.games().all(|(_, before, after)| {
        let Some(before) = before else { return after.phase.name() == Waiting };
        let arrow = (before.phase.name(), after.phase.name());
        let allowed = match (step.action, after.phase.outcome()) {
            (Action::JoinGame { .. } | Action::EnterRoom { .. }, None) => {
                arrow == (Waiting, Commit)
            }
            (Action::CommitMove { .. }, None) => matches!(arrow, (Commit, Commit | Reveal)),
            (Action::RevealMove { .. }, None | Some(Won | Draw)) => {
                matches!(arrow, (Reveal, Reveal | Commit | Complete))
            }
            (Action::CancelGame { .. } | Action::ClaimTimeout { .. }, Some(Cancelled)) => {
                arrow.0 == Waiting
            }
            (Action::ClaimTimeout { .. }, Some(Forfeit | Abandoned)) => {
                matches!(arrow.0, Commit | Reveal)
            }
            _ => false,
        };
        allowed && round(after) == round(before) + u16::from(arrow == (Reveal, Commit))
    })
}

fn terms_and_finished_games_never_change(step: &Transition<'_>) -> bool {
    step.games().all(|(_, before, after)| {
        before.is_none_or(|before| {
            let same_guest =
                before.player(Seat::Two).is_none_or(|guest| after.player(Seat::Two) == Some(guest));
            before.phase.outcome().is_none()
                && same_guest
                && *after == Game { phase: after.phase, ..*before }
        })
    })
}

/// A game pays only in the step that ends it, which comes once, since it then never changes.
fn a_game_pays_once_and_only_its_players_and_room_owner(step: &Transition<'_>) -> bool {
    let ended = step.games().find(|(_, _, game)| game.phase.outcome().is_some());
    let mut total = 0;
    for event in step.events() {
        let &Event::Paid { game: payer, to, amount, reason } = event else { continue };
        let Some((_, _, game)) = ended.filter(|(id, ..)| *id == payer) else { return false };
        let entitled = match reason {
            Reason::Fee => game.host.is_some_and(|host| host.owner == to),
            _ => game.seat_of(&to).is_some(),
        };
        if !entitled {
            return false;
        }
        total += u128::from(amount.0);
    }
    total == ended.map_or(0, |(_, _, game)| staked(game))
}

fn a_diligent_player_loses_only_the_bet_and_only_by_losing(step: &Transition<'_>) -> bool {
    step.games().filter(|(_, _, game)| game.phase.outcome().is_some()).all(|(_, before, after)| {
        let played_out = matches!(step.action, Action::RevealMove { .. });
        let score = after.phase.play().map_or([0, 0], |play| play.score.0);
        // Both players acted in every phase before the last, or it would not have been reached.
        let diligent = |seat: &Seat| match before.map(|game| game.phase) {
            Some(Phase::Commit { first, .. }) => first.is_some_and(|(acted, _)| acted == *seat),
            Some(Phase::Reveal { first, .. }) => {
                played_out || first.is_some_and(|(acted, _)| acted == *seat)
            }
            _ => true,
        };
        Seat::BOTH.into_iter().filter(diligent).all(|seat| {
            let lost_match = played_out && seat.pick(score) < seat.other().pick(score);
            let least = if lost_match { after.terms.bond.0.into() } else { seat_price(after) };
            after.player(seat).is_none_or(|player| payout(step.events(), player) >= least)
        })
    })
}

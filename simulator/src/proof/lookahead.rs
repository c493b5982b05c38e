//! The properties about what could happen next in a game, which are checked with dry runs.
//!
//! Each is reported to users under the name of its function, so a rename changes the output.

use rps_contract::{Context, Event, Game, GameId, Hash, Phase, Seat};

use super::rules::{ContractCall, Rules};
use super::transition::Transition;
use crate::scenario::accounts::AccountIndex;
use crate::scenario::action_builder::ActionBuilder;
use crate::scenario::step::{CommitSource, Intent, RevealSource, ScenarioStep};
use crate::winnings::payout;

/// The error holds the further steps that show the fault.
pub(super) type LookaheadResult = Result<(), Vec<ScenarioStep>>;

/// An unfinished game as a transition left it, on which actions can be tried.
pub(super) struct Lookahead<'a> {
    rules: &'a dyn Rules,
    transition: &'a Transition<'a>,
    id: GameId,
    game: &'a Game,
    /// By seat.
    players: [Option<AccountIndex>; 2],
    /// The last instant to act. It is the present if the game has no deadline, or is past it.
    deadline_ms: u64,
    /// By seat, the events of that player's claim 1 ms after `deadline_ms`, if it is accepted.
    /// Every property needs them, so they are computed once.
    late_claims: [Option<Vec<Event>>; 2],
}

impl<'a> Lookahead<'a> {
    pub(super) fn new(
        rules: &'a dyn Rules,
        transition: &'a Transition<'a>,
        id: GameId,
        game: &'a Game,
    ) -> Self {
        let players = Seat::BOTH.map(|seat| transition.accounts.index_of(game.player(seat)?));
        let deadline_ms = match game.phase.deadline_ms() {
            Some(deadline_ms) => deadline_ms.max(transition.now_ms),
            None => transition.now_ms,
        };
        let claim = Intent::Claim { game: id };
        let late_claims = players
            .map(|player| dry_run_after(rules, transition, deadline_ms + 1, player?, &claim));
        Self { rules, transition, id, game, players, deadline_ms, late_claims }
    }

    fn dry_run(&self, time_ms: u64, sender: AccountIndex, intent: &Intent) -> Option<Vec<Event>> {
        dry_run_after(self.rules, self.transition, time_ms, sender, intent)
    }

    fn claim(&self) -> Intent {
        Intent::Claim { game: self.id }
    }

    fn reveal(&self, player: AccountIndex) -> Intent {
        Intent::Reveal { game: self.id, source: RevealSource::CommitBy(player) }
    }

    /// A join, commit or reveal that would be accepted at `time_ms`.
    fn find_accepted_play(&self, time_ms: u64) -> Option<ScenarioStep> {
        for account in 0..self.transition.accounts.count() {
            let intent = match self.game.phase {
                Phase::Waiting { .. } => Intent::Join { game: self.id, expected_bet: None },
                _ if !self.players.contains(&Some(account)) => continue,
                Phase::Commit { .. } => Intent::Commit {
                    game: self.id,
                    source: CommitSource::Portable(Hash([0; 32])),
                    round: None,
                },
                _ => self.reveal(account),
            };
            if self.dry_run(time_ms, account, &intent).is_some() {
                return Some(ScenarioStep::Act(account, intent));
            }
        }
        None
    }

    fn wait_until(&self, time_ms: u64) -> ScenarioStep {
        ScenarioStep::Wait(time_ms - self.transition.now_ms)
    }

    /// The steps in which `player` waits out the deadline, and claims.
    fn late_claim_steps(&self, player: AccountIndex) -> Vec<ScenarioStep> {
        vec![self.wait_until(self.deadline_ms + 1), ScenarioStep::Act(player, self.claim())]
    }
}

/// The events of `intent` in the state that `transition` left, if it would be accepted.
fn dry_run_after(
    rules: &dyn Rules,
    transition: &Transition<'_>,
    time_ms: u64,
    sender: AccountIndex,
    intent: &Intent,
) -> Option<Vec<Event>> {
    let Transition { accounts, after: state, commits, .. } = *transition;
    let action = ActionBuilder { accounts, state, commits }.build(sender, intent).ok()?;
    rules.dry_run(ContractCall {
        state,
        context: Context { chain_id: accounts.genesis().chain_id(), now_ms: time_ms },
        sender: accounts.address(sender),
        action: &action,
    })
}

/// Tries both at the deadline, and 1 ms after it.
pub(super) fn a_claim_is_never_allowed_while_play_is(lookahead: &Lookahead<'_>) -> LookaheadResult {
    let Some(creator) = lookahead.players[0] else { return Ok(()) };
    let deadline_ms = lookahead.deadline_ms;
    let claim = lookahead.claim();
    let can_claim_at_deadline = lookahead.dry_run(deadline_ms, creator, &claim).is_some();
    if can_claim_at_deadline && lookahead.find_accepted_play(deadline_ms).is_some() {
        return Err(vec![lookahead.wait_until(deadline_ms), ScenarioStep::Act(creator, claim)]);
    }
    let can_claim_after_deadline = lookahead.late_claims[0].is_some();
    if can_claim_after_deadline && let Some(play) = lookahead.find_accepted_play(deadline_ms + 1) {
        return Err(vec![lookahead.wait_until(deadline_ms + 1), play]);
    }
    Ok(())
}

/// An offer ends by a cancel, and any other game by a claim after its deadline.
pub(super) fn one_player_alone_can_end_any_game(lookahead: &Lookahead<'_>) -> LookaheadResult {
    for (player, late_claim) in lookahead.players.into_iter().zip(&lookahead.late_claims) {
        let Some(player) = player else { continue };
        if matches!(lookahead.game.phase, Phase::Waiting { .. }) {
            let cancel = Intent::Cancel { game: lookahead.id };
            let events = lookahead.dry_run(lookahead.transition.now_ms, player, &cancel);
            if !events.as_deref().is_some_and(ends_game) {
                return Err(vec![ScenarioStep::Act(player, cancel)]);
            }
        } else if !late_claim.as_deref().is_some_and(ends_game) {
            return Err(lookahead.late_claim_steps(player));
        }
    }
    Ok(())
}

fn ends_game(events: &[Event]) -> bool {
    events.iter().any(|event| matches!(event, Event::GameEnded { .. }))
}

/// The second player to reveal already knows the round's result, and must not gain by hiding it.
pub(super) fn a_forfeit_never_pays_better_than_revealing(
    lookahead: &Lookahead<'_>,
) -> LookaheadResult {
    let Phase::Reveal { first: Some((revealed_seat, _)), .. } = lookahead.game.phase else {
        return Ok(());
    };
    let seat = revealed_seat.other();
    let Some(player) = seat.pick(lookahead.players) else { return Ok(()) };
    let address = lookahead.transition.accounts.address(player);

    let forfeit_payout = match seat.pick(lookahead.late_claims.each_ref()) {
        Some(events) => payout(events, address),
        None => 0,
    };
    let reveal = lookahead.reveal(player);
    let reveal_payout = match lookahead.dry_run(lookahead.transition.now_ms, player, &reveal) {
        Some(events) if matches!(events.last(), Some(Event::Paid { .. })) => {
            payout(&events, address)
        }
        // If the match goes on, a player who misses no deadline keeps at least the bond.
        _ => u128::from(lookahead.game.terms.bond.0),
    };
    if forfeit_payout > reveal_payout {
        return Err(lookahead.late_claim_steps(player));
    }
    Ok(())
}

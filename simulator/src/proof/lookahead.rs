//! The properties about what could happen next. They try actions on a game, and keep nothing.

use rps_contract::{Context, Event, Game, GameId, Hash, Phase, Seat};

use super::properties::Transition;
use super::rules::{Call, Rules};
use crate::scenario::step::{Actor, Intent, Opening, Seal, Step};
use crate::winnings::payout;

/// A property that fails gives the steps that show it.
pub(super) type Property = fn(&Probe<'_>) -> Result<(), Vec<Step>>;

pub(super) struct Probe<'a> {
    step: &'a Transition<'a>,
    rules: &'a dyn Rules,
    id: GameId,
    game: &'a Game,
    players: [Option<Actor>; 2],
    /// The last instant to act, or now if there is no deadline.
    last_ms: u64,
    /// What a claim by each player does just after that.
    late_claims: [Option<Vec<Event>>; 2],
}

impl<'a> Probe<'a> {
    pub(super) fn new(
        rules: &'a dyn Rules,
        step: &'a Transition<'a>,
        id: GameId,
        game: &'a Game,
    ) -> Self {
        let players = Seat::BOTH.map(|seat| step.cast.actor(game.player(seat)?));
        let last_ms = game.phase.deadline_ms().unwrap_or(0).max(step.now_ms);
        let probe = Self { step, rules, id, game, players, last_ms, late_claims: [None, None] };
        let late_claims = players.map(|player| probe.attempt(last_ms + 1, player?, &probe.claim()));
        Self { late_claims, ..probe }
    }

    /// The events of `intent`, if it would be accepted.
    fn attempt(&self, now_ms: u64, actor: Actor, intent: &Intent) -> Option<Vec<Event>> {
        let Transition { cast, after, memory, .. } = *self.step;
        let action = cast.action(after, memory, actor, intent).ok()?;
        let context = Context { chain_id: cast.genesis.chain_id(), now_ms };
        self.rules.foresee(Call {
            state: after,
            context,
            sender: cast.address(actor),
            action: &action,
        })
    }

    fn claim(&self) -> Intent {
        Intent::Claim { game: self.id }
    }

    fn reveal(&self, actor: Actor) -> Intent {
        Intent::Reveal { game: self.id, opening: Opening::Of(actor) }
    }

    /// A join, commit or reveal that would be accepted at `now_ms`.
    fn play_at(&self, now_ms: u64) -> Option<Step> {
        let mut accounts = 0..self.step.cast.accounts.len();
        accounts.find_map(|actor| {
            let intent = match self.game.phase {
                Phase::Waiting { .. } => Intent::Join { game: self.id, saw: None },
                _ if !self.players.contains(&Some(actor)) => return None,
                Phase::Commit { .. } => Intent::Commit {
                    game: self.id,
                    seal: Seal::Portable(Hash([0; 32])),
                    round: None,
                },
                _ => self.reveal(actor),
            };
            self.attempt(now_ms, actor, &intent).map(|_| Step::Act(actor, intent))
        })
    }

    fn wait_until(&self, now_ms: u64) -> Step {
        Step::Wait(now_ms - self.step.now_ms)
    }
}

pub(super) fn a_claim_is_never_allowed_while_play_is(probe: &Probe<'_>) -> Result<(), Vec<Step>> {
    let Some(host) = probe.players[0] else { return Ok(()) };
    let (last_ms, claim) = (probe.last_ms, probe.claim());
    if probe.attempt(last_ms, host, &claim).is_some() && probe.play_at(last_ms).is_some() {
        return Err(vec![probe.wait_until(last_ms), Step::Act(host, claim)]);
    }
    let late_play = probe.late_claims[0].as_ref().and_then(|_| probe.play_at(last_ms + 1));
    late_play.map_or(Ok(()), |play| Err(vec![probe.wait_until(last_ms + 1), play]))
}

pub(super) fn one_player_alone_can_end_any_game(probe: &Probe<'_>) -> Result<(), Vec<Step>> {
    let ends =
        |events: &Vec<Event>| events.iter().any(|event| matches!(event, Event::GameEnded { .. }));
    for (player, late_claim) in probe.players.into_iter().zip(&probe.late_claims) {
        let Some(player) = player else { continue };
        if matches!(probe.game.phase, Phase::Waiting { .. }) {
            let cancel = Intent::Cancel { game: probe.id };
            if !probe.attempt(probe.step.now_ms, player, &cancel).as_ref().is_some_and(ends) {
                return Err(vec![Step::Act(player, cancel)]);
            }
        } else if !late_claim.as_ref().is_some_and(ends) {
            return Err(vec![
                probe.wait_until(probe.last_ms + 1),
                Step::Act(player, probe.claim()),
            ]);
        }
    }
    Ok(())
}

pub(super) fn a_forfeit_never_pays_better_than_revealing(
    probe: &Probe<'_>,
) -> Result<(), Vec<Step>> {
    let Phase::Reveal { first: Some((revealed, _)), .. } = probe.game.phase else { return Ok(()) };
    let Some(tempted) = revealed.other().pick(probe.players) else { return Ok(()) };
    let address = probe.step.cast.address(tempted);
    let silent = revealed.other().pick(probe.late_claims.each_ref()).as_deref();
    let silent = silent.map_or(0, |events| payout(events, address));
    // If the match goes on, the worst that a diligent player can do is to keep only the bond.
    let ending = probe.attempt(probe.step.now_ms, tempted, &probe.reveal(tempted));
    let ending = ending.filter(|events| matches!(events.last(), Some(Event::Paid { .. })));
    let honest = ending.map_or(probe.game.terms.bond.0.into(), |events| payout(&events, address));
    if silent > honest {
        return Err(vec![probe.wait_until(probe.last_ms + 1), Step::Act(tempted, probe.claim())]);
    }
    Ok(())
}

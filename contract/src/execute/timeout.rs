//! Ending a game whose deadline has passed.

use super::Step;
use super::draft::{Draft, require, wrong_phase};
use crate::{GameId, Outcome, Phase, Refusal, Store};

impl<S: Store> Draft<'_, S> {
    pub(super) fn claim_timeout(&mut self, id: GameId) -> Step<S> {
        let game = self.game(id)?;
        let deadline_ms = game.phase.deadline_ms().ok_or(wrong_phase(id, &game))?;
        let now_ms = self.context.now_ms;
        require(now_ms > deadline_ms, Refusal::DeadlineNotReached { deadline_ms, now_ms })?;

        let (outcome, winner) = match game.phase {
            Phase::Waiting { .. } => (Outcome::Cancelled, None),
            Phase::Commit { first: Some((seat, _)), .. }
            | Phase::Reveal { first: Some((seat, _)), .. } => (Outcome::Forfeit, Some(seat)),
            _ => (Outcome::Abandoned, None),
        };
        self.settle(id, game, outcome, winner, game.phase.play())
    }
}

//! COMMIT: each player hides a move.

use super::Step;
use super::draft::{Draft, require, wrong_phase};
use crate::{Commitment, Event, Game, GameId, Match, Phase, Refusal, Store};

impl<S: Store> Draft<'_, S> {
    pub(super) fn start_round(&mut self, id: GameId, game: Game, play: Match) {
        let deadline_ms = self.deadline_in(game.terms.commit_timeout_ms);
        self.events.push(Event::RoundStarted { game: id, round: play.round, deadline_ms });
        self.put_game(id, Game { phase: Phase::Commit { play, deadline_ms, first: None }, ..game });
    }

    pub(super) fn commit_move(&mut self, id: GameId, round: u16, mine: Commitment) -> Step<S> {
        let game = self.game(id)?;
        let seat = self.seat(id, &game)?;
        let Phase::Commit { play, deadline_ms, first } = game.phase else {
            return Err(wrong_phase(id, &game).into());
        };
        require(round == play.round, wrong_phase(id, &game))?;
        self.check_in_time(deadline_ms)?;
        if let Some((first_seat, theirs)) = first {
            require(first_seat != seat, Refusal::AlreadyCommitted)?;
            // A mirrored portable digest could be opened, and would force a draw. A mirrored
            // bound one cannot, and refusing it would let a copier block the true owner.
            let mirrored = matches!(mine, Commitment::Portable { .. }) && mine == theirs;
            require(!mirrored, Refusal::DuplicateCommitment)?;
        }

        let player = self.sender;
        self.events.push(Event::MoveCommitted { game: id, round, player, commitment: mine });
        let phase = match first {
            None => Phase::Commit { play, deadline_ms, first: Some((seat, mine)) },
            Some((_, theirs)) => {
                let deadline_ms = self.deadline_in(game.terms.reveal_timeout_ms);
                self.events.push(Event::RevealStarted { game: id, round, deadline_ms });
                let commitments = seat.pick([[mine, theirs], [theirs, mine]]);
                Phase::Reveal { play, deadline_ms, commitments, first: None }
            }
        };
        self.put_game(id, Game { phase, ..game });
        Ok(())
    }
}

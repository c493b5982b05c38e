//! REVEAL: each player opens their commitment, and the round is judged.

use super::draft::{Draft, require, wrong_phase};
use super::{ExecuteError, Step};
use crate::{
    Event, Game, GameId, Match, Move, MoveCode, Outcome, Phase, Refusal, RoundId, Salt, Store,
    judge,
};

impl<S: Store> Draft<'_, S> {
    pub(super) fn reveal_move(&mut self, id: GameId, code: MoveCode, salt: &Salt) -> Step<S> {
        let game = self.game(id)?;
        let seat = self.seat(id, &game)?;
        let Phase::Reveal { play, deadline_ms, commitments, first } = game.phase else {
            return Err(wrong_phase(id, &game).into());
        };
        self.check_in_time(deadline_ms)?;
        require(!seat.pick(game.phase.revealed()), Refusal::AlreadyRevealed)?;
        let gestures = game.terms.gestures;
        let mine = code.among(gestures).ok_or(Refusal::BadMove { gestures })?;
        let (player, round) = (self.sender, play.round);
        let round_id = RoundId { chain_id: self.context.chain_id, game: id, round };
        let opens = seat.pick(commitments).opens(&round_id, &player, code, salt);
        require(opens, Refusal::CommitmentMismatch)?;

        let salt = salt.clone();
        self.events.push(Event::MoveRevealed { game: id, round, player, gesture: mine, salt });
        if let Some((_, theirs)) = first {
            return self.end_round(id, game, play, seat.pick([(mine, theirs), (theirs, mine)]));
        }
        let phase = Phase::Reveal { play, deadline_ms, commitments, first: Some((seat, mine)) };
        self.put_game(id, Game { phase, ..game });
        Ok(())
    }

    fn end_round(&mut self, id: GameId, game: Game, play: Match, moves: (Move, Move)) -> Step<S> {
        let (round, score) = (play.round, play.score.after(moves));
        let winner = judge(moves.0, moves.1).and_then(|seat| game.player(seat));
        self.events.push(Event::RoundJudged {
            game: id,
            round,
            moves: moves.into(),
            winner,
            score,
        });

        if game.terms.is_decided(score, round) {
            let outcome = score.leader().map_or(Outcome::Draw, |_| Outcome::Won);
            return self.settle(id, game, outcome, score.leader(), Some(Match { score, ..play }));
        }
        let round = round.checked_add(1).ok_or(ExecuteError::Corrupt)?;
        self.start_round(id, game, Match { round, score, ..play });
        Ok(())
    }
}

//! WAITING: making an offer, taking it, and withdrawing it.

use super::Step;
use super::draft::{Draft, count, require, wrong_phase};
use crate::{
    Address, Event, Game, GameId, Host, Match, Outcome, Phase, Refusal, Score, Store, Terms,
};

impl<S: Store> Draft<'_, S> {
    pub(super) fn create_game(&mut self, terms: &Terms, opponent: Option<Address>) -> Step<S> {
        terms.check_for_game()?;
        require(opponent != Some(self.sender), Refusal::SelfPlay)?;
        self.open_game(*terms, opponent, None).map(drop)
    }

    pub(super) fn open_game(
        &mut self,
        terms: Terms,
        invited: Option<Address>,
        host: Option<Host>,
    ) -> Step<S, GameId> {
        let id = GameId(count(&mut self.totals()?.games)?);
        let (player, room) = (self.sender, host.map(|host| host.room));
        let deadline_ms = terms.join_timeout_ms.map(|timeout_ms| self.deadline_in(timeout_ms));
        self.events.push(Event::GameCreated {
            game: id,
            player,
            terms,
            invited,
            room,
            deadline_ms,
        });
        self.stake(id, &terms)?;
        let phase = Phase::Waiting { deadline_ms };
        self.put_game(id, Game { player1: player, invited, host, terms, phase });
        Ok(id)
    }

    pub(super) fn join_game(&mut self, id: GameId, signed: &Terms) -> Step<S> {
        let game = self.game(id)?;
        let Phase::Waiting { deadline_ms } = game.phase else {
            return Err(wrong_phase(id, &game).into());
        };
        if let Some(deadline_ms) = deadline_ms {
            self.check_in_time(deadline_ms)?;
        }
        require(self.sender != game.player1, Refusal::SelfPlay)?;
        if let Some(invited) = game.invited {
            require(self.sender == invited, Refusal::NotInvited { game: id, invited })?;
        }
        require(*signed == game.terms, Refusal::TermsMismatch)?;

        self.events.push(Event::GameJoined { game: id, player: self.sender });
        self.stake(id, &game.terms)?;
        let play = Match { player2: self.sender, round: 1, score: Score::default() };
        self.start_round(id, game, play);
        Ok(())
    }

    pub(super) fn cancel_game(&mut self, id: GameId) -> Step<S> {
        let game = self.game(id)?;
        require(self.sender == game.player1, Refusal::NotCreator { game: id })?;
        require(matches!(game.phase, Phase::Waiting { .. }), wrong_phase(id, &game))?;
        self.settle(id, game, Outcome::Cancelled, None, None)
    }
}

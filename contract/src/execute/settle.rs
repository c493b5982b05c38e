//! COMPLETE: the one place where a game ends and its escrow is paid out.

use super::draft::Draft;
use super::{ExecuteError::Corrupt, Step};
use crate::{Address, Event, Game, GameId, Match, Outcome, Phase, Reason, Seat, Store};

impl<S: Store> Draft<'_, S> {
    /// Ends `game`, which is still in its last live phase, with `play` as its final match.
    pub(super) fn settle(
        &mut self,
        id: GameId,
        game: Game,
        outcome: Outcome,
        winner: Option<Seat>,
        play: Option<Match>,
    ) -> Step<S> {
        let taker = winner.and_then(|seat| game.player(seat));
        self.events.push(Event::GameEnded { game: id, outcome, winner: taker });
        if let Some(taker) = taker {
            self.pay_pot(id, &game, taker)?;
        }
        for player in Seat::BOTH.into_iter().filter_map(|seat| game.player(seat)) {
            if taker.is_none() {
                self.pay(id, player, game.terms.bet, Reason::BetReturned)?;
            }
            match taker.filter(|&taker| outcome == Outcome::Forfeit && taker != player) {
                Some(taker) => self.pay(id, taker, game.terms.bond, Reason::BondForfeited)?,
                None => self.pay(id, player, game.terms.bond, Reason::BondReturned)?,
            }
        }

        let played_out = matches!(outcome, Outcome::Won | Outcome::Draw);
        let revealed = if played_out { [true; 2] } else { game.phase.revealed() };
        let committed = game.phase.committed();
        let phase = Phase::Complete { outcome, winner, play, committed, revealed };
        self.put_game(id, Game { phase, ..game });
        Ok(())
    }

    fn pay_pot(&mut self, id: GameId, game: &Game, winner: Address) -> Step<S> {
        let pot = game.terms.bet.checked_add(game.terms.bet).ok_or(Corrupt)?;
        let fee = game.terms.fee().ok_or(Corrupt)?;
        self.pay(id, winner, pot.checked_sub(fee).ok_or(Corrupt)?, Reason::Winnings)?;
        game.host.map_or(Ok(()), |host| self.pay(id, host.owner, fee, Reason::Fee))
    }
}

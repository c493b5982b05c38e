//! Leaving, with no offer left to be joined and no stake left unmentioned.

use rps_contract::Action;

use super::sending::MAX_BATCH;
use super::{Notice, Player, Tell};
use crate::Error;
use crate::reports::{GameSummary, TxReport};

const TRIES_TO_WITHDRAW: usize = 3;

impl Player<'_> {
    /// Withdraws those of its offers that `withdraws` picks, since someone could join one and win
    /// by forfeit. It tells of each game that it leaves unfinished, even if the ledger is down.
    pub fn leave(
        &mut self,
        withdraws: impl Fn(&GameSummary) -> bool,
        mut tell: impl FnMut(Notice<'_>),
    ) -> Result<(), Error> {
        let stands = |game: &GameSummary| game.player2.is_none() && withdraws(game);
        let withdrawn = self.withdraw(stands, &mut tell);
        let at_risk = self.last_seen.iter().filter(|game| game.player2.is_some() || stands(game));
        at_risk.for_each(|game| tell(Notice::Unfinished(game)));
        withdrawn
    }

    fn withdraw(
        &mut self,
        stands: impl Fn(&GameSummary) -> bool,
        tell: Tell<'_>,
    ) -> Result<(), Error> {
        let mut view = self.look(tell)?;
        for _ in 0..TRIES_TO_WITHDRAW {
            let offers = view.games.iter().filter(|game| stands(game)).take(MAX_BATCH);
            let cancels = Vec::from_iter(offers.map(|game| Action::CancelGame { game: game.game }));
            if !cancels.is_empty() {
                let results = self.submit(&view, self.timer.now(), cancels.into_iter())?;
                let withdrawn = results.iter().flatten().filter_map(TxReport::game);
                withdrawn.for_each(|game| tell(Notice::Withdrew(game)));
                view = self.look(tell)?;
            }
        }
        if self.only.is_some() {
            self.follow(&view.games, tell)?;
            self.count_endings(&view, tell)?;
        }
        Ok(())
    }
}

//! Stopping play: withdrawing open offers, and reporting each game that is left unfinished.

use rps_contract::Action;

use super::Player;
use super::notice::{Notice, Notify};
use super::sending::MAX_BATCH;
use crate::Error;
use crate::reports::{GameSummary, TxReport};

const WITHDRAW_ATTEMPTS: usize = 3;

impl Player<'_> {
    /// Withdraws the offers that `should_withdraw` picks, since someone could join one and win by
    /// forfeit. It reports each game that it leaves unfinished, even if the ledger is down.
    pub fn leave(
        &mut self,
        should_withdraw: impl Fn(&GameSummary) -> bool,
        mut notify: impl FnMut(Notice<'_>),
    ) -> Result<(), Error> {
        let is_unwanted_offer =
            |game: &GameSummary| game.player2.is_none() && should_withdraw(game);
        let withdrawn = self.withdraw(is_unwanted_offer, &mut notify);
        for game in &self.live_games {
            if game.player2.is_some() || is_unwanted_offer(game) {
                notify(Notice::Unfinished(game));
            }
        }
        withdrawn
    }

    fn withdraw(
        &mut self,
        is_unwanted_offer: impl Fn(&GameSummary) -> bool,
        notify: Notify<'_>,
    ) -> Result<(), Error> {
        let mut view = self.read_view(notify)?;
        for _ in 0..WITHDRAW_ATTEMPTS {
            let offers = view.games.iter().filter(|game| is_unwanted_offer(game)).take(MAX_BATCH);
            let cancels: Vec<Action> =
                offers.map(|game| Action::CancelGame { game: game.game }).collect();
            if cancels.is_empty() {
                break;
            }
            let results = self.sign_and_submit(&view, self.timer.now(), cancels)?;
            for game in results.iter().flatten().filter_map(TxReport::game) {
                notify(Notice::Withdrew(game));
            }
            view = self.read_view(notify)?;
        }
        // A player of one game still reports how that game ended.
        if self.only.is_some() {
            self.track(&view.games, notify)?;
            self.count_ended_games(&view, notify)?;
        }
        Ok(())
    }
}

//! Taking new games, as far as there is room, time and money for them.

use std::time::Duration;

use rps_contract::{Action, RefusalCode, RoomId, Terms};

use super::Player;
use super::due::{DueAction, MAX_STEP_TIME, TIME_TO_SEND, shortest_timeout};
use super::seek::Seek;
use crate::{Error, Next, View};

/// For this long after a join has failed, no other is tried in a step that has a move to send.
const PAUSE_AFTER_FAILED_JOIN: Duration = Duration::from_secs(5);
/// Looking for offers can wait on a slow node, so it is skipped if a move has less time left.
const TIME_TO_SEEK: Duration = Duration::from_secs(8);

impl Player<'_> {
    /// The joins, or the entry into a room, to send in this step.
    pub(super) fn join_actions(
        &mut self,
        view: &View,
        read_at: Duration,
        due: &[DueAction],
    ) -> Result<Vec<Action>, Error> {
        let failed_lately =
            self.join_failed_at.is_some_and(|at| self.timer.since(at) < PAUSE_AFTER_FAILED_JOIN);
        let time_needed = self.timer.since(read_at) + TIME_TO_SEEK;
        let could_delay_a_move = due.iter().any(|due| failed_lately || due.time_left < time_needed);
        if could_delay_a_move || !self.wants_new_games() {
            return Ok(Vec::new());
        }
        let Some(seek) = self.seek else { return Ok(Vec::new()) };
        let wanted = self.new_games_wanted(&seek);
        if wanted == 0 {
            return Ok(Vec::new());
        }

        let actions = match seek.room {
            Some(room) => self.enter_room(&seek, room, view),
            None => self.join_offers(&seek, view, wanted),
        };
        if let Err(error) = actions {
            self.handle_failed_join(error)?;
            return Ok(Vec::new());
        }
        actions
    }

    /// Losing a race for a game is no failure. Any other refusal would only come again, so it stops
    /// the search for games. An error that is no refusal is returned.
    pub(super) fn handle_failed_join(&mut self, error: Error) -> Result<(), Error> {
        use RefusalCode::{
            BadNonce, DeadlinePassed, Expired, NoSuchGame, SelfPlay, TermsMismatch, WrongChain,
            WrongPhase,
        };
        self.join_failed_at = Some(self.timer.now());
        match error.refusal() {
            Some(
                BadNonce | DeadlinePassed | Expired | NoSuchGame | SelfPlay | TermsMismatch
                | WrongChain | WrongPhase,
            ) => {}
            _ if error.is_refused() => self.deferred_error = Some(error),
            _ => return Err(error),
        }
        Ok(())
    }

    /// How many more games the limits in `seek` allow now.
    fn new_games_wanted(&self, seek: &Seek) -> usize {
        let under_way = self.games_under_way();
        let free_slots = seek.at_once.saturating_sub(under_way);
        let Some(limit) = seek.games else { return free_slots };
        let games_left = limit.saturating_sub(self.record.games() + under_way as u64);
        free_slots.min(usize::try_from(games_left).unwrap_or(usize::MAX))
    }

    fn enter_room(&self, seek: &Seek, room: RoomId, view: &View) -> Result<Vec<Action>, Error> {
        let is_waiting_there =
            view.games.iter().any(|game| game.player2.is_none() && game.room == Some(room));
        if is_waiting_there {
            return Ok(Vec::new());
        }
        let terms = seek.terms_of_room(&*self.arena, room)?;
        if !self.has_time_for(view, &terms, 1) {
            return Ok(Vec::new());
        }
        Ok(vec![Action::EnterRoom { room, terms }])
    }

    fn join_offers(
        &mut self,
        seek: &Seek,
        view: &View,
        wanted: usize,
    ) -> Result<Vec<Action>, Error> {
        let me = self.key.address();
        let start = self.timer.now();
        self.offers.scan(&*self.arena, seek, me)?;
        // The oldest offers are taken first, and a scan reaches those last.
        if self.offers.is_scanning() {
            return Ok(Vec::new());
        }

        let mut balance = view.account.balance;
        let mut candidates = self.offers.candidates();
        // Those that it can pay for come first.
        candidates.sort_by_key(|&(id, terms)| (terms.stake() > Some(balance), id));
        let mut joins = Vec::new();
        for (game, terms) in candidates {
            if joins.len() == wanted || self.timer.since(start) > MAX_STEP_TIME {
                break;
            }
            let balance_after = terms.stake().and_then(|stake| balance.checked_sub(stake));
            // An idle player also tries an offer that it cannot pay for. The ledger's refusal then
            // stops it, and says how much is missing.
            let is_idle = joins.is_empty() && self.games_under_way() == 0;
            if (balance_after.is_some() || is_idle)
                && self.has_time_for(view, &terms, joins.len() + 1)
                && self.offers.is_still_open(&*self.arena, game, me)?
            {
                joins.push(Action::JoinGame { game, terms });
                balance = balance_after.unwrap_or_default();
            }
        }
        Ok(joins)
    }

    /// Whether it could choose a move in every game in time, with `new_games` more on these terms.
    fn has_time_for(&self, view: &View, terms: &Terms, new_games: usize) -> bool {
        let Some(estimated_choice_time) = self.estimated_choice_time else {
            // Until a first choice has been timed, it takes just one game to time it in.
            let me = self.key.address();
            let needs_choice =
                |game| Next::of(game, me) == Next::Commit && !self.is_above_stake(game);
            return new_games == 1 && !view.games.iter().any(needs_choice);
        };
        let games = self.games_under_way() + new_games;
        if games == 1 {
            return true;
        }
        let timeouts = view.games.iter().map(|game| shortest_timeout(&game.terms));
        let shortest = timeouts.fold(shortest_timeout(terms), Duration::min);
        // Each choice counts twice, since it is followed by a send, which on validators is slow.
        let needed =
            estimated_choice_time.saturating_mul(u32::try_from(2 * games).unwrap_or(u32::MAX));
        needed <= shortest.saturating_sub(TIME_TO_SEND)
    }
}

//! Working out the commits, reveals and claims to send in one step, which is one pass of the
//! player's loop. Choosing a move in one game must not make the player miss a deadline in another.

use std::time::Duration;

use rps_contract::{Action, GameId, Move, Terms};

use super::Player;
use super::chooser::Turn;
use super::notice::{Notice, Notify};
use crate::reports::GameSummary;
use crate::{Error, Next, View, moves};

/// Reserved before every deadline, for a transaction to reach the ledger.
pub(super) const TIME_TO_SEND: Duration = Duration::from_secs(3);
/// After this much work in one step, the actions that are ready are sent, and the rest wait for the
/// next step if their deadlines allow.
pub(super) const MAX_STEP_TIME: Duration = Duration::from_secs(1);

/// An action for one of the player's games.
pub(super) struct DueAction {
    pub(super) game: GameId,
    pub(super) action: Action,
    /// The time to its deadline, as of when the ledger was read.
    pub(super) time_left: Duration,
}

pub(super) fn shortest_timeout(terms: &Terms) -> Duration {
    Duration::from_millis(terms.commit_timeout_ms.min(terms.reveal_timeout_ms))
}

impl Player<'_> {
    /// The actions that can be sent now, in the order in which to send them. `read_at` is when
    /// `view` was read.
    pub(super) fn due_actions(
        &mut self,
        view: &View,
        read_at: Duration,
        notify: Notify<'_>,
    ) -> Result<Vec<DueAction>, Error> {
        let mut due = Vec::new();
        let mut to_commit = Vec::new();
        for game in &view.games {
            let id = game.game;
            match Next::of(game, self.key.address()) {
                Next::Commit if self.is_above_stake(game) => {}
                Next::Commit => to_commit.push(game),
                // If too few nodes show both commitments, one could be lying to learn the move.
                Next::Reveal if view.unconfirmed.contains(&id) => {}
                Next::Reveal => {
                    // The key can open only a commitment that it derived. A digest that the user
                    // made with a salt of their own is skipped, and left for them to reveal.
                    if let Ok(action) = moves::reveal(&self.key, view.chain_id, game, None) {
                        due.push(DueAction { game: id, action, time_left: game.time_left() });
                    }
                }
                Next::Claim => {
                    // A claim has no deadline.
                    let action = Action::ClaimTimeout { game: id };
                    due.push(DueAction { game: id, action, time_left: Duration::MAX });
                }
                Next::Wait | Next::Done => {}
            }
        }
        self.add_commits(&mut due, to_commit, view, read_at, notify)?;

        // The batch has consecutive nonces, so one refusal makes every later transaction fail too.
        // Games whose actions keep being refused therefore go last.
        due.sort_by_key(|action| {
            let refusals = self.tracked.get(&action.game).map_or(0, |tracked| tracked.refusals);
            (refusals, action.time_left)
        });
        Ok(due)
    }

    /// Chooses a move in each of `games`, the nearest deadline first, and adds its commit to `due`.
    /// It stops early if the actions in `due` should be sent now, and the next game can wait for
    /// that.
    fn add_commits(
        &mut self,
        due: &mut Vec<DueAction>,
        mut games: Vec<&GameSummary>,
        view: &View,
        read_at: Duration,
        notify: Notify<'_>,
    ) -> Result<(), Error> {
        // An opponent could start a new phase while this step runs. The player would then have only
        // that game's timeout to respond, so the timeouts limit this step as the deadlines do.
        let timeouts = view.games.iter().map(|game| shortest_timeout(&game.terms));
        let times_left = due.iter().map(|action| action.time_left);
        let mut least_time_left = timeouts.chain(times_left).min().unwrap_or_default();

        games.sort_by_key(|game| game.deadline_ms);
        for game in games {
            let spent = self.timer.since(read_at);
            let spare_in_this_game = game.time_left().saturating_sub(TIME_TO_SEND + spent);
            let spare_overall = least_time_left.saturating_sub(TIME_TO_SEND + spent);
            let has_time_to_choose = spare_overall > self.estimated_choice_time.unwrap_or_default();
            let should_send = !due.is_empty() && (spent > MAX_STEP_TIME || !has_time_to_choose);
            // To wait, this game needs time for two sends: this batch's, and then its own.
            let can_wait = spare_in_this_game > TIME_TO_SEND;
            if should_send && can_wait {
                break;
            }

            let time_to_think = spare_in_this_game.min(spare_overall);
            let Some(gesture) = self.choose_move(game, time_to_think, notify) else { continue };
            let action = moves::commit(&self.key, view.chain_id, game, gesture)?;
            due.push(DueAction { game: game.game, action, time_left: game.time_left() });
            least_time_left = least_time_left.min(game.time_left());
        }
        Ok(())
    }

    /// The move that was chosen for this round already, or else a new one from the chooser. A move
    /// that the game does not allow is replaced by a random one.
    ///
    /// `None` means that there is no move yet, as when a person has not typed one. The game is then
    /// left for the next step.
    fn choose_move(
        &mut self,
        game: &GameSummary,
        time_to_think: Duration,
        notify: Notify<'_>,
    ) -> Option<Move> {
        let tracked = self.tracked.entry(game.game).or_default();
        if let Some((round, gesture)) = tracked.chosen
            && round == game.round
        {
            return Some(gesture);
        }
        let start = self.timer.now();
        let estimate = self.estimated_choice_time.unwrap_or_default();
        let is_hurried = time_to_think <= estimate;
        let finished_rounds = usize::from(game.round).saturating_sub(1);
        let history_is_behind = tracked.history.len() < finished_rounds;
        if history_is_behind && !is_hurried {
            // If this fails, a move chosen without the last round is better than none.
            let _ = self.read_new_events(game.game, notify);
        }

        let tracked = self.tracked.entry(game.game).or_default();
        let seat = game.seat_of(self.key.address())?;
        let turn = Turn {
            game,
            opponent: game.player(seat.other())?,
            history: &tracked.history,
            time_to_think: time_to_think.saturating_sub(self.timer.since(start)),
        };
        let choice = if is_hurried {
            self.chooser.choose_at_once(&turn)
        } else {
            self.chooser.choose(&turn)
        };
        // The estimate rises at once and falls slowly. It falls after hurried choices too, so that
        // a slow chooser is asked again in the end.
        self.estimated_choice_time = Some(self.timer.since(start).max(estimate * 7 / 8));

        let mut gesture = choice?;
        if !moves::is_allowed(game, gesture) {
            notify(Notice::BadMove(game, gesture));
            gesture = turn.any_move()?;
        }
        tracked.chosen = Some((game.round, gesture));
        Some(gesture)
    }
}

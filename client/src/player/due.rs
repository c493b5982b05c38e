//! Working out the commits, reveals and claims of one step, within the time that there is.

use std::time::Duration;

use rps_contract::{Action, GameId, Move, MoveCode, Terms};

use super::Player;
use super::chooser::Turn;
use super::notice::{Notice, Notify};
use crate::reports::GameSummary;
use crate::{Error, Next, View, moves};

/// Reserved before every deadline, for a transaction to reach the ledger.
pub(super) const TIME_TO_SEND: Duration = Duration::from_secs(3);
/// After this much work in one step, what is ready is sent before any more is prepared.
pub(super) const MAX_STEP_TIME: Duration = Duration::from_secs(1);

/// An action for one of the player's games.
pub(super) struct DueAction {
    pub(super) game: GameId,
    pub(super) action: Action,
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
                Next::Commit => to_commit.push(game),
                Next::Reveal if !view.unconfirmed.contains(&id) => {
                    // This fails for a portable commitment, which only its maker can open.
                    if let Ok(action) = moves::reveal(&self.key, view.chain_id, game, None) {
                        due.push(DueAction { game: id, action, time_left: game.time_left() });
                    }
                }
                Next::Claim => {
                    // A claim has no deadline.
                    let action = Action::ClaimTimeout { game: id };
                    due.push(DueAction { game: id, action, time_left: Duration::MAX });
                }
                Next::Reveal | Next::Wait | Next::Done => {}
            }
        }
        self.add_commits(&mut due, to_commit, view, read_at, notify)?;

        // A refused transaction uses no nonce, so all behind it are refused too. Games whose actions
        // keep being refused therefore go last.
        due.sort_by_key(|due| {
            let refusals = self.tracked.get(&due.game).map_or(0, |game| game.refusals);
            (refusals, due.time_left)
        });
        Ok(due)
    }

    /// Chooses moves, the nearest deadline first, until what is ready has to be sent.
    fn add_commits(
        &mut self,
        due: &mut Vec<DueAction>,
        mut games: Vec<&GameSummary>,
        view: &View,
        read_at: Duration,
        notify: Notify<'_>,
    ) -> Result<(), Error> {
        // In any game, the opponent could start a new phase at this instant.
        let timeouts = view.games.iter().map(|game| shortest_timeout(&game.terms));
        let deadlines = due.iter().map(|due| due.time_left);
        let mut nearest_deadline = timeouts.chain(deadlines).min().unwrap_or_default();

        games.sort_by_key(|game| game.deadline_ms);
        for game in games {
            let spent = self.timer.since(read_at);
            let spare_in_this_game = game.time_left().saturating_sub(TIME_TO_SEND + spent);
            let spare_in_others = nearest_deadline.saturating_sub(TIME_TO_SEND + spent);
            let must_send =
                spent > MAX_STEP_TIME || spare_in_others <= self.choice_time.unwrap_or_default();
            let can_wait_a_step = spare_in_this_game > TIME_TO_SEND;
            if must_send && !due.is_empty() && can_wait_a_step {
                break;
            }

            let time_to_think = spare_in_this_game.min(spare_in_others);
            let Some(gesture) = self.choose_move(game, time_to_think, notify) else { continue };
            let action = moves::commit(&self.key, view.chain_id, game, gesture)?;
            due.push(DueAction { game: game.game, action, time_left: game.time_left() });
            nearest_deadline = nearest_deadline.min(game.time_left());
        }
        Ok(())
    }

    /// The move that was chosen for this round already, or a new choice.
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
        let estimate = self.choice_time.unwrap_or_default();
        let is_hurried = time_to_think <= estimate;
        let lacks_rounds = tracked.history.len() + 1 < game.round.into();
        if lacks_rounds && !is_hurried {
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
        // The estimate rises at once and falls slowly. It falls after hurried choices too, so that a
        // slow chooser is asked again in the end.
        self.choice_time = Some(self.timer.since(start).max(estimate * 7 / 8));

        let mut gesture = choice?;
        if MoveCode::from(gesture).among(game.terms.gestures).is_none() {
            notify(Notice::BadMove(game, gesture));
            gesture = turn.any_move()?;
        }
        tracked.chosen = Some((game.round, gesture));
        Some(gesture)
    }
}

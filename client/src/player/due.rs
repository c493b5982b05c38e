//! Working out what to send in one step, within the time that there is.

use std::time::Duration;

use rps_contract::{Action, GameId, Move, MoveCode, Terms};

use super::{Notice, Player, Seek, Tell, Turn};
use crate::reports::GameSummary;
use crate::{Error, Next, View, moves};

/// Kept back from any deadline, for a transaction to reach the ledger.
const TIME_TO_SEND: Duration = Duration::from_secs(3);
/// After so much thinking, what is ready is sent before any more is thought about.
const TIME_TO_THINK_IN_A_STEP: Duration = Duration::from_secs(1);

/// An action for one of the player's games.
pub(super) struct Due {
    pub(super) game: GameId,
    pub(super) action: Action,
    pub(super) time_left: Duration,
}

fn shortest_timeout(terms: &Terms) -> Duration {
    Duration::from_millis(terms.commit_timeout_ms.min(terms.reveal_timeout_ms))
}

impl Player<'_> {
    /// The reveals, commits and claims that can be sent now. `seen_at` is when `view` was read.
    pub(super) fn due(
        &mut self,
        view: &View,
        seen_at: Duration,
        tell: Tell<'_>,
    ) -> Result<Vec<Due>, Error> {
        let (mut due, mut to_commit) = (Vec::new(), Vec::new());
        for game in &view.games {
            let (id, time_left) = (game.game, game.time_left());
            match Next::of(game, self.key.address()) {
                Next::Commit => to_commit.push(game),
                Next::Reveal if !view.unconfirmed.contains(&id) => {
                    // Only whoever made a portable commitment can open it.
                    let reveal = moves::reveal(&self.key, view.chain_id, game, None).ok();
                    due.extend(reveal.map(|action| Due { game: id, action, time_left }));
                }
                // A claim can wait for ever.
                Next::Claim => due.push(Due {
                    game: id,
                    action: Action::ClaimTimeout { game: id },
                    time_left: Duration::MAX,
                }),
                _ => {}
            }
        }
        // In any game, the opponent could start a new phase at this instant.
        let soonest = view.games.iter().map(|game| shortest_timeout(&game.terms));
        let mut soonest =
            soonest.chain(due.iter().map(|due| due.time_left)).min().unwrap_or_default();
        to_commit.sort_by_key(|game| game.deadline_ms);
        for game in to_commit {
            let spent = self.timer.since(seen_at);
            let [own, others] =
                [game.time_left(), soonest].map(|left| left.saturating_sub(TIME_TO_SEND + spent));
            let must_send =
                spent > TIME_TO_THINK_IN_A_STEP || others <= self.thinking.unwrap_or_default();
            if must_send && !due.is_empty() && own > TIME_TO_SEND {
                break;
            }
            if let Some(gesture) = self.move_in(game, own.min(others), tell) {
                let action = moves::commit(&self.key, view.chain_id, game, gesture)?;
                due.push(Due { game: game.game, action, time_left: game.time_left() });
                soonest = soonest.min(game.time_left());
            }
        }
        Ok(due)
    }

    /// The move that was chosen for this round, or a new choice.
    fn move_in(
        &mut self,
        game: &GameSummary,
        time_to_think: Duration,
        tell: Tell<'_>,
    ) -> Option<Move> {
        let followed = self.followed.entry(game.game).or_default();
        if let Some((_, gesture)) = followed.chosen.filter(|&(round, _)| round == game.round) {
            return Some(gesture);
        }
        let (start, is_hurried) =
            (self.timer.now(), time_to_think <= self.thinking.unwrap_or_default());
        // A move without the last round in mind is better than none.
        if followed.history.len() + 1 < game.round.into() && !is_hurried {
            let _ = self.catch_up(game.game, tell);
        }
        let followed = self.followed.entry(game.game).or_default();
        let opponent = game.player(game.seat_of(self.key.address())?.other())?;
        let time_to_think = time_to_think.saturating_sub(self.timer.since(start));
        let turn = Turn { game, opponent, history: &followed.history, time_to_think };
        let choice = if is_hurried {
            self.chooser.choose_at_once(&turn)
        } else {
            self.chooser.choose(&turn)
        };
        // The estimate rises at once and falls slowly, also while the chooser is being spared.
        let slowly_less = self.thinking.unwrap_or_default() * 7 / 8;
        self.thinking = Some(self.timer.since(start).max(slowly_less));
        let mut gesture = choice?;
        if MoveCode::from(gesture).among(game.terms.gestures).is_none() {
            tell(Notice::BadMove(game, gesture));
            gesture = turn.any_move()?;
        }
        followed.chosen = Some((game.round, gesture));
        Some(gesture)
    }

    /// Whether it could think about a move in every game, with `more` games on these terms too.
    /// Until a first choice has been timed, it takes one game to time it in.
    fn has_time_for(&self, view: &View, terms: &Terms, more: usize) -> bool {
        let games = self.games_under_way() + more;
        let soonest = view
            .games
            .iter()
            .map(|game| shortest_timeout(&game.terms))
            .fold(shortest_timeout(terms), Duration::min);
        // Each second of thinking is followed by a send, which on validators takes longer.
        let needed =
            |each: Duration| each.saturating_mul(u32::try_from(2 * games).unwrap_or(u32::MAX));
        let is_choosing = |game| Next::of(game, self.key.address()) == Next::Commit;
        match self.thinking {
            Some(each) => games == 1 || needed(each) <= soonest.saturating_sub(TIME_TO_SEND),
            None => more == 1 && !view.games.iter().any(is_choosing),
        }
    }

    /// The actions that take new seats, as many as there is room, time and money for.
    pub(super) fn seats_to_take(&mut self, seek: &Seek, view: &View) -> Result<Vec<Action>, Error> {
        let under_way = self.games_under_way();
        let left = seek
            .games
            .map_or(u64::MAX, |games| games.saturating_sub(self.record.games() + under_way as u64));
        let wanted =
            seek.at_once.saturating_sub(under_way).min(usize::try_from(left).unwrap_or(usize::MAX));
        match seek.room {
            _ if wanted == 0 => Ok(Vec::new()),
            None => self.joins(seek, view, wanted),
            Some(_)
                if view
                    .games
                    .iter()
                    .any(|game| game.player2.is_none() && game.room == seek.room) =>
            {
                Ok(Vec::new())
            }
            Some(room) => {
                let (entry, terms) = seek.entry(&*self.arena, room)?;
                Ok(Vec::from_iter(self.has_time_for(view, &terms, 1).then_some(entry)))
            }
        }
    }

    fn joins(&mut self, seek: &Seek, view: &View, wanted: usize) -> Result<Vec<Action>, Error> {
        let (me, start) = (self.key.address(), self.timer.now());
        self.lobby.read(&*self.arena, seek, me)?;
        let (mut joins, mut balance) = (Vec::new(), view.account.balance);
        let mut candidates = Vec::from_iter(
            self.lobby.candidates.clone().into_iter().filter(|_| !self.lobby.is_being_read()),
        );
        candidates.sort_by_key(|&(id, terms)| (terms.stake() > Some(balance), id));
        for (game, terms) in candidates {
            let rest = terms.stake().and_then(|stake| balance.checked_sub(stake));
            // With no other hope, an offer that it cannot pay for has the ledger say what is lacking.
            let can_pay = rest.is_some() || (joins.is_empty() && self.games_under_way() == 0);
            if joins.len() == wanted || self.timer.since(start) > TIME_TO_THINK_IN_A_STEP {
                break;
            }
            if can_pay
                && self.has_time_for(view, &terms, joins.len() + 1)
                && self.lobby.still_stands(&*self.arena, game, me)?
            {
                joins.push(Action::JoinGame { game, terms });
                balance = rest.unwrap_or_default();
            }
        }
        Ok(joins)
    }
}

//! Keeping up with each game: reading each of its events once, and counting its result.

use std::collections::BTreeSet;
use std::time::Duration;

use rps_contract::{Event, GameId, Move, RefusalCode};
use rps_simulator::winnings;

use super::Player;
use super::chooser::Round;
use super::notice::{Notice, Notify};
use crate::reports::{Gain, GameReport, GameSummary, Progress};
use crate::{Code, Error, View};

/// The most time that one step spends on reading ended games, so that many at once delay no move.
const MAX_COUNTING_TIME: Duration = Duration::from_millis(250);
/// How long a player of one game waits for a node that is behind to learn of that game.
const MISSING_GAME_TIMEOUT: Duration = Duration::from_secs(15);

/// What is known of one game. None of it is needed to play on, so a restart loses nothing.
#[derive(Default)]
pub(super) struct TrackedGame {
    /// The first block whose events have not been read.
    unread_from: u64,
    pub(super) history: Vec<Round>,
    /// The round and move last chosen, so that the chooser is not asked again after an outage.
    pub(super) chosen: Option<(u16, Move)>,
    /// How far the game had come when it was last reported.
    reported: Option<Progress>,
    payments: Vec<Event>,
    /// How many of its actions in a row were refused.
    pub(super) refusals: u32,
    /// Whether it was last seen waiting for an opponent.
    pub(super) is_offer: bool,
    /// Whether it has an opponent, and is for more than the player may risk.
    pub(super) is_above_stake: bool,
    missing_since: Option<Duration>,
}

impl Player<'_> {
    /// Reads what has happened in a game since the last time.
    pub(super) fn read_new_events(
        &mut self,
        id: GameId,
        notify: Notify<'_>,
    ) -> Result<GameReport, Error> {
        let me = self.key.address();
        let tracked = self.tracked.entry(id).or_default();
        let report = self.arena.game_since(id, tracked.unread_from)?;
        if let Some(last) = report.story.last() {
            tracked.unread_from = last.height.saturating_add(1);
        }
        for record in &report.story {
            match record.event {
                Event::RoundJudged { moves, .. } => {
                    if let Some(seat) = report.summary.seat_of(me) {
                        let round =
                            Round { mine: seat.pick(moves), theirs: seat.other().pick(moves) };
                        tracked.history.push(round);
                    }
                }
                Event::MoveRevealed { player, gesture, .. } if player != me => {
                    self.chooser.observe(player, gesture);
                }
                Event::Paid { .. } => tracked.payments.push(record.event.clone()),
                _ => {}
            }
        }
        let progress = Some(report.summary.progress());
        if self.only.is_some() && tracked.reported != progress {
            tracked.reported = progress;
            notify(Notice::Story(&report));
        }
        Ok(report)
    }

    /// Tracks each live game. A player of one game also reports that game's new events.
    pub(super) fn track(&mut self, games: &[GameSummary], notify: Notify<'_>) -> Result<(), Error> {
        // An offer that is out of view may have been joined.
        for tracked in self.tracked.values_mut() {
            tracked.is_offer = false;
        }
        for game in games {
            let is_above_stake = game.player2.is_some() && self.is_above_stake(game);
            let tracked = self.tracked.entry(game.game).or_default();
            if is_above_stake && !tracked.is_above_stake {
                notify(Notice::AboveStake(game));
            }
            tracked.is_above_stake = is_above_stake;
            tracked.is_offer = game.player2.is_none();
            tracked.missing_since = None;
            if self.only.is_some() && tracked.reported < Some(game.progress()) {
                self.read_new_events(game.game, notify)?;
            }
        }
        Ok(())
    }

    /// Counts the games that have left the view by ending. Returns whether any had.
    pub(super) fn count_ended_games(
        &mut self,
        view: &View,
        notify: Notify<'_>,
    ) -> Result<bool, Error> {
        let live: BTreeSet<GameId> = view.games.iter().map(|game| game.game).collect();
        let gone: Vec<GameId> =
            self.tracked.keys().copied().filter(|id| !live.contains(id)).collect();
        let start = self.timer.now();
        let mut any_ended = false;
        for id in gone {
            match self.read_new_events(id, notify) {
                Ok(report) if report.summary.seat_of(self.key.address()).is_none() => {
                    self.handle_missing_game(id)?
                }
                Ok(report) if report.summary.outcome.is_some() => {
                    self.count_result(id, &report.summary, notify);
                    any_ended = true;
                }
                // It is still live, and the view came from a node that had not seen it.
                Ok(_) => {}
                Err(error) if error.refusal() == Some(RefusalCode::NoSuchGame) => {
                    self.handle_missing_game(id)?
                }
                // Too few nodes confirm the end yet.
                Err(error) if error.typed_code() == Code::Pending => continue,
                Err(error) => return Err(error),
            }
            if self.timer.since(start) > MAX_COUNTING_TIME {
                break;
            }
        }
        Ok(any_ended)
    }

    fn count_result(&mut self, id: GameId, game: &GameSummary, notify: Notify<'_>) {
        let me = self.key.address();
        let payments = self.tracked.remove(&id).unwrap_or_default().payments;
        let gain = Gain(winnings(&payments, me, &game.terms));
        // A cancelled offer was never played, and its stake came back whole.
        let was_played = game.player2.is_some();
        if was_played && !self.is_above_stake(game) {
            self.record.count(me, game.winner, gain);
        }
        self.chooser.forget(id);
        notify(Notice::Ended(game, gain));
    }

    /// The ledger shows no such game of this key. The node may be behind the one that gave the
    /// receipt, or that receipt was false.
    fn handle_missing_game(&mut self, id: GameId) -> Result<(), Error> {
        if self.only.is_none() {
            // If it appears later, it is tracked again.
            self.tracked.remove(&id);
            return Ok(());
        }
        let now = self.timer.now();
        let since = *self.tracked.entry(id).or_default().missing_since.get_or_insert(now);
        if self.timer.since(since) < MISSING_GAME_TIMEOUT {
            return Ok(());
        }
        let message =
            format!("this key is in no game {id}: the ledger may have been restored from a backup");
        Err(Error::new(RefusalCode::NoSuchGame, message))
    }
}

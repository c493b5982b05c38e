//! Keeping up with each game: its story, read only once, and its end.

use std::time::Duration;

use rps_contract::{Event, GameId, Move, RefusalCode};
use rps_simulator::winnings;

use super::{Notice, Player, Round, Tell};
use crate::reports::{Gain, GameReport, GameSummary, Progress};
use crate::{Error, View};

/// For reading how games ended in one step, so that many which end at once delay no move.
const TIME_FOR_ENDINGS: Duration = Duration::from_millis(250);
/// A player of one game waits so long for a node that is behind to learn of it.
const PATIENCE_WITH_A_MISSING_GAME: Duration = Duration::from_secs(15);

/// What is known of one game. None of it is needed to play on, so a restart loses nothing.
#[derive(Default)]
pub(super) struct Followed {
    /// The first block whose events have not been read.
    unread_from: u64,
    pub(super) history: Vec<Round>,
    /// The round and move last chosen, which an outage must not make anyone choose again.
    pub(super) chosen: Option<(u16, Move)>,
    /// How far the game had come when its story was last told.
    told: Option<Progress>,
    payments: Vec<Event>,
    /// How many of its actions in a row were refused.
    pub(super) refusals: u32,
    /// Whether it was last seen waiting for an opponent.
    pub(super) is_offer: bool,
    missing_since: Option<Duration>,
}

impl Player<'_> {
    /// Reads what has happened in a game since the last time.
    pub(super) fn catch_up(&mut self, id: GameId, tell: Tell<'_>) -> Result<GameReport, Error> {
        let (me, followed) = (self.key.address(), self.followed.entry(id).or_default());
        let report = self.arena.game_since(id, followed.unread_from)?;
        followed.unread_from =
            report.story.last().map_or(followed.unread_from, |last| last.height.saturating_add(1));
        let game = &report.summary;
        for record in &report.story {
            match (&record.event, game.seat_of(me)) {
                (&Event::RoundJudged { moves, .. }, Some(seat)) => {
                    followed
                        .history
                        .push(Round { mine: seat.pick(moves), theirs: seat.other().pick(moves) });
                }
                (&Event::MoveRevealed { player, gesture, .. }, _) if player != me => {
                    self.chooser.observe(player, gesture)
                }
                (paid @ Event::Paid { .. }, _) => followed.payments.push(paid.clone()),
                _ => {}
            }
        }
        if self.only.is_some() && followed.told.replace(game.progress()) != Some(game.progress()) {
            tell(Notice::Story(&report));
        }
        Ok(report)
    }

    /// Follows the games in view. A player of one game hears of each step of it as it comes.
    pub(super) fn follow(&mut self, games: &[GameSummary], tell: Tell<'_>) -> Result<(), Error> {
        // An offer that is out of view may have been joined.
        self.followed.values_mut().for_each(|game| game.is_offer = false);
        for game in games {
            let followed = self.followed.entry(game.game).or_default();
            (followed.is_offer, followed.missing_since) = (game.player2.is_none(), None);
            if self.only.is_some() && followed.told < Some(game.progress()) {
                self.catch_up(game.game, tell)?;
            }
        }
        Ok(())
    }

    /// Counts the games that have left the view by ending. Returns whether any had.
    pub(super) fn count_endings(&mut self, view: &View, tell: Tell<'_>) -> Result<bool, Error> {
        let live = std::collections::BTreeSet::from_iter(view.games.iter().map(|game| game.game));
        let gone: Vec<GameId> =
            self.followed.keys().copied().filter(|id| !live.contains(id)).collect();
        let (start, me, mut any_ended) = (self.timer.now(), self.key.address(), false);
        for id in gone {
            let report = match self.catch_up(id, tell) {
                Err(why) if why.refusal() == Some(RefusalCode::NoSuchGame) => None,
                Err(why) if why.typed_code() == crate::Code::Pending => continue,
                report => Some(report?).filter(|report| report.summary.seat_of(me).is_some()),
            };
            match report {
                // The node may be behind the one that gave the receipt, or that receipt was false.
                None if self.only.is_none() => drop(self.followed.remove(&id)),
                None => self.note_missing(id)?,
                Some(GameReport { summary, .. }) if summary.outcome.is_some() => {
                    let payments = self.followed.remove(&id).unwrap_or_default().payments;
                    let gain = Gain(winnings(&payments, me, &summary.terms));
                    // A cancelled offer was never played, and its stake came back whole.
                    if summary.player2.is_some() {
                        self.record.count(me, summary.winner, gain);
                    }
                    self.chooser.forget(id);
                    any_ended = true;
                    tell(Notice::Ended(&summary, gain));
                }
                _ => {}
            }
            if self.timer.since(start) > TIME_FOR_ENDINGS {
                break;
            }
        }
        Ok(any_ended)
    }

    fn note_missing(&mut self, id: GameId) -> Result<(), Error> {
        let now = self.timer.now();
        let since = *self.followed.entry(id).or_default().missing_since.get_or_insert(now);
        if self.timer.since(since) < PATIENCE_WITH_A_MISSING_GAME {
            return Ok(());
        }
        let why =
            format!("this key is in no game {id}: the ledger may have been restored from a backup");
        Err(Error::new(RefusalCode::NoSuchGame, why))
    }
}

//! The one loop that plays games, for any number of them on one key.
//!
//! Each step reads the ledger and sends what is due then. So nothing depends on a reply having
//! arrived, or on this process having seen the game before.
//!
//! This file has the loop. In a step, `tracking` keeps up with each game's events and its end,
//! `due` works out the commits, reveals and claims, `joining` the new games to take, and `sending`
//! signs and sends them all. `leaving` withdraws offers at the end. `offers` remembers the offers
//! that could be joined. `chooser`, `seek` and `notice` are the types that a caller gives and gets.

mod chooser;
mod due;
mod joining;
mod leaving;
mod notice;
mod offers;
mod seek;
mod sending;
mod tracking;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use rps_contract::{GameId, Hash};
use rps_simulator::Key;

use crate::reports::GameSummary;
use crate::timer::{self, Timer};
use crate::{Arena, Error, OutageTracker, Record, View};
pub use chooser::{Chooser, Round, Strategist, Turn};
pub use notice::Notice;
use notice::Notify;
use offers::OfferCache;
pub use seek::Seek;
use tracking::TrackedGame;

/// Plays every unfinished game of a key, and loses a stake only by losing the game.
pub struct Player<'a> {
    arena: Arc<dyn Arena>,
    key: Key,
    chooser: Box<dyn Chooser + 'a>,
    timer: Arc<dyn Timer>,
    /// Which new games to take, if any.
    seek: Option<Seek>,
    /// The one game to play, if the key's others are to be left alone.
    only: Option<GameId>,
    stops_when_idle: bool,
    /// The practice partner, which takes a step before each of this player's.
    partner: Option<Box<Self>>,
    /// The chain, the height and the live games, as the last read showed them.
    chain_id: Option<Hash>,
    height: u64,
    live_games: Vec<GameSummary>,
    /// The games whose end has not been counted yet.
    tracked: BTreeMap<GameId, TrackedGame>,
    offers: OfferCache,
    /// An estimate of how long the chooser takes, once it has made a choice.
    estimated_choice_time: Option<Duration>,
    /// When an attempt to join a game last failed.
    join_failed_at: Option<Duration>,
    /// A refusal that would meet any new game too. It is returned once no stake is at risk.
    deferred_error: Option<Error>,
    record: Record,
}

impl<'a> Player<'a> {
    /// A player that finishes the games which `key` is in, or comes to be in, and starts none.
    pub fn new(arena: Arc<dyn Arena>, key: Key, chooser: impl Chooser + 'a) -> Self {
        Self {
            arena,
            key,
            chooser: Box::new(chooser),
            timer: timer::real(),
            seek: None,
            only: None,
            stops_when_idle: false,
            partner: None,
            chain_id: None,
            height: 0,
            live_games: Vec::new(),
            tracked: BTreeMap::new(),
            offers: OfferCache::default(),
            estimated_choice_time: None,
            join_failed_at: None,
            deferred_error: None,
            record: Record::default(),
        }
    }

    /// Also takes new games.
    #[must_use]
    pub fn seeking(self, seek: Seek) -> Self {
        Self { seek: Some(seek), ..self }
    }

    /// Plays this game alone, reports its events as they come, and is done when it ends.
    #[must_use]
    pub fn only(self, game: GameId) -> Self {
        Self { only: Some(game), tracked: [(game, TrackedGame::default())].into(), ..self }
    }

    /// Is done whenever its key is in no game. [`Self::play`] can then be called again.
    #[must_use]
    pub fn until_idle(self) -> Self {
        Self { stops_when_idle: true, ..self }
    }

    /// Has a practice partner take a step before each of its own.
    #[must_use]
    pub fn with_partner(self, partner: Self) -> Self {
        Self { partner: Some(Box::new(partner)), ..self }
    }

    #[cfg(test)]
    pub(crate) fn with_timer(self, timer: Arc<dyn Timer>) -> Self {
        Self { timer, ..self }
    }

    /// How its games have gone so far.
    pub fn record(&self) -> Record {
        self.record
    }

    /// [Plays](Self::play), and then [leaves](Self::leave), withdrawing any offer in its room or
    /// of its only game.
    pub fn run(
        &mut self,
        stop: impl Fn() -> bool,
        mut notify: impl FnMut(Notice<'_>),
    ) -> Result<Record, Error> {
        let played = self.play(stop, &mut notify);

        // Offers are withdrawn even after an error.
        let has_one_game = self.only.is_some();
        let room = self.seek.and_then(|seek| seek.room);
        let is_own_offer =
            |offer: &GameSummary| has_one_game || (room.is_some() && offer.room == room);
        let left = self.leave(is_own_offer, notify);

        played?;
        left?;
        Ok(self.record)
    }

    /// Takes steps until it has played all its games, or `stop` returns true. It outlasts any
    /// outage. If it cannot take new games, it finishes those under way before it returns that
    /// error.
    pub fn play(
        &mut self,
        stop: impl Fn() -> bool,
        mut notify: impl FnMut(Notice<'_>),
    ) -> Result<(), Error> {
        let mut outages = OutageTracker::with_timer(Arc::clone(&self.timer));
        while !stop() {
            let result = match self.step(&mut notify) {
                Ok(_) if self.is_done() => break,
                Ok(progressed) if !progressed && !stop() => self.arena.await_block(self.height),
                Ok(_) => Ok(()),
                Err(error) => Err(error),
            };
            outages.tolerate(result, |error| notify(Notice::Outage(error)))?;
        }
        match self.deferred_error.take() {
            Some(error) => Err(error),
            None => Ok(()),
        }
    }

    /// Reads the ledger, and sends all that is due as one batch. It never waits for an opponent.
    /// Returns whether it made progress, in which case there may be more to do at once.
    pub fn step(&mut self, notify: &mut dyn FnMut(Notice<'_>)) -> Result<bool, Error> {
        let partner_progressed = match &mut self.partner {
            Some(partner) => partner.step(&mut |_| ())?,
            None => false,
        };
        let view = self.read_view(notify)?;
        let read_at = self.timer.now();

        // A move must not be missed because another read failed. So the errors of tracking,
        // counting and joining are kept, and returned only after the batch is sent.
        let tracked = self.track(&view.games, notify);
        let due = self.due_actions(&view, read_at, notify)?;
        // An ended game frees room for a new one, but counting it must not delay a move.
        let counted_early = due.is_empty().then(|| self.count_ended_games(&view, notify));
        let joins = self.join_actions(&view, read_at, &due);
        let sent = self.send(&view, read_at, &due, joins.as_deref().unwrap_or_default());
        let counted = counted_early.unwrap_or_else(|| self.count_ended_games(&view, notify));

        let any_landed = sent?;
        let any_ended = counted?;
        tracked?;
        joins?;
        let has_more_offers = self.offers.take_scan_progress();
        Ok(any_landed || any_ended || has_more_offers || partner_progressed)
    }

    /// Reads this player's games, and forgets what a replaced or restored ledger has made untrue.
    fn read_view(&mut self, notify: Notify<'_>) -> Result<View, Error> {
        let mut view = self.arena.view(self.key.address())?;
        if self.chain_id.is_some_and(|old| old != view.chain_id) {
            if let Some(game) = self.only {
                return Err(Error::chain_replaced(game));
            }
            self.tracked.clear();
            self.offers = OfferCache::default();
            notify(Notice::NewChain(view.chain_id));
        }
        // A ledger that is restored from a backup gives out its games' ids again.
        if view.height < self.height {
            self.offers = OfferCache::default();
        }
        if let Some(only) = self.only {
            view.games.retain(|game| game.game == only);
        }
        self.chain_id = Some(view.chain_id);
        self.height = view.height;
        self.live_games.clone_from(&view.games);
        Ok(view)
    }

    /// Whether a game is for more than this player may risk, so that someone else chooses its moves.
    fn is_above_stake(&self, game: &GameSummary) -> bool {
        self.seek.is_some_and(|seek| !seek.allows_stake(&game.terms))
    }

    /// Games with an opponent in which this player chooses the moves. One that has left the view
    /// counts until it is known to have ended.
    fn games_under_way(&self) -> usize {
        self.tracked.values().filter(|game| !game.is_offer && !game.is_above_stake).count()
    }

    fn wants_new_games(&mut self) -> bool {
        let Some(seek) = self.seek else { return false };
        let is_below_limit = seek.games.is_none_or(|limit| self.record.games() < limit);
        is_below_limit && self.deferred_error.is_none() && self.chooser.wants_games()
    }

    fn is_done(&mut self) -> bool {
        if self.only.is_some() {
            return self.tracked.is_empty();
        }
        if self.stops_when_idle {
            return self.live_games.is_empty();
        }
        self.seek.is_some() && self.games_under_way() == 0 && !self.wants_new_games()
    }
}

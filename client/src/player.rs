//! The one driver of play, for any number of games on one key.
//!
//! Each step reads how things stand and sends what is due then, so nothing depends on a reply
//! having arrived, or on this process having seen the game before.

mod chooser;
mod due;
mod leaving;
mod seek;
mod sending;
mod tracking;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use rps_contract::{Action, GameId, Hash, Move, RefusalCode};
use rps_simulator::Key;

use crate::reports::{Gain, GameReport, GameSummary};
use crate::timer::{self, Timer};
use crate::{Arena, Error, OutageTracker, Record, View};
pub use chooser::{Chooser, Round, Strategist, Turn};
use due::Due;
use seek::Lobby;
pub use seek::Seek;
use tracking::Followed;

/// After a seat could not be taken, for so long no other is tried in front of a move.
const PAUSE_IN_SEEKING: Duration = Duration::from_secs(5);
/// Looking for a seat can wait on a slow node, so it holds up no move with less time left.
const TIME_TO_SEEK: Duration = Duration::from_secs(8);

type Tell<'a> = &'a mut dyn FnMut(Notice<'_>);

/// Something that a [`Player`] has to tell.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Notice<'a> {
    /// In a player of [one game](Player::only): where it stands, and its events since the last time.
    Story(&'a GameReport),
    /// A game has ended, with this gain.
    Ended(&'a GameSummary, Gain),
    /// The ledger cannot be reached, and the player goes on trying. It is told once for each outage.
    Outage(&'a Error),
    /// The ledger is now this other chain. The games of the old one are gone.
    NewChain(Hash),
    /// The chooser gave a move that the game lacks, so another was played at random.
    BadMove(&'a GameSummary, Move),
    /// On leaving: this offer was withdrawn.
    Withdrew(GameId),
    /// On leaving: this game goes on, and a missed deadline forfeits it.
    Unfinished(&'a GameSummary),
}

/// Plays every unfinished game of a key, and loses a stake only by losing the game.
pub struct Player<'a> {
    arena: Arc<dyn Arena>,
    key: Key,
    chooser: Box<dyn Chooser + 'a>,
    timer: Arc<dyn Timer>,
    seek: Option<Seek>,
    only: Option<GameId>,
    stops_when_idle: bool,
    partner: Option<Box<Self>>,
    chain_id: Option<Hash>,
    /// The height last seen.
    height: u64,
    last_seen: Vec<GameSummary>,
    followed: BTreeMap<GameId, Followed>,
    lobby: Lobby,
    /// How long a choice takes, once one has been made.
    thinking: Option<Duration>,
    seek_failed_at: Option<Duration>,
    /// A reason to take no more games, which waits until no stake depends on this player.
    obstacle: Option<Error>,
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
            last_seen: Vec::new(),
            followed: BTreeMap::new(),
            lobby: Lobby::default(),
            thinking: None,
            seek_failed_at: None,
            obstacle: None,
            record: Record::default(),
        }
    }

    /// Also takes new games.
    #[must_use]
    pub fn seeking(self, seek: Seek) -> Self {
        Self { seek: Some(seek), ..self }
    }

    /// Plays this game alone, tells its story as it goes, and is done when it ends.
    #[must_use]
    pub fn only(self, game: GameId) -> Self {
        Self { only: Some(game), followed: [(game, Followed::default())].into(), ..self }
    }

    /// Is done whenever its key is in no game, and can be told to play again.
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
        mut tell: impl FnMut(Notice<'_>),
    ) -> Result<Record, Error> {
        let played = self.play(stop, &mut tell);
        let (only, room) = (self.only, self.seek.and_then(|seek| seek.room));
        let left =
            self.leave(|offer| only.is_some() || (room.is_some() && offer.room == room), tell);
        played.and(left).map(|()| self.record)
    }

    /// Takes steps until it has played all that it was to, or `stop` says so. It outlasts any
    /// outage. A reason to take no more games is returned once those under way have ended.
    pub fn play(
        &mut self,
        stop: impl Fn() -> bool,
        mut tell: impl FnMut(Notice<'_>),
    ) -> Result<(), Error> {
        let mut outages = OutageTracker::with_timer(Arc::clone(&self.timer));
        while !stop() {
            let stepped = match self.step(&mut tell) {
                Ok(_) if self.is_done() => break,
                Ok(false) if !stop() => self.arena.await_block(self.height),
                stepped => stepped.map(drop),
            };
            outages.tolerate(stepped, |error| tell(Notice::Outage(error)))?;
        }
        self.obstacle.take().map_or(Ok(()), Err)
    }

    /// Looks at the ledger, and sends together all that is due. It never waits for anyone else,
    /// and returns whether anything came of it, so that there may be more to do at once.
    pub fn step(&mut self, tell: &mut dyn FnMut(Notice<'_>)) -> Result<bool, Error> {
        let partner_acted =
            self.partner.as_mut().map_or(Ok(false), |partner| partner.step(&mut |_| ()))?;
        let (view, seen_at) = (self.look(tell)?, self.timer.now());
        // Moves come first: what only informs must not stop them by failing.
        let followed = self.follow(&view.games, tell);
        let mut due = self.due(&view, seen_at, tell)?;
        // One that is refused uses no nonce, and so holds up all that come after it.
        due.sort_by_key(|due| {
            (self.followed.get(&due.game).map_or(0, |game| game.refusals), due.time_left)
        });
        let ended = if due.is_empty() { self.count_endings(&view, tell) } else { Ok(false) };
        let seats = self.new_seats(&view, seen_at, &due);
        let sent = self.send(&view, seen_at, &due, seats.as_deref().unwrap_or_default());
        let ended = if due.is_empty() { ended } else { self.count_endings(&view, tell) };
        let acted = sent? | ended? | followed.and(seats).map(|_| self.lobby.reads_on())?;
        Ok(acted || partner_acted)
    }

    fn look(&mut self, tell: Tell<'_>) -> Result<View, Error> {
        let mut view = self.arena.view(self.key.address())?;
        if self.chain_id.is_some_and(|old| old != view.chain_id) {
            if let Some(game) = self.only {
                return Err(Error::chain_replaced(game));
            }
            (self.followed, self.lobby) = Default::default();
            tell(Notice::NewChain(view.chain_id));
        }
        // A ledger that is restored from a backup gives out its games' ids again.
        if view.height < self.height {
            self.lobby = Lobby::default();
        }
        (self.chain_id, self.height) = (Some(view.chain_id), view.height);
        view.games.retain(|game| self.only.is_none_or(|only| game.game == only));
        self.last_seen.clone_from(&view.games);
        Ok(view)
    }

    /// Counts a game that has left the view too, until it is known to have ended.
    fn games_under_way(&self) -> usize {
        self.followed.values().filter(|game| !game.is_offer).count()
    }

    fn is_seeking(&mut self) -> bool {
        let wants_more = |seek: Seek| seek.games.is_none_or(|games| self.record.games() < games);
        self.seek.is_some_and(wants_more) && self.obstacle.is_none() && self.chooser.wants_games()
    }

    fn is_done(&mut self) -> bool {
        match self.only {
            Some(_) => self.followed.is_empty(),
            None if self.stops_when_idle => self.last_seen.is_empty(),
            None => self.seek.is_some() && self.games_under_way() == 0 && !self.is_seeking(),
        }
    }

    fn new_seats(
        &mut self,
        view: &View,
        seen_at: Duration,
        due: &[Due],
    ) -> Result<Vec<Action>, Error> {
        let has_failed =
            self.seek_failed_at.is_some_and(|at| self.timer.since(at) < PAUSE_IN_SEEKING);
        let needed = self.timer.since(seen_at) + TIME_TO_SEEK;
        let is_wary = due.iter().any(|due| has_failed || due.time_left < needed);
        let Some(seek) = self.seek.filter(|_| !is_wary && self.is_seeking()) else {
            return Ok(Vec::new());
        };
        self.seats_to_take(&seek, view).or_else(|why| self.note_unseated(why).map(|()| Vec::new()))
    }

    /// Losing a race for a seat is no failure. Any other refusal would only come again.
    fn note_unseated(&mut self, why: Error) -> Result<(), Error> {
        use RefusalCode::{
            BadNonce, DeadlinePassed, Expired, NoSuchGame, SelfPlay, TermsMismatch, WrongChain,
            WrongPhase,
        };
        self.seek_failed_at = Some(self.timer.now());
        match why.refusal() {
            Some(
                BadNonce | DeadlinePassed | Expired | NoSuchGame | SelfPlay | TermsMismatch
                | WrongChain | WrongPhase,
            ) => {}
            _ if why.is_refused() => self.obstacle = Some(why),
            _ => return Err(why),
        }
        Ok(())
    }
}

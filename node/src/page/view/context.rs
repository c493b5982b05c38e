//! What every page has around it, and the helpers that templates call.

use std::cell::OnceCell;
use std::sync::Arc;

use rps_client::{Clock, Error, GameFilter, Ledger, Next, Paging};
use rps_contract::{Action, Address, Amount, Event, GameId, Move, PhaseName, Terms};
use rps_simulator::Strategy;
use serde::de::DeserializeOwned;

use crate::page::shared::pending::Notice;
use crate::page::shared::site::{Audience, Visit};
use crate::page::shared::bidi::isolated;
use crate::page::play::execute::Setback;
use rps_client::describe::{self, Names};
use rps_client::reports::{GameSummary, Status, TxReport};

use crate::random::random_bytes;

/// Of a player's own games, and of the newest offers among which one may be for them.
const GAMES_WATCHED: u32 = 100;

/// The site at the moment that one page is made.
pub(crate) struct Frame<'a> {
    pub(crate) visit: &'a Visit,
    pub(crate) base: String,
    pub(crate) names: Arc<Names>,
    /// Once this is set, nothing more is asked of the ledger for this page.
    outage: OnceCell<Error>,
    /// `None` only on the page that says why the ledger cannot be read.
    pub(crate) status: Option<Status>,
    /// The player, and their balance.
    pub(crate) me: Option<(Address, Amount)>,
    /// The player's unfinished games.
    pub(crate) mine: Vec<GameSummary>,
    /// Offers that only the player can take.
    pub(crate) challenges: Vec<GameSummary>,
    pub(crate) notices: Vec<Notice>,
}

impl<'a> Frame<'a> {
    pub(crate) fn new(visit: &'a Visit) -> Self {
        let (status, me, mine, challenges) = Default::default();
        let (base, names) = (visit.base(), visit.site.names());
        let outage = visit.site.outage().map_or_else(OnceCell::new, OnceCell::from);
        let notices = visit.visitor.seat.as_ref().map(|seat| seat.notices()).unwrap_or_default();
        Self { visit, base, names, outage, status, me, mine, challenges, notices }
    }

    pub(crate) fn fill(&mut self) -> Result<(), Error> {
        let last_seen = || Some(self.visit.site.lookout.as_ref()?.status()?.0);
        self.status = Some(self.read(Ledger::status).or_else(|why| last_seen().ok_or(why))?);
        let Some(seat) = &self.visit.visitor.seat else { return Ok(()) };
        let (me, watched) = (seat.player.address(), Paging::first(GAMES_WATCHED));
        let (balance, mine, challenges) = self.recall(format!("player {me}"), |ledger| {
            let mut offers =
                ledger.games(&GameFilter::in_phase(PhaseName::Waiting), watched)?.games;
            offers.retain(|game| game.invited == Some(me) && game.is_open_to(me));
            Ok((
                ledger.account(me)?.balance,
                ledger.games(&GameFilter::live_games_of(me), watched)?.games,
                offers,
            ))
        })?;
        (self.me, self.mine, self.challenges) = (Some((me, balance)), mine, challenges);
        Ok(())
    }

    pub(crate) fn read<T>(
        &self,
        read: impl FnOnce(&(dyn Ledger + 'static)) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.outage.get().cloned().map_or(Ok(()), Err)?;
        read(&*self.visit.site.ledger).inspect_err(|why| {
            if why.is_unavailable() {
                self.outage.get_or_init(|| why.clone());
            }
        })
    }

    /// Reads something that a player needs, or in an outage gives what was last read under `key`.
    pub(crate) fn recall<T: Clone + Send + Sync + 'static>(
        &self,
        key: String,
        read: impl FnOnce(&(dyn Ledger + 'static)) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let Some(lookout) = &self.visit.site.lookout else { return self.read(read) };
        match self.read(read) {
            Err(why) if why.is_unavailable() => lookout.recall(&key).ok_or(why),
            fresh => fresh.inspect(|value| lookout.remember(key, value.clone())),
        }
    }

    /// Whether a move could not land now.
    pub(crate) fn is_stalled(&self) -> bool {
        self.outage.get().is_some()
            || self.status.as_ref().is_none_or(|status| status.trouble.is_some())
    }

    /// The id or hash at the end of the path.
    pub(crate) fn subject(&self) -> &str {
        self.visit.uri.path().rsplit('/').next().unwrap_or_default()
    }

    /// The query. One that makes no sense counts as none.
    pub(crate) fn query<T: DeserializeOwned + Default>(&self) -> T {
        serde_urlencoded::from_str(self.visit.uri.query().unwrap_or_default()).unwrap_or_default()
    }

    pub(crate) fn is_public(&self) -> bool {
        matches!(self.visit.visitor.audience, Audience::Public)
    }

    pub(crate) fn is_guest(&self) -> bool {
        matches!(self.visit.visitor.audience, Audience::Guest)
    }

    /// Whether this is a guest who has yet to pick a nickname.
    pub(crate) fn is_newcomer(&self) -> bool {
        self.is_guest() && self.visit.visitor.seat.is_none()
    }

    /// Makes a repeat of the form for a nickname known as one.
    pub(crate) fn ticket(&self) -> String {
        random_bytes::<16>().map(const_hex::encode).unwrap_or_default()
    }

    pub(crate) fn switches(&self) -> &[(String, Address)] {
        match &self.visit.visitor.audience {
            Audience::Host { switches, .. } if switches.len() > 1 => switches,
            _ => &[],
        }
    }

    pub(crate) fn guest_link(&self) -> Option<&str> {
        self.visit.site.guest_link.get().map(String::as_str)
    }

    /// A number that changes when an errand of the player's does.
    pub(crate) fn news(&self) -> u64 {
        self.visit.visitor.seat.as_ref().map_or(0, |seat| seat.news())
    }

    /// What was typed in a field of a form that was not done, or else its usual value.
    pub(crate) fn typed<'b>(&'b self, field: &str, usual: &'b str) -> &'b str {
        self.visit.rejected.as_ref().and_then(|form| form.fields.text(field)).unwrap_or(usual)
    }

    pub(crate) fn is_chosen(&self, field: &str, usual: &str, option: impl ToString) -> bool {
        option.to_string() == self.typed(field, usual)
    }

    /// Why the form was not done, if that is about this field; or with `""`, about none.
    pub(crate) fn problem(&self, field: &str) -> Option<&Setback> {
        self.visit.rejected.as_ref()?.setback.as_ref().filter(|setback| setback.field == field)
    }

    /// The move that is on its way to the ledger in the game's present round.
    pub(crate) fn sending(&self, game: &GameSummary) -> Option<Move> {
        self.visit.visitor.seat.as_ref()?.sending(game.game, game.round)
    }

    pub(crate) fn is_my_move(&self, game: &GameSummary) -> bool {
        self.me.is_some_and(|(me, _)| Next::of(game, me) == Next::Commit)
            && self.sending(game).is_none()
    }

    /// The games that wait for the player's move, the most urgent first.
    pub(crate) fn turns(&self) -> Vec<&GameSummary> {
        let mut turns = Vec::from_iter(self.mine.iter().filter(|game| self.is_my_move(game)));
        turns.sort_by_key(|game| game.deadline_ms);
        turns
    }

    /// The game to call the player to. A challenge must not come between them and their buttons.
    pub(crate) fn calling(&self) -> Option<&GameSummary> {
        let is_playing =
            self.mine.iter().any(|game| game.player2.is_some() && self.shows(&game.game));
        let challenges = self.challenges.iter().filter(|_| !is_playing);
        self.turns().into_iter().chain(challenges).find(|game| !self.shows(&game.game))
    }

    /// Whether this is that game's page.
    pub(crate) fn shows(&self, game: &GameId) -> bool {
        self.visit.uri.path() == format!("/games/{game}")
    }

    pub(crate) fn name(&self, address: &Address) -> String {
        let is_faucet = self.status.as_ref().is_some_and(|status| status.faucet == Some(*address));
        if is_faucet { "the faucet".into() } else { self.names.of(address) }
    }

    /// Text that a user wrote.
    pub(crate) fn theirs(&self, text: &str) -> String {
        describe::printable(text)
    }

    pub(crate) fn is_me(&self, address: &Address) -> bool {
        self.me.is_some_and(|(me, _)| me == *address)
    }

    /// One of eight colours, so that an account is easy to follow down a page.
    pub(crate) fn hue(&self, address: &Address) -> u8 {
        address.0[0] % 8
    }

    pub(crate) fn short(&self, value: &impl ToString) -> String {
        describe::shorten(value)
    }

    pub(crate) fn tell(&self, event: &Event) -> String {
        let sentence = self.names.tell(event);
        let Event::RoomCreated { name, .. } = event else { return sentence };
        sentence.replace(
            &format!("\"{}\"", describe::printable(name)),
            &format!("\"{}\"", isolated(name)),
        )
    }

    /// A transaction in one line.
    pub(crate) fn gist(&self, transaction: &TxReport) -> String {
        let ending =
            transaction.events.iter().find(|event| matches!(event, Event::GameEnded { .. }));
        match (&transaction.action, ending.or(transaction.events.first())) {
            (Action::Transfer { to, amount }, _) => {
                format!("{amount} from {} to {}.", self.name(&transaction.sender), self.name(to))
            }
            (_, first) => first.map(|event| self.tell(event)).unwrap_or_default(),
        }
    }

    /// Where a game stands, in a few words.
    pub(crate) fn state(&self, game: &GameSummary) -> String {
        match (game.outcome, game.winner) {
            (Some(rps_contract::Outcome::Forfeit), Some(winner)) => {
                format!("{} won by forfeit", self.name(&winner))
            }
            (Some(_), Some(winner)) => format!("{} won", self.name(&winner)),
            (Some(outcome), None) => outcome.to_string(),
            (None, _) if game.is_overdue() && game.player2.is_none() => "offer ended".into(),
            (None, _) if game.is_overdue() => "time is up".into(),
            (None, _) if self.is_my_move(game) => "your move".into(),
            (None, _) if game.player2.is_some() => format!("round {}", game.round),
            (None, _) => self.names.turn(game),
        }
    }

    pub(crate) fn length(&self, terms: &Terms) -> String {
        describe::length(terms)
    }

    pub(crate) fn duration(&self, ms: &u64) -> String {
        describe::duration(*ms)
    }

    pub(crate) fn at_most(&self, terms: &Terms) -> String {
        terms.stake().map_or("more than anyone holds".into(), |stake| stake.to_string())
    }

    /// The terms as a form carries them, so that what is signed is what was shown.
    pub(crate) fn seen(&self, terms: &Terms) -> String {
        serde_json::to_string(terms).unwrap_or_default()
    }

    pub(crate) fn grant(&self) -> Amount {
        self.status.as_ref().map_or(Status::USUAL_GRANT, Status::grant)
    }

    pub(crate) fn now_ms(&self) -> u64 {
        self.status.as_ref().map_or(0, |status| status.time_ms)
    }

    pub(crate) fn clock_runs(&self) -> bool {
        self.status
            .as_ref()
            .is_some_and(|status| !matches!(status.clock, Clock::Manual | Clock::Stopped))
    }

    pub(crate) fn time_left(&self, deadline_ms: &u64) -> String {
        describe::duration(deadline_ms.saturating_sub(self.now_ms()) / 1_000 * 1_000)
    }

    /// Ledger time is not a date, so it is shown by its largest unit before now.
    pub(crate) fn ago(&self, time_ms: &u64) -> String {
        match self.now_ms().saturating_sub(*time_ms) / 60_000 {
            0 => "just now".into(),
            minutes => format!(
                "{} ago",
                describe::duration(minutes * 60_000).split(' ').next().unwrap_or_default()
            ),
        }
    }

    pub(crate) fn height(&self) -> u64 {
        self.status.as_ref().map_or(0, |status| status.height)
    }

    pub(crate) fn can_top_up(&self) -> bool {
        self.me.is_some_and(|(_, balance)| balance < crate::page::play::execute::POOR)
    }

    pub(crate) fn sign(&self, gesture: &Move) -> &'static str {
        ["✊", "✋", "✌️", "🖖", "🦎"][*gesture as usize]
    }

    pub(crate) fn gestures(&self, terms: &Terms) -> Vec<Move> {
        Move::ALL.into_iter().take(terms.gestures as usize).collect()
    }

    pub(crate) fn strategies(&self) -> Vec<Strategy> {
        Strategy::ALL.iter().copied().filter(|strategy| strategy.plays_fair()).collect()
    }
}

//! What every page has around it, and the helpers that templates call.

use std::sync::Arc;

use askama::Template;
use axum::response::{Html, IntoResponse, Response};
use rps_contract::{Action, Address, Amount, Event, Move, Terms};
use rps_simulator::Strategy;

use super::Player;
use crate::http::status_of;
use crate::reports::{GameSummary, Status, TxReport};
use crate::words::{self, Names};
use crate::{Clock, Error, Ledger, blocking};

/// One way in: a node's explorer, a log, or one player's view.
pub(super) struct Site {
    pub(super) ledger: Arc<dyn Ledger>,
    pub(super) names: Names,
    /// What every link starts with.
    pub(super) base: String,
    pub(super) player: Option<Arc<dyn Player>>,
    /// The base of each player that this process can play for.
    pub(super) seats: Vec<(String, Address)>,
}

/// A site at the moment that one page is made.
pub(super) struct Frame<'a> {
    pub(super) site: &'a Site,
    pub(super) base: &'a str,
    /// `None` only on the page that says why the ledger cannot be read.
    pub(super) status: Option<Status>,
    /// The player, and their balance.
    pub(super) me: Option<(Address, Amount)>,
}

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage<'a> {
    f: &'a Frame<'a>,
    error: &'a Error,
}

pub(super) fn html(page: &impl Template) -> Result<Response, Error> {
    Ok(Html(page.render().map_err(Error::storage)?).into_response())
}

impl Site {
    /// Makes a page, or the page that says why not.
    pub(super) async fn respond(
        self: Arc<Self>,
        make: impl FnOnce(&Frame<'_>) -> Result<Response, Error> + Send + 'static,
    ) -> Response {
        let page = blocking(move || {
            let mut frame = Frame { site: &self, base: &self.base, status: None, me: None };
            frame.fill().and_then(|()| make(&frame)).or_else(|error| {
                Ok((status_of(&error), html(&ErrorPage { f: &frame, error: &error })?)
                    .into_response())
            })
        });
        page.await.unwrap_or_else(|error| (status_of(&error), error.to_string()).into_response())
    }
}

impl Frame<'_> {
    fn fill(&mut self) -> Result<(), Error> {
        self.status = Some(self.ledger().status()?);
        let account =
            self.site.player.as_ref().map(|player| self.ledger().account(player.address()));
        self.me = account.transpose()?.map(|account| (account.address, account.balance));
        Ok(())
    }

    pub(super) fn ledger(&self) -> &dyn Ledger {
        &*self.site.ledger
    }

    pub(super) fn name(&self, address: &Address) -> String {
        let is_faucet = self.status.as_ref().is_some_and(|status| status.faucet == Some(*address));
        if is_faucet { "the faucet".into() } else { self.site.names.of(address) }
    }

    pub(super) fn is_me(&self, address: &Address) -> bool {
        self.me.is_some_and(|(me, _)| me == *address)
    }

    /// One of eight colours, so that an account is easy to follow down a page.
    pub(super) fn hue(&self, address: &Address) -> u8 {
        address.0[0] % 8
    }

    pub(super) fn short(&self, value: &impl ToString) -> String {
        words::shorten(value)
    }

    pub(super) fn tell(&self, event: &Event) -> String {
        self.site.names.tell(event)
    }

    /// A transaction in one line.
    pub(super) fn gist(&self, transaction: &TxReport) -> String {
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
    pub(super) fn state(&self, game: &GameSummary) -> String {
        match (game.outcome, game.winner) {
            (Some(rps_contract::Outcome::Forfeit), Some(winner)) => {
                format!("{} by forfeit", self.name(&winner))
            }
            (Some(_), Some(winner)) => format!("{} won", self.name(&winner)),
            (Some(outcome), None) => outcome.to_string(),
            (None, _) if game.is_overdue() => "time is up".into(),
            (None, _) if game.awaited().iter().any(|player| self.is_me(player)) => {
                "your move".into()
            }
            (None, _) if game.player2.is_some() => format!("round {}", game.round),
            (None, _) => self.site.names.turn(game),
        }
    }

    pub(super) fn length(&self, terms: &Terms) -> String {
        words::length(terms)
    }

    pub(super) fn duration(&self, ms: &u64) -> String {
        words::duration(*ms)
    }

    pub(super) fn at_most(&self, terms: &Terms) -> String {
        terms.stake().map_or("more than anyone holds".into(), |stake| stake.to_string())
    }

    /// The terms as a form carries them, so that what is signed is what was shown.
    pub(super) fn seen(&self, terms: &Terms) -> String {
        serde_json::to_string(terms).unwrap_or_default()
    }

    pub(super) fn now_ms(&self) -> u64 {
        self.status.as_ref().map_or(0, |status| status.time_ms)
    }

    pub(super) fn clock_runs(&self) -> bool {
        self.status
            .as_ref()
            .is_some_and(|status| !matches!(status.clock, Clock::Manual | Clock::Stopped))
    }

    pub(super) fn time_left(&self, deadline_ms: &u64) -> String {
        words::duration(deadline_ms.saturating_sub(self.now_ms()) / 1_000 * 1_000)
    }

    /// Ledger time is not a date, so it is shown by its largest unit before now.
    pub(super) fn ago(&self, time_ms: &u64) -> String {
        let span = words::duration(self.now_ms().saturating_sub(*time_ms) / 1_000 * 1_000);
        format!("{} ago", span.split(' ').next().unwrap_or_default())
    }

    pub(super) fn sign(&self, gesture: &Move) -> &'static str {
        ["✊", "✋", "✌️", "🖖", "🦎"][*gesture as usize]
    }

    pub(super) fn gestures(&self, terms: &Terms) -> Vec<Move> {
        Move::ALL.into_iter().take(terms.gestures as usize).collect()
    }

    pub(super) fn strategies(&self) -> Vec<Strategy> {
        Strategy::ALL.iter().copied().filter(|strategy| strategy.plays_fair()).collect()
    }
}

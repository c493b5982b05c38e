//! The page of one game, as it is or as it was after any of its transactions.

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use rps_contract::{Event, GameId, Move, PhaseName, Reason};
use rps_simulator::values;

use super::board::{self, Board};
use super::site::{Frame, html};
use super::views::{At, Place, WINDOW, parsed};
use crate::reports::{EventRecord, GameSummary};

#[derive(Template)]
#[template(path = "game.html")]
struct Game<'a> {
    f: &'a Frame<'a>,
    game: &'a GameSummary,
    board: Board,
    steps: Vec<&'a [EventRecord]>,
    /// How many of the steps are shown.
    step: usize,
    /// The player's own sealed move.
    hidden: Option<Move>,
}

pub(super) async fn game(
    State(site): At,
    Path(id): Path<String>,
    Query(place): Query<Place>,
) -> Response {
    site.respond(move |f| {
        let report = f.ledger().game(GameId(parsed(values::number(&id))?))?;
        let steps = board::steps(&report);
        let step = place.step.unwrap_or(usize::MAX).max(1).min(steps.len());
        let hidden = f.site.player.as_ref().and_then(|player| player.hidden_move(&report.summary));
        html(&Game {
            f,
            game: &report.summary,
            board: Board::after(&steps[..step]),
            steps,
            step,
            hidden,
        })
    })
    .await
}

impl Game<'_> {
    fn is_latest(&self) -> bool {
        self.step == self.steps.len()
    }

    /// The numbered steps around the one shown.
    fn timeline(&self) -> impl Iterator<Item = (usize, &&[EventRecord])> {
        let first =
            self.step.saturating_sub(WINDOW / 2).min(self.steps.len().saturating_sub(WINDOW));
        (1..).zip(&self.steps).skip(first).take(WINDOW)
    }

    fn rounds(&self) -> &[board::Round] {
        &self.board.rounds[self.board.rounds.len().saturating_sub(WINDOW)..]
    }

    fn since_start(&self, record: &EventRecord) -> String {
        let start_ms =
            self.steps.first().and_then(|step| step.first()).map_or(0, |first| first.time_ms);
        crate::words::duration(record.time_ms.saturating_sub(start_ms) / 1_000 * 1_000)
    }

    /// The one sentence at the top of the page.
    fn headline(&self) -> String {
        let names = &self.f.site.names;
        let happened = self.steps.get(self.step.wrapping_sub(1)).and_then(|step| step.first());
        match (self.board.ending, happened) {
            (Some((outcome, _)), _) => names.ending(outcome, self.board.winner),
            (None, Some(record)) if !self.is_latest() => names.tell(&record.event),
            _ if self.game.is_overdue() => "time is up, and anyone may claim".into(),
            _ => names.turn(self.game),
        }
    }

    /// The latest result. The next round begins at once, and would otherwise hide it.
    fn recap(&self) -> Option<String> {
        let is_result = |event: &&Event| {
            matches!(
                event,
                Event::RoundJudged { .. } | Event::Paid { reason: Reason::Winnings, .. }
            )
        };
        let events = self.steps[..self.step].iter().copied().flatten().map(|record| &record.event);
        events.rev().find(is_result).map(|event| self.f.tell(event))
    }

    fn my_move(&self) -> bool {
        self.game.phase == PhaseName::Commit
            && self.game.awaited().iter().any(|player| self.f.is_me(player))
    }

    fn can_join(&self) -> bool {
        self.f.me.is_some_and(|(me, _)| self.game.is_open_to(me))
    }

    fn i_play(&self) -> bool {
        self.f.me.is_some_and(|(me, _)| self.game.seat_of(me).is_some())
    }
}

//! The page of one game, as it is or as it was after any of its transactions.

use askama::Template;
use axum::response::Response;
use rps_client::{Error, JOIN_TIMEOUT_MS, describe};
use rps_contract::{Address, Event, GameId, Move, Outcome, PhaseName, Reason, Terms};
use rps_simulator::{Strategy, values};

use crate::page::view::board::{self, Board, Round};
use crate::page::view::context::Frame;
use crate::page::shared::site::html;
use crate::page::routes::{Place, WINDOW, parsed};
use rps_client::reports::{EventRecord, GameSummary};

#[derive(Template)]
#[template(path = "game.html")]
struct Game<'a> {
    f: &'a Frame<'a>,
    game: &'a GameSummary,
    story: &'a [EventRecord],
    board: Board,
    steps: Vec<&'a [EventRecord]>,
    /// How many of the steps are shown.
    step: usize,
    /// The player's own sealed move.
    hidden: Option<Move>,
    /// The computer's, if it is the player's opponent.
    strategy: Option<Strategy>,
}

pub(crate) fn game(f: &Frame<'_>) -> Result<Response, Error> {
    let id = GameId(parsed(values::number(f.subject()))?);
    // A story can be megabytes, so only one that a stake depends on is kept for an outage.
    let report = match f.mine.iter().chain(&f.challenges).any(|game| game.game == id) {
        true => f.recall(format!("game {id}"), |ledger| ledger.game(id))?,
        false => f.read(|ledger| ledger.game(id))?,
    };
    let (game, steps) = (&report.summary, board::steps(&report));
    let step = f.query::<Place>().step.unwrap_or(usize::MAX).max(1).min(steps.len());
    let player = f.visit.visitor.seat.as_ref().map(|seat| &seat.player);
    let hidden = player.filter(|_| !f.is_stalled()).and_then(|player| player.hidden_move(game));
    let strategy = player.and_then(|player| player.strategy_in(id));
    let board = Board::after(&steps[..step]);
    html(&Game { f, game, story: &report.story, board, steps, step, hidden, strategy })
}

impl Game<'_> {
    fn is_latest(&self) -> bool {
        self.step == self.steps.len()
    }

    /// The query for a step. The latest has none, so that the page goes on following the game.
    fn link(&self, step: usize) -> String {
        if step < self.steps.len() { format!("?step={step}") } else { "?".into() }
    }

    /// The numbered steps around the one shown.
    fn timeline(&self) -> impl Iterator<Item = (usize, &&[EventRecord])> {
        let first =
            self.step.saturating_sub(WINDOW / 2).min(self.steps.len().saturating_sub(WINDOW));
        (1..).zip(&self.steps).skip(first).take(WINDOW)
    }

    fn rounds(&self) -> &[Round] {
        &self.board.rounds[self.board.rounds.len().saturating_sub(WINDOW)..]
    }

    /// The round on the table. The next begins at once, so a result stays until there is a move in
    /// that: for a player who is following, a move of their own.
    fn round_shown(&self) -> Round {
        let [.., last, next] = &self.board.rounds[..] else {
            return self.board.rounds.last().copied().unwrap_or_default();
        };
        let is_untouched =
            next.hands.iter().all(|hand| hand.digest.is_none()) && self.board.ending.is_none();
        if is_untouched || (self.is_latest() && self.f.is_my_move(self.game)) {
            *last
        } else {
            *next
        }
    }

    fn since_start(&self, record: &EventRecord) -> String {
        let start_ms = self.story.first().map_or(0, |first| first.time_ms);
        describe::duration(record.time_ms.saturating_sub(start_ms) / 1_000 * 1_000)
    }

    /// One transaction in words.
    fn told(&self, records: &[EventRecord]) -> String {
        let cause = records.first().and_then(|first| self.f.names.why_it_ended(self.story, first));
        Vec::from_iter(
            cause.into_iter().chain(records.iter().map(|record| self.f.tell(&record.event))),
        )
        .join(" ")
    }

    /// The player's opponent, or whoever was asked to be.
    fn rival(&self) -> Option<Address> {
        let seat = self.game.seat_of(self.f.me?.0)?;
        self.game.player(seat.other()).or(self.game.invited)
    }

    /// The one sentence at the top of the page.
    fn headline(&self) -> String {
        let (names, game) = (&self.f.names, self.game);
        let happened = self.steps.get(self.step.wrapping_sub(1)).and_then(|step| step.first());
        let rival = self.rival().map(|rival| self.f.name(&rival));
        match (self.board.ending, happened, rival) {
            (Some((outcome, _)), ..) => self.ending(outcome),
            (None, Some(record), _) if !self.is_latest() => self.f.tell(&record.event),
            _ if game.is_overdue() && game.player2.is_none() => "This offer has ended".into(),
            _ if game.is_overdue() => "Time is up".into(),
            _ if self.f.is_my_move(game) => "Your move".into(),
            _ if self.f.sending(game).is_some() => "Sending your move".into(),
            _ if game.phase == PhaseName::Reveal => "Revealing both moves".into(),
            (.., Some(rival)) => format!("Waiting for {rival}"),
            _ if self.i_play() => "Waiting for an opponent".into(),
            _ if game.invited.is_some_and(|guest| self.f.is_me(&guest)) => {
                format!("{} challenges you", self.f.name(&game.player1))
            }
            _ if game.player2.is_none() && game.invited.is_none() => {
                format!("{} offers a game", self.f.name(&game.player1))
            }
            _ => names.turn(game),
        }
    }

    fn ending(&self, outcome: Outcome) -> String {
        let Some((winner, loser)) = self.board.winner.and_then(|winner| {
            Some((winner, self.game.player(self.game.seat_of(winner)?.other())?))
        }) else {
            return match outcome {
                Outcome::Cancelled => "Nobody took this offer".into(),
                Outcome::Draw => "It is a draw".into(),
                _ => "Both ran out of time, so the stakes went back".into(),
            };
        };
        let name = |who: Address, you: &str| {
            if self.f.is_me(&who) { you.into() } else { self.f.name(&who) }
        };
        match outcome {
            Outcome::Forfeit => format!(
                "{} ran out of time, so {} won by forfeit",
                name(loser, "You"),
                name(winner, "you")
            ),
            _ => format!("{} won", name(winner, "You")),
        }
    }

    /// The latest result, and why the game ended if no move ended it.
    fn recap(&self) -> Vec<String> {
        let mut records = self.steps[..self.step].iter().copied().flatten().rev();
        let last = self.steps.get(self.step.wrapping_sub(1)).copied().unwrap_or_default();
        let cause = last.first().and_then(|first| self.f.names.why_it_ended(self.story, first));
        let round = || {
            records
                .find(|record| matches!(record.event, Event::RoundJudged { .. }))
                .map(|record| self.f.tell(&record.event))
        };
        let pot = last
            .iter()
            .find(|record| matches!(record.event, Event::Paid { reason: Reason::Winnings, .. }));
        cause
            .or_else(round)
            .into_iter()
            .chain(pot.map(|record| self.f.tell(&record.event)))
            .collect()
    }

    fn has_a_long_score(&self) -> bool {
        self.board.score.0.iter().any(|&wins| wins > 9)
    }

    fn can_join(&self) -> bool {
        self.f.me.is_some_and(|(me, _)| self.game.is_open_to(me))
    }

    fn i_play(&self) -> bool {
        self.f.me.is_some_and(|(me, _)| self.game.seat_of(me).is_some())
    }

    /// Whether the opponent's move in the present round is in.
    fn rival_has_moved(&self) -> bool {
        self.rival()
            .and_then(|rival| self.game.seat_of(rival))
            .is_some_and(|seat| seat.pick(self.game.committed))
    }

    /// A game that `rps play` began has no strategy on record.
    fn is_against_the_computer(&self) -> bool {
        self.strategy.is_some()
            || self.rival().is_some_and(|rival| self.f.names.name(&rival) == Some("computer"))
    }

    fn next_strategy(&self) -> Strategy {
        self.strategy.unwrap_or(Strategy::Random)
    }

    /// The same game again, outside any room.
    fn rematch_terms(&self) -> String {
        self.f.seen(&Terms {
            fee_bps: 0,
            join_timeout_ms: Some(JOIN_TIMEOUT_MS),
            ..self.game.terms
        })
    }
}

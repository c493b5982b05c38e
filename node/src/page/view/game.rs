//! The screen of one game, as it is now or as it was after any of its transactions.
//!
//! A "step" is the events of one transaction. Steps are numbered from 1.

use askama::Template;
use axum::response::Response;
use rps_client::reports::{EventRecord, GameReport, GameSummary};
use rps_client::{Error, JOIN_TIMEOUT_MS};
use rps_contract::{Address, Event, GameId, Move, Outcome, PhaseName, Reason, Terms};
use rps_simulator::{Strategy, values};

use super::board::{BoardEnd, BoardRound, GameBoard};
use super::context::RenderContext;
use super::params::{MAX_ROWS, PositionQuery};
use super::render::html;

#[derive(Template)]
#[template(path = "game.html")]
struct GameScreen<'a> {
    ctx: &'a RenderContext<'a>,
    /// The game as it is now, whichever step is shown.
    game: &'a GameSummary,
    events: &'a [EventRecord],
    steps: Vec<&'a [EventRecord]>,
    /// The number of the step that is shown. It is 0 only if there are no steps.
    step: usize,
    /// The game as it was after that step.
    board: GameBoard,
    /// The move that the player has committed to in the current round.
    committed_move: Option<Move>,
    /// The computer's strategy, if the computer is the player's opponent.
    strategy: Option<Strategy>,
}

pub(crate) fn game(ctx: &RenderContext<'_>) -> Result<Response, Error> {
    let id = GameId(ctx.path_param(values::number)?);
    let report = read_game(ctx, id)?;
    let game = &report.summary;
    let steps: Vec<_> = report.story.chunk_by(|a, b| a.tx == b.tx).collect();
    let step = match ctx.query::<PositionQuery>().step {
        Some(requested) => requested.max(1).min(steps.len()),
        None => steps.len(),
    };
    let player = ctx.request.visitor.session.as_ref().map(|session| &session.player);
    let committed_move = match player {
        // Finding the move reads the ledger, which a screen must not wait for in an outage.
        Some(player) if !ctx.is_stalled() => player.committed_move(game),
        _ => None,
    };
    let strategy = player.and_then(|player| player.computer_strategy(id));
    let board = GameBoard::after(&steps[..step]);
    let events = &report.story;
    html(&GameScreen { ctx, game, events, steps, step, board, committed_move, strategy })
}

fn read_game(ctx: &RenderContext<'_>, id: GameId) -> Result<GameReport, Error> {
    // A game's events can take megabytes, so only a game that involves the player is cached.
    let involves_player = ctx.my_games.iter().chain(&ctx.challenges).any(|game| game.game == id);
    if involves_player {
        ctx.read_or_cached(format!("game {id}"), |ledger| ledger.game(id))
    } else {
        ctx.read(|ledger| ledger.game(id))
    }
}

/// Which steps and rounds are shown.
impl GameScreen<'_> {
    fn is_latest_step(&self) -> bool {
        self.step == self.steps.len()
    }

    fn shown_step_events(&self) -> &[EventRecord] {
        self.steps[..self.step].last().copied().unwrap_or(&[])
    }

    /// The link to a step. That to the latest names no step, so that it keeps following the game.
    fn step_link(&self, step: usize) -> String {
        if step < self.steps.len() { format!("?step={step}") } else { "?".into() }
    }

    /// The steps around the one that is shown, each with its number.
    fn timeline(&self) -> impl Iterator<Item = (usize, &&[EventRecord])> {
        let centered_start = self.step.saturating_sub(MAX_ROWS / 2);
        let max_start = self.steps.len().saturating_sub(MAX_ROWS);
        (1..).zip(&self.steps).skip(centered_start.min(max_start)).take(MAX_ROWS)
    }

    fn recent_rounds(&self) -> &[BoardRound] {
        let start = self.board.rounds.len().saturating_sub(MAX_ROWS);
        &self.board.rounds[start..]
    }

    /// The round that is shown large at the top.
    ///
    /// A round starts as soon as the previous one is judged, which would hide every result. So the
    /// previous round stays until the new one has a move and, on the latest step, until the player
    /// has made their own.
    fn featured_round(&self) -> BoardRound {
        match self.board.rounds[..] {
            [] => BoardRound::default(),
            [only] => only,
            [.., previous, current] => {
                let has_no_move = current.hands.iter().all(|hand| hand.digest.is_none());
                let has_just_started = has_no_move && self.board.end.is_none();
                let awaits_my_move = self.is_latest_step() && self.ctx.is_my_move(self.game);
                if has_just_started || awaits_my_move { previous } else { current }
            }
        }
    }

    fn has_two_digit_score(&self) -> bool {
        self.board.score.0.iter().any(|&wins| wins > 9)
    }
}

/// The sentences that describe the game.
impl GameScreen<'_> {
    /// The one sentence at the top of the screen.
    fn headline(&self) -> String {
        if let Some(end) = self.board.end {
            return self.result_headline(end);
        }
        match self.shown_step_events().first() {
            Some(record) if !self.is_latest_step() => self.ctx.describe_event(&record.event),
            _ => self.live_headline(),
        }
    }

    fn live_headline(&self) -> String {
        let ctx = self.ctx;
        let game = self.game;
        if game.is_overdue() && game.player2.is_none() {
            "This offer has ended".into()
        } else if game.is_overdue() {
            "Time is up".into()
        } else if ctx.is_my_move(game) {
            "Your move".into()
        } else if ctx.pending_move(game).is_some() {
            "Sending your move".into()
        } else if game.phase == PhaseName::Reveal {
            "Revealing both moves".into()
        } else if let Some(opponent) = self.opponent() {
            format!("Waiting for {}", ctx.name(&opponent))
        } else if self.is_my_game() {
            "Waiting for an opponent".into()
        } else if game.invited.is_some_and(|invited| ctx.is_me(&invited)) {
            format!("{} challenges you", ctx.name(&game.player1))
        } else if game.player2.is_none() && game.invited.is_none() {
            format!("{} offers a game", ctx.name(&game.player1))
        } else {
            ctx.names.turn(game)
        }
    }

    fn result_headline(&self, end: BoardEnd) -> String {
        let loser = end.winner.and_then(|winner| self.other_player(winner));
        let (Some(winner), Some(loser)) = (end.winner, loser) else {
            return match end.outcome {
                Outcome::Cancelled => "Nobody took this offer".into(),
                Outcome::Draw => "It is a draw".into(),
                _ => "Both ran out of time, so the stakes went back".into(),
            };
        };
        if end.outcome == Outcome::Forfeit {
            let loser = self.name_or_pronoun(loser, "You");
            let winner = self.name_or_pronoun(winner, "you");
            return format!("{loser} ran out of time, so {winner} won by forfeit");
        }
        format!("{} won", self.name_or_pronoun(winner, "You"))
    }

    /// `pronoun` if the account is the visitor's own, and otherwise its name.
    fn name_or_pronoun(&self, address: Address, pronoun: &str) -> String {
        if self.ctx.is_me(&address) { pronoun.into() } else { self.ctx.name(&address) }
    }

    /// The sentences under the headline: why the game ended if no move ended it, or else the latest
    /// round's result, and then any payment of the winnings.
    fn recap(&self) -> Vec<String> {
        let records = self.shown_step_events();
        let mut sentences = Vec::new();
        if let Some(sentence) = self.end_reason(records).or_else(|| self.latest_round_result()) {
            sentences.push(sentence);
        }
        let winnings = records
            .iter()
            .find(|record| matches!(record.event, Event::Paid { reason: Reason::Winnings, .. }));
        if let Some(record) = winnings {
            sentences.push(self.ctx.describe_event(&record.event));
        }
        sentences
    }

    /// Why the game ended, if the step with these events ended it other than by a move.
    fn end_reason(&self, records: &[EventRecord]) -> Option<String> {
        self.ctx.names.why_it_ended(self.events, records.first()?)
    }

    fn latest_round_result(&self) -> Option<String> {
        let mut newest_first = self.steps[..self.step].iter().copied().flatten().rev();
        let record =
            newest_first.find(|record| matches!(record.event, Event::RoundJudged { .. }))?;
        Some(self.ctx.describe_event(&record.event))
    }

    fn describe_step(&self, records: &[EventRecord]) -> String {
        let mut sentences = Vec::new();
        if let Some(reason) = self.end_reason(records) {
            sentences.push(reason);
        }
        for record in records {
            sentences.push(self.ctx.describe_event(&record.event));
        }
        sentences.join(" ")
    }

    fn time_since_start(&self, record: &EventRecord) -> String {
        let start_ms = self.events.first().map_or(0, |first| first.time_ms);
        self.ctx.time_between(start_ms, record.time_ms)
    }
}

/// The visitor's part in the game, which decides the form that they get.
impl GameScreen<'_> {
    fn is_my_game(&self) -> bool {
        self.ctx.my_address().is_some_and(|me| self.game.seat_of(me).is_some())
    }

    fn can_join(&self) -> bool {
        self.ctx.my_address().is_some_and(|me| self.game.is_open_to(me))
    }

    /// Whoever has the seat opposite `player`.
    fn other_player(&self, player: Address) -> Option<Address> {
        let seat = self.game.seat_of(player)?;
        self.game.player(seat.other())
    }

    /// The visitor's opponent or, before anyone has joined, whoever was invited to be.
    fn opponent(&self) -> Option<Address> {
        let my_seat = self.game.seat_of(self.ctx.my_address()?)?;
        self.game.player(my_seat.other()).or(self.game.invited)
    }

    /// Whether the opponent has committed in the current round.
    fn opponent_has_moved(&self) -> bool {
        let Some(opponent) = self.opponent() else { return false };
        self.game.seat_of(opponent).is_some_and(|seat| seat.pick(self.game.committed))
    }

    fn is_against_computer(&self) -> bool {
        if self.strategy.is_some() {
            return true;
        }
        // No strategy is recorded for a game that `rps play` started.
        self.opponent().is_some_and(|opponent| self.ctx.names.name(&opponent) == Some("computer"))
    }

    fn rematch_strategy(&self) -> Strategy {
        self.strategy.unwrap_or(Strategy::Random)
    }

    /// The same terms for a game outside any room, so without a fee.
    fn rematch_terms_json(&self) -> String {
        let terms = Terms { fee_bps: 0, join_timeout_ms: Some(JOIN_TIMEOUT_MS), ..self.game.terms };
        self.ctx.terms_json(&terms)
    }
}

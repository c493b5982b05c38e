//! The screen of one game, as it is now or as it was after any of its transactions.
//!
//! A "step" is the events of one transaction. Steps are numbered from 1. `board.rs` works out the
//! game's state after a step, `position.rs` chooses the steps and rounds to show, and
//! `sentences.rs` describes them. This file reads the game, and finds the visitor's part in it.

mod board;
mod position;
mod sentences;

use askama::Template;
use axum::response::Response;
use rps_client::reports::{EventRecord, GameReport, GameSummary, RoomReport};
use rps_client::{COMPUTER_STRATEGY, Error, JOIN_TIMEOUT_MS};
use rps_contract::{Address, GameId, Move, PhaseName, Terms};
use rps_simulator::{Strategy, values};

use super::context::RenderContext;
use super::render::html;
use board::{BoardRound, GameBoard};

#[derive(Template)]
#[template(path = "game.html")]
struct GameScreen<'a> {
    ctx: &'a RenderContext<'a>,
    /// The game as it is now, whichever step is shown.
    game: &'a GameSummary,
    events: &'a [EventRecord],
    steps: Vec<&'a [EventRecord]>,
    /// The rounds as they are now.
    all_rounds: Vec<BoardRound>,
    /// The number of the step that is shown. It is 0 only if there are no steps.
    step: usize,
    /// The game as it was after that step.
    board: GameBoard,
    /// The move that the player has committed to in the current round.
    committed_move: Option<Move>,
    /// Whether the game was offered to the player's own computer.
    is_against_computer: bool,
    /// That computer's strategy, if it is known.
    strategy: Option<Strategy>,
    /// The room that opened this offer, if it has since changed its terms or closed.
    former_room: Option<RoomReport>,
}

pub(crate) fn game(ctx: &RenderContext<'_>) -> Result<Response, Error> {
    let id = GameId(ctx.path_param(values::number)?);
    let report = read_game(ctx, id)?;
    let game = &report.summary;
    let steps: Vec<_> = report.story.chunk_by(|a, b| a.tx == b.tx).collect();
    let all_rounds = GameBoard::after(&steps).rounds;
    let step = position::requested_step(ctx.query(), steps.len(), &all_rounds);
    let player = ctx.request.visitor.session.as_ref().map(|session| &session.player);
    let committed_move = match player {
        // Finding the move reads the ledger, which a screen must not wait for in an outage.
        Some(player) if !ctx.is_stalled() => player.committed_move(game),
        _ => None,
    };
    let against_computer = player.filter(|player| game.invited == Some(player.computer_address()));
    html(&GameScreen {
        ctx,
        game,
        events: &report.story,
        board: GameBoard::after(&steps[..step]),
        steps,
        all_rounds,
        step,
        committed_move,
        is_against_computer: against_computer.is_some(),
        strategy: against_computer.and_then(|player| player.computer_strategy(id)),
        former_room: read_former_room(ctx, game),
    })
}

/// A room that changes or closes forgets its offer, which then waits for nobody in particular.
fn read_former_room(ctx: &RenderContext<'_>, game: &GameSummary) -> Option<RoomReport> {
    let id = game.room.filter(|_| game.joinable)?;
    let room = ctx.read(|ledger| ledger.room(id)).ok()?;
    // The offer is read again, since it is also forgotten at the moment that someone takes it.
    let is_still_open =
        || ctx.read(|ledger| ledger.game_summary(game.game)).is_ok_and(|game| game.joinable);
    (room.waiting_game != Some(game.game) && is_still_open()).then_some(room)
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

    fn is_challenge_to_me(&self) -> bool {
        self.game.invited.is_some_and(|invited| self.ctx.is_me(&invited))
    }

    fn is_declined(&self) -> bool {
        self.game.player2.is_none() && self.ctx.request.site.is_declined(self.game.game)
    }

    /// The time that the terms allow for the current phase.
    fn phase_timeout_ms(&self) -> u64 {
        let terms = &self.game.terms;
        match self.game.phase {
            PhaseName::Waiting => terms.join_timeout_ms.unwrap_or_default(),
            PhaseName::Commit => terms.commit_timeout_ms,
            PhaseName::Reveal | PhaseName::Complete => terms.reveal_timeout_ms,
        }
    }

    fn rematch_strategy(&self) -> Strategy {
        self.strategy.unwrap_or(COMPUTER_STRATEGY)
    }

    /// The same terms for a game outside any room, so without a fee.
    fn rematch_terms_json(&self) -> String {
        let terms = Terms { fee_bps: 0, join_timeout_ms: Some(JOIN_TIMEOUT_MS), ..self.game.terms };
        self.ctx.terms_json(&terms)
    }
}

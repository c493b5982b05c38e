//! Template helpers that say where a game stands for this visitor.

use rps_client::Next;
use rps_client::reports::GameSummary;
use rps_contract::{GameId, Move, Outcome};

use crate::page::view::context::RenderContext;

impl RenderContext<'_> {
    /// The player's move that is still being sent for the game's current round.
    pub(crate) fn pending_move(&self, game: &GameSummary) -> Option<Move> {
        self.request.visitor.session.as_ref()?.pending_move(game.game, game.round)
    }

    pub(crate) fn is_my_move(&self, game: &GameSummary) -> bool {
        let Some(me) = self.my_address() else { return false };
        Next::of(game, me) == Next::Commit && self.pending_move(game).is_none()
    }

    /// The games that wait for the player's move, the most urgent first.
    pub(crate) fn games_awaiting_move(&self) -> Vec<&GameSummary> {
        let mut games: Vec<_> = self.my_games.iter().filter(|game| self.is_my_move(game)).collect();
        games.sort_by_key(|game| game.deadline_ms);
        games
    }

    /// Another game for a banner to link to: one that waits for a move, or else a challenge.
    pub(crate) fn game_needing_attention(&self) -> Option<&GameSummary> {
        let is_elsewhere = |game: &&GameSummary| !self.is_showing_game(&game.game);
        if let Some(game) = self.games_awaiting_move().into_iter().find(is_elsewhere) {
            return Some(game);
        }
        // A challenge's banner must not get between a player and the buttons of their game.
        let is_playing_here = self
            .my_games
            .iter()
            .any(|game| game.player2.is_some() && self.is_showing_game(&game.game));
        if is_playing_here {
            return None;
        }
        self.challenges.iter().find(is_elsewhere)
    }

    /// Without scripts, such a screen reloads itself, since a deadline can begin at any moment.
    /// Others do not, or they would lose what is being typed.
    pub(crate) fn is_showing_own_live_game(&self) -> bool {
        self.my_games.iter().any(|game| self.is_showing_game(&game.game))
    }

    /// Whether this is that game's screen.
    pub(crate) fn is_showing_game(&self, game: &GameId) -> bool {
        self.request.uri.path() == format!("/games/{game}")
    }

    /// Where a game stands, in a few words.
    pub(crate) fn game_label(&self, game: &GameSummary) -> String {
        if let Some(outcome) = game.outcome {
            return match game.winner {
                Some(winner) if outcome == Outcome::Forfeit => {
                    format!("{} won by forfeit", self.name(&winner))
                }
                Some(winner) => format!("{} won", self.name(&winner)),
                None => outcome.to_string(),
            };
        }
        let has_started = game.player2.is_some();
        if game.is_overdue() && !has_started {
            "offer ended".into()
        } else if !has_started && self.request.site.is_declined(game.game) {
            "declined".into()
        } else if game.is_overdue() {
            "time is up".into()
        } else if self.is_my_move(game) {
            "your move".into()
        } else if has_started {
            format!("round {}", game.round)
        } else {
            self.names.turn(game)
        }
    }
}

//! Games, events and accounts in words.

use rps_client::describe::{self, Names};
use rps_client::reports::GameSummary;
use rps_contract::{Address, Event, Seat};

use crate::session::Session;

/// A sentence for each event, except the start of a round or a reveal, which [`standing`] covers.
pub(crate) fn event_sentences<'a>(
    names: &Names,
    events: impl IntoIterator<Item = &'a Event>,
) -> Vec<String> {
    events
        .into_iter()
        .filter(|event| !matches!(event, Event::RoundStarted { .. } | Event::RevealStarted { .. }))
        .map(|event| names.tell(event))
        .collect()
}

/// The sentences of [`event_sentences`], on one line.
pub(crate) fn event_paragraph<'a>(
    names: &Names,
    events: impl IntoIterator<Item = &'a Event>,
) -> String {
    event_sentences(names, events).join(" ")
}

/// A whole address, after its name if it has one.
pub(crate) fn name_and_address(session: &Session, address: Address) -> String {
    match session.names().name(&address) {
        Some(name) => format!("{name}, {address}"),
        None => address.to_string(),
    }
}

/// Who must act next and by when, or how the game ended. A match of several rounds has its score.
pub(crate) fn standing(names: &Names, game: &GameSummary) -> String {
    let id = game.game;
    let standing = names.standing(game);
    let has_score = game.terms.rounds > 1 && game.player2.is_some();
    if !has_score {
        return format!("Game {id}: {standing}.");
    }
    if game.outcome.is_none() {
        return format!("Game {id}, round {} at {}: {standing}.", game.round, game.score);
    }
    let winner_seat = game.winner.and_then(|winner| game.seat_of(winner));
    let score = describe::score_of(winner_seat.unwrap_or(Seat::One), game.score);
    format!("Game {id}: {standing} ({score}).")
}

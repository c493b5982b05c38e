//! Games, events and accounts in words.

use rps_client::describe::{self, Names};
use rps_client::reports::GameSummary;
use rps_contract::{Address, Event, Seat};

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

/// The sentences of [`event_sentences`], with its digest under a commit and its salt under a
/// reveal.
pub(crate) fn event_lines<'a>(
    names: &Names,
    events: impl IntoIterator<Item = &'a Event>,
) -> Vec<String> {
    let mut lines = Vec::new();
    for event in events {
        lines.extend(event_sentences(names, [event]));
        match event {
            Event::MoveCommitted { commitment, .. } => {
                lines.push(format!("  Digest {}", commitment.digest()));
            }
            Event::MoveRevealed { salt, .. } => {
                let salt = if salt.0.is_empty() { "none".into() } else { salt.to_string() };
                lines.push(format!("  Salt {salt}"));
                // The contract has checked this, or there would be no event.
                lines.push("  The move and salt match the digest.".into());
            }
            _ => {}
        }
    }
    lines
}

/// The sentences of [`event_sentences`], on one line.
pub(crate) fn event_paragraph<'a>(
    names: &Names,
    events: impl IntoIterator<Item = &'a Event>,
) -> String {
    event_sentences(names, events).join(" ")
}

/// A whole address, after its name if it has one.
pub(crate) fn name_and_address(names: &Names, address: Address) -> String {
    match names.name(&address) {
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

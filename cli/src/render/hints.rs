//! Hints that give the next command of a game.

use rps_client::reports::GameSummary;
use rps_contract::{Address, Commitment, PhaseName, Seat};

use crate::session::Session;

/// The commands that move a game on, for the keys in this home.
pub(crate) fn next_steps(session: &Session, game: &GameSummary) -> Vec<String> {
    if game.outcome.is_some() || session.options.log.is_some() {
        return Vec::new();
    }
    if game.is_overdue() {
        return vec![claim_step(session, game)];
    }
    let id = game.game;
    let command = match game.phase {
        PhaseName::Commit => format!("commit {id} MOVE"),
        PhaseName::Reveal => format!("reveal {id}"),
        _ => return vec![join_step(session, game)],
    };
    let mut steps = Vec::new();
    for player in game.awaited() {
        let Some(name) = session.key_name(&player) else { continue };
        let opening = if has_portable_commitment(game, player) { " MOVE SALT" } else { "" };
        steps.push(step(session, &format!("{command}{opening} --as {name}")));
    }
    if steps.is_empty() {
        steps.push(format!(
            "To follow it: {}",
            session.suggested_command(&format!("watch --game {id}"))
        ));
    }
    steps
}

/// Whether `player` must give a move and salt to reveal, because the key cannot derive them.
pub(crate) fn has_portable_commitment(game: &GameSummary, player: Address) -> bool {
    let commitment = game.seat_of(player).and_then(|seat| seat.pick(game.commitments));
    matches!(commitment, Some(Commitment::Portable { .. }))
}

fn step(session: &Session, words: &str) -> String {
    format!("Next: {}", session.suggested_command(words))
}

fn claim_step(session: &Session, game: &GameSummary) -> String {
    let mut players = Seat::BOTH.into_iter().filter_map(|seat| game.player(seat));
    let claimant = players.find_map(|player| session.key_name(&player));
    step(session, &format!("claim {} --as {}", game.game, claimant.as_deref().unwrap_or("NAME")))
}

fn join_step(session: &Session, game: &GameSummary) -> String {
    let join = format!("join {}", game.game);
    match likely_opponent(session, game) {
        Some(name) => step(session, &format!("{join} --as {name}")),
        None => format!("Next, for the opponent: {}", session.suggested_opponent_command(&join)),
    }
}

/// The name of the key here that would join: the invited one, or else the only other one.
fn likely_opponent(session: &Session, game: &GameSummary) -> Option<String> {
    if let Some(invited) = game.invited {
        return session.key_name(&invited);
    }
    let creator = session.key_name(&game.player1);
    // If the keys cannot be listed, the hint just names none.
    let mut others = session.keys.names().ok()?;
    others.retain(|name| Some(name) != creator.as_ref());
    if others.len() == 1 { others.pop() } else { None }
}

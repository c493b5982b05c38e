//! Games, events and lists as lines for people.

use comfy_table::{Table, presets};
use rps_client::describe::Names;
use rps_client::reports::GameSummary;
use rps_client::{Notice, describe};
use rps_contract::{Address, Event, PhaseName, Seat};

use crate::session::Session;
use crate::terminal::output;

/// A sentence for each event. That a round began or was sealed is told by where the game stands.
pub(crate) fn events<'a>(
    names: &Names,
    events: impl IntoIterator<Item = &'a Event>,
) -> Vec<String> {
    let is_news =
        |event: &&Event| !matches!(event, Event::RoundStarted { .. } | Event::RevealStarted { .. });
    events.into_iter().filter(is_news).map(|event| names.tell(event)).collect()
}

/// The same sentences, on one line.
pub(crate) fn paragraph<'a>(names: &Names, told: impl IntoIterator<Item = &'a Event>) -> String {
    events(names, told).join(" ")
}

/// A whole address, after its name if it has one.
pub(crate) fn account(session: &Session, address: Address) -> String {
    session.names().name(&address).map_or(address.to_string(), |name| format!("{name}, {address}"))
}

/// Who must act next, and by when.
pub(crate) fn standing(names: &Names, game: &GameSummary) -> String {
    let (id, standing) = (game.game, names.standing(game));
    match (game.terms.rounds > 1 && game.player2.is_some(), game.outcome) {
        (true, None) => format!("Game {id}, round {} at {}: {standing}.", game.round, game.score),
        (true, Some(_)) => {
            let first = game.winner.and_then(|winner| game.seat_of(winner)).unwrap_or(Seat::One);
            format!("Game {id}: {standing} ({}).", describe::score_of(first, game.score))
        }
        (false, _) => format!("Game {id}: {standing}."),
    }
}

/// The commands that move a game on, for the keys in this home.
pub(crate) fn next_steps(session: &Session, game: &GameSummary) -> Vec<String> {
    if game.outcome.is_some() || session.options.log.is_some() {
        return Vec::new();
    }
    let id = game.game;
    let next = |words: String| format!("Next: {}", session.command(&words));
    let mine = |address| session.key_name(&address);
    if game.is_overdue() {
        let claimant = Seat::BOTH.into_iter().find_map(|seat| mine(game.player(seat)?));
        return vec![next(format!("claim {id} --as {}", claimant.unwrap_or("NAME".into())))];
    }
    let verb = match game.phase {
        PhaseName::Commit => format!("commit {id} MOVE"),
        PhaseName::Reveal => format!("reveal {id}"),
        _ => return vec![joining_step(session, game)],
    };
    let steps = game.awaited().into_iter().filter_map(|player| {
        let portable = game.seat_of(player).and_then(|seat| seat.pick(game.commitments));
        let portable = matches!(portable, Some(rps_contract::Commitment::Portable { .. }));
        Some(next(format!(
            "{verb}{} --as {}",
            if portable { " MOVE SALT" } else { "" },
            mine(player)?
        )))
    });
    let steps: Vec<String> = steps.collect();
    if steps.is_empty() {
        vec![format!("To follow it: {}", session.command(&format!("watch --game {id}")))]
    } else {
        steps
    }
}

fn joining_step(session: &Session, game: &GameSummary) -> String {
    let (join, host) = (format!("join {}", game.game), session.key_name(&game.player1));
    let mut others = session.keys.names().unwrap_or_default();
    others.retain(|name| Some(name) != host.as_ref());
    let guest = match game.invited {
        Some(guest) => session.key_name(&guest),
        None => others.pop().filter(|_| others.is_empty()),
    };
    match guest {
        Some(name) => format!("Next: {}", session.command(&format!("{join} --as {name}"))),
        None => format!("Next, for the opponent: {}", session.opponents_command(&join)),
    }
}

/// Aligned columns, or `empty` if there are no rows.
pub(crate) fn table(
    header: &[&str],
    rows: impl IntoIterator<Item = Vec<String>>,
    empty: &str,
) -> Vec<String> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(rows);
    if table.is_empty() {
        return vec![empty.into()];
    }
    if !header.is_empty() {
        table.set_header(header);
    }
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    table.lines().map(|line| line.trim_end().to_owned()).collect()
}

/// Labels with their values beside them.
pub(crate) fn facts<'a>(facts: impl IntoIterator<Item = (&'a str, String)>) -> Vec<String> {
    table(&[], facts.into_iter().map(|(label, value)| vec![label.into(), value]), "")
}

/// A count with its noun: `1 block`, `2 blocks`.
pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// What every kind of player must be warned of.
pub(crate) fn warn_of(notice: Notice<'_>) {
    match notice {
        Notice::Outage(why) => output::warn(&format!("still trying: {why}")),
        Notice::NewChain(chain_id) => output::warn(&format!(
            "the ledger has been replaced by chain {chain_id}: following that, without the old one's games and coins"
        )),
        _ => {}
    }
}

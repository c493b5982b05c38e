//! `show`, `status` and `block`.

use clap::Args;
use rps_client::describe::Names;
use rps_client::reports::EventRecord;
use rps_client::{Clock, describe};
use rps_contract::{GameId, Seat, format_time_between, format_whole_seconds};
use rps_node::IndexScope;
use rps_simulator::values;

use crate::Result;
use crate::args::game_id;
use crate::render::counts::count;
use crate::render::{games, hints, tables};
use crate::session::Session;
use crate::terminal::report::Report;

#[derive(Args)]
pub(crate) struct ShowArgs {
    /// The game's number
    #[arg(value_parser = game_id)]
    game: GameId,
}

impl ShowArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        session.limit_index(IndexScope { game: Some(self.game), ..IndexScope::default() });
        let report = session.ledger()?.game(self.game)?;
        let game = &report.summary;
        let names = session.names();
        let player = |seat| match game.player(seat) {
            Some(address) => games::name_and_address(session.names(), address),
            None => "nobody".into(),
        };
        let facts = [
            ("Player 1", player(Seat::One)),
            ("Player 2", player(Seat::Two)),
            ("Terms", describe::terms(&game.terms)),
            ("Phase", format!("{}, with {} in the pot", game.phase, game.pot)),
        ];
        Ok(Report::new(&report)
            .line(games::standing(names, game))
            .line("")
            .lines(tables::facts(facts))
            .line("")
            .lines(story_table(names, &report.story))
            .hints(hints::next_steps(session, game)))
    }
}

/// A row for each line. Only the first row of each transaction has its block and time.
fn story_table(names: &Names, story: &[EventRecord]) -> Vec<String> {
    let start_ms = story.first().map_or(0, |record| record.time_ms);
    let mut rows = Vec::new();
    for records in story.chunk_by(|a, b| a.tx == b.tx) {
        let first = &records[0];
        let mut lines = Vec::new();
        lines.extend(names.why_it_ended(story, first));
        lines.extend(games::event_lines(names, records.iter().map(|record| &record.event)));
        for (index, line) in lines.into_iter().enumerate() {
            if index == 0 {
                let elapsed = format_time_between(start_ms, first.time_ms);
                rows.push(vec![first.height.to_string(), format!("+{elapsed}"), line]);
            } else {
                rows.push(vec![String::new(), String::new(), line]);
            }
        }
    }
    tables::table(&["Block", "Time", "What happened"], rows, "")
}

/// Runs `status`.
pub(super) fn status(session: &Session) -> Result {
    session.limit_index(IndexScope::default());
    let status = session.ledger()?.status()?;
    let transactions = count(status.transactions, "transaction");
    let games = count(status.games, "game");
    let mut facts = vec![
        ("Chain", status.chain_id.to_string()),
        ("Height", format!("{}, with {transactions} and {games}", status.height)),
        ("Head", status.head.to_string()),
        ("State hash", status.state_hash.to_string()),
        ("Time", format!("{} after genesis", format_whole_seconds(status.time_ms))),
        ("Clock", format!("{}: {}", status.clock, explain_clock(status.clock))),
        ("Supply", format!("{}, of which {} is in escrow", status.supply, status.escrow)),
    ];
    if let Some(trouble) = &status.trouble {
        facts.push(("Trouble", trouble.clone()));
    }
    Ok(Report::new(status).lines(tables::facts(facts)))
}

fn explain_clock(clock: Clock) -> &'static str {
    match clock {
        Clock::System => "it follows the wall clock",
        Clock::Manual => "it moves only by `rps time advance`",
        Clock::Served => "it follows the wall clock, but only while a node or `ui --guests` runs",
        Clock::Consensus => "the validators move it, by at most 3s a block",
        _ => "this is a log",
    }
}

#[derive(Args)]
pub(crate) struct BlockArgs {
    /// The block's height. The genesis is 0
    #[arg(value_parser = |text: &str| values::id(text, "block"))]
    height: u64,
}

impl BlockArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        session.limit_index(IndexScope { block: Some(self.height), ..IndexScope::default() });
        let block = session.ledger()?.block(self.height)?;
        let time = format_whole_seconds(block.time_ms);
        let facts = [
            ("Block", format!("{}, {time} after genesis", block.height)),
            ("Hash", block.hash.to_string()),
            ("Parent", block.parent.map_or("none".into(), |parent| parent.to_string())),
            ("State hash", block.state_hash.to_string()),
        ];
        let mut rows = Vec::new();
        for (number, receipt) in (1..).zip(&block.transactions) {
            let events = games::event_paragraph(session.names(), &receipt.events);
            rows.push(vec![format!("{number}."), receipt.tx.to_string()]);
            rows.push(vec![String::new(), events]);
        }
        let transactions = tables::table(&[], rows, "It holds no transactions.");
        Ok(Report::new(&block).lines(tables::facts(facts)).line("").lines(transactions))
    }
}

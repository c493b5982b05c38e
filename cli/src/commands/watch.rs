//! `watch`: printing events as they happen.

use clap::Args;
use rps_client::reports::{EventList, EventRecord, Status};
use rps_client::{Clock, Error, Ledger, Notice, OutageTracker};
use rps_contract::{Event, GameId};
use rps_node::IndexScope;
use rps_simulator::values;

use crate::Result;
use crate::args::game_id;
use crate::render::notices;
use crate::session::Session;
use crate::terminal::report::Report;

#[derive(Args)]
pub(crate) struct WatchArgs {
    /// Start from this block [default: the next one; in a log, the first]
    #[arg(long, value_name = "H", value_parser = values::number::<u64>)]
    from: Option<u64>,
    /// Only this game, from its start until it ends
    #[arg(long, value_parser = game_id)]
    game: Option<GameId>,
}

impl WatchArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        if self.game.is_some() {
            session.limit_index(IndexScope { game: self.game, ..IndexScope::default() });
        }
        let ledger = session.ledger()?;
        let status = ledger.status()?;
        let filter = EventFilter { min_height: self.from.unwrap_or(0), game: self.game };
        let next_height = if let Some(id) = self.game {
            // The story so far comes from its index, however many blocks lie between its parts.
            let game = ledger.game(id)?;
            print_events(session, &game.story, &filter)?;
            if game.summary.outcome.is_some() {
                return Ok(Report::default());
            }
            let story_height = game.story.last().map_or(0, |record| record.height);
            story_height.max(status.height) + 1
        } else {
            let default_height = if is_log(&status) { 0 } else { status.height + 1 };
            self.from.unwrap_or(default_height)
        };
        follow(session, &status, next_height, filter)?;
        Ok(Report::default())
    }
}

/// Which events are printed.
struct EventFilter {
    min_height: u64,
    game: Option<GameId>,
}

impl EventFilter {
    fn accepts(&self, record: &EventRecord) -> bool {
        record.height >= self.min_height
            && self.game.is_none_or(|game| record.event.game() == Some(game))
    }

    /// Whether `record` ends the one game that is being watched.
    fn is_final(&self, record: &EventRecord) -> bool {
        self.game.is_some()
            && self.accepts(record)
            && matches!(record.event, Event::GameEnded { .. })
    }
}

fn is_log(status: &Status) -> bool {
    status.clock == Clock::Stopped
}

/// Prints events from `next_height` on, until a log or the watched game ends.
fn follow(
    session: &Session,
    initial_status: &Status,
    mut next_height: u64,
    mut filter: EventFilter,
) -> Result<()> {
    let ledger = session.ledger()?.as_ref();
    let last_height = if is_log(initial_status) { initial_status.height } else { u64::MAX };
    let mut chain_id = initial_status.chain_id;
    let mut outages = OutageTracker::default();
    let warn_of_outage = |error: &Error| notices::warn_of_ledger_trouble(Notice::Outage(error));
    while next_height <= last_height {
        let result = await_events(ledger, next_height);
        let Some((page, status)) = outages.tolerate(result, warn_of_outage)? else { continue };
        if status.chain_id != chain_id {
            if let Some(game) = filter.game {
                return Err(Error::chain_replaced(game));
            }
            chain_id = status.chain_id;
            notices::warn_of_ledger_trouble(Notice::NewChain(chain_id));
            next_height = 0;
            filter.min_height = 0;
            continue;
        }
        print_events(session, &page.events, &filter)?;
        if page.events.iter().any(|record| filter.is_final(record)) {
            break;
        }
        next_height = page.next;
    }
    Ok(())
}

/// Waits for the block at `height`, and reads the events from there on.
fn await_events(ledger: &dyn Ledger, height: u64) -> Result<(EventList, Status)> {
    ledger.await_block(height.saturating_sub(1))?;
    let page = ledger.events(height)?;
    // The status is read last, so that it shows if the events came from a replaced chain.
    let status = ledger.status()?;
    Ok((page, status))
}

fn print_events(session: &Session, records: &[EventRecord], filter: &EventFilter) -> Result<()> {
    for record in records.iter().filter(|record| filter.accepts(record)) {
        let game = record.event.game().map(|game| format!(", game {game}")).unwrap_or_default();
        let sentence = session.names().tell(&record.event);
        let line = format!("Block {}{game}: {sentence}", record.height);
        session.output.print_report(&Report::new(record).line(line))?;
    }
    Ok(())
}

//! `watch`.

use clap::Args;
use rps_contract::{Event, GameId};
use rps_node::Clock;
use rps_node::reports::EventRecord;
use rps_simulator::values;

use crate::Result;
use crate::args::game_id;
use crate::automaton::Outage;
use crate::output::Report;
use crate::session::Session;

#[derive(Args)]
pub(crate) struct Watch {
    /// Start from this block [default: the next one; in a log, the first]
    #[arg(long, value_name = "H", value_parser = values::number::<u64>)]
    from: Option<u64>,
    /// Only this game, from its start until it ends
    #[arg(long, value_parser = game_id)]
    game: Option<GameId>,
}

impl Watch {
    pub(super) fn run(self, session: &Session) -> Result {
        let ledger = session.ledger()?;
        let status = ledger.status()?;
        let is_log = status.clock == Clock::Stopped;
        let mut next = self.from.unwrap_or(if is_log { 0 } else { status.height + 1 });
        if let Some(game) = self.game {
            // The story so far comes from its index, however many blocks lie between its parts.
            let report = ledger.game(game)?;
            let story = report.story;
            next = story.last().map_or(0, |last| last.height).max(status.height) + 1;
            self.tell(session, &story)?;
            if report.summary.outcome.is_some() {
                return Ok(Report::default());
            }
        }
        let mut outage = Outage::default();
        while !(is_log && next > status.height) {
            let page =
                ledger.status_after(next.saturating_sub(1)).and_then(|_| ledger.events(next));
            let Some(page) = outage.endure(page)? else { continue };
            if self.tell(session, &page.events)? {
                break;
            }
            next = page.next;
        }
        Ok(Report::default())
    }

    /// Prints the events that were asked for, and says whether the one game being watched ended.
    fn tell(&self, session: &Session, records: &[EventRecord]) -> Result<bool> {
        let wanted = |record: &&EventRecord| {
            record.height >= self.from.unwrap_or(0)
                && self.game.is_none_or(|game| record.event.game() == Some(game))
        };
        let mut ended = false;
        for record in records.iter().filter(wanted) {
            let game = record.event.game().map_or(String::new(), |game| format!(", game {game}"));
            let line =
                format!("Block {}{game}: {}", record.height, session.names().tell(&record.event));
            session.output.show(&Report::new(record).line(line))?;
            ended |= matches!(record.event, Event::GameEnded { .. });
        }
        Ok(ended && self.game.is_some())
    }
}

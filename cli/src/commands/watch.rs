//! `watch`.

use clap::Args;
use rps_client::reports::EventRecord;
use rps_client::{Clock, Error, Notice, OutageTracker};
use rps_contract::{Event, GameId};
use rps_node::IndexScope;
use rps_simulator::values;

use crate::Result;
use crate::args::game_id;
use crate::render::present;
use crate::session::Session;
use crate::terminal::output::Report;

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
    pub(super) fn run(mut self, session: &Session) -> Result {
        self.game.into_iter().for_each(|game| {
            session.index_only(IndexScope { game: Some(game), ..IndexScope::default() })
        });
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
        let mut chain_id = status.chain_id;
        let mut outages = OutageTracker::default();
        while !(is_log && next > status.height) {
            // The status comes last, so that events of a chain which has just been replaced are known.
            let read = ledger
                .await_block(next.saturating_sub(1))
                .and_then(|()| Ok((ledger.events(next)?, ledger.status()?)));
            let warn = |error: &Error| present::warn_of(Notice::Outage(error));
            let Some((page, now)) = outages.tolerate(read, warn)? else { continue };
            if std::mem::replace(&mut chain_id, now.chain_id) != chain_id {
                if let Some(game) = self.game {
                    return Err(Error::chain_replaced(game));
                }
                present::warn_of(Notice::NewChain(chain_id));
                (next, self.from) = (0, None);
            } else if self.tell(session, &page.events)? {
                break;
            } else {
                next = page.next;
            }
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

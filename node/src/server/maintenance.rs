//! What a node does unasked: it tells its log what is wrong, and keeps its files and tables small.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Shared;
use crate::{LocalLedger, blocking};

const PERIOD: Duration = Duration::from_secs(1);
/// A flood must not flood the log too.
const REPORT_EVERY: Duration = Duration::from_secs(10);

pub(super) async fn keep_up(node: &Shared, ledger: LocalLedger) {
    let (ledger, mut reporter) = (Arc::new(ledger), Reporter::default());
    let mut folded_height = None;
    loop {
        tokio::time::sleep(PERIOD).await;
        reporter.report_trouble(node);
        reporter.report_refusals(node);
        node.allowances.tidy();
        let (height, ledger) = (node.pulse.borrow().height, Arc::clone(&ledger));
        let has_news = folded_height.replace(height) != Some(height);
        if let Err(why) = blocking(move || ledger.checkpoint(has_news)).await {
            tracing::warn!(%why, "cannot shrink the write-ahead log");
        }
    }
}

#[derive(Default)]
struct Reporter {
    was_stalled: bool,
    reported_at: Option<Instant>,
    cut_short: u64,
}

impl Reporter {
    fn report_trouble(&mut self, node: &Shared) {
        let trouble = node.writer.trouble();
        match (std::mem::replace(&mut self.was_stalled, trouble.is_some()), trouble) {
            (false, Some(why)) => tracing::warn!("no move can land: {why}"),
            (true, None) => tracing::info!("moves can land"),
            _ => {}
        }
    }

    fn report_refusals(&mut self, node: &Shared) {
        if self.reported_at.is_some_and(|at| at.elapsed() < REPORT_EVERY) {
            return;
        }
        let (turned_away, total) = (node.metrics.take_turned_away(), node.places.cut_short());
        let count = total - std::mem::replace(&mut self.cut_short, total);
        self.reported_at = (count > 0 || !turned_away.is_empty()).then(Instant::now);
        if count > 0 {
            tracing::warn!(count, limit = node.places.count, "closed connections to make room");
        }
        for (code, (count, latest)) in turned_away {
            tracing::warn!(count, code, latest, "refused");
        }
    }
}

//! The node's background task. It logs problems, prunes the rate limiters, and keeps SQLite's
//! write-ahead log small.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::state::ServerState;
use crate::{LocalLedger, run_blocking};

const INTERVAL: Duration = Duration::from_secs(1);
/// Overload is logged at most this often, so that a flood of requests does not flood the log.
const OVERLOAD_LOG_INTERVAL: Duration = Duration::from_secs(10);

/// Does the maintenance once every [`INTERVAL`], until the future is dropped.
pub(super) async fn run_forever(server: &ServerState, ledger: LocalLedger) {
    let ledger = Arc::new(ledger);
    let mut logger = ProblemLogger::default();
    let mut checkpointed_height = None;
    loop {
        tokio::time::sleep(INTERVAL).await;
        logger.log_stall(server);
        logger.log_overload(server);
        server.rate_limiters.prune();

        let height = server.height();
        let has_new_blocks = checkpointed_height != Some(height);
        checkpointed_height = Some(height);
        let ledger = Arc::clone(&ledger);
        if let Err(error) = run_blocking(move || ledger.checkpoint(has_new_blocks)).await {
            tracing::warn!(why = %error, "cannot shrink the write-ahead log");
        }
    }
}

/// Remembers what has been logged, so that nothing is logged twice.
#[derive(Default)]
struct ProblemLogger {
    was_stalled: bool,
    overload_logged_at: Option<Instant>,
    /// How many of the connections that were closed to make room have been logged.
    logged_early_closes: u64,
}

impl ProblemLogger {
    /// Logs when the writer stalls, and when it recovers.
    fn log_stall(&mut self, server: &ServerState) {
        let trouble = server.writer.trouble();
        match &trouble {
            Some(cause) if !self.was_stalled => {
                tracing::warn!("no move can be accepted: {cause}");
            }
            None if self.was_stalled => tracing::info!("moves are accepted again"),
            _ => {}
        }
        self.was_stalled = trouble.is_some();
    }

    /// Logs how many connections were closed and requests refused since this last logged.
    fn log_overload(&mut self, server: &ServerState) {
        if self.overload_logged_at.is_some_and(|time| time.elapsed() < OVERLOAD_LOG_INTERVAL) {
            return;
        }
        let refusals_by_code = server.metrics.take_overload_refusals();
        let total_early_closes = server.connection_slots.early_closes();
        let new_early_closes = total_early_closes - self.logged_early_closes;
        if new_early_closes == 0 && refusals_by_code.is_empty() {
            return;
        }
        self.logged_early_closes = total_early_closes;
        self.overload_logged_at = Some(Instant::now());

        if new_early_closes > 0 {
            tracing::warn!(
                count = new_early_closes,
                limit = server.connection_slots.capacity(),
                "closed connections to make room"
            );
        }
        for (code, refusals) in refusals_by_code {
            tracing::warn!(
                count = refusals.count,
                code,
                latest = refusals.latest_message,
                "refused"
            );
        }
    }
}

//! Template helpers for the ledger's time.

use rps_contract::{format_duration, format_whole_seconds};

use crate::page::view::context::{RenderContext, is_running};

const MINUTE_MS: u64 = 60_000;

impl RenderContext<'_> {
    pub(crate) fn now_ms(&self) -> u64 {
        self.status.as_ref().map_or(0, |status| status.time_ms)
    }

    /// Whether the ledger's time passes by itself, so that the script should count down.
    pub(crate) fn is_clock_running(&self) -> bool {
        self.status.as_ref().is_some_and(|status| is_running(status.clock))
    }

    pub(crate) fn duration(&self, ms: &u64) -> String {
        format_duration(*ms)
    }

    /// The time from `start_ms` to `end_ms`, rounded down to whole seconds.
    pub(crate) fn time_between(&self, start_ms: u64, end_ms: u64) -> String {
        format_whole_seconds(end_ms.saturating_sub(start_ms))
    }

    pub(crate) fn time_left(&self, deadline_ms: &u64) -> String {
        self.time_between(self.now_ms(), *deadline_ms)
    }

    /// How long ago a time was, in its largest unit only. Ledger time has no calendar date to show.
    pub(crate) fn time_ago(&self, time_ms: &u64) -> String {
        let minutes = self.now_ms().saturating_sub(*time_ms) / MINUTE_MS;
        if minutes == 0 {
            return "just now".into();
        }
        let duration = format_duration(minutes * MINUTE_MS);
        match duration.split_once(' ') {
            Some((largest_unit, _)) => format!("{largest_unit} ago"),
            None => format!("{duration} ago"),
        }
    }
}

//! Repeating an attempt whose failure is transient, with growing timeouts and pauses.

use std::time::Duration;

use super::{INITIAL_TIMEOUT, LONG_RETRY_PERIOD, MAX_TIMEOUT, NodeSet};
use crate::lock::lock;
use crate::{Code, Error};

/// A read has changed nothing, so it gives up soon.
const SHORT_RETRY_PERIOD: Duration = Duration::from_secs(2);
/// The pause between attempts starts at this, and doubles up to the maximum.
const INITIAL_PAUSE: Duration = Duration::from_millis(50);
const MAX_PAUSE: Duration = Duration::from_secs(1);

/// Which nodes each attempt of a write goes to.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::remote) enum Recipients {
    OneNode,
    AllNodes,
}

struct RetryPolicy {
    /// How long to keep trying, unless the client is being rate limited.
    period: Duration,
    /// Whether to call `on_retry`, which is done at most once.
    reports_retry: bool,
}

impl NodeSet {
    /// Repeats a read for a short time. `attempt` is given the timeout to use.
    pub(in crate::remote) fn retry_read<T>(
        &self,
        attempt: impl FnMut(Duration) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.retry(RetryPolicy { period: SHORT_RETRY_PERIOD, reports_retry: false }, attempt)
    }

    /// Repeats a write until its result is known. If it fails but may have landed, the error is
    /// marked as in doubt, with `check` to tell the user how to find out.
    pub(in crate::remote) fn retry_write<T>(
        &self,
        recipients: Recipients,
        check: &str,
        mut attempt: impl FnMut(Duration) -> Result<T, Error>,
    ) -> Result<T, Error> {
        // A node that has never answered is more likely mistyped than restarting.
        let has_answered = lock(&self.state).has_answered;
        let period = if has_answered { LONG_RETRY_PERIOD } else { SHORT_RETRY_PERIOD };

        // A write has certainly not landed only if the one node rate limited every attempt.
        let mut may_have_landed = recipients == Recipients::AllNodes && !self.is_single();
        let result = self.retry(RetryPolicy { period, reports_retry: true }, |timeout| {
            let result = attempt(timeout);
            if result.as_ref().is_err_and(|error| error.typed_code() != Code::RateLimited) {
                may_have_landed = true;
            }
            result
        });
        match result {
            Err(error) if error.is_unavailable() && may_have_landed => Err(error.in_doubt(check)),
            result => result,
        }
    }

    fn retry<T>(
        &self,
        policy: RetryPolicy,
        mut attempt: impl FnMut(Duration) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let started_at = self.timer.now();
        let mut must_report = policy.reports_retry;
        let mut timeout = INITIAL_TIMEOUT;
        let mut pause = INITIAL_PAUSE;
        loop {
            let attempted_at = self.timer.now();
            let error = match attempt(timeout) {
                Err(error) if error.is_transient() => error,
                result => return result,
            };
            let timed_out = self.timer.since(attempted_at) >= timeout;

            // The first timeout is short, so it is always retried, and is not reported.
            let is_first_timeout = timed_out && timeout == INITIAL_TIMEOUT;
            if !is_first_timeout {
                let is_rate_limited = error.typed_code() == Code::RateLimited;
                let period = if is_rate_limited { LONG_RETRY_PERIOD } else { policy.period };
                if self.timer.since(started_at) + self.requested_pause() >= period {
                    return Err(error);
                }
                if must_report {
                    must_report = false;
                    (self.on_retry)(&error);
                }
            }

            if timed_out {
                timeout = (timeout * 2).min(MAX_TIMEOUT);
            }
            self.timer.sleep(pause.max(self.requested_pause()));
            pause = (pause * 2).min(MAX_PAUSE);
        }
    }
}

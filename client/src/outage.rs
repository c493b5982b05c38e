//! Waiting for a ledger that cannot be reached, in a loop that must not give up.

use std::sync::Arc;
use std::time::Duration;

use crate::timer::{self, Timer};
use crate::{Code, Error};

const PAUSE_BETWEEN_ATTEMPTS: Duration = Duration::from_millis(250);

/// Tells a loop which failures to outlast, and reports each outage once.
pub struct OutageTracker {
    timer: Arc<dyn Timer>,
    in_outage: bool,
}

impl Default for OutageTracker {
    fn default() -> Self {
        Self::with_timer(timer::real())
    }
}

impl OutageTracker {
    pub(crate) fn with_timer(timer: Arc<dyn Timer>) -> Self {
        Self { timer, in_outage: false }
    }

    /// Takes the result of one attempt. If the ledger could not be reached, this pauses and gives
    /// `None`, and the caller should try again. `report` is called at the start of each outage.
    pub fn tolerate<T>(
        &mut self,
        result: Result<T, Error>,
        report: impl FnOnce(&Error),
    ) -> Result<Option<T>, Error> {
        let error = match result {
            Ok(value) => {
                self.in_outage = false;
                return Ok(Some(value));
            }
            Err(error) => error,
        };
        // A failed disk does not recover by itself.
        if !error.is_unavailable() || error.typed_code() == Code::Storage {
            return Err(error);
        }
        if !self.in_outage {
            self.in_outage = true;
            report(&error);
        }
        self.timer.sleep(PAUSE_BETWEEN_ATTEMPTS);
        Ok(None)
    }
}

//! Reading the time and sleeping, behind a trait so that the simulation can use its own clock.

use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) trait Timer: Send + Sync {
    /// The time since some fixed instant.
    fn now(&self) -> Duration;
    fn sleep(&self, span: Duration);

    fn since(&self, earlier: Duration) -> Duration {
        self.now().saturating_sub(earlier)
    }
}

pub(crate) fn real() -> Arc<dyn Timer> {
    Arc::new(Instant::now())
}

impl Timer for Instant {
    fn now(&self) -> Duration {
        self.elapsed()
    }

    fn sleep(&self, span: Duration) {
        std::thread::sleep(span);
    }
}

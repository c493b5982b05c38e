//! A fixed amount of some resource. A request that would exceed it fails as `busy`.

use std::sync::Arc;
use std::time::Duration;

use rps_client::{Code, Error};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// A part of a [`Budget`], which is given back when this is dropped.
pub(crate) type Permit = OwnedSemaphorePermit;

/// A named semaphore. Its unit may be anything, such as requests or bytes.
pub(crate) struct Budget {
    /// What it is for. Users see this, in the `busy` error and as a label in the metrics.
    pub(crate) name: &'static str,
    capacity: usize,
    free: Arc<Semaphore>,
}

impl Budget {
    pub(crate) fn new(name: &'static str, capacity: usize) -> Self {
        Self { name, capacity, free: Arc::new(Semaphore::new(capacity)) }
    }

    /// How much is held by permits.
    pub(crate) fn used(&self) -> usize {
        self.capacity - self.free.available_permits()
    }

    /// Takes `amount` without waiting. An amount above the capacity takes the whole budget, so that
    /// it can still succeed when nothing else is held.
    pub(crate) fn try_acquire(&self, amount: usize) -> Result<Permit, Error> {
        let amount = u32::try_from(amount.min(self.capacity)).unwrap_or(u32::MAX);
        Arc::clone(&self.free).try_acquire_many_owned(amount).map_err(|_| self.busy_error())
    }

    /// Takes one unit, and waits up to `timeout` for it. Waiters are served in order of arrival.
    pub(crate) async fn acquire_one(&self, timeout: Duration) -> Result<Permit, Error> {
        let next_free = Arc::clone(&self.free).acquire_owned();
        match tokio::time::timeout(timeout, next_free).await {
            Ok(Ok(permit)) => Ok(permit),
            _ => Err(self.busy_error()),
        }
    }

    /// Runs `job` on a thread that may block, with one unit that it waits up to `timeout` for.
    pub(crate) async fn run_blocking<T: Send + 'static>(
        &self,
        timeout: Duration,
        job: impl FnOnce() -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let permit = self.acquire_one(timeout).await?;
        crate::run_blocking_with(permit, job).await
    }

    fn busy_error(&self) -> Error {
        let name = self.name.replace('_', " ");
        Error::new(Code::Busy, format!("the node is busy with {name}: try again in a moment"))
    }
}

//! A bounded share of something. Past it, the answer is a quick "try later".

use std::sync::Arc;
use std::time::Duration;

use rps_client::{Code, Error};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

/// Held for as long as the work lasts.
pub(super) type Ticket = OwnedSemaphorePermit;

pub(super) struct Share {
    /// What it is for, in a refusal and in the metrics.
    pub(super) name: &'static str,
    size: usize,
    free: Arc<Semaphore>,
}

impl Share {
    pub(super) fn new(name: &'static str, size: usize) -> Self {
        Self { name, size, free: Arc::new(Semaphore::new(size)) }
    }

    pub(super) fn used(&self) -> usize {
        self.size - self.free.available_permits()
    }

    /// Whatever is larger than the share can have all of it.
    pub(super) fn take(&self, amount: usize) -> Result<Ticket, Error> {
        let amount = u32::try_from(amount.min(self.size)).unwrap_or(u32::MAX);
        Arc::clone(&self.free).try_acquire_many_owned(amount).map_err(|_| self.full())
    }

    /// Takes one place, in its turn.
    pub(super) async fn await_place(&self, patience: Duration) -> Result<Ticket, Error> {
        let place = timeout(patience, Arc::clone(&self.free).acquire_owned()).await;
        place.ok().and_then(Result::ok).ok_or_else(|| self.full())
    }

    fn full(&self) -> Error {
        let name = self.name.replace('_', " ");
        Error::new(Code::Busy, format!("the node is busy with {name}: try again in a moment"))
    }
}

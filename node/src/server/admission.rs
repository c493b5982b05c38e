//! How much work may be under way at once. Past a limit, the answer is a quick "try later".

use std::sync::Arc;

use rps_contract::Action;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::Error;
use crate::writing::is_urgent;

/// Half a block for each kind, so everything that is admitted fits into the next block.
const MAX_WAITING: usize = rps_simulator::Block::MAX_TRANSACTIONS / 2;
const MAX_STREAMS: usize = 200;
const MAX_DOWNLOADS: usize = 4;

/// Held for as long as the work lasts.
pub(super) type Ticket = OwnedSemaphorePermit;

pub(super) struct Admission {
    urgent: Arc<Semaphore>,
    ordinary: Arc<Semaphore>,
    streams: Arc<Semaphore>,
    downloads: Arc<Semaphore>,
}

impl Admission {
    pub(super) fn new() -> Self {
        let limits = [MAX_WAITING, MAX_WAITING, MAX_STREAMS, MAX_DOWNLOADS];
        let [urgent, ordinary, streams, downloads] =
            limits.map(|limit| Arc::new(Semaphore::new(limit)));
        Self { urgent, ordinary, streams, downloads }
    }

    /// Commits and reveals have a share of their own, which nothing else can use up.
    pub(super) fn transaction(&self, action: &Action) -> Result<Ticket, Error> {
        take(if is_urgent(action) { &self.urgent } else { &self.ordinary })
    }

    pub(super) fn stream(&self) -> Result<Ticket, Error> {
        take(&self.streams)
    }

    pub(super) fn download(&self) -> Result<Ticket, Error> {
        take(&self.downloads)
    }
}

fn take(limit: &Arc<Semaphore>) -> Result<Ticket, Error> {
    Arc::clone(limit).try_acquire_owned().map_err(|_| Error::busy())
}

#[cfg(test)]
mod tests {
    use rps_contract::{GameId, MoveCode, Salt};

    use super::*;

    #[test]
    fn a_flood_of_other_transactions_leaves_room_for_a_reveal() {
        let (admission, game) = (Admission::new(), GameId(1));
        let claim = Action::ClaimTimeout { game };
        let flood: Vec<Ticket> =
            (0..10_000).map_while(|_| admission.transaction(&claim).ok()).collect();
        assert_eq!(flood.len(), 5_000);
        assert_eq!(admission.transaction(&claim).unwrap_err().code(), "busy");
        let reveal = Action::RevealMove { game, gesture: MoveCode(0), salt: Salt(Vec::new()) };
        assert!(admission.transaction(&reveal).is_ok());
        drop(flood);
        assert!(admission.transaction(&claim).is_ok());
    }
}

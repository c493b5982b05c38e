//! The ABCI application's state, and what the node asks of it.
//!
//! One block of ours is made for each of the engine's, at the same height.

mod calls;

use std::sync::Arc;
use std::thread;

use parking_lot::Mutex;
use rps_client::Error;
use rps_contract::{Action, Hash};
use rps_simulator::{Head, Key, PendingBlock, SealedBlock, Verified};
use tendermint_proto::google::protobuf::Timestamp;
use tokio::sync::watch;

use super::mempool::Mempool;
use super::tracked::{Watchlist, pending};
use crate::LocalLedger;
use crate::store::Database;
use crate::writing::Pulse;
use rps_client::reports::TxReport;

/// After a halt the engine's time jumps, and would forfeit every live game.
const MAX_STEP_MS: i64 = 3_000;
/// One each for the mempool, for consensus and for waiting clients.
const READ_CONNECTIONS: usize = 3;

#[derive(Clone)]
pub(super) struct Application(Arc<Inner>);

struct Inner {
    ledger: LocalLedger,
    writer: LocalLedger,
    /// Whether the app hash stands still while no deadline lies ahead.
    may_rest: bool,
    mempool: Mutex<Mempool>,
    /// The decided block and the engine's time for it, between FinalizeBlock and Commit.
    decided: Mutex<Option<(SealedBlock, i64)>>,
    watchlist: Watchlist,
    pulse: watch::Sender<Pulse>,
}

impl Application {
    pub(super) fn new(
        ledger: &LocalLedger,
        may_rest: bool,
        pulse: watch::Sender<Pulse>,
    ) -> Result<Self, Error> {
        Ok(Self(Arc::new(Inner {
            ledger: ledger.reopen(READ_CONNECTIONS)?,
            writer: ledger.reopen_to_write()?,
            may_rest,
            mempool: Mutex::new(Mempool::new(ledger.read(|db, _| next_block(db, None))?)),
            decided: Mutex::default(),
            watchlist: Watchlist::default(),
            pulse,
        })))
    }

    pub(super) fn ledger(&self) -> &LocalLedger {
        &self.0.ledger
    }

    pub(super) fn watchlist(&self) -> &Watchlist {
        &self.0.watchlist
    }

    pub(super) fn write_trouble(&self) -> Option<String> {
        self.0.writer.write_trouble()
    }

    /// Whether the mempool holds anything.
    pub(super) fn has_work(&self) -> bool {
        self.backlog() > 0
    }

    /// How many transactions wait in the engine's mempool.
    pub(super) fn backlog(&self) -> usize {
        self.0.mempool.lock().count()
    }

    pub(super) fn is_block_due(&self) -> bool {
        self.has_work() || self.read(|db| self.is_awake(db, &db.head()?))
    }

    /// The engine's mempool is lost with the engine.
    pub(super) fn forget_mempool(&self) {
        let mut mempool = self.0.mempool.lock();
        mempool.start_again(self.read(|db| next_block(db, None)));
    }

    pub(super) fn height(&self) -> u64 {
        self.0.pulse.borrow().height
    }

    /// The receipt of an earlier call on the faucet with this name. One that is still on its way is
    /// `pending`, and one that was dropped or refused can be made again.
    pub(super) fn earlier_payment(&self, request: Hash) -> Result<Option<TxReport>, Error> {
        let Some(tx) = self.0.ledger.read(|db, _| db.faucet_call(request))? else {
            return Ok(None);
        };
        let in_mempool = self.0.mempool.lock().holds(tx);
        let is_on_its_way = in_mempool || self.0.watchlist.verified(tx).is_some();
        match self.0.ledger.read(|db, _| db.receipt(tx))? {
            None if is_on_its_way => Err(pending()),
            receipt => Ok(receipt),
        }
    }

    /// Signs `action` with the nonce that follows whatever the mempool holds from this key, and
    /// remembers it as the answer to `request`.
    pub(super) fn sign_payment(
        &self,
        key: &Key,
        action: Action,
        request: Hash,
    ) -> Result<Verified, Error> {
        let mempool = self.0.mempool.lock();
        let nonce = self.0.ledger.read(|db, _| mempool.pending.next_nonce(db, &key.address()))?;
        let draft = key.draft(&mempool.pending.context(), nonce, action);
        drop(mempool);
        let signed = key.sign_distinctly(draft, &request.0);
        self.0.writer.write(|db, _| db.remember_faucet_call(request, signed.hash()))?;
        Ok(Verified::new(signed)?)
    }

    /// Stops the node.
    pub(super) fn fail(&self, failure: Error) {
        self.0.pulse.send_modify(|pulse| pulse.failure = Some(failure));
    }

    /// ABCI has no way to answer with an error, and a made-up answer would fork this replica. So
    /// a failure never answers: it stops the node, and the engine stops when its connection drops.
    fn or_stop<T>(&self, result: Result<T, Error>) -> T {
        result.unwrap_or_else(|failure| {
            self.fail(failure);
            loop {
                thread::park();
            }
        })
    }

    fn read<T>(&self, job: impl FnOnce(&Database) -> Result<T, Error>) -> T {
        self.or_stop(self.0.ledger.read(|db, _| job(db)))
    }

    fn is_awake(&self, db: &Database, head: &Head) -> Result<bool, Error> {
        Ok(!self.0.may_rest || db.has_deadline_in(head.time_ms, u64::MAX)?)
    }
}

/// The block after the head, whose time has moved on as the engine's has, by at most 3 s.
fn next_block(db: &Database, engine_time: Option<Timestamp>) -> Result<PendingBlock, Error> {
    let head = db.head()?;
    let elapsed_ms =
        if head.height == 0 { 0 } else { unix_ms(engine_time).saturating_sub(db.clock_ms()?) };
    let time_ms = head.time_ms + elapsed_ms.clamp(0, MAX_STEP_MS).unsigned_abs();
    PendingBlock::new(head, time_ms).map_err(Error::storage)
}

fn unix_ms(time: Option<Timestamp>) -> i64 {
    time.map_or(0, |time| {
        time.seconds.saturating_mul(1_000).saturating_add(i64::from(time.nanos) / 1_000_000)
    })
}

#[cfg(test)]
mod tests;

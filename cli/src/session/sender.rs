//! Sending transactions from a home, one at a time for each key.
//!
//! A transfer that loses its nonce to another transaction cannot safely be sent again. So the
//! commands of one home do not race for a nonce: each holds the key's [`SendLock`] while it sends.

use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use rps_client::reports::{GameList, GameReport, RoomReport, TxReport};
use rps_client::{Arena, Clock, Code, Error, Ledger, Paging, View, is_safe_to_repeat};
use rps_contract::{Action, Address, GameId, RoomId, SignedTransaction};
use rps_simulator::Key;

use crate::Result;
use crate::home::send_lock::{SendLock, SendLocks};

/// How long a move waits for the lock. It is then sent anyway: a deadline matters more than a
/// nonce.
const MOVE_LOCK_TIMEOUT: Duration = Duration::from_secs(2);
/// How long an action that is unsafe to repeat waits for the lock.
const LOCK_TIMEOUT: Duration = Duration::from_secs(180);
/// How far a validator may be behind the one that took the last transaction.
const MAX_VALIDATOR_LAG: Duration = Duration::from_secs(10);
const NONCE_POLL_INTERVAL: Duration = Duration::from_millis(100);

/// A ledger, with the locks that order this home's transactions to it.
#[derive(Clone)]
pub(crate) struct Sender {
    pub(crate) ledger: Arc<dyn Ledger>,
    locks: SendLocks,
    is_remote: bool,
}

impl Sender {
    pub(super) fn new(ledger: Arc<dyn Ledger>, home: &Path, is_remote: bool) -> Self {
        Self { ledger, locks: SendLocks::new(home), is_remote }
    }

    pub(super) fn is_remote(&self) -> bool {
        self.is_remote
    }

    /// Signs and sends an action, under the key's lock.
    pub(crate) fn send(&self, key: &Key, action: Action) -> Result<TxReport> {
        let is_safe_to_repeat = is_safe_to_repeat(&action);
        let timeout = if is_safe_to_repeat { MOVE_LOCK_TIMEOUT } else { LOCK_TIMEOUT };
        let mut lock = self.locks.acquire(key.address(), timeout);
        if self.is_remote
            && !is_safe_to_repeat
            && let Some(lock) = &mut lock
            && let Some(used_nonce) = lock.recent_nonce(MAX_VALIDATOR_LAG)
        {
            self.await_nonce_after(key.address(), used_nonce)?;
        }
        let receipt = self.ledger.send(key, action)?;
        self.release(lock, &receipt);
        Ok(receipt)
    }

    /// Gives a validator a moment to learn that `used_nonce` has been used.
    fn await_nonce_after(&self, address: Address, used_nonce: u64) -> Result<()> {
        let start = Instant::now();
        while self.ledger.account(address)?.nonce <= used_nonce
            && start.elapsed() < MAX_VALIDATOR_LAG
            && self.ledger.status()?.clock == Clock::Consensus
        {
            thread::sleep(NONCE_POLL_INTERVAL);
        }
        Ok(())
    }

    /// Releases the lock, leaving the used nonce for the next command, which may reach another
    /// validator.
    fn release(&self, lock: Option<SendLock>, receipt: &TxReport) {
        if self.is_remote
            && let Some(lock) = lock
        {
            lock.record_nonce(receipt.nonce);
        }
    }
}

/// The game that a create, join or enter led to.
pub(crate) fn game_of_receipt(receipt: &TxReport) -> Result<GameId> {
    let message = "the node's receipt names no game: see `rps games --live` before you repeat it";
    receipt.game().ok_or_else(|| Error::new(Code::NotANode, message))
}

/// Reads go straight to the ledger. A batch is sent under the lock of its first signer.
impl Arena for Sender {
    fn view(&self, player: Address) -> Result<View> {
        self.ledger.view(player)
    }

    fn await_block(&self, height: u64) -> Result<()> {
        self.ledger.await_block(height)
    }

    fn game_since(&self, game: GameId, height: u64) -> Result<GameReport> {
        self.ledger.game_since(game, height)
    }

    fn offers(&self, paging: Paging) -> Result<GameList> {
        self.ledger.offers(paging)
    }

    fn find_room(&self, room: RoomId) -> Result<RoomReport> {
        self.ledger.find_room(room)
    }

    fn submit_all(&self, batch: &[SignedTransaction]) -> Result<Vec<Result<TxReport>>> {
        let signer = batch.first().map(|first| first.transaction.public_key.address());
        let lock = signer.and_then(|signer| self.locks.acquire(signer, MOVE_LOCK_TIMEOUT));
        let results = self.ledger.submit_all(batch)?;
        if let Some(last_receipt) = results.iter().flatten().last() {
            self.release(lock, last_receipt);
        }
        Ok(results)
    }
}

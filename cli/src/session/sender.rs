//! Sending from a home, whose commands take turns with each key.
//!
//! A transfer that loses its nonce to another transaction cannot safely be sent again. So the
//! commands of one home never race for a nonce: each holds a lock on the key's file in `turns`.

use std::fs::{File, TryLockError};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use rps_client::reports::{GameList, GameReport, RoomReport, TxReport};
use rps_client::{Arena, Clock, Code, Error, Ledger, Paging, View, takes_effect_once};
use rps_contract::{Action, Address, GameId, RoomId, SignedTransaction};
use rps_simulator::Key;

use crate::Result;

/// How long a move waits for its turn. Then it goes anyway: a deadline matters more than a nonce.
const PATIENCE_OF_A_MOVE: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_secs(180);
/// How long a validator may be behind the one that took the last transaction.
const LONGEST_LAG: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(2);

#[derive(Clone)]
pub(crate) struct Sender {
    pub(crate) ledger: Arc<dyn Ledger>,
    folder: PathBuf,
    pub(crate) is_remote: bool,
}

impl Sender {
    pub(crate) fn new(ledger: Arc<dyn Ledger>, home: &Path, is_remote: bool) -> Self {
        Self { ledger, folder: home.join("turns"), is_remote }
    }

    pub(crate) fn send(&self, key: &Key, action: Action) -> Result<TxReport> {
        let may_move = takes_effect_once(&action);
        let mut turn =
            self.turn(key.address(), if may_move { PATIENCE_OF_A_MOVE } else { PATIENCE });
        if let Some(nonce) =
            turn.as_mut().filter(|_| self.is_remote && !may_move).and_then(last_nonce)
        {
            self.await_nonce(key.address(), nonce)?;
        }
        let receipt = self.ledger.send(key, action)?;
        self.note(turn, &receipt);
        Ok(receipt)
    }

    /// The key's file, locked if that can be had in time. Going without is safe: at worst a
    /// transaction is refused.
    fn turn(&self, address: Address, patience: Duration) -> Option<File> {
        rps_node::fs::create_folder(&self.folder).ok()?;
        let path = self.folder.join(address.to_string());
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(path).ok()?;
        let start = Instant::now();
        while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && start.elapsed() < patience
        {
            thread::sleep(POLL);
        }
        Some(file)
    }

    /// Leaves the nonce that was used for the next command, which may ask another validator.
    fn note(&self, turn: Option<File>, receipt: &TxReport) {
        if let Some(mut file) = turn.filter(|_| self.is_remote) {
            let _ = file.rewind().and_then(|()| file.write_all(&receipt.nonce.to_le_bytes()));
        }
    }

    /// Gives a validator a moment to learn that this nonce has been used.
    fn await_nonce(&self, address: Address, used: u64) -> Result<()> {
        let start = Instant::now();
        while self.ledger.account(address)?.nonce <= used
            && start.elapsed() < LONGEST_LAG
            && self.ledger.status()?.clock == Clock::Consensus
        {
            thread::sleep(Duration::from_millis(100));
        }
        Ok(())
    }
}

/// The game that a create, join or enter led to.
pub(crate) fn game_of(receipt: &TxReport) -> Result<GameId> {
    let why = "the node's receipt names no game: see `rps games --live` before you repeat it";
    receipt.game().ok_or_else(|| Error::new(Code::NotANode, why))
}

/// The nonce that the key last used, if that was so lately that a validator may not know.
fn last_nonce(turn: &mut File) -> Option<u64> {
    let (age, mut bytes) = (turn.metadata().ok()?.modified().ok()?.elapsed().ok()?, [0; 8]);
    turn.read_exact(&mut bytes)
        .ok()
        .filter(|()| age < LONGEST_LAG)
        .map(|()| u64::from_le_bytes(bytes))
}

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
        let turn = batch.first().and_then(|first| {
            self.turn(first.transaction.public_key.address(), PATIENCE_OF_A_MOVE)
        });
        let results = self.ledger.submit_all(batch)?;
        if let Some(last) = results.iter().flatten().last() {
            self.note(turn, last);
        }
        Ok(results)
    }
}

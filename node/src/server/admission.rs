//! Limiting how many transactions wait for the next block.
//!
//! A move is a commit or a reveal. It is *awaited* if its game is waiting for it: its signature is
//! good, and the rules would accept it now. Half of the block is reserved for awaited moves, so
//! that no flood of other transactions can make a player miss a deadline.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;
use rps_client::Error;
use rps_contract::{Action, Address, Context, GameId, SignedTransaction, Store};
use rps_simulator::{Block, dry_run};

use crate::http::budget::{Budget, Permit};
use crate::store::Database;
use crate::writing::is_commit_or_reveal;

/// The limit for awaited moves, and again for all others. Together they fit into one block.
const MAX_PER_CLASS: usize = Block::MAX_TRANSACTIONS / 2;
/// The part of the ordinary half that no flood of moves can take, which leaves room for offers and
/// joins.
const RESERVED_FOR_OTHER_ACTIONS: usize = 1_000;
const MAX_UNAWAITED_MOVES: usize = MAX_PER_CLASS - RESERVED_FOR_OTHER_ACTIONS;

/// One player in one game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct GamePlayer {
    game: GameId,
    player: Address,
}

/// How a transaction relates to the ledger's present state, assuming that its signature is good.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TransactionClass {
    /// A commit or reveal that the rules would accept now.
    AwaitedMove(GamePlayer),
    /// Anything else that might be accepted.
    Ordinary,
    /// Its nonce is used or its time is past, so it can only get its old receipt or a refusal.
    Stale,
}

/// Classifies each transaction of a batch, before the signatures are checked.
///
/// If a batch has several moves of one player in one game, only the earliest gets a dry run. The
/// others are ordinary.
pub(super) fn classify(
    db: &Database,
    now_ms: u64,
    batch: &[SignedTransaction],
) -> Result<Vec<TransactionClass>, Error> {
    let context = Context { chain_id: db.head()?.chain_id, now_ms };
    let mut senders_by_key = HashMap::new();
    let mut tried_players = HashSet::new();
    let mut classes = Vec::with_capacity(batch.len());
    for SignedTransaction { transaction, .. } in batch {
        let sender = match senders_by_key.entry(transaction.public_key.0) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                let address = transaction.public_key.address();
                let next_nonce = db.account(&address)?.nonce;
                *entry.insert(SenderAccount { address, next_nonce })
            }
        };
        // Only a nonce that is too low fails here. One that is too high may yet be reached, once
        // earlier transactions land.
        let accepted_nonce = transaction.nonce.max(sender.next_nonce);
        let chain_expiry_and_nonce =
            transaction.check_chain_expiry_and_nonce(&context, accepted_nonce);
        if chain_expiry_and_nonce.is_err() {
            classes.push(TransactionClass::Stale);
            continue;
        }

        let mut class = TransactionClass::Ordinary;
        if let Action::CommitMove { game, .. } | Action::RevealMove { game, .. } =
            transaction.action
        {
            let player = GamePlayer { game, player: sender.address };
            let is_first_in_batch = tried_players.insert(player);
            if is_first_in_batch
                && dry_run(db, &context, &sender.address, &transaction.action).is_ok()
            {
                class = TransactionClass::AwaitedMove(player);
            }
        }
        classes.push(class);
    }
    Ok(classes)
}

/// What [`classify`] looks up once for each public key in a batch.
#[derive(Clone, Copy)]
struct SenderAccount {
    address: Address,
    next_nonce: u64,
}

/// The budgets of the transactions that wait for a block.
pub(super) struct Admission {
    awaited_moves: Budget,
    ordinary: Budget,
    /// A move that is not awaited counts against this as well as against `ordinary`.
    unawaited_moves: Budget,
    /// The players who have a move in `awaited_moves`.
    admitted_players: Arc<Mutex<HashSet<GamePlayer>>>,
}

/// Held while one transaction waits for a block.
pub(super) enum AdmissionPermit {
    AwaitedMove { _player: AdmittedPlayer, _permit: Permit },
    Ordinary { _permit: Permit, _unawaited_move_permit: Option<Permit> },
}

/// An entry in `Admission::admitted_players`. Dropping it removes the entry.
pub(super) struct AdmittedPlayer {
    player: GamePlayer,
    admitted_players: Arc<Mutex<HashSet<GamePlayer>>>,
}

impl Admission {
    pub(super) fn new() -> Self {
        // The names are the labels of the `rps_queue` metric.
        Self {
            awaited_moves: Budget::new("moves", MAX_PER_CLASS),
            ordinary: Budget::new("transactions", MAX_PER_CLASS),
            unawaited_moves: Budget::new("unawaited_moves", MAX_UNAWAITED_MOVES),
            admitted_players: Arc::default(),
        }
    }

    /// The budgets, for the metrics.
    pub(super) fn budgets(&self) -> [&Budget; 3] {
        [&self.awaited_moves, &self.ordinary, &self.unawaited_moves]
    }

    /// Admits anything but an awaited move, or fails as `busy`.
    ///
    /// A move that is not awaited is admitted too, since an earlier transaction may make it valid.
    pub(super) fn admit_ordinary(&self, action: &Action) -> Result<AdmissionPermit, Error> {
        let unawaited_move_permit = if is_commit_or_reveal(action) {
            Some(self.unawaited_moves.try_acquire(1)?)
        } else {
            None
        };
        Ok(AdmissionPermit::Ordinary {
            _permit: self.ordinary.try_acquire(1)?,
            _unawaited_move_permit: unawaited_move_permit,
        })
    }

    /// Admits an awaited move, whose signature the caller must have checked.
    ///
    /// A player gets one reserved permit for each game. A further move is treated as ordinary, and
    /// so is any move while the reserve is full.
    pub(super) fn admit_awaited(
        &self,
        player: GamePlayer,
        action: &Action,
    ) -> Result<AdmissionPermit, Error> {
        let Ok(permit) = self.awaited_moves.try_acquire(1) else {
            return self.admit_ordinary(action);
        };
        let has_permit_already = !self.admitted_players.lock().insert(player);
        if has_permit_already {
            return self.admit_ordinary(action);
        }
        let admitted_players = Arc::clone(&self.admitted_players);
        Ok(AdmissionPermit::AwaitedMove {
            _player: AdmittedPlayer { player, admitted_players },
            _permit: permit,
        })
    }
}

impl Drop for AdmittedPlayer {
    fn drop(&mut self) {
        self.admitted_players.lock().remove(&self.player);
    }
}

#[cfg(test)]
mod tests {
    use rps_contract::{MoveCode, Salt};

    use super::*;

    /// Calls `admit` until it fails, and returns the permits that it gave.
    fn flood(admit: impl Fn() -> Result<AdmissionPermit, Error>) -> Vec<AdmissionPermit> {
        (0..20_000).map_while(|_| admit().ok()).collect()
    }

    #[test]
    fn a_flood_of_moves_leaves_room_for_awaited_moves_and_for_other_actions() {
        let admission = Admission::new();
        let game = GameId(1);
        let cheat = GamePlayer { game, player: Address([1; 32]) };
        let honest = GamePlayer { game, player: Address([2; 32]) };
        let claim = Action::ClaimTimeout { game };
        let reveal = Action::RevealMove { game, gesture: MoveCode(0), salt: Salt(Vec::new()) };

        let copies = flood(|| admission.admit_awaited(cheat, &reveal));
        let claims = flood(|| admission.admit_ordinary(&claim));
        // The manual's limits: one awaited move for each player, and 4,000 others among 5,000.
        assert_eq!(copies.len(), 1 + 4_000);
        assert_eq!(claims.len(), 1_000);
        assert!(admission.admit_ordinary(&reveal).is_err());
        assert!(admission.admit_awaited(honest, &reveal).is_ok());

        drop(copies);
        assert_eq!(flood(|| admission.admit_awaited(cheat, &reveal)).len(), 1 + 4_000);
    }
}

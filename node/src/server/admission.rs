//! Which transactions may wait for a block. Half of it is kept for the moves that games await.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;
use rps_client::Error;
use rps_contract::{Action, Address, Context, GameId, SignedTransaction, Store};
use rps_simulator::{Block, dry_run};

use super::budget::{Share, Ticket};
use crate::store::Database;
use crate::writing::is_urgent;

/// Everything that is admitted fits into the next block.
const MAX_WAITING: usize = Block::MAX_TRANSACTIONS / 2;
/// A flood of junk commits still leaves room for offers and joins.
const MAX_UNAWAITED: usize = MAX_WAITING - 1_000;

/// A player in a game.
pub(super) type Seat = (GameId, Address);

/// What a transaction is to the ledger as it stands, if its signature is good.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    /// A commit or reveal that the rules would take now.
    Awaited(Seat),
    /// Anything else that might land.
    Fresh,
    /// Its nonce or its time is past, so it can only get its receipt or a refusal.
    Stale,
}

/// Judges a batch before its signatures are checked. Only its first move for a seat is tried.
pub(super) fn screen(
    db: &Database,
    now_ms: u64,
    batch: &[SignedTransaction],
) -> Result<Vec<Standing>, Error> {
    let context = Context { chain_id: db.head()?.chain_id, now_ms };
    let (mut senders, mut seats) = (HashMap::new(), HashSet::new());
    let judge = |SignedTransaction { transaction, .. }: &SignedTransaction| {
        let (sender, next_nonce) = match senders.entry(transaction.public_key.0) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(unknown) => {
                let sender = transaction.public_key.address();
                *unknown.insert((sender, db.account(&sender)?.nonce))
            }
        };
        Ok(match transaction.action {
            _ if transaction.check_turn(&context, transaction.nonce.max(next_nonce)).is_err() => {
                Standing::Stale
            }
            Action::CommitMove { game, .. } | Action::RevealMove { game, .. }
                if seats.insert((game, sender))
                    && dry_run(db, &context, &sender, &transaction.action).is_ok() =>
            {
                Standing::Awaited((game, sender))
            }
            _ => Standing::Fresh,
        })
    };
    batch.iter().map(judge).collect()
}

pub(super) struct Admission {
    moves: Share,
    ordinary: Share,
    unawaited: Share,
    seated: Arc<Mutex<HashSet<Seat>>>,
}

/// A transaction's place among those that wait.
pub(super) struct Pass {
    _tickets: (Ticket, Option<Ticket>),
    seat: Option<(Seat, Arc<Mutex<HashSet<Seat>>>)>,
}

impl Admission {
    pub(super) fn new() -> Self {
        Self {
            moves: Share::new("moves", MAX_WAITING),
            ordinary: Share::new("transactions", MAX_WAITING),
            unawaited: Share::new("unawaited_moves", MAX_UNAWAITED),
            seated: Arc::default(),
        }
    }

    pub(super) fn shares(&self) -> [&Share; 3] {
        [&self.moves, &self.ordinary, &self.unawaited]
    }

    /// A move that no game awaits is admitted too, since what comes before it may change that.
    pub(super) fn ordinary(&self, action: &Action) -> Result<Pass, Error> {
        let unawaited = is_urgent(action).then(|| self.unawaited.take(1)).transpose()?;
        Ok(Pass { _tickets: (self.ordinary.take(1)?, unawaited), seat: None })
    }

    /// For an awaited move whose signature is good. A seat has one place in the kept share.
    pub(super) fn awaited(&self, seat: Seat, action: &Action) -> Result<Pass, Error> {
        match self.moves.take(1) {
            Ok(ticket) if self.seated.lock().insert(seat) => {
                Ok(Pass { _tickets: (ticket, None), seat: Some((seat, Arc::clone(&self.seated))) })
            }
            _ => self.ordinary(action),
        }
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        self.seat.iter().for_each(|(seat, seated)| _ = seated.lock().remove(seat));
    }
}

#[cfg(test)]
mod tests {
    use rps_contract::{MoveCode, Salt};

    use super::*;

    #[test]
    fn no_flood_takes_the_place_of_an_awaited_move_and_junk_leaves_room_for_the_rest() {
        let (admission, game) = (Admission::new(), GameId(1));
        let [cheat, player] = [1, 2].map(|byte| (game, Address([byte; 32])));
        let claim = Action::ClaimTimeout { game };
        let reveal = Action::RevealMove { game, gesture: MoveCode(0), salt: Salt(Vec::new()) };
        let flood = |admit: &dyn Fn() -> Result<Pass, Error>| {
            Vec::from_iter((0..20_000).map_while(|_| admit().ok()))
        };
        let copies = flood(&|| admission.awaited(cheat, &reveal));
        let claims = flood(&|| admission.ordinary(&claim));
        assert_eq!((copies.len(), claims.len()), (1 + 4_000, 1_000));
        assert!(admission.ordinary(&reveal).is_err() && admission.awaited(player, &reveal).is_ok());
        drop(copies);
        assert_eq!(flood(&|| admission.awaited(cheat, &reveal)).len(), 1 + 4_000);
    }
}

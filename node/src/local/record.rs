//! Taking transactions: all that arrive together share one block and one sync.

use rps_contract::{Action, ExecuteError, Hash, Refusal};
use rps_simulator::{Key, PendingBlock, Verified};

use super::{Clock, Database, LocalLedger};
use crate::Error;
use crate::reports::TxReport;

pub(crate) enum Order {
    Signed(Verified),
    /// To be signed once the write lock is held, so that its nonce cannot be stale.
    Unsigned(Box<Key>, Action),
}

/// A refusal, and the hash of the transaction if it may be one that has already landed.
type Refused = (Refusal, Option<Hash>);

impl LocalLedger {
    /// Seals the accepted orders into one block. Each order gets its receipt or its refusal.
    pub(crate) fn record(&self, orders: Vec<Order>) -> Result<Vec<Result<TxReport, Error>>, Error> {
        self.write(|db, now_ms| {
            let (clock, head) = (db.writable_clock()?, db.head()?);
            let mut pending = PendingBlock::new(head, now_ms).map_err(Error::storage)?;
            let verdicts: Vec<_> = orders
                .into_iter()
                .map(|order| db.push_order(&mut pending, order))
                .collect::<Result<_, _>>()?;

            // A served clock can lose its last second in a crash, which must not reopen a deadline.
            let fixes_deadline =
                clock == Clock::Served && db.has_deadline_in(head.time_ms, now_ms)?;
            let sealed = pending.seal();
            if fixes_deadline || !sealed.receipts.is_empty() {
                db.append(&sealed)?;
            }

            let mut receipts = TxReport::all(sealed);
            let answer = |verdict: Result<(), Refused>| match verdict {
                Ok(()) => {
                    receipts.next().ok_or_else(|| Error::storage("a transaction got no receipt"))
                }
                Err((refusal, Some(tx))) => db.receipt(tx)?.ok_or(refusal.into()),
                Err((refusal, None)) => Err(refusal.into()),
            };
            Ok(verdicts.into_iter().map(answer).collect())
        })
    }
}

impl Database {
    fn push_order(
        &self,
        pending: &mut PendingBlock,
        order: Order,
    ) -> Result<Result<(), Refused>, Error> {
        let verified = match order {
            Order::Signed(verified) => Ok(verified),
            Order::Unsigned(key, action) => {
                let nonce = pending.next_nonce(self, &key.address())?;
                Verified::new(key.authorize(&pending.context(), nonce, action))
            }
        };
        let tx = verified.as_ref().ok().map(Verified::hash);
        Ok(self.push(pending, verified)?.map_err(|refusal| {
            let resent = matches!(refusal, Refusal::BadNonce { .. } | Refusal::Expired { .. });
            (refusal, tx.filter(|_| resent))
        }))
    }

    /// A refusal is a verdict. Any other failure is the disk's, and must never pass for one.
    pub(crate) fn push(
        &self,
        pending: &mut PendingBlock,
        verified: Result<Verified, Refusal>,
    ) -> Result<Result<(), Refusal>, Error> {
        match verified.map_err(ExecuteError::from).and_then(|verified| pending.push(self, verified))
        {
            Ok(_) => Ok(Ok(())),
            Err(ExecuteError::Refused(refusal)) => Ok(Err(refusal)),
            Err(fault) => Err(fault.into()),
        }
    }

    /// The clock, unless blocks come from somewhere other than this copy.
    pub(super) fn writable_clock(&self) -> Result<Clock, Error> {
        match self.clock()? {
            Clock::Consensus => Err(Error::usage(
                "read_only",
                "this ledger is a validator's replica, which only consensus may change: use --node URL",
            )),
            Clock::Stopped => Err(Error::usage(
                "read_only",
                "a log can only be read: `rps import` restores it as a ledger",
            )),
            clock => Ok(clock),
        }
    }

    /// Whether some deadline had not passed at the first time, and has at the second.
    fn has_deadline_in(&self, from_ms: u64, to_ms: u64) -> Result<bool, Error> {
        self.value(
            "SELECT EXISTS (SELECT 1 FROM games WHERE deadline_ms >= ? AND deadline_ms < ?)",
            [from_ms, to_ms],
        )
    }
}

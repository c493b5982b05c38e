//! Taking transactions: all that arrive together share one block and one sync.

use rps_client::{Clock, Code, Error};
use rps_contract::{Action, ExecuteError, Hash, Refusal};
use rps_simulator::{Key, PendingBlock, Verified};

use super::database::integer;
use super::{Database, LocalLedger};
use rps_client::reports::TxReport;

pub(crate) enum Order {
    Signed(Verified),
    /// To be signed once the write lock is held, so that its nonce cannot be stale.
    Unsigned {
        key: Box<Key>,
        action: Action,
        /// Names a call on the faucet. If one of that name has landed, this gets its receipt.
        request: Option<Hash>,
    },
}

enum Verdict {
    Accepted,
    Refused(Refusal),
    /// It may be this earlier transaction over again, whose receipt it then gets.
    Repeat(Hash, Option<Refusal>),
}

/// How many calls on the faucet are remembered.
const REMEMBERED_CALLS: usize = 10_000;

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
            let lost = || Error::storage("a transaction got no receipt");
            let answer = |verdict| match verdict {
                Verdict::Accepted => receipts.next().ok_or_else(lost),
                Verdict::Refused(refusal) => Err(refusal.into()),
                Verdict::Repeat(tx, refusal) => {
                    db.receipt(tx)?.ok_or_else(|| refusal.map_or_else(lost, Error::from))
                }
            };
            Ok(verdicts.into_iter().map(answer).collect())
        })
    }
}

impl Database {
    fn push_order(&self, pending: &mut PendingBlock, order: Order) -> Result<Verdict, Error> {
        match order {
            Order::Signed(verified) => {
                let tx = verified.hash();
                Ok(match self.push(pending, Ok(verified))? {
                    Ok(()) => Verdict::Accepted,
                    Err(late @ (Refusal::BadNonce { .. } | Refusal::Expired { .. })) => {
                        Verdict::Repeat(tx, Some(late))
                    }
                    Err(refusal) => Verdict::Refused(refusal),
                })
            }
            Order::Unsigned { key, action, request } => {
                if let Some(tx) =
                    request.map(|request| self.faucet_call(request)).transpose()?.flatten()
                {
                    return Ok(Verdict::Repeat(tx, None));
                }
                let signed = key.authorize(
                    &pending.context(),
                    pending.next_nonce(self, &key.address())?,
                    action,
                );
                let (tx, pushed) = (signed.hash(), self.push(pending, Verified::new(signed))?);
                if let (Some(request), Ok(())) = (request, &pushed) {
                    self.remember_faucet_call(request, tx)?;
                }
                Ok(pushed.map_or_else(Verdict::Refused, |()| Verdict::Accepted))
            }
        }
    }

    pub(crate) fn faucet_call(&self, request: Hash) -> Result<Option<Hash>, Error> {
        self.row("SELECT tx FROM faucet_calls WHERE request = ?", [request.0], |row| {
            row.get(0).map(Hash)
        })
    }

    pub(crate) fn remember_faucet_call(&self, request: Hash, tx: Hash) -> Result<(), Error> {
        self.execute("REPLACE INTO faucet_calls (request, tx) VALUES (?, ?)", [request.0, tx.0])?;
        self.execute(
            "DELETE FROM faucet_calls WHERE id <= last_insert_rowid() - ?",
            [REMEMBERED_CALLS],
        )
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
            Clock::Consensus => Err(Error::new(
                Code::ReadOnly,
                "this ledger is a validator's replica, which only consensus may change: use --node URL",
            )),
            Clock::Stopped => Err(Error::new(
                Code::ReadOnly,
                "a log can only be read: `rps import` restores it as a ledger",
            )),
            clock => Ok(clock),
        }
    }

    /// Whether some deadline had not passed at the first time, and has at the second.
    pub(crate) fn has_deadline_in(&self, from_ms: u64, to_ms: u64) -> Result<bool, Error> {
        self.value(
            "SELECT EXISTS (SELECT 1 FROM games WHERE deadline_ms >= ? AND deadline_ms < ?)",
            [from_ms, to_ms].map(integer),
        )
    }
}

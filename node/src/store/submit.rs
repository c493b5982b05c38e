//! Turning submitted transactions into a block. All that arrive together share one block and one
//! sync.

use rps_client::reports::TxReport;
use rps_client::{Clock, Code, Error};
use rps_contract::{Action, ExecuteError, Hash, Refusal};
use rps_simulator::{Key, PendingBlock, Verified};

use super::columns::integer;
use super::{Database, LocalLedger, read_only_log};

/// How many calls on the faucet are remembered, so that a repeated one pays once.
const REMEMBERED_FAUCET_CALLS: usize = 10_000;

/// A transaction that is to go into the next block.
pub(crate) enum IncomingTransaction {
    Signed(Verified),
    /// To be signed once the write lock is held, so that its nonce cannot be stale.
    Unsigned {
        key: Box<Key>,
        action: Action,
        /// The id of a call on the faucet. If a call with this id has landed, this gets its
        /// receipt.
        call_id: Option<Hash>,
    },
}

/// What became of one transaction, before its block is sealed.
enum Attempt {
    Accepted,
    Refused(Refusal),
    /// It is stale, perhaps because it has landed already. If it has, it gets that receipt.
    MaybeLanded {
        tx: Hash,
        refusal: Refusal,
    },
    /// It repeats a call on the faucet, which this transaction paid.
    RepeatedFaucetCall {
        tx: Hash,
    },
}

impl LocalLedger {
    /// Seals the accepted transactions into one block. Each gets its receipt or its refusal.
    pub(crate) fn write_block(
        &self,
        incoming: Vec<IncomingTransaction>,
    ) -> Result<Vec<Result<TxReport, Error>>, Error> {
        self.write(|db, now_ms| {
            let clock = db.writable_clock()?;
            let head = db.head()?;
            let mut pending = PendingBlock::new(head, now_ms).map_err(Error::storage)?;
            let mut attempts = Vec::with_capacity(incoming.len());
            for transaction in incoming {
                attempts.push(match transaction {
                    IncomingTransaction::Signed(verified) => {
                        db.push_signed(&mut pending, verified)?
                    }
                    IncomingTransaction::Unsigned { key, action, call_id } => {
                        db.sign_and_push(&mut pending, &key, action, call_id)?
                    }
                });
            }

            // A served clock can lose its last second in a crash. That must not reopen a deadline,
            // so one that has passed is recorded by a block, even an empty one.
            let deadline_passed =
                clock == Clock::Served && db.has_deadline_in(head.time_ms, now_ms)?;
            let sealed = pending.seal();
            if deadline_passed || !sealed.receipts.is_empty() {
                db.append(&sealed)?;
            }

            let mut new_receipts = TxReport::all(sealed);
            let results = attempts.into_iter().map(|attempt| match attempt {
                Attempt::Accepted => new_receipts.next().ok_or_else(missing_receipt),
                Attempt::Refused(refusal) => Err(refusal.into()),
                Attempt::MaybeLanded { tx, refusal } => {
                    db.receipt(tx)?.ok_or_else(|| refusal.into())
                }
                Attempt::RepeatedFaucetCall { tx } => db.receipt(tx)?.ok_or_else(missing_receipt),
            });
            Ok(results.collect())
        })
    }
}

fn missing_receipt() -> Error {
    Error::storage("a transaction got no receipt")
}

impl Database {
    fn push_signed(
        &self,
        pending: &mut PendingBlock,
        verified: Verified,
    ) -> Result<Attempt, Error> {
        let tx = verified.hash();
        Ok(match self.push(pending, Ok(verified))? {
            Ok(()) => Attempt::Accepted,
            Err(refusal @ (Refusal::BadNonce { .. } | Refusal::Expired { .. })) => {
                Attempt::MaybeLanded { tx, refusal }
            }
            Err(refusal) => Attempt::Refused(refusal),
        })
    }

    fn sign_and_push(
        &self,
        pending: &mut PendingBlock,
        key: &Key,
        action: Action,
        faucet_call_id: Option<Hash>,
    ) -> Result<Attempt, Error> {
        if let Some(call_id) = faucet_call_id
            && let Some(tx) = self.faucet_call(call_id)?
        {
            return Ok(Attempt::RepeatedFaucetCall { tx });
        }
        let nonce = pending.next_nonce(self, &key.address())?;
        let signed = key.authorize(&pending.context(), nonce, action);
        let tx = signed.hash();
        if let Err(refusal) = self.push(pending, Verified::new(signed))? {
            return Ok(Attempt::Refused(refusal));
        }
        if let Some(call_id) = faucet_call_id {
            self.remember_faucet_call(call_id, tx)?;
        }
        Ok(Attempt::Accepted)
    }

    /// The transaction that paid a recent call on the faucet.
    pub(crate) fn faucet_call(&self, call_id: Hash) -> Result<Option<Hash>, Error> {
        self.row("SELECT tx FROM faucet_calls WHERE request = ?", [call_id.0], |row| {
            row.get(0).map(Hash)
        })
    }

    pub(crate) fn remember_faucet_call(&self, call_id: Hash, tx: Hash) -> Result<(), Error> {
        self.execute("REPLACE INTO faucet_calls (request, tx) VALUES (?, ?)", [call_id.0, tx.0])?;
        self.execute(
            "DELETE FROM faucet_calls WHERE id <= last_insert_rowid() - ?",
            [REMEMBERED_FAUCET_CALLS],
        )
    }

    /// Runs a transaction in `pending`. The inner error is the rules' refusal. The outer one is a
    /// failure of the disk, which must never be mistaken for a refusal.
    pub(crate) fn push(
        &self,
        pending: &mut PendingBlock,
        verified: Result<Verified, Refusal>,
    ) -> Result<Result<(), Refusal>, Error> {
        let verified = match verified {
            Ok(verified) => verified,
            Err(refusal) => return Ok(Err(refusal)),
        };
        match pending.push(self, verified) {
            Ok(_) => Ok(Ok(())),
            Err(ExecuteError::Refused(refusal)) => Ok(Err(refusal)),
            Err(failure) => Err(failure.into()),
        }
    }

    /// The clock. It is an error if this copy may not make blocks of its own.
    pub(super) fn writable_clock(&self) -> Result<Clock, Error> {
        match self.clock()? {
            Clock::Consensus => Err(Error::new(
                Code::ReadOnly,
                "this ledger is a validator's replica, which only consensus may change: use --node URL",
            )),
            Clock::Stopped => Err(read_only_log()),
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

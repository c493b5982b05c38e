//! The ABCI application. One block of ours is made for each of the engine's, at the same height.

use std::sync::{Arc, Mutex};
use std::thread;

use rps_contract::{Action, Hash, Refusal, SignedTransaction};
use rps_simulator::{Block, Key, PendingBlock, SealedBlock, Verified};
use tendermint_proto::google::protobuf::Timestamp;
use tendermint_proto::v0_38::abci::{
    CheckTxType, ExecTxResult, RequestCheckTx, RequestFinalizeBlock, RequestInfo, RequestInitChain,
    RequestPrepareProposal, ResponseCheckTx, ResponseCommit, ResponseFinalizeBlock, ResponseInfo,
    ResponseInitChain, ResponsePrepareProposal,
};
use tokio::sync::watch;

use super::setup::AppState;
use super::watchlist::{Watchlist, pending};
use crate::local::Database;
use crate::reports::TxReport;
use crate::writing::{Pulse, is_urgent};
use crate::{Clock, Error, LocalLedger, lock};

/// After a halt the engine's time jumps, and would forfeit every live game.
const MAX_STEP_MS: i64 = 3_000;
/// The engine's mempool holds 5,000. The rest of it is kept for commits and reveals.
const MAX_ORDINARY_WAITING: usize = 4_000;
/// The code for "try later". A refusal's is its place in `Refusal::CODES`, from 1.
const BUSY_CODE: u32 = 1_000;
/// The engine writes this into every block's header, so all validators must give the same.
const APP_VERSION: u64 = 1;
const CODESPACE: &str = "rps";

type Verdict = Result<(), Refusal>;

#[derive(Clone)]
pub(super) struct Application(Arc<Inner>);

struct Inner {
    ledger: LocalLedger,
    /// What the mempool holds, on top of the last commit, so that consecutive nonces pass.
    checking: Mutex<PendingBlock>,
    /// The decided block and the engine's time for it, between FinalizeBlock and Commit.
    decided: Mutex<Option<(SealedBlock, i64)>>,
    watchlist: Watchlist,
    pulse: watch::Sender<Pulse>,
}

impl Application {
    pub(super) fn new(ledger: LocalLedger, pulse: watch::Sender<Pulse>) -> Result<Self, Error> {
        let checking = Mutex::new(ledger.read(|db, _| next_block(db, None))?);
        Ok(Self(Arc::new(Inner {
            ledger,
            checking,
            decided: Mutex::default(),
            watchlist: Watchlist::default(),
            pulse,
        })))
    }

    pub(super) fn watchlist(&self) -> Watchlist {
        self.0.watchlist.clone()
    }

    pub(super) fn height(&self) -> u64 {
        self.0.pulse.borrow().height
    }

    pub(super) fn receipt(&self, tx: Hash) -> Result<Option<TxReport>, Error> {
        self.0.ledger.read(|db, _| db.receipt(tx))
    }

    /// The receipt of an earlier call on the faucet with this name. One that is still on its way is
    /// `pending`, and one that was dropped or refused can be made again.
    pub(super) fn earlier_payment(&self, request: Hash) -> Result<Option<TxReport>, Error> {
        let Some(tx) = self.0.ledger.read(|db, _| db.faucet_call(request))? else {
            return Ok(None);
        };
        let in_mempool = lock(&self.0.checking).receipts().iter().any(|receipt| receipt.tx == tx);
        let is_on_its_way = in_mempool || self.0.watchlist.is_watched(tx);
        match self.receipt(tx)? {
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
        let checking = lock(&self.0.checking);
        let nonce = self.0.ledger.read(|db, _| checking.next_nonce(db, &key.address()))?;
        let signed = key.sign_distinctly(key.draft(&checking.context(), nonce, action), &request.0);
        drop(checking);
        self.0.ledger.write(|db, _| db.remember_faucet_call(request, signed.hash()))?;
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
}

impl tendermint_abci::Application for Application {
    fn info(&self, _: RequestInfo) -> ResponseInfo {
        let head = self.read(Database::head);
        ResponseInfo {
            data: "rps".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            app_version: APP_VERSION,
            last_block_height: head.height as i64,
            last_block_app_hash: head.hash.0.to_vec().into(),
        }
    }

    /// The ledger was made from the same file at start-up, so this only checks, and may repeat.
    fn init_chain(&self, request: RequestInitChain) -> ResponseInitChain {
        let head = self.read(Database::head);
        let offered = serde_json::from_slice::<AppState>(&request.app_state_bytes).ok();
        let offered =
            offered.and_then(|state| state.genesis().ok()).map(|genesis| genesis.chain_id());
        if offered != Some(head.hash) || request.initial_height != 1 {
            self.or_stop::<()>(Err(Error::usage(
                "wrong_chain",
                "the engine starts from another genesis than this replica",
            )));
        }
        ResponseInitChain { app_hash: head.hash.0.to_vec().into(), ..Default::default() }
    }

    fn check_tx(&self, request: RequestCheckTx) -> ResponseCheckTx {
        let verified = SignedTransaction::from_bytes(&request.tx).and_then(Verified::new);
        let tx = verified.as_ref().ok().map(Verified::hash);
        let mut checking = lock(&self.0.checking);
        let crowded = request.r#type() == CheckTxType::New
            && checking.receipts().len() >= MAX_ORDINARY_WAITING;
        let failure = match &verified {
            Ok(verified) if crowded && !is_urgent(&verified.signed().transaction.action) => {
                Some(Error::busy())
            }
            _ => self.read(|db| db.push(&mut checking, verified)).err().map(Error::from),
        };
        let (code, log, codespace) = code_of(failure.as_ref());
        tx.into_iter().for_each(|tx| self.0.watchlist.note(tx, self.height(), failure.clone()));
        ResponseCheckTx { code, log, codespace, ..Default::default() }
    }

    /// Proposes only what would be accepted, commits and reveals first. One that needs an earlier
    /// transaction, for its nonce or its game, gets a second try in the mempool's order.
    fn prepare_proposal(&self, request: RequestPrepareProposal) -> ResponsePrepareProposal {
        let mut offered: Vec<Option<Verified>> =
            verify(&request.txs).into_iter().map(Result::ok).collect();
        let (mut txs, mut room) = (Vec::new(), request.max_tx_bytes);
        self.read(|db| {
            let mut pending = next_block(db, request.time)?;
            for urgent_only in [true, false] {
                for (slot, bytes) in offered.iter_mut().zip(&request.txs) {
                    // The engine counts a tag and a length beside each transaction's bytes.
                    let size = bytes.len() as i64 + 3;
                    let wanted = |verified: &Verified| {
                        size <= room
                            && (!urgent_only || is_urgent(&verified.signed().transaction.action))
                    };
                    if let Some(verified) = slot.clone().filter(wanted)
                        && txs.len() < Block::MAX_TRANSACTIONS
                        && db.push(&mut pending, Ok(verified))?.is_ok()
                    {
                        txs.push(bytes.clone());
                        (*slot, room) = (None, room - size);
                    }
                }
            }
            Ok(())
        });
        ResponsePrepareProposal { txs }
    }

    /// Runs the decided block, and keeps nothing yet. A faulty proposer can put anything in it,
    /// so each transaction is judged again, and a refused one gets its code and no place in ours.
    fn finalize_block(&self, request: RequestFinalizeBlock) -> ResponseFinalizeBlock {
        let (sealed, verdicts) = self.read(|db| {
            let mut pending = next_block(db, request.time)?;
            let verdicts =
                verify(&request.txs).into_iter().map(|verified| db.push(&mut pending, verified));
            let verdicts: Vec<Verdict> = verdicts.collect::<Result<_, _>>()?;
            let sealed = pending.seal();
            if i64::try_from(sealed.head.height) != Ok(request.height) {
                return Err(Error::storage(format!(
                    "the engine decided block {}, and this replica needs block {}",
                    request.height, sealed.head.height
                )));
            }
            Ok((sealed, verdicts))
        });
        let tx_results = verdicts.into_iter().map(|verdict| {
            let (code, log, codespace) = code_of(verdict.err().map(Error::from).as_ref());
            ExecTxResult { code, log, codespace, ..Default::default() }
        });
        let app_hash = sealed.head.hash.0.to_vec().into();
        *lock(&self.0.decided) = Some((sealed, unix_ms(request.time)));
        ResponseFinalizeBlock { tx_results: tx_results.collect(), app_hash, ..Default::default() }
    }

    fn commit(&self) -> ResponseCommit {
        if let Some((sealed, engine_ms)) = lock(&self.0.decided).take() {
            let mut checking = lock(&self.0.checking);
            *checking = self.or_stop(self.0.ledger.write(|db, _| {
                db.append(&sealed)?;
                db.set_clock(Clock::Consensus, engine_ms)?;
                next_block(db, None)
            }));
            self.0.pulse.send_modify(|pulse| pulse.height = sealed.head.height);
        }
        ResponseCommit::default()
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

fn verify(txs: &[impl AsRef<[u8]>]) -> Vec<Result<Verified, Refusal>> {
    // What cannot fit into our block is not worth a signature check.
    let decode = |(place, bytes): (usize, &_)| match place < Block::MAX_TRANSACTIONS {
        true => SignedTransaction::from_bytes(AsRef::<[u8]>::as_ref(bytes)),
        false => Err(Refusal::Malformed { reason: "its block is full".into() }),
    };
    let decoded: Vec<_> = txs.iter().enumerate().map(decode).collect();
    let mut verdicts = Verified::all(decoded.iter().flatten().cloned().collect()).into_iter();
    decoded
        .into_iter()
        .map(|decoded| decoded.and_then(|_| verdicts.next().unwrap_or(Err(Refusal::BadSignature))))
        .collect()
}

fn code_of(failure: Option<&Error>) -> (u32, String, String) {
    failure.map_or_else(Default::default, |why| {
        let code = (1..).zip(Refusal::CODES).find(|(_, code)| **code == why.code());
        (
            code.map_or(BUSY_CODE, |(number, _)| number),
            format!("{}: {why}", why.code()),
            CODESPACE.into(),
        )
    })
}

#[cfg(test)]
mod tests;

//! The answers to the engine's calls.

use std::thread;
use std::time::{Duration, Instant};

use rps_client::{Clock, Error, ErrorKind};
use rps_contract::{Hash, Refusal, RefusalCode, SignedTransaction};
use rps_simulator::{Block, Head, Verified};
use tendermint_proto::v0_38::abci::{
    ExecTxResult, RequestCheckTx, RequestFinalizeBlock, RequestInitChain, RequestPrepareProposal,
    ResponseCheckTx, ResponseFinalizeBlock, ResponseInfo, ResponseInitChain,
    ResponsePrepareProposal,
};

use super::{Application, next_block, unix_ms};
use crate::consensus::mempool::is_wake_up_call;
use crate::consensus::setup::AppState;
use crate::store::Database;
use crate::writing::is_urgent;

/// Well within the time that the others wait for a proposal.
const LINGER: Duration = Duration::from_millis(800);
/// The code for "try later". A refusal's is its place in `Refusal::CODES`, from 1.
const BUSY_CODE: u32 = 1_000;
/// The engine writes this into every block's header, so all validators must give the same.
const APP_VERSION: u64 = 1;
const CODESPACE: &str = "rps";

type Verdict = Result<(), Refusal>;

impl Application {
    pub(in crate::consensus) fn info(&self) -> ResponseInfo {
        let head = self.read(Database::head);
        ResponseInfo {
            data: "rps".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            app_version: APP_VERSION,
            last_block_height: head.height as i64,
            last_block_app_hash: self.read(|db| self.app_hash(db, &head)).0.to_vec().into(),
        }
    }

    /// The ledger was made from the same file at start-up, so this only checks, and may repeat.
    pub(in crate::consensus) fn init_chain(&self, request: &RequestInitChain) -> ResponseInitChain {
        let head = self.read(Database::head);
        let offered = serde_json::from_slice::<AppState>(&request.app_state_bytes).ok();
        let offered =
            offered.and_then(|state| state.genesis().ok()).map(|genesis| genesis.chain_id());
        if offered != Some(head.hash) || request.initial_height != 1 {
            self.or_stop::<()>(Err(Error::new(
                RefusalCode::WrongChain,
                "the engine starts from another genesis than this replica",
            )
            .with_kind(ErrorKind::Usage)));
        }
        ResponseInitChain { app_hash: head.hash.0.to_vec().into(), ..Default::default() }
    }

    pub(in crate::consensus) fn check_all(
        &self,
        requests: &[RequestCheckTx],
    ) -> Vec<ResponseCheckTx> {
        if requests.is_empty() {
            return Vec::new();
        }
        let verdicts = self.verify(requests.iter().map(|request| &request.tx[..]));
        let mut mempool = self.0.mempool.lock();
        self.read(|db| {
            let height = db.head()?.height;
            let check = |(request, verdict): (&RequestCheckTx, Result<Verified, Refusal>)| {
                let failure = match verdict {
                    _ if is_wake_up_call(&request.tx, height) => None,
                    Err(refusal) => Some(refusal.into()),
                    Ok(verified) => {
                        let (tx, failure) = (verified.hash(), mempool.check(db, verified)?);
                        self.0.watchlist.note(tx, height, failure.clone());
                        failure
                    }
                };
                let (code, log, codespace) = code_of(failure.as_ref());
                Ok(ResponseCheckTx { code, log, codespace, ..Default::default() })
            };
            requests.iter().zip(verdicts).map(check).collect()
        })
    }

    /// Proposes only what would be accepted, commits and reveals first. One that needs an earlier
    /// transaction, for its nonce or its game, gets a second try in the mempool's order.
    pub(in crate::consensus) fn prepare_proposal(
        &self,
        request: &RequestPrepareProposal,
    ) -> ResponsePrepareProposal {
        if self.0.may_rest && request.txs.is_empty() {
            self.linger();
        }
        let mut offered: Vec<Option<Verified>> = self
            .verify(request.txs.iter().map(AsRef::as_ref))
            .into_iter()
            .map(Result::ok)
            .collect();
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
    pub(in crate::consensus) fn finalize_block(
        &self,
        request: &RequestFinalizeBlock,
    ) -> ResponseFinalizeBlock {
        let offered = self.verify(request.txs.iter().map(AsRef::as_ref));
        let (sealed, verdicts) = self.read(|db| {
            let mut pending = next_block(db, request.time)?;
            let verdicts = offered.into_iter().map(|verified| db.push(&mut pending, verified));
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
        let app_hash = match sealed.receipts.is_empty() {
            true => self.read(|db| self.app_hash(db, &sealed.head)),
            false => sealed.head.hash,
        };
        let app_hash = app_hash.0.to_vec().into();
        *self.0.decided.lock() = Some((sealed, unix_ms(request.time)));
        ResponseFinalizeBlock { tx_results: tx_results.collect(), app_hash, ..Default::default() }
    }

    pub(in crate::consensus) fn commit(&self) {
        if let Some((sealed, engine_ms)) = self.0.decided.lock().take() {
            let mut mempool = self.0.mempool.lock();
            mempool.start_again(self.or_stop(self.0.writer.write(|db, _| {
                db.append(&sealed)?;
                db.set_clock(Clock::Consensus, engine_ms)?;
                next_block(db, None)
            })));
            self.0.pulse.send_modify(|pulse| pulse.height = sealed.head.height);
        }
    }

    /// The app hash after `head`, which is the last block or an empty one that follows it.
    ///
    /// The engine makes blocks for as long as this changes. So it is the head's hash only while time
    /// matters, and otherwise that of the last block which holds a transaction.
    fn app_hash(&self, db: &Database, head: &Head) -> Result<Hash, Error> {
        if self.is_awake(db, head)? { Ok(head.hash) } else { db.last_filled_block() }
    }

    /// Holds an empty block back, unless a transaction comes. It costs the engine 12 kB of disk, and
    /// the engine has one pace for all blocks.
    fn linger(&self) {
        let start = Instant::now();
        while start.elapsed() < LINGER && !self.has_work() {
            thread::sleep(Duration::from_millis(10));
        }
    }

    /// Checks the signatures that have not been checked here before.
    fn verify<'a>(&self, txs: impl Iterator<Item = &'a [u8]>) -> Vec<Result<Verified, Refusal>> {
        // What cannot fit into our block is not worth a signature check.
        let decoded = txs.enumerate().map(|(place, bytes)| match place < Block::MAX_TRANSACTIONS {
            true => SignedTransaction::from_bytes(bytes).map(|signed| (signed.hash(), signed)),
            false => Err(Refusal::Malformed { reason: "its block is full".into() }),
        });
        let (decoded, mut unchecked): (Vec<_>, _) = (decoded.collect(), Vec::new());
        let mempool = self.0.mempool.lock();
        let mut recall = |(tx, signed)| {
            let known = mempool.verified(tx).or_else(|| self.0.watchlist.verified(tx));
            unchecked.extend(known.is_none().then_some(signed));
            known
        };
        let known = Vec::from_iter(decoded.into_iter().map(|decoded| decoded.map(&mut recall)));
        drop(mempool);
        let mut verdicts = Verified::all(unchecked).into_iter();
        let mut next = || verdicts.next().unwrap_or(Err(Refusal::BadSignature));
        known.into_iter().map(|known| known?.map_or_else(&mut next, Ok)).collect()
    }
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

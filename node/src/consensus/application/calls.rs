//! The application's answers to the engine's ABCI calls.

use std::thread;
use std::time::{Duration, Instant};

use prost::bytes::Bytes;
use rps_client::{Clock, Error, ErrorKind};
use rps_contract::{Hash, Refusal, RefusalCode};
use rps_simulator::{Block, Head, SealedBlock, Verified};
use tendermint_proto::v0_38::abci::{
    ExecTxResult, RequestCheckTx, RequestFinalizeBlock, RequestInitChain, RequestPrepareProposal,
    ResponseCheckTx, ResponseFinalizeBlock, ResponseInfo, ResponseInitChain,
    ResponsePrepareProposal,
};

use super::{Application, DecidedBlock, next_block, unix_ms};
use crate::consensus::app_state::{AppState, RestPolicy};
use crate::consensus::mempool::{CheckOutcome, is_wake_up_call};
use crate::store::Database;
use crate::writing::is_commit_or_reveal;

/// How long a proposer holds back an empty block. It is well within the time that the other
/// validators wait for a proposal.
const EMPTY_BLOCK_DELAY: Duration = Duration::from_millis(800);
const MEMPOOL_POLL_INTERVAL: Duration = Duration::from_millis(10);
/// The engine counts a protobuf tag and length beside each transaction's own bytes.
const TRANSACTION_OVERHEAD_BYTES: i64 = 3;
/// The result code for "try later".
const BUSY_CODE: u32 = 1_000;
/// The engine writes this into every block's header, so all validators must give the same.
const APP_VERSION: u64 = 1;
const CODESPACE: &str = "rps";

impl Application {
    /// `Info`: the last committed block, from which the engine knows what to replay.
    pub(in crate::consensus) fn info(&self) -> ResponseInfo {
        let head = self.read_or_halt(Database::head);
        let app_hash = self.read_or_halt(|db| self.app_hash(db, &head));
        ResponseInfo {
            data: "rps".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            app_version: APP_VERSION,
            last_block_height: head.height as i64,
            last_block_app_hash: hash_bytes(app_hash),
        }
    }

    /// `InitChain`. The ledger was made from the same genesis file at start-up, so this only checks
    /// that the two agree, and can be called again.
    pub(in crate::consensus) fn init_chain(&self, request: &RequestInitChain) -> ResponseInitChain {
        let head = self.read_or_halt(Database::head);
        // Before the first block, the head's hash is the chain id.
        if chain_id_of(&request.app_state_bytes) != Some(head.hash) || request.initial_height != 1 {
            let message = "the engine starts from another genesis than this replica";
            self.halt(Error::new(RefusalCode::WrongChain, message).with_kind(ErrorKind::Usage));
        }
        ResponseInitChain { app_hash: hash_bytes(head.hash), ..Default::default() }
    }

    /// `CheckTx` for several transactions: whether each may enter the mempool.
    pub(in crate::consensus) fn check_transactions(
        &self,
        requests: &[RequestCheckTx],
    ) -> Vec<ResponseCheckTx> {
        if requests.is_empty() {
            return Vec::new();
        }
        let transactions = self.decode_and_verify(requests.iter().map(|request| &request.tx[..]));
        let mut mempool = self.inner.mempool.lock();
        self.read_or_halt(|db| {
            let height = db.head()?.height;
            let mut responses = Vec::with_capacity(requests.len());
            for (request, transaction) in requests.iter().zip(transactions) {
                if is_wake_up_call(&request.tx, height) {
                    responses.push(check_response(&CheckOutcome::Accepted));
                    continue;
                }
                let outcome = match transaction {
                    Ok(verified) => {
                        let tx = verified.hash();
                        let outcome = mempool.check(db, verified)?;
                        self.tracked().record_check(tx, height, outcome.clone());
                        outcome
                    }
                    Err(refusal) => CheckOutcome::Rejected(refusal.into()),
                };
                responses.push(check_response(&outcome));
            }
            Ok(responses)
        })
    }

    /// `PrepareProposal`: proposes only what would be accepted, with commits and reveals first.
    pub(in crate::consensus) fn prepare_proposal(
        &self,
        request: &RequestPrepareProposal,
    ) -> ResponsePrepareProposal {
        if self.inner.rest_policy == RestPolicy::WhenIdle && request.txs.is_empty() {
            self.delay_empty_block();
        }
        let transactions = self.decode_and_verify(request.txs.iter().map(AsRef::as_ref));
        let candidates = transactions.into_iter().map(Result::ok).collect();
        let txs = self.read_or_halt(|db| select_transactions(db, request, candidates));
        ResponsePrepareProposal { txs }
    }

    /// `FinalizeBlock`: runs the decided block, and stores nothing yet.
    pub(in crate::consensus) fn finalize_block(
        &self,
        request: &RequestFinalizeBlock,
    ) -> ResponseFinalizeBlock {
        let transactions = self.decode_and_verify(request.txs.iter().map(AsRef::as_ref));
        let ExecutedBlock { sealed, tx_results } =
            self.read_or_halt(|db| execute_block(db, request, transactions));
        let app_hash = if sealed.receipts.is_empty() {
            self.read_or_halt(|db| self.app_hash(db, &sealed.head))
        } else {
            sealed.head.hash
        };
        let engine_time_ms = unix_ms(request.time);
        *self.inner.decided.lock() = Some(DecidedBlock { sealed, engine_time_ms });
        ResponseFinalizeBlock { tx_results, app_hash: hash_bytes(app_hash), ..Default::default() }
    }

    /// `Commit`: stores the decided block, and resets the mempool on top of it.
    pub(in crate::consensus) fn commit(&self) {
        let mut decided = self.inner.decided.lock();
        let Some(block) = decided.take() else { return };
        // Held over the write, so that nothing is checked against a state that is out of date.
        let mut mempool = self.inner.mempool.lock();
        let written = self.inner.writer.write(|db, _| {
            db.append(&block.sealed)?;
            db.set_clock(Clock::Consensus, block.engine_time_ms)?;
            next_block(db, None)
        });
        match written {
            Ok(pending) => mempool.reset(pending),
            Err(error) => self.halt(error),
        }
        self.inner.status.send_modify(|status| status.height = block.sealed.head.height);
    }

    /// The app hash after `head`, which is the last stored block or an empty one that follows it.
    ///
    /// The engine makes blocks for as long as this changes. So it is the head's hash only while
    /// time must pass, and otherwise that of the last block which holds a transaction.
    fn app_hash(&self, db: &Database, head: &Head) -> Result<Hash, Error> {
        if self.needs_empty_blocks(db, head)? { Ok(head.hash) } else { db.last_nonempty_block() }
    }

    /// Waits for [`EMPTY_BLOCK_DELAY`], or until a transaction comes. An empty block costs the
    /// engine 12 kB of disk, and the engine has no setting that slows only those.
    fn delay_empty_block(&self) {
        let start = Instant::now();
        while start.elapsed() < EMPTY_BLOCK_DELAY && !self.has_waiting_transactions() {
            thread::sleep(MEMPOOL_POLL_INTERVAL);
        }
    }
}

/// The chain id that the JSON of an `app_state` gives, or `None` if it is not valid.
fn chain_id_of(app_state_json: &[u8]) -> Option<Hash> {
    let app_state: AppState = serde_json::from_slice(app_state_json).ok()?;
    let genesis = app_state.into_genesis().ok()?;
    Some(genesis.chain_id())
}

/// Picks the transactions of a proposal, in two passes over the mempool's order.
///
/// The first pass takes only commits and reveals. One that fails there because it needs an earlier
/// transaction, for its nonce or its game, is tried again in the second, with all the others.
///
/// `candidates` has an entry for each of `request.txs`, which is `None` if it is not valid.
fn select_transactions(
    db: &Database,
    request: &RequestPrepareProposal,
    mut candidates: Vec<Option<Verified>>,
) -> Result<Vec<Bytes>, Error> {
    let mut pending = next_block(db, request.time)?;
    let mut selected = Vec::new();
    let mut free_bytes = request.max_tx_bytes;
    for only_moves in [true, false] {
        for (candidate, bytes) in candidates.iter_mut().zip(&request.txs) {
            let Some(verified) = candidate else { continue };
            if only_moves && !is_commit_or_reveal(&verified.signed().transaction.action) {
                continue;
            }
            let size = bytes.len() as i64 + TRANSACTION_OVERHEAD_BYTES;
            if size > free_bytes || selected.len() >= Block::MAX_TRANSACTIONS {
                continue;
            }
            let is_accepted = db.push(&mut pending, Ok(verified.clone()))?.is_ok();
            if is_accepted {
                selected.push(bytes.clone());
                free_bytes -= size;
                // The second pass must not take it again.
                *candidate = None;
            }
        }
    }
    Ok(selected)
}

/// Our block, and a result for each transaction in the engine's.
struct ExecutedBlock {
    sealed: SealedBlock,
    tx_results: Vec<ExecTxResult>,
}

/// Runs a decided block. A faulty proposer can put anything in it, so each transaction is checked
/// again. One that is refused gets its result code, and is left out of our block.
fn execute_block(
    db: &Database,
    request: &RequestFinalizeBlock,
    transactions: Vec<Result<Verified, Refusal>>,
) -> Result<ExecutedBlock, Error> {
    let mut pending = next_block(db, request.time)?;
    let mut tx_results = Vec::with_capacity(transactions.len());
    for transaction in transactions {
        let tx_result = match db.push(&mut pending, transaction)? {
            Ok(()) => ExecTxResult::default(),
            Err(refusal) => refused_result(&refusal.into()),
        };
        tx_results.push(tx_result);
    }
    let sealed = pending.seal();
    if i64::try_from(sealed.head.height) != Ok(request.height) {
        return Err(Error::storage(format!(
            "the engine decided block {}, and this replica needs block {}",
            request.height, sealed.head.height
        )));
    }
    Ok(ExecutedBlock { sealed, tx_results })
}

fn check_response(outcome: &CheckOutcome) -> ResponseCheckTx {
    match outcome {
        CheckOutcome::Accepted => ResponseCheckTx::default(),
        CheckOutcome::Rejected(error) => ResponseCheckTx {
            code: result_code(error),
            log: result_log(error),
            codespace: CODESPACE.into(),
            ..Default::default()
        },
    }
}

fn refused_result(error: &Error) -> ExecTxResult {
    ExecTxResult {
        code: result_code(error),
        log: result_log(error),
        codespace: CODESPACE.into(),
        ..Default::default()
    }
}

/// The ABCI code of a failure. That of a refusal is its position in [`Refusal::CODES`], counted
/// from 1 because 0 means success. The codes are hashed into the engine's blocks.
fn result_code(error: &Error) -> u32 {
    match error.refusal() {
        Some(refusal) => refusal as u32 + 1,
        None => BUSY_CODE,
    }
}

fn result_log(error: &Error) -> String {
    format!("{}: {error}", error.code())
}

fn hash_bytes(hash: Hash) -> Bytes {
    Bytes::copy_from_slice(&hash.0)
}

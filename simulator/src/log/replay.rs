//! Verifying a log from its genesis, trusting nothing in it.
//!
//! Signatures are nearly all of the work. The calling thread reads ahead and hands batches, which
//! span blocks, to a pool; it then executes each batch in order while the later ones are checked.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::num::NonZeroUsize;
use std::sync::mpsc;
use std::{thread, vec};

use rps_contract::{Hash, Refusal, SignedTransaction};

use super::reader::LogReader;
use super::{Fault, FaultCode, LogError};
use crate::verify::BATCH_SIZE;
use crate::{
    Block, Genesis, Head, Header, PendingBlock, SealedBlock, SimulatorError, State, Verified,
};

/// Execution is on one thread, which more checkers than this would only wait for.
const MAX_THREADS: usize = 8;

/// How to replay. No option changes a result.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReplayOptions {
    /// Threads that check signatures: by default one for each core, and never more than 8.
    pub threads: Option<NonZeroUsize>,
    /// Roughly how many signatures are checked together.
    pub batch_size: Option<NonZeroUsize>,
    /// Stop after this block, and read no further. A shorter log simply ends sooner.
    pub to_height: Option<u64>,
}

/// A log being verified, block by block, in memory that grows with its state and not its length.
pub struct Replay<R> {
    genesis: Genesis,
    head: Head,
    state: State,
    /// `None` once there is nothing more to read.
    reader: Option<LogReader<R>>,
    to_height: u64,
    batch_size: usize,
    pool: rayon::ThreadPool,
    /// What is being checked, in the order of the log.
    batches: VecDeque<CheckBatch>,
    blocks: vec::IntoIter<RecordedBlock>,
    checks: vec::IntoIter<SignatureCheck>,
    /// What stopped the reader. It is reported only once every block before it has passed.
    read_error: Option<LogError>,
}

type SignatureCheck = Result<Verified, Refusal>;

/// What a log records about one block, before it is verified.
struct RecordedBlock {
    header: Header,
    hash: Hash,
    transactions: usize,
}

struct CheckBatch {
    blocks: Vec<RecordedBlock>,
    checks: mpsc::Receiver<Vec<SignatureCheck>>,
}

impl<R: Read> Replay<R> {
    /// Reads and checks the genesis of a log in either format.
    pub fn new(input: R, options: ReplayOptions) -> Result<Self, LogError> {
        let (reader, genesis) = LogReader::open(input)?;
        let threads = options.threads.or(thread::available_parallelism().ok());
        let threads = threads.map_or(1, NonZeroUsize::get).min(MAX_THREADS);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let to_height = options.to_height.unwrap_or(u64::MAX);
        Ok(Self {
            head: genesis.head(),
            state: State::new(&genesis),
            genesis,
            reader: (to_height > 0).then_some(reader),
            to_height,
            batch_size: options.batch_size.map_or(BATCH_SIZE, NonZeroUsize::get),
            pool: pool.map_err(io::Error::other)?,
            batches: VecDeque::new(),
            blocks: Vec::new().into_iter(),
            checks: Vec::new().into_iter(),
            read_error: None,
        })
    }

    /// Checks every signature, rule, hash and link of the next block. `None` is the end of a log
    /// that is whole and right. After an error, the log must not be used any further.
    pub fn next_block(&mut self) -> Result<Option<SealedBlock>, LogError> {
        loop {
            if let Some(recorded_block) = self.blocks.next() {
                return Ok(Some(self.execute(&recorded_block)?));
            }
            // One batch more than there are threads, so that none idles while this one executes.
            while self.reader.is_some() && self.batches.len() <= self.pool.current_num_threads() {
                self.read_batch();
            }
            let Some(batch) = self.batches.pop_front() else {
                return match self.read_error.take() {
                    Some(error) => Err(error),
                    None => Ok(None),
                };
            };
            self.blocks = batch.blocks.into_iter();
            self.checks = batch.checks.recv().map_err(io::Error::other)?.into_iter();
        }
    }

    /// The log's genesis.
    pub fn genesis(&self) -> &Genesis {
        &self.genesis
    }

    /// The head after the blocks verified so far.
    pub fn head(&self) -> Head {
        self.head
    }

    /// The state after the blocks verified so far.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Reads the next blocks, and hands their signatures to the pool.
    fn read_batch(&mut self) {
        let mut blocks = Vec::new();
        let mut signed = Vec::new();
        while blocks.len().max(signed.len()) < self.batch_size {
            let Some(mut block) = self.read_block() else { break };
            let transactions = block.transactions.len();
            blocks.push(RecordedBlock { header: block.header, hash: block.hash, transactions });
            signed.append(&mut block.transactions);
        }
        let (sender, checks) = mpsc::channel();
        self.pool.spawn(move || {
            // Nobody is listening if replay has already failed.
            let _ = sender.send(check_until_failure(signed));
        });
        self.batches.push_back(CheckBatch { blocks, checks });
    }

    /// The next block. The reader is dropped at the log's end, at an error, and after `to_height`.
    fn read_block(&mut self) -> Option<Block> {
        let block = match self.reader.as_mut()?.next_block() {
            Ok(block) => block,
            Err(error) => {
                self.read_error = Some(error);
                None
            }
        };
        if block.as_ref().is_none_or(|block| block.header.height == self.to_height) {
            self.reader = None;
        }
        block
    }

    fn execute(&mut self, recorded_block: &RecordedBlock) -> Result<SealedBlock, Fault> {
        let height = self.head.height + 1;
        let header = &recorded_block.header;
        expect_equal(height, FaultCode::BadHeight, "height", header.height, height)?;
        expect_equal(height, FaultCode::BadParent, "parent", header.parent, self.head.hash)?;
        let mut pending = PendingBlock::new(self.head, header.time_ms)
            .map_err(|error| Fault::new(height, FaultCode::BadTime, error))?;
        for (place, check) in (1..=recorded_block.transactions).zip(&mut self.checks) {
            let run = || Ok(pending.push(&self.state, check?).map(drop)?);
            run().map_err(|error: SimulatorError| Fault {
                transaction: Some(place),
                ..Fault::new(height, FaultCode::from(&error), error)
            })?;
        }

        let sealed = pending.seal();
        let Header { transactions_hash, state_hash, .. } = sealed.block.header;
        let recorded = header.transactions_hash;
        expect_equal(
            height,
            FaultCode::BadTransactionsHash,
            "transactions hash",
            recorded,
            transactions_hash,
        )?;
        expect_equal(height, FaultCode::BadStateHash, "state hash", header.state_hash, state_hash)?;
        expect_equal(
            height,
            FaultCode::BadBlockHash,
            "hash",
            recorded_block.hash,
            sealed.block.hash,
        )?;
        self.state.commit(&sealed.writes);
        self.head = sealed.head;
        Ok(sealed)
    }
}

/// Checks signatures up to and including the first bad one, after which replay stops anyway.
fn check_until_failure(signed: Vec<SignedTransaction>) -> Vec<SignatureCheck> {
    let mut checks = Vec::with_capacity(signed.len());
    for check in Verified::batch(signed) {
        let failed = check.is_err();
        checks.push(check);
        if failed {
            break;
        }
    }
    checks
}

fn expect_equal<T: PartialEq + std::fmt::Display>(
    height: u64,
    code: FaultCode,
    field: &str,
    recorded: T,
    replayed: T,
) -> Result<(), Fault> {
    if recorded == replayed {
        return Ok(());
    }
    Err(Fault::new(
        height,
        code,
        format!("the log gives its {field} as {recorded}, and replay as {replayed}"),
    ))
}

//! Verifying a log from its genesis, trusting nothing in it.
//!
//! Signatures are nearly all of the work. The calling thread reads ahead and hands batches, which
//! span blocks, to a pool; it then executes each batch in order while the later ones are checked.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::num::NonZeroUsize;
use std::sync::mpsc;
use std::{mem, thread, vec};

use rps_contract::{Hash, Refusal};

use super::reader::LogReader;
use super::{Fault, FaultCode, LogError};
use crate::verify::BATCH_SIZE;
use crate::{Genesis, Head, Header, PendingBlock, SealedBlock, SimulatorError, State, Verified};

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
    batches: VecDeque<Batch>,
    claims: vec::IntoIter<Claim>,
    verdicts: vec::IntoIter<Verdict>,
    /// What stopped the reader. It is told only once every block before it has passed.
    read_error: Option<LogError>,
}

type Verdict = Result<Verified, Refusal>;

/// What a log says about one block.
struct Claim {
    header: Header,
    hash: Hash,
    transactions: usize,
}

struct Batch {
    claims: Vec<Claim>,
    verdicts: mpsc::Receiver<Vec<Verdict>>,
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
            reader: Some(reader).filter(|_| to_height > 0),
            to_height,
            batch_size: options.batch_size.map_or(BATCH_SIZE, NonZeroUsize::get),
            pool: pool.map_err(io::Error::other)?,
            batches: VecDeque::new(),
            claims: Vec::new().into_iter(),
            verdicts: Vec::new().into_iter(),
            read_error: None,
        })
    }

    /// Checks every signature, rule, hash and link of the next block. `None` is the end of a log
    /// that is whole and right. After an error, the log must not be used any further.
    pub fn next_block(&mut self) -> Result<Option<SealedBlock>, LogError> {
        loop {
            if let Some(claim) = self.claims.next() {
                return Ok(Some(self.execute(&claim)?));
            }
            // One batch more than there are threads, so that none idles while this one executes.
            while self.reader.is_some() && self.batches.len() <= self.pool.current_num_threads() {
                self.read_batch();
            }
            let Some(batch) = self.batches.pop_front() else {
                return self.read_error.take().map_or(Ok(None), Err);
            };
            self.claims = batch.claims.into_iter();
            self.verdicts = batch.verdicts.recv().map_err(io::Error::other)?.into_iter();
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

    fn read_batch(&mut self) {
        let (mut claims, mut signed) = (Vec::new(), Vec::new());
        while let Some(reader) = &mut self.reader
            && claims.len().max(signed.len()) < self.batch_size
        {
            let block = reader.next_block().map_err(|error| self.read_error = Some(error));
            let Ok(Some(mut block)) = block else {
                self.reader = None;
                break;
            };
            let (header, transactions) = (block.header, block.transactions.len());
            claims.push(Claim { header, hash: block.hash, transactions });
            signed.append(&mut block.transactions);
            self.reader.take_if(|_| header.height == self.to_height);
        }
        let (sender, verdicts) = mpsc::channel();
        self.pool.spawn(move || {
            let mut failed = false;
            let to_first_failure = |verdict: &Verdict| !mem::replace(&mut failed, verdict.is_err());
            // Nobody is listening if replay has already failed.
            let _ = sender.send(Verified::batch(signed).take_while(to_first_failure).collect());
        });
        self.batches.push_back(Batch { claims, verdicts });
    }

    fn execute(&mut self, claim: &Claim) -> Result<SealedBlock, Fault> {
        let (height, header) = (self.head.height + 1, &claim.header);
        agree(height, FaultCode::BadHeight, "height", header.height, height)?;
        agree(height, FaultCode::BadParent, "parent", header.parent, self.head.hash)?;
        let mut pending = PendingBlock::new(self.head, header.time_ms)
            .map_err(|why| Fault::new(height, FaultCode::BadTime, why))?;
        for (place, verdict) in (1..=claim.transactions).zip(&mut self.verdicts) {
            let run = || Ok(pending.push(&self.state, verdict?).map(drop)?);
            run().map_err(|why: SimulatorError| Fault {
                transaction: Some(place),
                ..Fault::new(height, FaultCode::from(&why), why)
            })?;
        }

        let sealed = pending.seal();
        let Header { transactions_hash, state_hash, .. } = sealed.block.header;
        let recorded = header.transactions_hash;
        agree(
            height,
            FaultCode::BadTransactionsHash,
            "transactions hash",
            recorded,
            transactions_hash,
        )?;
        agree(height, FaultCode::BadStateHash, "state hash", header.state_hash, state_hash)?;
        agree(height, FaultCode::BadBlockHash, "hash", claim.hash, sealed.block.hash)?;
        self.state.commit(&sealed.writes);
        self.head = sealed.head;
        Ok(sealed)
    }
}

fn agree<T: PartialEq + std::fmt::Display>(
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

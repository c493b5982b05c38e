//! Putting a log's records together into a genesis and blocks. No rule or signature is checked.

use std::io::Read;

use rps_contract::Hash;

use super::frames::{FrameError, Frames};
use super::record::{LogRecord, VERSION};
use super::{Fault, FaultCode, LogError};
use crate::{Block, Genesis, GenesisError, Header};

pub(super) struct LogReader<R> {
    frames: Frames<R>,
    /// The block being read.
    height: u64,
    /// The recorded hash of the block before it.
    head: Hash,
}

impl<R: Read> LogReader<R> {
    pub(super) fn open(input: R) -> Result<(Self, Genesis), LogError> {
        let (frames, first) = Frames::open(input)?;
        let LogRecord::Genesis { version: VERSION, chain_id, seed, accounts } = first else {
            return Err(LogError::NotALog("it does not start with a version 1 genesis".into()));
        };
        let mut reader = Self { frames, height: 0, head: chain_id };
        let genesis = reader.genesis(seed, accounts)?;
        if genesis.chain_id() != chain_id {
            let detail = format!("it hashes to {}, not to {chain_id}", genesis.chain_id());
            return Err(reader.fault(None, FaultCode::BadGenesis, detail));
        }
        Ok((reader, genesis))
    }

    fn genesis(&mut self, seed: Hash, accounts: u32) -> Result<Genesis, LogError> {
        if accounts as usize > Genesis::MAX_ACCOUNTS {
            return Err(self.fault(None, FaultCode::BadGenesis, GenesisError::TooManyAccounts));
        }
        let balances = (0..accounts).map(|_| match self.record(None)? {
            LogRecord::Balance { address, amount } => Ok((address, amount)),
            _ => Err(self.fault(None, FaultCode::MALFORMED, "a balance is missing")),
        });
        let balances: Vec<_> = balances.collect::<Result<_, _>>()?;
        Genesis::new(seed, balances).map_err(|error| self.fault(None, FaultCode::BadGenesis, error))
    }

    /// The next block, or `None` at an end record that agrees with the blocks before it.
    pub(super) fn next_block(&mut self) -> Result<Option<Block>, LogError> {
        self.height += 1;
        match self.record(None)? {
            LogRecord::Block {
                height,
                time_ms,
                parent,
                transactions_hash,
                state_hash,
                hash,
                transactions,
            } => {
                let header = Header { height, time_ms, parent, transactions_hash, state_hash };
                self.block(header, hash, transactions as usize).map(Some)
            }
            LogRecord::End { blocks, head } => {
                self.end(blocks, head)?;
                Ok(None)
            }
            _ => Err(self.fault(
                None,
                FaultCode::MALFORMED,
                "a block or the end of the log should be here",
            )),
        }
    }

    fn block(&mut self, header: Header, hash: Hash, count: usize) -> Result<Block, LogError> {
        if count > Block::MAX_TRANSACTIONS {
            let detail = format!("it declares {count} transactions, and the limit is 10000");
            return Err(self.fault(None, FaultCode::MALFORMED, detail));
        }
        let mut transactions = Vec::with_capacity(count);
        for place in (1..=count).map(Some) {
            let LogRecord::Transaction(signed) = self.record(place)? else {
                return Err(self.fault(place, FaultCode::MALFORMED, "the transaction is missing"));
            };
            transactions.push(signed);
        }
        self.head = hash;
        Ok(Block { header, hash, transactions })
    }

    fn end(&mut self, blocks: u64, head: Hash) -> Result<(), LogError> {
        self.height -= 1;
        if (blocks, head) != (self.height, self.head) {
            let detail =
                format!("the log ends here, but its end record says block {blocks}, head {head}");
            return Err(self.fault(None, FaultCode::BadEnd, detail));
        }
        match self.frames.next() {
            Ok(None) => Ok(()),
            Err(FrameError::Io(error)) => Err(error.into()),
            _ => Err(self.fault(None, FaultCode::BadEnd, "the log goes on after its end record")),
        }
    }

    fn record(&mut self, place: Option<usize>) -> Result<LogRecord, LogError> {
        match self.frames.next() {
            Ok(Some(record)) => Ok(record),
            Ok(None) | Err(FrameError::Cut) => Err(self.fault(
                place,
                FaultCode::Incomplete,
                "the log is cut short, before its end record",
            )),
            Err(FrameError::Malformed(error)) => {
                Err(self.fault(place, FaultCode::MALFORMED, error))
            }
            Err(FrameError::Io(error)) => Err(error.into()),
        }
    }

    fn fault(&self, place: Option<usize>, code: FaultCode, detail: impl ToString) -> LogError {
        Fault { transaction: place, ..Fault::new(self.height, code, detail) }.into()
    }
}

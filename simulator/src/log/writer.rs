//! Writing a log.

use std::io::{self, BufWriter, Write};

use rps_contract::Hash;

use super::Format;
use super::record::{LogRecord, MAGIC, VERSION};
use crate::{Block, Genesis, Header};

/// Writes a log block by block. Until [`LogWriter::finish`], replay calls it incomplete.
#[derive(Debug)]
pub struct LogWriter<W: Write> {
    out: BufWriter<W>,
    format: Format,
    blocks: u64,
    head: Hash,
}

impl<W: Write> LogWriter<W> {
    /// Starts a log with its genesis.
    pub fn new(out: W, format: Format, genesis: &Genesis) -> io::Result<Self> {
        let version = VERSION;
        let chain_id = genesis.chain_id();
        let out = BufWriter::with_capacity(1 << 16, out);
        let mut writer = Self { out, format, blocks: 0, head: chain_id };
        if format == Format::Binary {
            writer.out.write_all(&MAGIC)?;
            writer.out.write_all(&version.to_le_bytes())?;
        }
        let accounts = length(genesis.balances().len())?;
        writer.record(&LogRecord::Genesis { version, chain_id, seed: genesis.seed(), accounts })?;
        for (address, amount) in genesis.balances() {
            writer.record(&LogRecord::Balance { address, amount })?;
        }
        Ok(writer)
    }

    /// Adds the next block.
    pub fn block(&mut self, block: &Block) -> io::Result<()> {
        let Header { height, time_ms, parent, transactions_hash, state_hash } = block.header;
        let hash = block.hash;
        let transactions = length(block.transactions.len())?;
        let header = LogRecord::Block {
            height,
            time_ms,
            parent,
            transactions_hash,
            state_hash,
            hash,
            transactions,
        };
        self.record(&header)?;
        for signed in &block.transactions {
            self.record(&LogRecord::Transaction(signed.clone()))?;
        }
        (self.blocks, self.head) = (height, hash);
        Ok(())
    }

    /// Ends the log with its block count and head, and flushes it.
    pub fn finish(mut self) -> io::Result<()> {
        self.record(&LogRecord::End { blocks: self.blocks, head: self.head })?;
        self.out.flush()
    }

    fn record(&mut self, record: &LogRecord) -> io::Result<()> {
        match self.format {
            Format::Binary => {
                self.out.write_all(&length(borsh::object_length(record)?)?.to_le_bytes())?;
                borsh::to_writer(&mut self.out, record)
            }
            Format::JsonLines => {
                serde_json::to_writer(&mut self.out, record)?;
                self.out.write_all(b"\n")
            }
        }
    }
}

fn length(count: usize) -> io::Result<u32> {
    u32::try_from(count).map_err(io::Error::other)
}

//! Where two logs part.

use std::io::Read;

use rps_contract::SignedTransaction;

use super::reader::LogReader;
use super::{FaultCode, LogError};
use crate::Block;

/// The first place at which two logs disagree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// The block, or 0 if they have different geneses.
    pub height: u64,
    /// The first transaction that differs in that block, from 1, if one does.
    pub transaction: Option<usize>,
    /// That block in each log. The shorter log has none.
    pub blocks: [Option<Block>; 2],
}

impl Difference {
    /// The transaction that each log has where they part.
    pub fn transactions(&self) -> [Option<&SignedTransaction>; 2] {
        let index = self.transaction.and_then(|place| place.checked_sub(1));
        self.blocks.each_ref().map(|block| block.as_ref()?.transactions.get(index?))
    }
}

/// Compares what two logs say, whatever their formats. It verifies neither, so it can show where
/// a tampered log leaves a true one. An error comes with the index of its log, 0 or 1.
pub fn diff(left: impl Read, right: impl Read) -> Result<Option<Difference>, (usize, LogError)> {
    let (mut left, left_genesis) = LogReader::open(left).map_err(|error| (0, error))?;
    let (mut right, right_genesis) = LogReader::open(right).map_err(|error| (1, error))?;
    if left_genesis != right_genesis {
        return Ok(Some(Difference { height: 0, transaction: None, blocks: [None, None] }));
    }
    for height in 1.. {
        let [left, right] = [
            next(&mut left).map_err(|error| (0, error))?,
            next(&mut right).map_err(|error| (1, error))?,
        ];
        let is_cut = left.is_none() || right.is_none();
        let blocks = [left.flatten(), right.flatten()];
        let transaction = match &blocks {
            [None, None] if !is_cut => break,
            [Some(left), Some(right)] if left == right => continue,
            [Some(left), Some(right)] => first_unequal(&left.transactions, &right.transactions),
            _ => None,
        };
        return Ok(Some(Difference { height, transaction, blocks }));
    }
    Ok(None)
}

/// What the reader gives, or `None` where the log is cut short, which is a way to differ.
fn next(reader: &mut LogReader<impl Read>) -> Result<Option<Option<Block>>, LogError> {
    match reader.next_block() {
        Err(LogError::Wrong(fault)) if fault.code == FaultCode::Incomplete => Ok(None),
        read => read.map(Some),
    }
}

fn first_unequal(left: &[SignedTransaction], right: &[SignedTransaction]) -> Option<usize> {
    (1..=left.len().max(right.len())).find(|place| left.get(place - 1) != right.get(place - 1))
}

//! Reading an address or a hash back from its short form.

use rps_contract::{Address, Hash};
use rps_simulator::values;

use crate::describe::Names;
use crate::{Code, Error, Ledger};

/// The two ends of 32 bytes, as in `0x2804db…2981`.
#[derive(Clone, Debug)]
pub struct Shortened {
    start: Vec<u8>,
    end: Vec<u8>,
}

impl Shortened {
    /// `None` unless it is hex on both sides of `…` or `...`.
    pub fn parse(text: &str) -> Option<Self> {
        // It may have been copied with the punctuation that followed it.
        let text = text.trim().trim_end_matches([':', ',', '.']);
        let (start, end) = text.split_once('…').or(text.split_once("..."))?;
        let start = values::bytes(start).ok()?;
        let end = values::bytes(end).ok()?;
        let is_long_enough = (3..=32).contains(&start.len()) && end.len() >= 2;
        is_long_enough.then_some(Self { start, end })
    }

    /// The bytes before the gap.
    pub fn start(&self) -> &[u8] {
        &self.start
    }

    /// The one account with these ends. Those that have a name are tried before the ledger's.
    pub fn account(&self, ledger: &dyn Ledger, names: &Names) -> Result<Option<Address>, Error> {
        let named = names.all().map(|(address, _)| address.0);
        if let Some(found) = self.unique_match(named)? {
            return Ok(Some(Address(found)));
        }
        let known = ledger.accounts_starting_with(&self.start)?;
        Ok(self.unique_match(known.iter().map(|address| address.0))?.map(Address))
    }

    /// The one transaction with these ends.
    pub fn transaction(&self, ledger: &dyn Ledger) -> Result<Option<Hash>, Error> {
        let candidates = ledger.transactions_starting_with(&self.start)?;
        Ok(self.unique_match(candidates.iter().map(|hash| hash.0))?.map(Hash))
    }

    /// The one transaction or block with these ends.
    pub fn hash(&self, ledger: &dyn Ledger) -> Result<Option<Hash>, Error> {
        let found = ledger.starting_with(&self.start)?;
        Ok(self
            .unique_match(found.transactions.iter().chain(&found.blocks).map(|hash| hash.0))?
            .map(Hash))
    }

    /// The candidate with these ends. It is an error if there are several.
    fn unique_match(
        &self,
        candidates: impl Iterator<Item = [u8; 32]>,
    ) -> Result<Option<[u8; 32]>, Error> {
        let mut matching =
            candidates.filter(|bytes| bytes.starts_with(&self.start) && bytes.ends_with(&self.end));
        match (matching.next(), matching.next()) {
            (found, None) => Ok(found),
            _ => Err(Error::new(
                Code::Ambiguous,
                "that short form has several matches: write it in full",
            )),
        }
    }
}

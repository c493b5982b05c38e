//! The one true ledger, which remembers its past for nodes that are behind.

use std::time::Duration;

use rps_contract::{Action, Amount, Hash, SignedTransaction};
use rps_simulator::{Genesis, Key, Simulator};

use crate::Error;
use crate::reports::TxReport;

pub(super) struct Chain {
    /// The ledger at the start and after each transaction, and since when.
    states: Vec<(Duration, Simulator)>,
}

impl Chain {
    pub(super) fn new(number: u8, keys: [&Key; 2]) -> Self {
        let balances = keys.map(|key| (key.address(), Amount::coins(1_000)));
        let genesis = Genesis::new(Hash([number; 32]), balances).unwrap();
        Self { states: vec![(Duration::ZERO, Simulator::from_genesis(genesis))] }
    }

    fn last_before(&self, time: Duration) -> &Simulator {
        &self.states[self.states.partition_point(|(since, _)| *since <= time) - 1].1
    }

    pub(super) fn states(&self) -> impl Iterator<Item = &Simulator> {
        self.states.iter().map(|(_, ledger)| ledger)
    }

    pub(super) fn latest(&self) -> &Simulator {
        self.last_before(Duration::MAX)
    }

    /// The ledger as it was at `time`, with one empty block to bring its clock there.
    pub(super) fn at(&self, time: Duration) -> Simulator {
        let mut ledger = self.last_before(time).clone();
        ledger.advance(time - Duration::from_millis(ledger.head().time_ms)).unwrap();
        ledger
    }

    pub(super) fn height_at(&self, time: Duration) -> u64 {
        self.last_before(time).head().height + 1
    }

    /// As on a node, a transaction that has landed gives its receipt again.
    pub(super) fn submit(
        &mut self,
        signed: SignedTransaction,
        now: Duration,
    ) -> Result<TxReport, Error> {
        let tx = signed.hash();
        if landed(self.latest()).all(|(_, receipt)| receipt.tx != tx) {
            let mut ledger = self.at(now);
            ledger.submit(signed)?;
            self.states.push((now, ledger));
        }
        Ok(landed(self.latest()).find(|(_, receipt)| receipt.tx == tx).unwrap().1)
    }

    pub(super) fn send(
        &mut self,
        key: &Key,
        action: Action,
        now: Duration,
    ) -> Result<TxReport, Error> {
        self.submit(self.at(now).sign(key, action), now)
    }
}

/// Every transaction of a ledger, with its receipt.
pub(super) fn landed(ledger: &Simulator) -> impl Iterator<Item = (&SignedTransaction, TxReport)> {
    ledger.blocks_from(0).flat_map(|(block, receipts)| {
        let (height, time_ms) = (block.header.height, block.header.time_ms);
        block.transactions.iter().zip(receipts).map(move |(signed, receipt)| {
            let events = receipt.events.clone();
            (signed, TxReport::new(height, time_ms, signed.clone(), receipt.tx, events))
        })
    })
}

//! The true ledger of a simulation. It keeps its past states, for nodes that are behind.

use std::time::Duration;

use rps_contract::{Action, Amount, Hash, SignedTransaction};
use rps_simulator::{Genesis, Key, Simulator};

use crate::Error;
use crate::reports::TxReport;

pub(super) struct ChainHistory {
    /// The ledger at the start and after each transaction, the oldest first.
    states: Vec<TimedLedger>,
}

struct TimedLedger {
    since: Duration,
    ledger: Simulator,
}

impl ChainHistory {
    /// A chain that funds both keys. Different numbers give different chain ids.
    pub(super) fn new(number: u8, keys: [&Key; 2]) -> Self {
        let balances = keys.map(|key| (key.address(), Amount::coins(1_000)));
        let genesis = Genesis::new(Hash([number; 32]), balances).unwrap();
        let ledger = Simulator::from_genesis(genesis);
        Self { states: vec![TimedLedger { since: Duration::ZERO, ledger }] }
    }

    pub(super) fn id(&self) -> Hash {
        self.latest().head().chain_id
    }

    pub(super) fn states(&self) -> impl Iterator<Item = &Simulator> {
        self.states.iter().map(|state| &state.ledger)
    }

    pub(super) fn latest(&self) -> &Simulator {
        self.last_state_by(Duration::MAX)
    }

    fn last_state_by(&self, time: Duration) -> &Simulator {
        let count = self.states.partition_point(|state| state.since <= time);
        &self.states[count - 1].ledger
    }

    /// The ledger as it was at `time`, with one empty block to bring its clock there.
    pub(super) fn ledger_at(&self, time: Duration) -> Simulator {
        let mut ledger = self.last_state_by(time).clone();
        ledger.advance(time - Duration::from_millis(ledger.head().time_ms)).unwrap();
        ledger
    }

    /// The height of [`Self::ledger_at`], without the cost of a copy.
    pub(super) fn height_at(&self, time: Duration) -> u64 {
        self.last_state_by(time).head().height + 1
    }

    /// As on a node, a transaction that has already landed gives its receipt again.
    pub(super) fn submit(
        &mut self,
        signed: SignedTransaction,
        now: Duration,
    ) -> Result<TxReport, Error> {
        let tx = signed.hash();
        if let Some(receipt) = self.receipt(tx) {
            return Ok(receipt);
        }
        let mut ledger = self.ledger_at(now);
        ledger.submit(signed)?;
        self.states.push(TimedLedger { since: now, ledger });
        Ok(self.receipt(tx).unwrap())
    }

    fn receipt(&self, tx: Hash) -> Option<TxReport> {
        landed_transactions(self.latest())
            .map(|landed| landed.receipt)
            .find(|receipt| receipt.tx == tx)
    }

    /// Signs `action` with the key's next nonce, and submits it.
    pub(super) fn send(
        &mut self,
        key: &Key,
        action: Action,
        now: Duration,
    ) -> Result<TxReport, Error> {
        let signed = self.ledger_at(now).sign(key, action);
        self.submit(signed, now)
    }
}

pub(super) struct LandedTransaction<'a> {
    pub(super) signed: &'a SignedTransaction,
    pub(super) receipt: TxReport,
}

/// Every transaction of a ledger, in order.
pub(super) fn landed_transactions(
    ledger: &Simulator,
) -> impl Iterator<Item = LandedTransaction<'_>> {
    ledger.blocks_from(0).flat_map(|(block, receipts)| {
        let header = &block.header;
        block.transactions.iter().zip(receipts).map(move |(signed, receipt)| {
            let events = receipt.events.clone();
            let receipt =
                TxReport::new(header.height, header.time_ms, signed.clone(), receipt.tx, events);
            LandedTransaction { signed, receipt }
        })
    })
}

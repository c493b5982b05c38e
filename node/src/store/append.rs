//! Storing a genesis, and each block with the state that it leaves.

use rps_client::Error;
use rps_contract::{Account, Address, Event, Totals, Write};
use rps_simulator::{Block, Genesis, SealedBlock};

use super::Database;
use super::columns::{Borsh, Decimal};
use super::index::BlockIndexer;

impl Database {
    pub(super) fn insert_genesis(&self, genesis: &Genesis) -> Result<(), Error> {
        self.execute(
            "INSERT INTO genesis VALUES (?, ?)",
            (genesis.seed().0, Decimal(genesis.supply())),
        )?;
        for (address, balance) in genesis.balances() {
            self.execute(
                "INSERT INTO genesis_balances VALUES (?, ?)",
                (address.0, Decimal(balance)),
            )?;
            self.store_account(&address, &Account { balance, nonce: 0 })?;
        }
        self.execute(
            "INSERT INTO tip VALUES (?, ?)",
            (Borsh(genesis.head()), Borsh(Totals::default())),
        )
    }

    /// Adds the block that follows the head. The caller's transaction makes it atomic.
    pub(crate) fn append(&self, sealed: &SealedBlock) -> Result<(), Error> {
        self.insert_block(&sealed.block)?;
        let mut indexer = BlockIndexer::new(self, &sealed.writes);
        let transactions = sealed.block.transactions.iter().zip(&sealed.receipts);
        for (position, (signed, receipt)) in transactions.enumerate() {
            self.insert_transaction(None, sealed, position)?;
            let id = self.connection.last_insert_rowid();
            indexer.add(id, signed.transaction.nonce, receipt)?;
        }
        for write in &sealed.writes {
            self.apply(write)?;
        }
        self.execute("UPDATE tip SET head = ?", [Borsh(sealed.head)])
    }

    pub(super) fn insert_block(&self, Block { header, hash, .. }: &Block) -> Result<(), Error> {
        self.execute(
            "INSERT INTO blocks VALUES (?, ?, ?, ?)",
            (header.height, header.time_ms, hash.0, Borsh(header)),
        )
    }

    /// Stores the block's transaction at `position`. With no `id`, SQLite gives it the next one.
    pub(super) fn insert_transaction(
        &self,
        id: Option<u64>,
        sealed: &SealedBlock,
        position: usize,
    ) -> Result<(), Error> {
        let signed = &sealed.block.transactions[position];
        let receipt = &sealed.receipts[position];
        let game = receipt.events.iter().find_map(Event::game).map(|game| game.0);
        self.execute(
            "INSERT INTO transactions VALUES (?, ?, ?, ?, ?, ?)",
            (id, sealed.head.height, receipt.tx.0, game, Borsh(signed), Borsh(&receipt.events)),
        )
    }

    /// Stores one of the contract's writes.
    pub(super) fn apply(&self, write: &Write) -> Result<(), Error> {
        match write {
            Write::Account(address, account) => self.store_account(address, account),
            Write::Game(id, game) => self.execute(
                "INSERT INTO games VALUES (?1, ?2, ?3, ?4, ?5)
                 ON CONFLICT DO UPDATE SET phase = ?2, deadline_ms = ?3, record = ?5",
                (
                    id.0,
                    game.phase.name().to_string(),
                    game.phase.deadline_ms(),
                    game.host.map(|host| host.room.0),
                    Borsh(game),
                ),
            ),
            Write::Room(id, room) => self
                .execute("REPLACE INTO rooms VALUES (?, ?, ?)", (id.0, room.closed, Borsh(room))),
            Write::Totals(totals) => self.execute("UPDATE tip SET totals = ?", [Borsh(totals)]),
        }
    }

    fn store_account(&self, address: &Address, account: &Account) -> Result<(), Error> {
        self.execute(
            "REPLACE INTO accounts VALUES (?, ?, ?)",
            (address.0, Decimal(account.balance), account.nonce),
        )
    }
}

//! Keeping a genesis, and each block with the state that it leaves.

use rps_contract::{Account, Address, Event, Totals, Write};
use rps_simulator::{Genesis, SealedBlock};

use super::Database;
use super::database::{Borsh, Decimal};
use super::index::Indexer;
use crate::Error;

impl Database {
    pub(super) fn begin_chain(&self, genesis: &Genesis) -> Result<(), Error> {
        self.execute(
            "INSERT INTO genesis VALUES (?, ?)",
            (genesis.seed().0, Decimal(genesis.supply())),
        )?;
        for (address, balance) in genesis.balances() {
            self.execute(
                "INSERT INTO genesis_balances VALUES (?, ?)",
                (address.0, Decimal(balance)),
            )?;
            self.put_account(&address, &Account { balance, nonce: 0 })?;
        }
        self.execute(
            "INSERT INTO tip VALUES (?, ?)",
            (Borsh(genesis.head()), Borsh(Totals::default())),
        )
    }

    /// Adds the block that follows the head. The caller's transaction makes it atomic.
    pub(crate) fn append(&self, sealed: &SealedBlock) -> Result<(), Error> {
        let header = &sealed.block.header;
        self.execute(
            "INSERT INTO blocks VALUES (?, ?, ?, ?)",
            (header.height, header.time_ms, sealed.block.hash.0, Borsh(header)),
        )?;
        let mut indexer = Indexer::new(self, &sealed.writes);
        for (signed, receipt) in sealed.block.transactions.iter().zip(&sealed.receipts) {
            let game = receipt.events.iter().find_map(Event::game).map(|game| game.0);
            self.execute(
                "INSERT INTO transactions (height, hash, game, signed, events) VALUES (?, ?, ?, ?, ?)",
                (header.height, receipt.tx.0, game, Borsh(signed), Borsh(&receipt.events)),
            )?;
            indexer.add(self.0.last_insert_rowid(), signed.transaction.nonce, receipt)?;
        }
        sealed.writes.iter().try_for_each(|write| self.put(write))?;
        self.execute("UPDATE tip SET head = ?", [Borsh(sealed.head)])
    }

    fn put(&self, write: &Write) -> Result<(), Error> {
        match write {
            Write::Account(address, account) => self.put_account(address, account),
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

    fn put_account(&self, address: &Address, account: &Account) -> Result<(), Error> {
        self.execute(
            "REPLACE INTO accounts VALUES (?, ?, ?)",
            (address.0, Decimal(account.balance), account.nonce),
        )
    }
}

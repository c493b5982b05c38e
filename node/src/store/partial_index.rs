//! Filling a database with only the part of a log that an [`IndexScope`] names.

use std::collections::HashMap;
use std::io::Read;

use rps_client::reports::Audit;
use rps_client::{Clock, Error, Record};
use rps_contract::{Address, Amount, Event, Game, GameId, Store, Write};
use rps_simulator::log::{Replay, ReplayOptions};
use rps_simulator::{Receipt, SealedBlock, State};

use super::columns::Borsh;
use super::database::Database;
use super::index::{self, HistoryRow};
use super::scope::{IndexScope, Need};

impl Database {
    /// Verifies a whole log, and fills this empty database with what `scope` names.
    pub(super) fn restore_part(
        &self,
        log: impl Read,
        options: ReplayOptions,
        scope: &IndexScope,
    ) -> Result<(), Error> {
        let mut replay = Replay::new(log, options)?;
        self.insert_genesis(replay.genesis())?;
        let mut index = PartialIndex::new(self, scope);
        while let Some(sealed) = replay.next_block()? {
            index.add_block(sealed, replay.state())?;
        }
        Audit::new(replay.head(), index.transaction_count).reaching(options.to_height)?;
        index.finish(replay.state())?;
        self.execute("UPDATE tip SET head = ?", [Borsh(replay.head())])?;
        self.insert_settings(Clock::Stopped, None)
    }
}

struct PartialIndex<'a> {
    db: &'a Database,
    scope: &'a IndexScope,
    /// How many transactions have been read. Each one's id is its position in the whole log.
    transaction_count: u64,
    /// The running balance of each account whose history is indexed.
    balances: HashMap<Address, Amount>,
    leaderboard: HashMap<Address, Record>,
    /// The latest block that holds a transaction.
    last_nonempty_block: Option<SealedBlock>,
}

impl<'a> PartialIndex<'a> {
    fn new(db: &'a Database, scope: &'a IndexScope) -> Self {
        Self {
            db,
            scope,
            transaction_count: 0,
            balances: HashMap::new(),
            leaderboard: HashMap::new(),
            last_nonempty_block: None,
        }
    }

    /// `state` is the state after the block.
    fn add_block(&mut self, sealed: SealedBlock, state: &State) -> Result<(), Error> {
        let wants_whole_block = self.scope.block == Some(sealed.head.height);
        let mut needs_header = wants_whole_block;
        for (position, receipt) in sealed.receipts.iter().enumerate() {
            self.transaction_count += 1;
            let nonce = sealed.block.transactions[position].transaction.nonce;
            let is_in_a_history = self.add_to_histories(receipt, nonce, state)?;
            self.add_to_leaderboard(receipt, state)?;
            if wants_whole_block || is_in_a_history || self.wants_transaction(receipt) {
                self.db.insert_transaction(Some(self.transaction_count), &sealed, position)?;
                needs_header = true;
            }
        }
        if needs_header {
            self.db.insert_block(&sealed.block)?;
        }
        if !sealed.receipts.is_empty() {
            self.last_nonempty_block = Some(sealed);
        }
        Ok(())
    }

    fn wants_transaction(&self, receipt: &Receipt) -> bool {
        let game = receipt.events.iter().find_map(Event::game);
        game.is_some_and(|id| self.scope.covers(Need::GameEvents(id)))
            || self.scope.covers(Need::TransactionsStartingWith(&receipt.tx.0))
    }

    /// Returns whether the transaction belongs to any history in the scope.
    fn add_to_histories(
        &mut self,
        receipt: &Receipt,
        nonce: u64,
        state: &State,
    ) -> Result<bool, Error> {
        if self.scope.history_prefixes.is_empty() {
            return Ok(false);
        }
        let mut affected = index::affected_accounts(receipt, |id| state.game(id))?;
        affected.retain(|&address, _| self.scope.covers(Need::History(address)));
        for (&address, &gain) in &affected {
            let row = HistoryRow {
                address,
                transaction_id: self.transaction_count.cast_signed(),
                nonce: (address == receipt.sender).then_some(nonce),
                gain,
            };
            self.db.insert_history(&mut self.balances, row)?;
        }
        Ok(!affected.is_empty())
    }

    fn add_to_leaderboard(&mut self, receipt: &Receipt, state: &State) -> Result<(), Error> {
        if !self.scope.leaderboard {
            return Ok(());
        }
        for result in index::game_results(receipt, |id| state.game(id))? {
            let record = self.leaderboard.entry(result.player).or_default();
            record.count(result.player, result.winner, result.gain);
        }
        Ok(())
    }

    /// Stores the state that the log ends with.
    fn finish(self, state: &State) -> Result<(), Error> {
        self.store_last_transaction()?;
        for (address, account) in state.accounts() {
            self.db.apply(&Write::Account(*address, *account))?;
        }
        for (id, room) in state.rooms() {
            self.db.apply(&Write::Room(id, room.clone()))?;
        }
        let Ok(totals) = state.totals();
        self.db.apply(&Write::Totals(totals))?;
        for (id, game) in state.games() {
            self.store_game(id, game)?;
        }
        for (player, record) in self.leaderboard {
            self.db.add_to_standing(player, record)?;
        }
        Ok(())
    }

    /// The status counts transactions by the highest id, so the last one is always stored.
    fn store_last_transaction(&self) -> Result<(), Error> {
        let Some(block) = &self.last_nonempty_block else { return Ok(()) };
        if self.db.log_end()?.transactions == self.transaction_count {
            return Ok(());
        }
        let last_position = block.receipts.len() - 1;
        self.db.insert_transaction(Some(self.transaction_count), block, last_position)
    }

    fn store_game(&self, id: GameId, game: &Game) -> Result<(), Error> {
        let is_live = game.phase.outcome().is_none();
        if !is_live && !self.scope.covers(Need::GameSummary(id)) {
            return Ok(());
        }
        self.db.apply(&Write::Game(id, Box::new(*game)))?;
        for player in index::players(game) {
            if is_live {
                self.db.insert_live_seat(player, id)?;
            }
            if self.scope.games_by_player {
                self.db.insert_seat(player, id)?;
            }
        }
        Ok(())
    }
}

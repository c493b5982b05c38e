//! Holding only as much of a log as one question needs. Indexing all of it costs more than
//! verifying it does.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use rps_client::{Clock, Error};
use rps_contract::{Address, Amount, Event, Game, GameId, Store, Write};
use rps_simulator::log::{Replay, ReplayOptions};
use rps_simulator::{Receipt, SealedBlock, State};
use rusqlite::TransactionBehavior;

use super::database::Borsh;
use super::index::{self, Results};
use super::{Database, LocalLedger};
use rps_client::reports::Audit;

/// What will be asked of a log. Every one includes the head, the accounts, the rooms and the live
/// games. The answer to anything else may be incomplete.
#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    /// No more than those.
    State,
    /// Where every game stands.
    Games {
        /// Whether they are to be found by who played.
        by_player: bool,
    },
    /// One game, with its story.
    Game(GameId),
    /// One block, with its transactions.
    Block(u64),
    /// The transactions whose hashes start with these bytes.
    Transaction(Vec<u8>),
    /// The history of the accounts whose addresses start with any of these.
    History(Vec<Vec<u8>>),
    /// The leaderboard.
    Leaderboard,
}

impl LocalLedger {
    /// Verifies a whole log, and holds what `question` needs of it.
    pub fn answering(
        question: &Question,
        log: impl Read,
        options: ReplayOptions,
    ) -> Result<Self, Error> {
        let (db, mut replay) = (Database::scratch(Path::new(""))?, Replay::new(log, options)?);
        db.transact(TransactionBehavior::Deferred, |db| {
            db.begin_chain(replay.genesis())?;
            let mut sieve = Sieve {
                db,
                question,
                count: 0,
                balances: HashMap::new(),
                results: HashMap::new(),
                last: None,
            };
            while let Some(sealed) = replay.next_block()? {
                sieve.sift(sealed, replay.state())?;
            }
            Audit::new(replay.head(), sieve.count).reaching(options.to_height)?;
            sieve.finish(replay.state())?;
            db.execute("UPDATE tip SET head = ?", [Borsh(replay.head())])?;
            db.begin_settings(Clock::Stopped, None)
        })?;
        Ok(Self::new(None, vec![db]))
    }
}

struct Sieve<'a> {
    db: &'a Database,
    question: &'a Question,
    /// How many transactions have gone by.
    count: u64,
    balances: HashMap<Address, Amount>,
    results: HashMap<Address, Results>,
    /// The latest block with transactions. The number of its last one is the ledger's count.
    last: Option<SealedBlock>,
}

impl Sieve<'_> {
    fn sift(&mut self, sealed: SealedBlock, state: &State) -> Result<(), Error> {
        let is_wanted = *self.question == Question::Block(sealed.head.height);
        let mut has_kept = is_wanted;
        for (place, receipt) in sealed.receipts.iter().enumerate() {
            self.count += 1;
            if self.note(receipt, sealed.block.transactions[place].transaction.nonce, state)?
                || is_wanted
            {
                self.db.put_transaction(Some(self.count), &sealed, place)?;
                has_kept = true;
            }
        }
        if has_kept {
            self.db.put_block(&sealed.block)?;
        }
        if !sealed.receipts.is_empty() {
            self.last = Some(sealed);
        }
        Ok(())
    }

    /// Takes what it needs from a receipt, and says whether the transaction itself is needed.
    fn note(&mut self, receipt: &Receipt, nonce: u64, state: &State) -> Result<bool, Error> {
        let game = |id| state.game(id);
        match self.question {
            Question::Game(id) => {
                return Ok(receipt.events.iter().find_map(Event::game) == Some(*id));
            }
            Question::Transaction(start) => return Ok(receipt.tx.0.starts_with(start)),
            Question::History(starts) => {
                let mut touched = index::touched(receipt, game)?;
                touched
                    .retain(|address, _| starts.iter().any(|start| address.0.starts_with(start)));
                for (&address, &gain) in &touched {
                    let nonce = (address == receipt.sender).then_some(nonce);
                    index::add_history(
                        self.db,
                        &mut self.balances,
                        address,
                        self.count.cast_signed(),
                        nonce,
                        gain,
                    )?;
                }
                return Ok(!touched.is_empty());
            }
            Question::Leaderboard => {
                index::results(receipt, game)?
                    .into_iter()
                    .for_each(|(player, more)| self.results.entry(player).or_default().add(more));
            }
            Question::State | Question::Games { .. } | Question::Block(_) => {}
        }
        Ok(false)
    }

    fn finish(self, state: &State) -> Result<(), Error> {
        let Self { db, question, count, .. } = self;
        if let Some(last) = self.last.filter(|_| db.end().is_ok_and(|end| end.transactions < count))
        {
            db.put_transaction(Some(count), &last, last.receipts.len() - 1)?;
        }
        let accounts =
            state.accounts().map(|(address, account)| Write::Account(*address, *account));
        let rooms = state.rooms().map(|(id, room)| Write::Room(id, room.clone()));
        let Ok(totals) = state.totals();
        accounts
            .chain(rooms)
            .chain([Write::Totals(totals)])
            .try_for_each(|write| db.put(&write))?;
        state.games().try_for_each(|(id, game)| keep_game(db, question, id, game))?;
        self.results.into_iter().try_for_each(|(player, results)| db.add_results(player, results))
    }
}

fn keep_game(db: &Database, question: &Question, id: GameId, game: &Game) -> Result<(), Error> {
    let is_live = game.phase.outcome().is_none();
    if !(is_live || matches!(question, Question::Games { .. }) || *question == Question::Game(id)) {
        return Ok(());
    }
    db.put(&Write::Game(id, Box::new(*game)))?;
    let tables =
        [("live_seats", is_live), ("seats", *question == Question::Games { by_player: true })];
    for (table, _) in tables.into_iter().filter(|&(_, is_needed)| is_needed) {
        let sql = format!("INSERT INTO {table} VALUES (?, ?)");
        index::players(game).try_for_each(|player| db.execute(&sql, (player.0, id.0)))?;
    }
    Ok(())
}

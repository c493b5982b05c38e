//! A simulator as an arena, so that a test can run a player with no node.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use rps_contract::{Account, Address, Game, GameId, PhaseName, Refusal, RoomId, SignedTransaction};
use rps_simulator::Simulator;

use super::{Arena, View};
use crate::lock::lock;
use crate::reports::{AccountReport, GameList, GameReport, GameSummary, RoomReport, TxReport};
use crate::{Error, Paging};

/// The games that `is_wanted` picks, the newest first.
fn summaries(ledger: &Simulator, is_wanted: impl Fn(GameId, &Game) -> bool) -> Vec<GameSummary> {
    let now_ms = ledger.head().time_ms;
    let wanted = ledger.state().games().filter(|(id, game)| is_wanted(*id, game));
    let mut games: Vec<_> = wanted.map(|(id, game)| GameSummary::new(id, game, now_ms)).collect();
    games.reverse();
    games
}

/// The simulator's clock moves only when its owner tells it to.
impl Arena for Mutex<Simulator> {
    fn view(&self, player: Address) -> Result<View, Error> {
        let ledger = lock(self);
        let head = ledger.head();
        let account = ledger.state().account(&player);
        let known_account = (account != Account::default()).then_some(account);
        let games = summaries(&ledger, |_, game| {
            game.phase.outcome().is_none() && game.seat_of(&player).is_some()
        });
        Ok(View {
            chain_id: head.chain_id,
            height: head.height,
            time_ms: head.time_ms,
            account: AccountReport::new(player, known_account),
            games,
            unconfirmed: BTreeSet::new(),
        })
    }

    fn await_block(&self, height: u64) -> Result<(), Error> {
        if lock(self).head().height <= height {
            thread::sleep(Duration::from_millis(1));
        }
        Ok(())
    }

    fn game_since(&self, game: GameId, height: u64) -> Result<GameReport, Error> {
        let ledger = lock(self);
        let summary = GameSummary::new(game, ledger.game(game)?, ledger.head().time_ms);
        let mut story = Vec::new();
        for (block, receipts) in ledger.blocks_from(height) {
            for (signed, receipt) in block.transactions.iter().zip(receipts) {
                if !receipt.events.iter().any(|event| event.game() == Some(game)) {
                    continue;
                }
                let report = TxReport::new(
                    block.header.height,
                    block.header.time_ms,
                    signed.clone(),
                    receipt.tx,
                    receipt.events.clone(),
                );
                story.extend(report.into_records());
            }
        }
        Ok(GameReport { summary, story })
    }

    fn offers(&self, paging: Paging) -> Result<GameList, Error> {
        let newest = GameId(paging.cursor.unwrap_or(u64::MAX));
        let limit = paging.limit()? as usize;
        let mut games = summaries(&lock(self), |id, game| {
            id <= newest && game.phase.name() == PhaseName::Waiting
        });
        let next = games.get(limit).map(|game| game.game.0);
        games.truncate(limit);
        Ok(GameList { games, next })
    }

    fn find_room(&self, id: RoomId) -> Result<RoomReport, Error> {
        let ledger = lock(self);
        let room = ledger.state().room(id).ok_or(Refusal::NoSuchRoom { room: id })?;
        let offer = room.offer.and_then(|offer| ledger.state().game(offer));
        Ok(RoomReport::new(id, room.clone(), offer, ledger.head().time_ms))
    }

    fn submit_all(
        &self,
        batch: &[SignedTransaction],
    ) -> Result<Vec<Result<TxReport, Error>>, Error> {
        let mut ledger = lock(self);
        let submit = |signed: &SignedTransaction| {
            let receipt = ledger.submit(signed.clone())?;
            let head = ledger.head();
            Ok(TxReport::new(head.height, head.time_ms, signed.clone(), receipt.tx, receipt.events))
        };
        Ok(batch.iter().map(submit).collect())
    }
}

//! The little that a player needs of a ledger, and a simulator that offers it.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use rps_contract::{Address, GameId, Refusal, RoomId, SignedTransaction};
use rps_simulator::Simulator;

use crate::lock::lock;
use crate::reports::{AccountReport, GameList, GameReport, GameSummary, RoomReport, TxReport};
use crate::{Error, GameFilter, Paging};

/// A ledger as one player sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    /// The hash of its genesis.
    pub chain_id: rps_contract::Hash,
    /// How many blocks there are.
    pub height: u64,
    /// The time now.
    pub time_ms: u64,
    /// The player's account, which was read before their games.
    pub account: AccountReport,
    /// Every unfinished game of theirs.
    pub games: Vec<GameSummary>,
    /// Those on which too few nodes agree yet for a move to be shown.
    pub unconfirmed: BTreeSet<GameId>,
}

/// Where a [`Player`](crate::Player) plays. No call waits for long, since other games may be due:
/// after a failure the player looks again, and does what is due then.
pub trait Arena: Send + Sync {
    /// How things stand for `player`.
    fn view(&self, player: Address) -> Result<View, Error>;
    /// Returns once there is a block above `height`, or after about a second at most.
    fn await_block(&self, height: u64) -> Result<(), Error>;
    /// Where a game stands, and its story from the block at `height` on.
    fn game_since(&self, game: GameId, height: u64) -> Result<GameReport, Error>;
    /// Games that wait for a second player, the newest first.
    fn offers(&self, paging: Paging) -> Result<GameList, Error>;
    /// A room that the player might enter.
    fn find_room(&self, room: RoomId) -> Result<RoomReport, Error>;
    /// Sends up to 1,000 transactions once, to run in this order, and gives a result for each.
    fn submit_all(
        &self,
        batch: &[SignedTransaction],
    ) -> Result<Vec<Result<TxReport, Error>>, Error>;
}

/// The simulator's games that `wanted` picks, the newest first.
fn summaries(
    ledger: &Simulator,
    wanted: impl Fn(GameId, &rps_contract::Game) -> bool,
) -> Vec<GameSummary> {
    let games = ledger.state().games().filter(|(id, game)| wanted(*id, game));
    let mut games: Vec<_> =
        games.map(|(id, game)| GameSummary::new(id, game, ledger.head().time_ms)).collect();
    games.reverse();
    games
}

/// The simulator's clock moves only when its owner tells it to.
impl Arena for Mutex<Simulator> {
    fn view(&self, player: Address) -> Result<View, Error> {
        let ledger = lock(self);
        let (head, account) = (ledger.head(), ledger.state().account(&player));
        Ok(View {
            chain_id: head.chain_id,
            height: head.height,
            time_ms: head.time_ms,
            account: AccountReport::new(
                player,
                Some(account).filter(|found| *found != Default::default()),
            ),
            games: summaries(&ledger, |_, game| {
                game.phase.outcome().is_none() && game.seat_of(&player).is_some()
            }),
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
        let receipts = ledger.blocks_from(height).flat_map(|(block, receipts)| {
            let sent = block.transactions.iter().zip(receipts);
            let sent = sent.filter(|(_, receipt)| {
                receipt.events.iter().any(|event| event.game() == Some(game))
            });
            sent.map(|(signed, receipt)| {
                TxReport::new(
                    block.header.height,
                    block.header.time_ms,
                    signed.clone(),
                    receipt.tx,
                    receipt.events.clone(),
                )
            })
        });
        Ok(GameReport { summary, story: receipts.flat_map(TxReport::into_records).collect() })
    }

    fn offers(&self, paging: Paging) -> Result<GameList, Error> {
        let (newest, limit) = (GameId(paging.cursor.unwrap_or(u64::MAX)), paging.limit()? as usize);
        let mut games = summaries(&lock(self), |id, game| {
            id <= newest && game.phase.name() == rps_contract::PhaseName::Waiting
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
            let (receipt, head) = (ledger.submit(signed.clone())?, ledger.head());
            Ok(TxReport::new(head.height, head.time_ms, signed.clone(), receipt.tx, receipt.events))
        };
        Ok(batch.iter().map(submit).collect())
    }
}

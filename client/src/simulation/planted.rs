//! Faults put back around the real client, each of which the simulation must catch.

use std::sync::{Arc, Mutex};

use rps_contract::{Action, Address, GameId, Hash, RoomId, SignedTransaction, Transaction};

use super::failure_plan::Weather;
use super::{Breach, games, single_actions};
use crate::lock::lock;
use crate::reports::{GameList, GameReport, RoomReport, TxReport};
use crate::{Arena, Code, Error, Key, Ledger, Paging, RemoteLedger, View};

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    /// Commitments are made for the chain that was there at the start.
    KeepsFirstChain,
    /// A move is shown on any one node's word.
    TrustsOneNode,
}

struct Faulty {
    fault: Fault,
    sound: Arc<dyn Arena>,
    key: Key,
    /// The first and the latest.
    chain_ids: Mutex<Option<(Hash, Hash)>>,
}

impl Arena for Faulty {
    fn view(&self, player: Address) -> Result<View, Error> {
        let mut view = self.sound.view(player)?;
        let mut chain_ids = lock(&self.chain_ids);
        let first = chain_ids.map_or(view.chain_id, |(first, _)| first);
        *chain_ids = Some((first, view.chain_id));
        match self.fault {
            Fault::KeepsFirstChain => view.chain_id = first,
            Fault::TrustsOneNode => view.unconfirmed.clear(),
        }
        Ok(view)
    }

    fn submit_all(
        &self,
        batch: &[SignedTransaction],
    ) -> Result<Vec<Result<TxReport, Error>>, Error> {
        let (_, chain_id) = lock(&self.chain_ids).unwrap();
        let for_latest = |signed: &SignedTransaction| {
            self.key.sign(Transaction { chain_id, ..signed.transaction.clone() })
        };
        self.sound.submit_all(&Vec::from_iter(batch.iter().map(for_latest)))
    }

    fn await_block(&self, height: u64) -> Result<(), Error> {
        self.sound.await_block(height)
    }

    fn game_since(&self, game: GameId, height: u64) -> Result<GameReport, Error> {
        self.sound.game_since(game, height)
    }

    fn offers(&self, paging: Paging) -> Result<GameList, Error> {
        self.sound.offers(paging)
    }

    fn find_room(&self, room: RoomId) -> Result<RoomReport, Error> {
        self.sound.find_room(room)
    }
}

fn first_breach_with(fault: Fault) -> Option<Breach> {
    let wrap = |sound, key: &Key| -> Arc<dyn Arena> {
        Arc::new(Faulty { fault, sound, key: key.clone(), chain_ids: Mutex::new(None) })
    };
    (0..1_000).find_map(|seed| games::play(&Weather::bearable(seed), wrap).err())
}

#[test]
fn a_player_that_misses_a_reset_is_caught_forfeiting() {
    let breach = first_breach_with(Fault::KeepsFirstChain);
    assert!(matches!(breach, Some(Breach::Forfeited(_))), "{breach:?}");
}

#[test]
fn a_player_that_trusts_one_node_is_caught_showing_a_move() {
    let breach = first_breach_with(Fault::TrustsOneNode);
    assert!(matches!(breach, Some(Breach::ShownEarly(_))), "{breach:?}");
}

#[test]
fn a_sender_that_moves_to_a_new_nonce_on_a_nodes_word_is_caught_paying_twice() {
    let send =
        |ledger: &RemoteLedger, key: &Key, action: Action| match ledger.send(key, action.clone()) {
            Err(why) if why.typed_code() == Code::InDoubt => ledger.send(key, action),
            result => result,
        };
    let breach = (0..1_000).find_map(|seed| single_actions::run(&Weather::foul(seed), send).err());
    assert!(matches!(breach, Some(Breach::TookEffectTwice(_))), "{breach:?}");
}

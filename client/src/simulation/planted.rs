//! Bugs that are planted in wrappers around the real client. The simulation must catch each one.

use std::sync::{Arc, Mutex};

use rps_contract::{Action, Address, GameId, Hash, RoomId, SignedTransaction, Transaction};

use super::failure_plan::FailurePlan;
use super::{ClientViolation, games, single_actions};
use crate::lock::lock;
use crate::reports::{GameList, GameReport, RoomReport, TxReport};
use crate::{Arena, Code, Error, Key, Ledger, Paging, RemoteLedger, View};

#[derive(Clone, Copy)]
enum ArenaBug {
    /// Commitments are made for the chain that was there at the start.
    KeepsFirstChain,
    /// A move is revealed on any one node's word.
    TrustsOneNode,
}

struct BuggyArena {
    bug: ArenaBug,
    inner: Arc<dyn Arena>,
    key: Key,
    chains_seen: Mutex<Option<ChainsSeen>>,
}

#[derive(Clone, Copy)]
struct ChainsSeen {
    first: Hash,
    latest: Hash,
}

impl Arena for BuggyArena {
    fn view(&self, player: Address) -> Result<View, Error> {
        let mut view = self.inner.view(player)?;
        let mut chains_seen = lock(&self.chains_seen);
        let first = chains_seen.map_or(view.chain_id, |seen| seen.first);
        *chains_seen = Some(ChainsSeen { first, latest: view.chain_id });
        match self.bug {
            ArenaBug::KeepsFirstChain => view.chain_id = first,
            ArenaBug::TrustsOneNode => view.unconfirmed.clear(),
        }
        Ok(view)
    }

    /// Signs again for the latest chain, so that a commitment made for the first one can land.
    fn submit_all(
        &self,
        batch: &[SignedTransaction],
    ) -> Result<Vec<Result<TxReport, Error>>, Error> {
        let chain_id = lock(&self.chains_seen).unwrap().latest;
        let batch: Vec<_> = batch
            .iter()
            .map(|signed| self.key.sign(Transaction { chain_id, ..signed.transaction.clone() }))
            .collect();
        self.inner.submit_all(&batch)
    }

    fn await_block(&self, height: u64) -> Result<(), Error> {
        self.inner.await_block(height)
    }

    fn game_since(&self, game: GameId, height: u64) -> Result<GameReport, Error> {
        self.inner.game_since(game, height)
    }

    fn offers(&self, paging: Paging) -> Result<GameList, Error> {
        self.inner.offers(paging)
    }

    fn find_room(&self, room: RoomId) -> Result<RoomReport, Error> {
        self.inner.find_room(room)
    }
}

fn first_violation_with(bug: ArenaBug) -> Option<ClientViolation> {
    let wrap = |inner, key: &Key| -> Arc<dyn Arena> {
        Arc::new(BuggyArena { bug, inner, key: key.clone(), chains_seen: Mutex::new(None) })
    };
    (0..1_000).find_map(|seed| games::play(&FailurePlan::tolerable(seed), wrap).err())
}

/// The bug is to repeat, at a new nonce, an action that may have landed.
fn send_again_if_in_doubt(
    ledger: &RemoteLedger,
    key: &Key,
    action: Action,
) -> Result<TxReport, Error> {
    match ledger.send(key, action.clone()) {
        Err(error) if error.typed_code() == Code::InDoubt => ledger.send(key, action),
        result => result,
    }
}

#[test]
fn a_player_that_misses_a_reset_is_caught_forfeiting() {
    let violation = first_violation_with(ArenaBug::KeepsFirstChain);
    assert!(matches!(violation, Some(ClientViolation::Forfeited(_))), "{violation:?}");
}

#[test]
fn a_player_that_trusts_one_node_is_caught_showing_a_move() {
    let violation = first_violation_with(ArenaBug::TrustsOneNode);
    assert!(matches!(violation, Some(ClientViolation::RevealedEarly(_))), "{violation:?}");
}

#[test]
fn a_sender_that_moves_to_a_new_nonce_on_a_nodes_word_is_caught_paying_twice() {
    let violation = (0..1_000).find_map(|seed| {
        single_actions::run(&FailurePlan::severe(seed), send_again_if_in_doubt).err()
    });
    assert!(matches!(violation, Some(ClientViolation::TookEffectTwice(_))), "{violation:?}");
}

//! Searching for the calls that deploy a game, seat two players, and take their commitments.
//!
//! The search is depth first, with the likeliest guess first, and ends at the first draft that has
//! no gap. Otherwise it gives the draft that got furthest. `candidates` has what it starts from,
//! and `sequences` finds the calls of one action.

mod candidates;
mod sequences;

use std::ops::ControlFlow;

use revm::primitives::U256;
use rps_simulator::target::Shape;

use super::commitment::{Probe, id_recipes};
use super::guesses::{Guesses, Purpose};
use super::model::{Argument, BySeat, Call, Draft, GameId, IdSource, Stage};
use super::player::Player;
use super::prober::Prober;
use super::table::Table;
use super::{names, reveal};
use crate::Error;
use crate::chain::accounts::{ALICE, BOB, CAROL};

/// How many calls one action may make, as in a deposit and then a join.
const MAX_CALLS_PER_ACTION: usize = 3;
/// How many accepted ways of calling one function are followed up.
const ACCEPTED_VARIANTS: usize = 3;

pub(super) fn best_draft(prober: &mut Prober, guesses: &Guesses) -> Result<Draft, Error> {
    let mut search = DraftSearch {
        prober,
        guesses,
        best: Draft::default(),
        calls_per_action: 1,
        amounts: Vec::new(),
    };
    let deployments = search.deployments();
    'search: for calls_per_action in 1..=MAX_CALLS_PER_ACTION {
        search.calls_per_action = calls_per_action;
        for deployment in &deployments {
            if search.with_each_id(deployment).is_break() {
                break 'search;
            }
        }
    }
    let best = search.best;
    prober.error.take().map_or(Ok(best), Err)
}

struct DraftSearch<'a> {
    prober: &'a mut Prober,
    guesses: &'a Guesses,
    best: Draft,
    calls_per_action: usize,
    /// What the stake may be in the deployment that is being tried.
    amounts: Vec<U256>,
}

impl DraftSearch<'_> {
    /// Keeps the draft if it is the best so far. The search ends at one with no gap.
    fn consider(&mut self, draft: &Draft) -> ControlFlow<()> {
        // A draft that makes more calls is less likely to be right, unless it gets further.
        let is_longer = draft.game_calls().count() > self.best.game_calls().count();
        let gets_further = draft.stage > self.best.stage || draft.gaps.is_empty();
        let is_better = gets_further || (!is_longer && draft.merit() > self.best.merit());
        if is_better && (draft.stage == Stage::Paid || self.fits_the_names(draft)) {
            self.best = draft.clone();
        }
        if self.best.gaps.is_empty() || self.prober.must_give_up() {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    /// Until a game has been paid, play proves little: two players may each have started one.
    fn fits_the_names(&self, draft: &Draft) -> bool {
        let functions = self.guesses.functions_for(Purpose::Join);
        let has_a_way_to_join = functions.iter().any(|function| {
            let is_in_create = draft.create.iter().any(|call| call.function == **function);
            !is_in_create
                && (names::JOIN.are_in(&function.name) || names::OPPONENT.are_in(&function.name))
        });
        draft.stage < Stage::Joined || !draft.join_could_create() || !has_a_way_to_join
    }

    fn with_each_id(&mut self, deployment: &Draft) -> ControlFlow<()> {
        self.consider(deployment)?;
        let is_per_game = deployment.set_up.is_empty();
        let mut ids = self.guesses.game_ids();
        if is_per_game {
            ids.retain(|id| id.as_ref().is_none_or(|id| id.source == IdSource::Constant));
            ids.sort_by_key(Option::is_some);
        }
        for id in ids {
            for moves in self.spellings() {
                let draft = Draft { id: id.clone(), moves, ..deployment.clone() };
                self.prober.start_attempt();
                if let Some(table) = self.prober.set_up(&draft) {
                    self.amounts = self.likely_amounts(&draft, &table);
                    self.with_each_create(&draft, &table)?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    fn with_each_create(&mut self, deployment: &Draft, table: &Table) -> ControlFlow<()> {
        let alice = Player::new(ALICE, 1, 0);
        for (create, created) in self.sequences(deployment, table, alice, Purpose::Create) {
            let mut draft = Draft { stage: Stage::Created, create, ..deployment.clone() };
            if let Some(id) = draft.id.as_mut().filter(|id| id.source == IdSource::Returned) {
                // A game's number is known beforehand, so a cheat can try to join too soon.
                let number: U256 = created.id.into();
                id.initial = if number.bit_len() <= 32 { number } else { U256::ZERO };
            }
            self.consider(&draft)?;
            self.with_each_join(&draft, &created)?;
            for draft in self.with_hashed_ids(&draft, table) {
                if let Some(created) = self.prober.create(&draft, table, alice, &draft.create) {
                    self.with_each_join(&draft, &created)?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// A game's id may be a hash that `create` takes, and tells only in an event. This is tried
    /// once for each kind of id, beside the commitment as the id.
    fn with_hashed_ids(&mut self, draft: &Draft, table: &Table) -> Vec<Draft> {
        let id = draft.id.as_ref().filter(|id| id.source == IdSource::Before(Argument::Commitment));
        let (Some(id), [create]) = (id, &draft.create[..]) else { return Vec::new() };
        let probes = [(ALICE, 0), (CAROL, 7)].map(|(address, seconds)| {
            let table = table.after_wait(seconds).with_creator(address);
            let player = Player::new(address, 1, 0);
            let hashes = self.prober.hashes(draft, &table, player, create)?;
            Some(Probe { opening: self.prober.creation(draft, &table, player)?, hashes })
        });
        let [Some(first), Some(second)] = probes else { return Vec::new() };
        let with_id = |recipe| Draft {
            id: Some(GameId { source: IdSource::Before(Argument::Hash(recipe)), ..id.clone() }),
            ..draft.clone()
        };
        id_recipes(&[first, second]).into_iter().take(ACCEPTED_VARIANTS).map(with_id).collect()
    }

    fn with_each_join(&mut self, created: &Draft, table: &Table) -> ControlFlow<()> {
        let creator_has_committed = created.create.iter().any(Call::carries_a_hand);
        for (join, joined) in self.sequences(created, table, Player::new(BOB, 1, 0), Purpose::Join)
        {
            let hand = join.iter().find(|call| call.carries_a_hand());
            let shape = match hand {
                None if !creator_has_committed => Shape::Separate,
                Some(call) if creator_has_committed => call.shape_as_a_join(),
                _ => continue,
            };
            let mut draft = Draft { stage: Stage::Joined, shape, join, ..created.clone() };
            // Two players who each start a game of their own have not met.
            let names_no_game = draft.id.is_some() && !draft.uses(&Argument::Id);
            if names_no_game && draft.join_could_create() && shape != Shape::Separate {
                continue;
            }
            if shape == Shape::Separate {
                self.with_each_commit(&draft, &joined)?;
            } else {
                draft.stage = Stage::Committed;
                self.finish(&draft)?;
            }
        }
        ControlFlow::Continue(())
    }

    fn with_each_commit(&mut self, joined: &Draft, table: &Table) -> ControlFlow<()> {
        self.consider(joined)?;
        let [alice, bob] = [ALICE, BOB].map(|address| Player::new(address, 1, 0));
        for (creator, committed) in self.sequences(joined, table, alice, Purpose::Commit) {
            let mut joiners_calls = vec![creator.clone()];
            if self.prober.send_all(joined, &committed, bob, &creator).is_none() {
                let sequences = self.sequences(joined, &committed, bob, Purpose::Commit);
                joiners_calls = sequences.into_iter().map(|(calls, _)| calls).collect();
            }
            joiners_calls.retain(|joiner| joiner.len() == creator.len());
            for joiner in joiners_calls {
                let commit = BySeat { creator: creator.clone(), joiner };
                self.finish(&Draft { stage: Stage::Committed, commit, ..joined.clone() })?;
            }
        }
        ControlFlow::Continue(())
    }

    fn finish(&mut self, committed: &Draft) -> ControlFlow<()> {
        // With fewer calls than the limit, it was tried in an earlier pass.
        let actions = [
            &committed.create,
            &committed.join,
            &committed.commit.creator,
            &committed.commit.joiner,
        ];
        if actions.iter().all(|calls| calls.len() < self.calls_per_action) {
            return ControlFlow::Continue(());
        }
        self.consider(committed)?;
        if self.prober.must_end_attempt() {
            return ControlFlow::Continue(());
        }
        match reveal::completed(self.prober, self.guesses, committed) {
            Some(draft) => self.consider(&draft),
            None => ControlFlow::Continue(()),
        }
    }
}

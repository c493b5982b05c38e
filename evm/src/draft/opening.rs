//! Searching for the calls that deploy a game, seat two players, and take their commitments.
//!
//! The search is depth first, with the likeliest guess first, and ends at the first draft that has
//! no gap. Otherwise it gives the draft that got furthest.

use std::ops::ControlFlow;

use alloy_json_abi::Function;
use revm::primitives::U256;
use rps_simulator::target::Shape;

use super::commitment::{Probe, id_recipes};
use super::guesses::{Guesses, Purpose, Situation, is_payable, only_creates};
use super::model::{Argument, BySeat, Call, Draft, GameId, IdSource, ONE_ETHER, Stage};
use super::moves::MoveCodes;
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
const MAX_DEPLOYMENTS: usize = 8;
const MAX_SEQUENCES: usize = 24;
const MAX_AMOUNTS: usize = 16;

pub(super) fn best_draft(prober: &mut Prober, guesses: &Guesses) -> Result<Draft, Error> {
    let mut search = OpeningSearch {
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

struct OpeningSearch<'a> {
    prober: &'a mut Prober,
    guesses: &'a Guesses,
    best: Draft,
    calls_per_action: usize,
    /// What the stake may be in the deployment that is being tried.
    amounts: Vec<U256>,
}

/// Calls that a player has had accepted, one after another, and the table after them.
type Sequence = (Vec<Call>, Table);

impl OpeningSearch<'_> {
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

    /// The ways to deploy the game. If it takes a stake or a commitment, `create` may deploy it.
    fn deployments(&mut self) -> Vec<Draft> {
        let constructor = &self.guesses.constructor;
        let amounts = [ONE_ETHER, ONE_ETHER / U256::from(100), U256::from(100)];
        let situation = Situation { purpose: Purpose::SetUp, id_kind: None, amounts: &amounts };
        let initializers = self.guesses.functions_for(Purpose::SetUp);
        let mut candidates = Vec::new();
        for deploy in self.guesses.calls(constructor, situation) {
            let draft = |set_up, is_behind_a_proxy| Draft {
                stage: Stage::Deployed,
                set_up,
                is_behind_a_proxy,
                ..Draft::default()
            };
            let Some(initializer) = initializers.first() else {
                candidates.push(draft(vec![deploy], false));
                continue;
            };
            for initialize in self.guesses.calls(initializer, situation) {
                candidates.extend(
                    [false, true]
                        .map(|proxy| draft(vec![deploy.clone(), initialize.clone()], proxy)),
                );
            }
        }
        let accepted = candidates.into_iter().filter(|draft| self.prober.set_up(draft).is_some());
        let mut deployments: Vec<Draft> = accepted.take(MAX_DEPLOYMENTS).collect();
        for admission in self.guesses.token_admissions() {
            let Some(mut draft) = deployments.first().cloned() else { break };
            draft.set_up.push(admission);
            deployments.insert(1, draft);
        }
        if is_payable(constructor) || !constructor.inputs.is_empty() {
            let position = deployments.len().min(1);
            deployments.insert(position, Draft::default());
        }
        deployments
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

    /// A move that is shown at once must be valid before its numbering is known. Paper is 2 in the
    /// usual numbering, which the others take too, but each spelling must be tried.
    fn spellings(&self) -> Vec<MoveCodes> {
        let entries = self.guesses.functions_for(Purpose::Join);
        let mut inputs = entries.iter().flat_map(|function| &function.inputs);
        let spelled = inputs.find(|input| input.ty == "string" && names::MOVE.are_in(&input.name));
        let mut spellings = spelled
            .map_or_else(Vec::new, |input| MoveCodes::candidates(Some(input), &self.guesses.enums));
        spellings.retain(|moves| !matches!(moves, MoveCodes::Numbers(_)));
        spellings.insert(0, MoveCodes::default());
        spellings
    }

    /// What the game's getters call a bet, then 1 ether, then sums and other amounts that it knows.
    fn likely_amounts(&mut self, draft: &Draft, table: &Table) -> Vec<U256> {
        let mut bets = Vec::new();
        let mut others = Vec::new();
        for getter in self.guesses.getters.iter().filter(|getter| getter.inputs.is_empty()) {
            let is_a_bet = names::AMOUNT.are_in(&getter.name);
            let read = Argument::Read(Box::new(Call::without_value(getter, Vec::new())));
            if (is_a_bet || names::FEE.are_in(&getter.name) || names::LIMIT.are_in(&getter.name))
                && let Some(word) = self.prober.word(draft, table, Player::at(ALICE), &read)
            {
                let is_exact = is_a_bet && !names::LIMIT.are_in(&getter.name);
                if is_exact { &mut bets } else { &mut others }.push(word.into());
            }
        }
        let known: Vec<U256> = [&bets[..], &others].concat();
        let pairs = known.iter().enumerate().flat_map(|(index, first)| {
            known[index..].iter().map(|second| first.saturating_add(*second))
        });
        let sums: Vec<U256> = pairs.collect();
        let round = [2 * 10_u64.pow(18), 10_u64.pow(16), 10, 100, 1_000].map(U256::from);
        distinct(
            [&bets[..], &[ONE_ETHER], &others, &self.guesses.amounts_in_code, &sums, &round]
                .concat(),
        )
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

    /// A game's id may be a hash that `create` takes, and tells only in an event. This is tried once
    /// for each kind of id, beside the commitment as the id.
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

    /// The sequences of calls that a player can have accepted for one action, the shortest first.
    /// At most one call of each carries a hand, and for a commit one must.
    fn sequences(
        &mut self,
        draft: &Draft,
        table: &Table,
        player: Player,
        purpose: Purpose,
    ) -> Vec<Sequence> {
        let mut sequences = Vec::new();
        let mut latest = vec![Vec::new()];
        for _ in 0..self.calls_per_action {
            let mut longer = Vec::new();
            for calls in &latest {
                longer.extend(self.with_one_more_call(draft, table, player, purpose, calls));
            }
            longer.truncate(MAX_SEQUENCES);
            latest = longer.iter().map(|(calls, _)| calls.clone()).collect();
            sequences.extend(longer);
        }
        if purpose == Purpose::Commit {
            let is_hidden =
                |call: &Call| call.takes(&Argument::Commitment) || call.takes(&Argument::Salt);
            sequences.retain(|(calls, _)| calls.iter().any(is_hidden));
        }
        // If the creator names the opponent, that one may have nothing to send.
        if purpose == Purpose::Join && draft.uses(&Argument::Opponent) {
            sequences.extend(
                self.prober.join(draft, table, player, &[]).map(|joined| (Vec::new(), joined)),
            );
        }
        sequences
    }

    fn with_one_more_call(
        &mut self,
        draft: &Draft,
        table: &Table,
        player: Player,
        purpose: Purpose,
        calls: &[Call],
    ) -> Vec<Sequence> {
        let mut functions = self.guesses.functions_for(purpose);
        if purpose == Purpose::Create && draft.set_up.is_empty() && calls.is_empty() {
            functions = vec![&self.guesses.constructor];
        }
        functions.retain(|function| calls.iter().all(|call| call.function != **function));
        // The joiner must not be the one who starts the game, though both may call one function.
        let is_the_creators =
            |function: &Function| draft.create.iter().any(|call| call.function == *function);
        if purpose == Purpose::Join
            && !draft
                .create
                .iter()
                .any(|call| call.is_constructor() || only_creates(&call.function))
        {
            functions.retain(|function| !only_creates(function) || is_the_creators(function));
        }
        // A stake is likely to be what has been staked so far.
        let staked = calls.iter().chain(&draft.create).flat_map(Call::amounts);
        let amounts = distinct(staked.chain(self.amounts.iter().copied()).collect());
        let situation =
            Situation { purpose, id_kind: draft.id.as_ref().map(|id| id.kind), amounts: &amounts };
        let has_a_hand = calls.iter().any(Call::carries_a_hand);

        let mut sequences = Vec::new();
        for function in functions {
            let mut variants = self.guesses.calls(function, situation);
            variants.retain(|call| !(has_a_hand && call.carries_a_hand()));
            variants.retain(|call| !call.takes(&Argument::Salt) || call.takes(&Argument::Move));
            let accepted = variants.into_iter().filter_map(|call| {
                let calls = [calls, &[call]].concat();
                let after = self.play(draft, table, player, purpose, &calls)?;
                Some((calls, after))
            });
            sequences.extend(accepted.take(ACCEPTED_VARIANTS));
        }
        sequences
    }

    fn play(
        &mut self,
        draft: &Draft,
        table: &Table,
        player: Player,
        purpose: Purpose,
        calls: &[Call],
    ) -> Option<Table> {
        if self.prober.must_end_attempt() {
            return None;
        }
        match purpose {
            Purpose::Create if calls.iter().any(|call| call.takes(&Argument::Token)) => {
                let draft = Draft { create: calls.to_vec(), ..draft.clone() };
                let with_token = self.prober.set_up(&draft)?;
                self.prober.create(&draft, &with_token, player, calls)
            }
            Purpose::Create => self.prober.create(draft, table, player, calls),
            Purpose::Join => self.prober.join(draft, table, player, calls),
            _ => self.prober.send_all(draft, table, player, calls),
        }
    }
}

/// The first few different amounts that a player could stake.
fn distinct(amounts: Vec<U256>) -> Vec<U256> {
    let mut distinct = Vec::new();
    for amount in amounts {
        let is_affordable = amount <= ONE_ETHER * U256::from(10_000);
        if !amount.is_zero()
            && is_affordable
            && !distinct.contains(&amount)
            && distinct.len() < MAX_AMOUNTS
        {
            distinct.push(amount);
        }
    }
    distinct
}

//! What the search starts from: the likely deployments, spellings of a move, and stakes.

use revm::primitives::U256;

use super::DraftSearch;
use crate::chain::accounts::ALICE;
use crate::draft::guesses::{Purpose, Situation, is_payable};
use crate::draft::model::{Argument, Call, Draft, ONE_ETHER, Stage};
use crate::draft::moves::MoveCodes;
use crate::draft::names;
use crate::draft::player::Player;
use crate::draft::table::Table;
use crate::solidity::WEI_PER_ETHER;

const MAX_DEPLOYMENTS: usize = 8;
const MAX_AMOUNTS: usize = 16;

impl DraftSearch<'_> {
    /// The ways to deploy the game. If it takes a stake or a commitment, `create` may deploy it.
    pub(super) fn deployments(&mut self) -> Vec<Draft> {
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

    /// A move that is shown at once must be valid before its numbering is known. Paper is 2 in the
    /// usual numbering, which the others take too, but each spelling must be tried.
    pub(super) fn spellings(&self) -> Vec<MoveCodes> {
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
    pub(super) fn likely_amounts(&mut self, draft: &Draft, table: &Table) -> Vec<U256> {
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
        let round = [2 * WEI_PER_ETHER, WEI_PER_ETHER / 100, 10, 100, 1_000].map(U256::from);
        affordable_amounts(
            [&bets[..], &[ONE_ETHER], &others, &self.guesses.amounts_in_code, &sums, &round]
                .concat(),
        )
    }
}

/// The first few different amounts that a player could stake.
pub(super) fn affordable_amounts(amounts: Vec<U256>) -> Vec<U256> {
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

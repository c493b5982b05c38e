//! Finding the calls that the game accepts for one action of one player.

use alloy_json_abi::Function;

use super::candidates::affordable_amounts;
use super::{ACCEPTED_VARIANTS, DraftSearch};
use crate::draft::guesses::{Purpose, Situation, only_creates};
use crate::draft::model::{Argument, Call, Draft};
use crate::draft::player::Player;
use crate::draft::table::Table;

const MAX_SEQUENCES: usize = 24;

/// Calls that a player has had accepted, one after another, and the table after them.
type Sequence = (Vec<Call>, Table);

impl DraftSearch<'_> {
    /// The sequences of calls that a player can have accepted for one action, the shortest first.
    /// At most one call of each carries a hand, and for a commit one must.
    pub(super) fn sequences(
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
        let amounts = affordable_amounts(staked.chain(self.amounts.iter().copied()).collect());
        let situation = Situation { purpose, id_kind: draft.id_kind(), amounts: &amounts };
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

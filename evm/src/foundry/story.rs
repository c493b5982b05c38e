//! Writing a finding's steps as the calls of a test.

use std::collections::BTreeSet;

use rps_simulator::target::{Account, Action, OnPayment, Property, TargetStep};

use super::{TestWriter, constant_name};
use crate::adapter::TakenStep;
use crate::chain::accounts::address_of;
use crate::chain::{CallKind, SentCall};
use crate::solidity::period_literal;

/// What it means if a call that the story's contract accepted is now refused.
#[derive(Clone, Copy)]
enum IfRefused {
    /// The balances will tell.
    GoOn,
    /// The fault is fixed.
    Pass,
    /// The test no longer fits the contract.
    Skip,
}

impl TestWriter<'_> {
    /// The steps of the game. What follows them is left to `recover`, unless it is what overpays.
    pub(super) fn story(&mut self) -> Vec<String> {
        let actions_in =
            |steps: &[TargetStep]| steps.iter().filter(|step| step.action().is_some()).count();
        let fair_actions = self.finding.fair_action_count;
        let game_actions = actions_in(self.finding.game_steps());
        let shows_closing = self.finding.min_gain.is_none();

        let mut lines = Vec::new();
        let mut accounts_with_code = BTreeSet::new();
        let mut action_count = 0;
        for (index, taken) in self.taken.iter().enumerate() {
            match taken.step {
                TargetStep::Wait { ms } if shows_closing || self.is_in_game(index) => {
                    lines.push(format!("wait({});", period_literal(ms.div_ceil(1_000))));
                }
                TargetStep::OnPayment { account, .. } if accounts_with_code.insert(account) => {
                    lines.push(format!("giveCode({});", constant_name(account)));
                }
                TargetStep::OnPayment { account, then }
                    if shows_closing || self.is_in_game(index) =>
                {
                    lines.extend(self.on_payment(account, then, index));
                }
                step if step.action().is_some()
                    && (shows_closing || action_count < game_actions) =>
                {
                    // A fix may keep such a player out, but is no reason to refuse their reveal.
                    let may_be_kept_out = matches!(step, TargetStep::JoinWithStake { .. })
                        || !accounts_with_code.is_empty();
                    let is_reveal = matches!(step.action(), Some(Action::Reveal { .. }));
                    let is_fair = action_count < fair_actions && (is_reveal || !may_be_kept_out);
                    let if_refused = self.if_refused(step, is_fair, action_count < game_actions);
                    lines.extend(self.action(taken, if_refused));
                    action_count += 1;
                }
                _ => {}
            }
        }
        lines
    }

    /// Whether the taken step with this index is one of the game's own.
    fn is_in_game(&self, index: usize) -> bool {
        let closing_length = self.finding.steps.len() - self.finding.game_steps().len();
        index + closing_length < self.taken.len()
    }

    fn if_refused(&self, step: TargetStep, is_fair: bool, is_in_game: bool) -> IfRefused {
        // These two faults are fixed by changing the commitment.
        let is_about_the_commitment = self.finding.property == Property::AMoveStaysHidden
            || self.finding.steps.iter().any(|step| step.is_copy());
        let is_honest = step.account() == Some(self.finding.honest);
        let has_a_hand = step.action().and_then(Action::hand).is_some();
        if !is_in_game || (is_honest && !has_a_hand) {
            IfRefused::GoOn
        } else if is_about_the_commitment || !(is_honest || is_fair) {
            IfRefused::Pass
        } else {
            IfRefused::Skip
        }
    }

    fn action(&mut self, taken: &TakenStep, if_refused: IfRefused) -> Vec<String> {
        let calls = &taken.result.calls;
        let is_accepted = taken.result.verdict.accepted;
        let otherwise = match if_refused {
            IfRefused::Pass if is_accepted => Some("return Ending.CheatIsRefused;"),
            IfRefused::Skip if is_accepted => Some("return Ending.FairStepIsRefused;"),
            _ => None,
        };
        let is_partly_done =
            !is_accepted && calls.iter().any(|call| call.has_effect && !call.is_inside_a_payment);
        if is_partly_done {
            return self.calls.all_or_nothing(calls);
        }
        self.calls.statements(calls, otherwise)
    }

    fn on_payment(&mut self, account: Account, then: OnPayment, index: usize) -> Vec<String> {
        let receiver = format!("cheat({})", constant_name(account));
        let mut lines =
            vec![format!("{receiver}.setRejectsPayments({});", then == OnPayment::Refuse)];
        let is_its_next_change = |taken: &&TakenStep| {
            taken.step.account() == Some(account) && taken.step.action().is_none()
        };
        let later_steps =
            self.taken[index + 1..].iter().take_while(|taken| !is_its_next_change(taken));
        let mut calls_back: Vec<&SentCall> = Vec::new();
        for call in later_steps.flat_map(|taken| &taken.result.calls) {
            let is_its_own = call.is_inside_a_payment
                && call.kind == CallKind::Call
                && call.sender == address_of(account);
            if is_its_own && calls_back.iter().all(|known| known.data != call.data) {
                calls_back.push(call);
            }
        }
        for call in calls_back {
            lines.push(format!(
                "{receiver}.callWhenPaid({});",
                self.calls.target_and_data(call, None)
            ));
        }
        lines
    }
}

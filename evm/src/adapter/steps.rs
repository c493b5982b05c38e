//! Running one step of a case on a state.

use revm::bytecode::opcode::{CALL, GAS, MSTORE, PUSH0, PUSH1, PUSH4, PUSH20, STOP};
use revm::primitives::{Bytes, U256};
use rps_simulator::target::{Account, Action, OnPayment, TargetStep, Verdict};

use super::Adapter;
use crate::Error;
use crate::chain::accounts::{ADAPTER, address_of};
use crate::chain::{Chain, Outcome, SentCall, State, Transaction};
use crate::describe::Describer;

/// What a step gave.
#[derive(Clone)]
pub(crate) struct StepResult {
    pub(crate) verdict: Verdict,
    pub(crate) calls: Vec<SentCall>,
}

impl Adapter {
    /// Returns the state after the step too, unless it is refused.
    pub(crate) fn run_step(
        &mut self,
        state: &State,
        step: TargetStep,
    ) -> Result<(StepResult, Option<State>), Error> {
        let accepted =
            |state| Ok((StepResult { verdict: Verdict::ACCEPTED, calls: Vec::new() }, Some(state)));
        match step {
            TargetStep::Wait { ms } => accepted(state.after_wait(ms.div_ceil(1_000))),
            TargetStep::OnPayment { account, then: OnPayment::Refuse } => {
                accepted(state.rejecting_payments(address_of(account)))
            }
            TargetStep::OnPayment { account, then } => {
                accepted(state.with_code(address_of(account), self.account_code(then)))
            }
            TargetStep::Act { sender, action } => {
                self.run_action(state, sender, action, self.hello.bet)
            }
            TargetStep::JoinWithStake { sender, hand, stake } => {
                self.run_action(state, sender, Action::Join { hand }, stake)
            }
            other => Err(Error(format!("an adapter in Solidity cannot take the step {other:?}"))),
        }
    }

    fn run_action(
        &mut self,
        state: &State,
        sender: Account,
        action: Action,
        stake: u128,
    ) -> Result<(StepResult, Option<State>), Error> {
        let (name, function) = self.interface.function_for(action);
        let Some(function) = function else {
            let verdict = Verdict::refused(format!("the adapter has no {name}"));
            return Ok((StepResult { verdict, calls: Vec::new() }, None));
        };
        let mut data = function.to_vec();
        if let Some(hand) = action.hand() {
            data.extend(address_of(hand.owner).into_word());
            data.extend(U256::from(hand.gesture).to_be_bytes::<32>());
            data.extend(hand.salt.0);
        }
        if matches!(action, Action::Join { .. }) && self.interface.join_takes_a_stake {
            data.extend(U256::from(stake).to_be_bytes::<32>());
        }

        let outcome =
            self.chain.run(state, &Transaction::call(address_of(sender), ADAPTER, data))?;
        self.record_usage(&outcome);
        let verdict = verdict_of(&self.chain, &outcome);
        let next_state = verdict.accepted.then_some(outcome.state);
        Ok((StepResult { verdict, calls: outcome.calls }, next_state))
    }

    /// The code of a player's account that accepts a payment, and does `then`.
    fn account_code(&self, then: OnPayment) -> Bytes {
        let function = then.action().and_then(|action| self.interface.function_for(action).1);
        let Some(function) = function else { return [STOP].into() };
        // It ignores a failure, so a payment with only the 2,300 gas of `transfer` still arrives.
        let store_selector = [&[PUSH4], &function[..], &[PUSH0, MSTORE]].concat();
        let no_output_input_no_value = [PUSH0, PUSH0, PUSH1, 4, PUSH1, 28, PUSH0];
        let call_adapter = [&[PUSH20], &ADAPTER[..], &[GAS, CALL, STOP]].concat();
        [&store_selector[..], &no_output_input_no_value, &call_adapter].concat().into()
    }

    /// What a player holds, and the calls by which the adapter's `balanceOf` found that out.
    pub(crate) fn balance(
        &mut self,
        state: &State,
        account: Account,
    ) -> Result<(U256, Vec<SentCall>), Error> {
        let player = address_of(account);
        let Some(function) = self.interface.balance_of else {
            return Ok((state.balance(player), Vec::new()));
        };
        let data = [&function[..], &player.into_word()[..]].concat();
        let outcome = self.chain.run(state, &Transaction::call(player, ADAPTER, data))?;
        let output = require_success(&self.chain, &outcome, "`balanceOf`")?;
        match <[u8; 32]>::try_from(&output[..]) {
            Ok(word) => Ok((U256::from_be_bytes(word), outcome.calls)),
            Err(_) => Err(Error("the adapter's `balanceOf` must return one `uint256`".into())),
        }
    }
}

/// Some contracts refuse by returning `false`, or by doing nothing. So an action whose calls have
/// changed nothing is refused too.
fn verdict_of(chain: &Chain, outcome: &Outcome) -> Verdict {
    if outcome.result.is_err() {
        return Verdict { accepted: false, reason: failure_reason(chain, outcome) };
    }
    let describer = Describer { build: &chain.build, state: &outcome.state };
    if outcome.has_effect || !outcome.calls.iter().any(|call| describer.is_sent(call)) {
        return Verdict::ACCEPTED;
    }
    Verdict::refused(failure_reason(chain, outcome).unwrap_or_else(|| "nothing changed".into()))
}

/// The reason that the adapter reverted with, or else that of its first call to fail with one.
fn failure_reason(chain: &Chain, outcome: &Outcome) -> Option<String> {
    let describer = Describer { build: &chain.build, state: &outcome.state };
    let calls = outcome.calls.iter().filter(|call| !call.is_inside_a_payment);
    let mut results = [&outcome.result].into_iter().chain(calls.map(|call| &call.result));
    results.find_map(|result| describer.failure(result.as_ref().err()?))
}

/// The output of a part of the adapter that must not fail.
pub(super) fn require_success(
    chain: &Chain,
    outcome: &Outcome,
    name: &str,
) -> Result<Bytes, Error> {
    if let Ok(output) = &outcome.result {
        return Ok(output.clone());
    }
    let describer = Describer { build: &chain.build, state: &outcome.state };
    let mut message = format!("the adapter's {name} reverts");
    if let Some(call) = outcome.calls.last().filter(|call| call.result.is_err()) {
        message += &format!(" in {}", describer.call(call));
    }
    if let Some(reason) = failure_reason(chain, outcome) {
        message += &format!(", with {reason:?}");
    }
    Err(Error(message + ": fix it, since no game can be played without it"))
}

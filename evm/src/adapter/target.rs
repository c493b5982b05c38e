//! An adapter as the search sees it.

use std::sync::atomic::{AtomicBool, Ordering};

use rps_simulator::target::{
    Account, Action, Call, Hand, Hello, OnPayment, Target, TargetError, TargetStep, Verdict,
};

use super::step_cache::{StateId, StepCache};
use super::{Adapter, StepResult};
use crate::Error;
use crate::chain::accounts::{address_of, name_of};
use crate::chain::{SentCall, State};
use crate::describe::Describer;

/// An [`Adapter`] with one case in progress.
pub struct AdapterTarget {
    cache: StepCache,
    /// The steps since the reset, each with the state in which it was taken.
    taken: Vec<(StateId, TargetStep)>,
    current: StateId,
    stop: Option<&'static AtomicBool>,
}

/// A step of a case, as it ran.
pub(crate) struct TakenStep {
    pub(crate) step: TargetStep,
    pub(crate) result: StepResult,
    pub(crate) state_after: State,
}

impl AdapterTarget {
    pub(super) fn new(adapter: Adapter) -> Self {
        Self {
            cache: StepCache::new(adapter),
            taken: Vec::new(),
            current: StateId::START,
            stop: None,
        }
    }

    /// Once `stop` is set, this target and its forks fail at the start of their next case.
    #[must_use]
    pub fn stopping_at(self, stop: &'static AtomicBool) -> Self {
        Self { stop: Some(stop), ..self }
    }

    fn take(&mut self, step: TargetStep) -> Result<Verdict, Error> {
        let (result, next) = self.cache.run(self.current, step)?;
        self.taken.push((self.current, step));
        self.current = next;
        Ok(result.verdict.clone())
    }

    /// Only an account with code can do anything when it is paid, and a contract may keep such
    /// accounts out. So the case so far is played again with code in the account from the start.
    /// If it then goes otherwise, the account stays as it is.
    fn set_on_payment(&mut self, account: Account, then: OnPayment) -> Result<(), Error> {
        let has_code = self.cache.state(self.current).code_size(address_of(account)) > 0;
        if has_code || (then != OnPayment::Accept && self.give_code_from_the_start(account)?) {
            self.take(TargetStep::OnPayment { account, then })?;
        }
        Ok(())
    }

    fn give_code_from_the_start(&mut self, account: Account) -> Result<bool, Error> {
        let first_step = TargetStep::OnPayment { account, then: OnPayment::Accept };
        let mut taken = vec![(StateId::START, first_step)];
        let mut current = self.cache.run(StateId::START, first_step)?.1;
        for &(from, step) in &self.taken {
            let was_accepted = self.cache.result(from, step).verdict.accepted;
            let (result, next) = self.cache.run(current, step)?;
            if result.verdict.accepted != was_accepted {
                return Ok(false);
            }
            taken.push((current, step));
            current = next;
        }
        if self.cache.balances(current)? != self.cache.balances(self.current)? {
            return Ok(false);
        }
        self.taken = taken;
        self.current = current;
        Ok(true)
    }

    /// Plays a case from the start. For each of its steps, and before them for each account that
    /// needs code, this returns what ran. An `on_payment` that has no effect is left out.
    pub(crate) fn play(mut self, steps: &[TargetStep]) -> Result<Vec<TakenStep>, Error> {
        for &step in steps {
            match step {
                TargetStep::OnPayment { account, then } => self.set_on_payment(account, then)?,
                _ => drop(self.take(step)?),
            }
        }
        let states_after = self.taken.iter().skip(1).map(|(from, _)| *from).chain([self.current]);
        let taken = self.taken.iter().zip(states_after).map(|(&(from, step), after)| TakenStep {
            step,
            result: self.cache.result(from, step).clone(),
            state_after: self.cache.state(after).clone(),
        });
        Ok(taken.collect())
    }
}

impl From<Error> for TargetError {
    fn from(error: Error) -> Self {
        Self::Failed(error.0)
    }
}

impl Target for AdapterTarget {
    fn hello(&mut self) -> Result<Hello, TargetError> {
        Ok(self.cache.adapter.hello.clone())
    }

    fn reset(&mut self) -> Result<(), TargetError> {
        if self.stop.is_some_and(|stop| stop.load(Ordering::Relaxed)) {
            return Err(TargetError::Failed("it was interrupted".into()));
        }
        self.cache.empty_if_full();
        self.taken.clear();
        self.current = StateId::START;
        Ok(())
    }

    fn wait(&mut self, ms: u64) -> Result<(), TargetError> {
        self.take(TargetStep::Wait { ms })?;
        Ok(())
    }

    fn act(&mut self, sender: Account, action: Action) -> Result<Verdict, TargetError> {
        Ok(self.take(TargetStep::Act { sender, action })?)
    }

    fn balances(&mut self) -> Result<[u128; 3], TargetError> {
        Ok(self.cache.balances(self.current)?)
    }

    fn join_with_stake(
        &mut self,
        sender: Account,
        hand: Hand,
        stake: u128,
    ) -> Result<Verdict, TargetError> {
        Ok(self.take(TargetStep::JoinWithStake { sender, hand, stake })?)
    }

    fn on_payment(&mut self, account: Account, then: OnPayment) -> Result<(), TargetError> {
        Ok(self.set_on_payment(account, then)?)
    }

    fn latest_calls(&self) -> Option<Vec<Call>> {
        let Some(&(from, step)) = self.taken.last() else { return Some(Vec::new()) };
        let describer = Describer {
            build: &self.cache.adapter.chain.build,
            state: self.cache.state(self.current),
        };
        let calls = &self.cache.result(from, step).calls;
        let sent: Vec<&SentCall> = calls.iter().filter(|call| describer.is_sent(call)).collect();
        // The step's own line has the reason for which a single call failed.
        let shows_failures = sent.len() > 1;
        Some(sent.into_iter().map(|call| as_story_call(describer, call, shows_failures)).collect())
    }

    fn fork(&self) -> Option<Box<dyn Target + Send>> {
        Some(Box::new(Self { stop: self.stop, ..Self::new(self.cache.adapter.clone()) }))
    }
}

fn as_story_call(describer: Describer<'_>, call: &SentCall, shows_failure: bool) -> Call {
    let mut text = describer.call(call);
    if call.is_inside_a_payment {
        text =
            format!("{}, from inside a payment: {text}", name_of(call.sender).unwrap_or_default());
    }
    if shows_failure && let Err(failure) = &call.result {
        text += &match describer.failure(failure) {
            Some(reason) => format!(" reverts, {reason:?}"),
            None => " reverts".into(),
        };
    }
    Call { text, public_bytes: if call.has_effect { call.data.to_vec() } else { Vec::new() } }
}

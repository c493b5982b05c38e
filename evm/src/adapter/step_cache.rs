//! Remembering what each step gave in each state.
//!
//! Cases share their first steps, and a refused action leaves the state as it was. So most steps
//! have been run before, in the same state.

use revm::primitives::HashMap;
use rps_simulator::target::{Account, TargetStep};

use super::{Adapter, StepResult};
use crate::Error;
use crate::chain::{SentCall, State};

/// Past this, the cache is emptied before the next case.
const MAX_BYTES: usize = 32 << 20;

/// One of the cache's states.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct StateId(usize);

impl StateId {
    pub(super) const START: Self = Self(0);
}

pub(super) struct StepCache {
    pub(super) adapter: Adapter,
    states: Vec<KnownState>,
    steps: HashMap<(StateId, TargetStep), (StepResult, StateId)>,
    bytes: usize,
}

struct KnownState {
    state: State,
    balances: Option<[u128; 3]>,
}

impl StepCache {
    pub(super) fn new(adapter: Adapter) -> Self {
        let states = vec![KnownState { state: adapter.start.clone(), balances: None }];
        Self { adapter, states, steps: HashMap::default(), bytes: 0 }
    }

    /// After this, only [`StateId::START`] is sure to be valid.
    pub(super) fn empty_if_full(&mut self) {
        if self.bytes > MAX_BYTES {
            self.states.truncate(1);
            self.steps.clear();
            self.bytes = 0;
        }
    }

    pub(super) fn state(&self, id: StateId) -> &State {
        &self.states[id.0].state
    }

    /// What a step gave that has been run.
    pub(super) fn result(&self, from: StateId, step: TargetStep) -> &StepResult {
        &self.steps[&(from, step)].0
    }

    /// What the step gives, and the state after it.
    pub(super) fn run(
        &mut self,
        from: StateId,
        step: TargetStep,
    ) -> Result<(&StepResult, StateId), Error> {
        let key = (from, step);
        if !self.steps.contains_key(&key) {
            let (result, next_state) = self.adapter.run_step(&self.states[from.0].state, step)?;
            self.bytes += size_of::<((StateId, TargetStep), StepResult)>();
            self.bytes += result.calls.iter().map(bytes_of_call).sum::<usize>();
            let mut next = from;
            if let Some(state) = next_state {
                self.bytes += size_of::<KnownState>() + state.own_bytes();
                next = StateId(self.states.len());
                self.states.push(KnownState { state, balances: None });
            }
            self.steps.insert(key, (result, next));
        }
        let (result, next) = &self.steps[&key];
        Ok((result, *next))
    }

    pub(super) fn balances(&mut self, id: StateId) -> Result<[u128; 3], Error> {
        let known = &mut self.states[id.0];
        if let Some(balances) = known.balances {
            return Ok(balances);
        }
        let mut balances = [0; 3];
        for account in Account::ALL {
            balances[account as usize] =
                self.adapter.balance(&known.state, account)?.0.saturating_to();
        }
        known.balances = Some(balances);
        Ok(balances)
    }
}

fn bytes_of_call(call: &SentCall) -> usize {
    size_of::<SentCall>() + call.data.len() + call.result.as_ref().map_or(0, |output| output.len())
}

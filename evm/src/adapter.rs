//! An adapter, deployed and ready to be searched.
//!
//! `interface` has the functions that an adapter may have, and `terms` reads its getters. `steps`
//! runs one step of a case, `step_cache` remembers what each gave, and `target` is the `Target`.

mod interface;
mod step_cache;
mod steps;
mod target;
mod terms;

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;
use rps_simulator::contract::Hash;
use rps_simulator::target::{Account, Action, Hand, Hello, TargetStep};

use crate::chain::accounts::{ADAPTER, OWNER, address_of};
use crate::chain::{Chain, Outcome, Selector, SentCall, State, Transaction};
use crate::compiled::LinkedBuild;
use crate::describe::only_reads;
use crate::{Build, Contract, Error};
use interface::Interface;
pub(crate) use steps::StepResult;
pub use target::AdapterTarget;
pub(crate) use target::TakenStep;

/// A Solidity adapter whose `setUp` has run.
#[derive(Clone)]
pub struct Adapter {
    pub(crate) chain: Chain,
    interface: Interface,
    /// The file that defines it, and any contract that only serves the test.
    file: String,
    pub(crate) hello: Hello,
    /// The state in which every case starts.
    pub(crate) start: State,
    /// The calls that led to that state.
    pub(crate) set_up_calls: Vec<SentCall>,
    /// Shared by every copy.
    usage: Arc<Mutex<Usage>>,
    /// What this copy has added to `usage`, so that it seldom needs the lock.
    own_usage: Usage,
}

/// Which programs have been deployed, and which of their functions have been called.
#[derive(Clone, Default)]
struct Usage {
    programs: BTreeSet<usize>,
    functions: BTreeSet<(usize, Selector)>,
}

impl Adapter {
    /// Deploys one of the build's contracts as the adapter, and runs its `setUp` and `prepare`.
    pub fn deploy(build: &Build, contract: &Contract) -> Result<Self, Error> {
        let interface = Interface::of(&contract.abi)?;
        let linked = LinkedBuild::new(build)?;
        let code = linked.programs[linked.index_of(contract)?].creation_code.clone();
        let mut chain = Chain::new(linked);
        let mut start = chain.genesis()?;

        let mut transactions = vec![("constructor", Transaction::create_at(ADAPTER, code))];
        let call = |sender, function: Selector| Transaction {
            is_deployment: true,
            ..Transaction::call(sender, ADAPTER, function)
        };
        transactions.extend(interface.set_up.map(|set_up| ("`setUp`", call(OWNER, set_up))));
        for player in Account::ALL.map(address_of) {
            transactions
                .extend(interface.prepare.map(|prepare| ("`prepare`", call(player, prepare))));
        }
        let mut outcomes = Vec::new();
        for (name, transaction) in transactions {
            let outcome = chain.run(&start, &transaction)?;
            steps::require_success(&chain, &outcome, name)?;
            start = outcome.state.frozen();
            outcomes.push(outcome);
        }

        let mut adapter = Self {
            hello: terms::read_hello(&mut chain, &start, &contract.abi, &interface)?,
            chain,
            interface,
            file: contract.file.clone(),
            start,
            set_up_calls: Vec::new(),
            usage: Arc::default(),
            own_usage: Usage::default(),
        };
        for outcome in outcomes {
            adapter.record_usage(&outcome);
            adapter.set_up_calls.extend(outcome.calls);
        }
        Ok(adapter)
    }

    /// A target to search or to replay on.
    pub fn target(&self) -> AdapterTarget {
        AdapterTarget::new(self.clone())
    }

    /// Whether it deploys this contract, in `setUp` or for a game. If no game can be created, that
    /// cannot be told, and this is true.
    pub fn plays(&self, contract: &Contract) -> bool {
        let hand = Hand { owner: Account::Alice, gesture: 0, salt: Hash([1; 32]) };
        let create = TargetStep::Act { sender: Account::Alice, action: Action::Create { hand } };
        let Ok((_, Some(state))) = self.clone().run_step(&self.start, create) else { return true };
        self.chain
            .build
            .index_of(contract)
            .is_ok_and(|game| state.deployed_programs().any(|index| index == game))
    }

    /// The functions that could change a deployed contract, and that no target has called so far,
    /// such as `Game.setFee(uint256)`.
    pub fn functions_never_called(&self) -> Vec<String> {
        let usage = self.usage.lock();
        let mut names = Vec::new();
        for &index in &usage.programs {
            let program = &self.chain.build.programs[index];
            let is_library = self.chain.build.libraries.values().any(|&library| library == index);
            if program.file == self.file || is_library {
                continue;
            }
            for function in program.abi.functions().filter(|function| !only_reads(function)) {
                if !usage.functions.contains(&(index, function.selector())) {
                    names.push(format!("{}.{}", program.name, function.signature()));
                }
            }
        }
        names
    }

    fn record_usage(&mut self, outcome: &Outcome) {
        for program in outcome.state.deployed_programs() {
            if self.own_usage.programs.insert(program) {
                self.usage.lock().programs.insert(program);
            }
        }
        for &(address, function) in &outcome.functions {
            if let Some(program) = outcome.state.program_at(address)
                && self.own_usage.functions.insert((program, function))
            {
                self.usage.lock().functions.insert((program, function));
            }
        }
    }
}

//! Running one transaction on a state, which gives a new state.
//!
//! `accounts` has the addresses, `state` what they hold, and `tracer` makes an adapter's calls come
//! from a player, and records them.

pub(crate) mod accounts;
mod state;
mod tracer;

use std::cell::RefCell;
use std::sync::Arc;

use revm::context::result::{ExecutionResult, HaltReason};
use revm::context::{Context, TxEnv};
use revm::handler::{MainnetContext, MainnetEvm};
use revm::primitives::hardfork::SpecId;
use revm::primitives::{Address, Bytes, FixedBytes, TxKind, U256, eip170, eip7825};
use revm::{InspectEvm, MainBuilder};

use crate::Error;
use crate::compiled::LinkedBuild;
use accounts::{DRIVER, OWNER};
pub(crate) use state::{START_BLOCK, START_TIME, State};
use tracer::Tracer;

/// Foundry's, so that an exported test has the same.
pub(crate) const CHAIN_ID: u64 = 31_337;
/// What Ethereum allows a transaction. Each call that an adapter makes gets as much.
const GAS_PER_CALL: u64 = eip7825::TX_GAS_LIMIT_CAP;
/// What a call gets in a function that has run out of gas before. A search sends an action tens of
/// thousands of times, so an endless loop must end soon.
const GAS_PER_CALL_AFTER_A_LOOP: u64 = 2_000_000;
/// How many calls' gas an action has, and how many `setUp` has.
const CALLS_PER_ACTION: u64 = 4;
const CALLS_PER_DEPLOYMENT: u64 = 32;

/// The first four bytes of a call, which name its function.
pub(crate) type Selector = FixedBytes<4>;

type Evm = MainnetEvm<MainnetContext<State>, Tracer>;

thread_local! {
    /// An EVM cannot move between threads, and making one takes longer than a transaction.
    static EVM: RefCell<Evm> = RefCell::new(new_evm());
}

fn new_evm() -> Evm {
    let mut context: MainnetContext<State> = Context::new(State::default(), SpecId::default());
    context.cfg.chain_id = CHAIN_ID;
    context.cfg.disable_nonce_check = true;
    // An adapter holds the code of all that it deploys, and may make many calls.
    context.cfg.limit_contract_code_size = Some(usize::MAX);
    context.cfg.limit_contract_initcode_size = Some(usize::MAX);
    context.cfg.tx_gas_limit_cap = Some(u64::MAX);
    context.build_mainnet_with_inspector(Tracer::default())
}

/// What to run, and as whom.
#[derive(Clone, Default)]
pub(crate) struct Transaction {
    pub(crate) sender: Address,
    pub(crate) destination: Destination,
    pub(crate) value: U256,
    pub(crate) data: Bytes,
    /// Whether it prepares the chain, and so may use much more gas than an action.
    pub(crate) is_deployment: bool,
    /// Whether to record all that it hashes.
    pub(crate) records_hashes: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) enum Destination {
    Call(Address),
    /// A new contract, at the address that its sender's nonce gives.
    #[default]
    Create,
    /// A new contract at this address, which leaves the sender's nonce as it is.
    CreateAt(Address),
}

impl Transaction {
    pub(crate) fn call(sender: Address, to: Address, data: impl Into<Bytes>) -> Self {
        Self { sender, destination: Destination::Call(to), data: data.into(), ..Self::default() }
    }

    /// Has the owner put a contract at a fixed address.
    pub(crate) fn create_at(address: Address, code: Bytes) -> Self {
        let destination = Destination::CreateAt(address);
        Self { sender: OWNER, destination, data: code, is_deployment: true, ..Self::default() }
    }
}

/// Why a call did not succeed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    Revert(Bytes),
    OutOfGas,
    /// Its sender has less ether than it sends.
    OutOfFunds,
    /// Its address has no code.
    NoContract,
    /// An invalid instruction, which is how `assert` and a bad index fail before Solidity 0.8.
    Halt,
}

impl Failure {
    /// The same failure, without this address wherever it is a field of a custom error.
    pub(crate) fn without(self, address: Address) -> Self {
        let Self::Revert(data) = &self else { return self };
        let Some((selector, fields)) = data.split_first_chunk::<4>() else { return self };
        let kept = fields.chunks(32).filter(|word| **word != address.into_word()[..]);
        Self::Revert(selector.iter().chain(kept.flatten()).copied().collect())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CallKind {
    Call,
    Read,
    Creation,
}

/// A call from a player or the owner, as a real chain would see it.
#[derive(Clone, Debug)]
pub(crate) struct SentCall {
    pub(crate) kind: CallKind,
    pub(crate) sender: Address,
    /// For a creation, the new contract.
    pub(crate) to: Address,
    pub(crate) value: U256,
    pub(crate) data: Bytes,
    pub(crate) result: Result<Bytes, Failure>,
    /// Whether it wrote to storage, moved ether or made a contract.
    pub(crate) has_effect: bool,
    pub(crate) is_inside_a_payment: bool,
}

/// The input of one KECCAK256 or SHA-256.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Hashed {
    pub(crate) function: HashFunction,
    pub(crate) input: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HashFunction {
    Keccak256,
    Sha256,
}

/// What came of a transaction.
pub(crate) struct Outcome {
    pub(crate) result: Result<Bytes, Failure>,
    pub(crate) state: State,
    /// Whether anything but the adapter's own storage is different.
    pub(crate) has_effect: bool,
    pub(crate) calls: Vec<SentCall>,
    /// Every function that was entered, at any depth.
    pub(crate) functions: Vec<(Address, Selector)>,
    pub(crate) hashes: Vec<Hashed>,
}

/// Runs the programs of one build.
#[derive(Clone)]
pub(crate) struct Chain {
    pub(crate) build: Arc<LinkedBuild>,
    /// The functions that have run out of gas.
    looping_functions: Vec<Selector>,
}

impl Chain {
    pub(crate) fn new(build: LinkedBuild) -> Self {
        Self { build: Arc::new(build), looping_functions: Vec::new() }
    }

    /// A state in which the accounts have ether, and the libraries are deployed.
    pub(crate) fn genesis(&mut self) -> Result<State, Error> {
        let mut state = State::with_funded_accounts();
        for (&address, &index) in &Arc::clone(&self.build).libraries {
            let code = self.build.programs[index].creation_code.clone();
            state = self.run(&state, &Transaction::create_at(address, code))?.state;
        }
        Ok(state)
    }

    /// Fails only if the transaction deploys a contract that Ethereum would not take.
    pub(crate) fn run(
        &mut self,
        state: &State,
        transaction: &Transaction,
    ) -> Result<Outcome, Error> {
        loop {
            let (outcome, tracer) = self.execute(state, transaction);
            match tracer.newly_looping_function {
                // It is run again as it will be from now on, so that it has only one outcome.
                Some(selector) => self.looping_functions.push(selector),
                None => return self.check_sizes(outcome, &tracer.created),
            }
        }
    }

    fn execute(&self, state: &State, transaction: &Transaction) -> (Outcome, Tracer) {
        let tracer = Tracer::new(transaction, &self.build, &self.looping_functions);
        let calls = if transaction.is_deployment { CALLS_PER_DEPLOYMENT } else { CALLS_PER_ACTION };
        // An account with code cannot send a transaction, so the tracer puts the sender in.
        let environment = TxEnv {
            caller: DRIVER,
            kind: match transaction.destination {
                Destination::Call(to) => TxKind::Call(to),
                Destination::Create | Destination::CreateAt(_) => TxKind::Create,
            },
            value: transaction.value,
            data: transaction.data.clone(),
            gas_limit: calls * tracer.gas_per_call(&transaction.data),
            chain_id: Some(CHAIN_ID),
            ..TxEnv::default()
        };
        let (executed, mut tracer) = EVM.with_borrow_mut(|evm| {
            evm.ctx.block.timestamp = U256::from(state.timestamp());
            evm.ctx.block.number = U256::from(state.block_number());
            evm.ctx.journaled_state.database = state.clone();
            (evm.inspect(environment, tracer), std::mem::take(&mut evm.inspector))
        });

        let mut outcome = Outcome {
            result: Err(Failure::OutOfFunds),
            state: state.clone(),
            has_effect: false,
            calls: std::mem::take(&mut tracer.calls),
            functions: std::mem::take(&mut tracer.functions),
            hashes: std::mem::take(&mut tracer.hashes),
        };
        // Only a value beyond all the ether there is makes a transaction invalid.
        let Ok(executed) = executed else { return (outcome, tracer) };
        outcome.result = match executed.result {
            ExecutionResult::Success { output, .. } => {
                outcome.has_effect = outcome.state.apply(executed.state, &tracer.created);
                Ok(output.into_data())
            }
            ExecutionResult::Revert { output, .. } => Err(Failure::Revert(output)),
            ExecutionResult::Halt { reason: HaltReason::OutOfGas(_), .. } => Err(Failure::OutOfGas),
            ExecutionResult::Halt { .. } => Err(Failure::Halt),
        };
        (outcome, tracer)
    }

    fn check_sizes(
        &self,
        outcome: Outcome,
        created: &[(Address, Option<usize>)],
    ) -> Result<Outcome, Error> {
        for &(address, program) in
            created.iter().filter(|(address, _)| *address != accounts::ADAPTER)
        {
            let size = outcome.state.code_size(address);
            if size > eip170::MAX_CODE_SIZE {
                let name = program.map_or("a contract", |index| &self.build.programs[index].name);
                return Err(Error(format!(
                    "{name} is too large to deploy: it has {size} bytes of code, and Ethereum takes \
                     at most {}. Optimize it for size, or move code into a library",
                    eip170::MAX_CODE_SIZE
                )));
            }
        }
        Ok(outcome)
    }
}

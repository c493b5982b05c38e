//! Watching a transaction from inside the EVM. Each call that the adapter makes is changed to come
//! from the player, as under Foundry's `startPrank`, and is recorded.

use std::sync::Arc;

use revm::Inspector;
use revm::bytecode::opcode::KECCAK256;
use revm::context::{CreateScheme, JournalEntry, JournalTr};
use revm::handler::MainnetContext;
use revm::interpreter::interpreter_types::Jumps;
use revm::interpreter::{
    CallInputs, CallOutcome, CallScheme, CreateInputs, CreateOutcome, Gas, InstructionResult,
    Interpreter, InterpreterResult,
};
use revm::primitives::{Address, Bytes};

use super::accounts::{ADAPTER, DRIVER, name_of};
use super::{
    CallKind, Destination, Failure, GAS_PER_CALL, GAS_PER_CALL_AFTER_A_LOOP, HashFunction, Hashed,
    Selector, SentCall, State, Transaction,
};
use crate::compiled::LinkedBuild;

const SHA256_ADDRESS: Address = Address::with_last_byte(2);
/// A contract chooses how much it returns and hashes, so only this much of each is kept.
const MAX_RECORDED_BYTES: usize = 1_024;
const MAX_RECORDED_HASHES: usize = 256;

type Context = MainnetContext<State>;

#[derive(Default)]
pub(super) struct Tracer {
    transaction: Transaction,
    build: Option<Arc<LinkedBuild>>,
    looping_functions: Vec<Selector>,
    /// The action in progress, and then any that a player sends from inside a payment.
    actions: Vec<RunningAction>,
    frames: Vec<Frame>,
    pub(super) calls: Vec<SentCall>,
    pub(super) functions: Vec<(Address, Selector)>,
    pub(super) hashes: Vec<Hashed>,
    /// Each new contract, and the index of its program.
    pub(super) created: Vec<(Address, Option<usize>)>,
    pub(super) newly_looping_function: Option<Selector>,
}

#[derive(Clone, Copy, Default)]
struct RunningAction {
    sender: Address,
    function: Option<Selector>,
    gas_per_call: u64,
}

/// What must be finished when a call or a creation ends.
#[derive(Default)]
struct Frame {
    starts_an_action: bool,
    /// Its index in `calls`, if it is recorded.
    call_index: Option<usize>,
    /// The gas beyond the limit for a call, which its caller gets back.
    withheld_gas: u64,
    journal_length: usize,
    /// Whether it calls a function at an address with no code. On a real chain that would succeed,
    /// and the stake would be gone.
    has_no_contract: bool,
}

impl Tracer {
    pub(super) fn new(
        transaction: &Transaction,
        build: &Arc<LinkedBuild>,
        looping_functions: &[Selector],
    ) -> Self {
        Self {
            transaction: transaction.clone(),
            build: Some(Arc::clone(build)),
            looping_functions: looping_functions.to_vec(),
            ..Self::default()
        }
    }

    /// The gas for each call that is made while the function that `data` names is running.
    pub(super) fn gas_per_call(&self, data: &[u8]) -> u64 {
        let is_looping =
            selector_of(data).is_some_and(|function| self.looping_functions.contains(&function));
        if is_looping { GAS_PER_CALL_AFTER_A_LOOP } else { GAS_PER_CALL }
    }

    fn action(&self) -> RunningAction {
        self.actions.last().copied().unwrap_or_default()
    }

    fn start_action(&mut self, frame: &mut Frame, sender: Address, function: Option<Selector>) {
        let gas_per_call =
            function.map_or(GAS_PER_CALL, |function| self.gas_per_call(&function[..]));
        self.actions.push(RunningAction { sender, function, gas_per_call });
        frame.starts_an_action = true;
    }

    fn start_transaction(
        &mut self,
        context: &mut Context,
        frame: &mut Frame,
        function: Option<Selector>,
    ) {
        let sender = self.transaction.sender;
        // revm panics if a caller has not been loaded.
        let Ok(_) = context.journaled_state.load_account(sender);
        context.tx.caller = sender;
        self.start_action(frame, sender, function);
    }

    fn record(&mut self, context: &Context, frame: &mut Frame, call: SentCall) {
        frame.call_index = Some(self.calls.len());
        frame.journal_length = context.journaled_state.inner.journal.len();
        self.calls.push(call);
    }

    fn record_hash(&mut self, function: HashFunction, input: &[u8]) {
        if input.len() <= MAX_RECORDED_BYTES && self.hashes.len() < MAX_RECORDED_HASHES {
            self.hashes.push(Hashed { function, input: input.to_vec() });
        }
    }

    /// Has the player send a call that the adapter makes, or that is the transaction itself.
    fn send_as_player(&mut self, context: &Context, frame: &mut Frame, inputs: &mut CallInputs) {
        let action = self.action();
        inputs.caller = action.sender;
        frame.withheld_gas = inputs.gas_limit.saturating_sub(action.gas_per_call);
        inputs.gas_limit -= frame.withheld_gas;
        frame.has_no_contract =
            !inputs.is_static && !inputs.input.is_empty() && inputs.known_bytecode.1.is_empty();
        let call = SentCall {
            kind: if inputs.is_static { CallKind::Read } else { CallKind::Call },
            sender: action.sender,
            to: inputs.target_address,
            value: inputs.call_value(),
            data: inputs.input.bytes(context),
            result: Err(Failure::NoContract),
            has_effect: false,
            is_inside_a_payment: self.actions.len() > 1,
        };
        self.record(context, frame, call);
    }

    fn end_frame(
        &mut self,
        context: &mut Context,
        gas_limit: u64,
        result: &mut InterpreterResult,
    ) -> Frame {
        let frame = self.frames.pop().unwrap_or_default();
        let outcome = outcome_of(result);
        if outcome == Err(Failure::OutOfGas) && gas_limit > GAS_PER_CALL_AFTER_A_LOOP {
            let function = self.action().function;
            let is_new = |function: &Selector| !self.looping_functions.contains(function);
            self.newly_looping_function = self.newly_looping_function.or(function.filter(is_new));
        }
        if let Some(call) = frame.call_index.and_then(|index| self.calls.get_mut(index)) {
            let journal = &context.journaled_state.inner.journal;
            call.has_effect = journal.iter().skip(frame.journal_length).any(is_an_effect);
            call.result = if frame.has_no_contract { Err(Failure::NoContract) } else { outcome };
        }
        if frame.withheld_gas > 0 && !self.frames.is_empty() {
            return_gas(result, frame.withheld_gas);
        }
        if frame.starts_an_action {
            self.actions.pop();
        }
        if self.frames.is_empty() {
            context.tx.caller = DRIVER;
        }
        frame
    }
}

impl Inspector<Context> for Tracer {
    fn step(&mut self, interpreter: &mut Interpreter, _: &mut Context) {
        if self.transaction.records_hashes
            && interpreter.bytecode.opcode() == KECCAK256
            && let [.., length, offset] = interpreter.stack.data()[..]
            && let Ok(end) = usize::try_from(offset.saturating_add(length))
            && end <= interpreter.memory.len()
        {
            let input = interpreter.memory.slice_range(offset.saturating_to()..end);
            self.record_hash(HashFunction::Keccak256, &input);
        }
    }

    fn call(&mut self, context: &mut Context, inputs: &mut CallInputs) -> Option<CallOutcome> {
        let mut frame = Frame::default();
        let function = selector_of(&inputs.input.as_bytes(context));
        let is_plain_call = matches!(inputs.scheme, CallScheme::Call | CallScheme::StaticCall);
        let is_to_adapter = inputs.target_address == ADAPTER;
        let is_transaction = self.frames.is_empty();
        let mut is_refused = false;

        if is_transaction {
            self.start_transaction(context, &mut frame, function);
            inputs.caller = self.transaction.sender;
        } else if is_plain_call && is_to_adapter && name_of(inputs.caller).is_some() {
            // A player's account calls back from inside a payment, one level deep.
            is_refused = self.actions.len() > 1;
            self.start_action(&mut frame, inputs.caller, function);
        }
        let is_from_adapter = is_plain_call && inputs.caller == ADAPTER;
        let is_precompile =
            context.journaled_state.precompile_addresses().contains(&inputs.target_address);
        if (is_transaction || is_from_adapter) && !is_to_adapter && !is_precompile {
            self.send_as_player(context, &mut frame, inputs);
            is_refused = frame.has_no_contract;
        }

        if self.transaction.records_hashes && inputs.bytecode_address == SHA256_ADDRESS {
            self.record_hash(HashFunction::Sha256, &inputs.input.as_bytes(context));
        }
        if let Some(function) = function
            && !inputs.is_static
            && !self.functions.contains(&(inputs.bytecode_address, function))
        {
            self.functions.push((inputs.bytecode_address, function));
        }
        self.frames.push(frame);
        is_refused.then(|| {
            let result = InterpreterResult::new(
                InstructionResult::Revert,
                Bytes::new(),
                Gas::new(inputs.gas_limit),
            );
            CallOutcome::new(result, inputs.return_memory_offset.clone())
        })
    }

    fn call_end(&mut self, context: &mut Context, inputs: &CallInputs, outcome: &mut CallOutcome) {
        self.end_frame(context, inputs.gas_limit, &mut outcome.result);
    }

    fn create(
        &mut self,
        context: &mut Context,
        inputs: &mut CreateInputs,
    ) -> Option<CreateOutcome> {
        let mut frame = Frame::default();
        let is_transaction = self.frames.is_empty();
        if is_transaction {
            self.start_transaction(context, &mut frame, None);
        }
        if let Some(code) =
            self.build.as_ref().and_then(|build| build.original_code(inputs.init_code()))
        {
            inputs.set_init_code(code);
        }
        if is_transaction && let Destination::CreateAt(address) = self.transaction.destination {
            inputs.set_scheme(CreateScheme::Custom { address });
        } else if is_transaction || inputs.caller() == ADAPTER {
            let sender = self.action().sender;
            inputs.set_call(sender);
            frame.withheld_gas = inputs.gas_limit().saturating_sub(GAS_PER_CALL);
            inputs.set_gas_limit(inputs.gas_limit() - frame.withheld_gas);
            let call = SentCall {
                kind: CallKind::Creation,
                sender,
                to: Address::ZERO,
                value: inputs.value(),
                data: inputs.init_code().clone(),
                result: Err(Failure::Halt),
                has_effect: false,
                is_inside_a_payment: self.actions.len() > 1,
            };
            self.record(context, &mut frame, call);
        }
        self.frames.push(frame);
        None
    }

    fn create_end(
        &mut self,
        context: &mut Context,
        inputs: &CreateInputs,
        outcome: &mut CreateOutcome,
    ) {
        let frame = self.end_frame(context, inputs.gas_limit(), &mut outcome.result);
        let Some(address) = outcome.address.filter(|_| outcome.result.is_ok()) else { return };
        let program = self.build.as_ref().and_then(|build| build.identify(inputs.init_code()));
        self.created.push((address, program.map(|(index, _)| index)));
        if let Some(call) = frame.call_index.and_then(|index| self.calls.get_mut(index)) {
            call.to = address;
        }
    }
}

fn selector_of(data: &[u8]) -> Option<Selector> {
    data.first_chunk().map(Selector::from)
}

fn outcome_of(result: &InterpreterResult) -> Result<Bytes, Failure> {
    use InstructionResult as Ending;
    let output =
        || Bytes::copy_from_slice(&result.output[..result.output.len().min(MAX_RECORDED_BYTES)]);
    match result.result {
        _ if result.is_ok() => Ok(output()),
        Ending::Revert => Err(Failure::Revert(output())),
        Ending::OutOfFunds => Err(Failure::OutOfFunds),
        Ending::OutOfGas | Ending::MemoryOOG | Ending::InvalidOperandOOG => Err(Failure::OutOfGas),
        _ => Err(Failure::Halt),
    }
}

fn is_an_effect(entry: &JournalEntry) -> bool {
    matches!(
        entry,
        JournalEntry::StorageChanged { .. }
            | JournalEntry::BalanceTransfer { .. }
            | JournalEntry::AccountCreated { .. }
    )
}

/// Gives the caller gas that the call never had. Only a call that returns or reverts can do so.
fn return_gas(result: &mut InterpreterResult, withheld: u64) {
    if !result.result.is_ok_or_revert() {
        *result = InterpreterResult::new(InstructionResult::Revert, Bytes::new(), Gas::new(0));
    }
    let refunded = result.gas.refunded();
    result.gas = Gas::new(result.gas.remaining() + withheld);
    result.gas.record_refund(refunded);
}

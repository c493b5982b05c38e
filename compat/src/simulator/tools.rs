//! Logs, proofs, scenarios and values.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::io;
use std::io::Read;
use std::num::NonZeroUsize;
use std::str::FromStr;

use rps_contract::{Action, Address, Amount, Event, Hash, Move, Outcome, SignedTransaction, Terms};
use rps_simulator::log::{Difference, Fault, Format, LogError, LogWriter, Replay, ReplayOptions};
use rps_simulator::proof::{
    CheckOptions, CheckReport, Counterexample, FuzzOptions, FuzzReport, Transition,
};
use rps_simulator::scenario::ScenarioError;
use rps_simulator::values::{StatedTerms, ValueError};
use rps_simulator::{
    Block, Genesis, Head, SealedBlock, Simulator, SimulatorError, State, log, proof, scenario,
    values,
};
use serde::Serialize;

implements!(Difference: Clone + Debug + Eq + Send + Sync);
fields! { Difference { height: u64, transaction: Option<usize>, blocks: [Option<Block>; 2] } }
const _: fn(&Difference) -> [Option<&SignedTransaction>; 2] = Difference::transactions;

fn log_diff<R: Read, R2: Read>() {
    let _: fn(R, R2) -> Result<Option<Difference>, (usize, LogError)> = log::diff;
}

implements!(Replay<io::Empty>: Send);
fn replay_new<R: Read>() {
    let _: fn(R, ReplayOptions) -> Result<Replay<R>, LogError> = Replay::<R>::new;
}
fn replay_next_block<R: Read>() {
    let _: fn(&mut Replay<R>) -> Result<Option<SealedBlock>, LogError> = Replay::<R>::next_block;
}
fn replay_genesis<R: Read>() {
    let _: fn(&Replay<R>) -> &Genesis = Replay::<R>::genesis;
}
fn replay_head<R: Read>() {
    let _: fn(&Replay<R>) -> Head = Replay::<R>::head;
}
fn replay_state<R: Read>() {
    let _: fn(&Replay<R>) -> &State = Replay::<R>::state;
}

implements!(ReplayOptions: Copy + Debug + Default + Send + Sync);
fields! { ReplayOptions {
    threads: Option<NonZeroUsize>,
    batch_size: Option<NonZeroUsize>,
    to_height: Option<u64>,
} }

implements!(LogWriter<io::Sink>: Debug + Send + Sync);
fn log_writer_new<W: io::Write>() {
    let _: fn(W, Format, &Genesis) -> io::Result<LogWriter<W>> = LogWriter::<W>::new;
}
fn log_writer_block<W: io::Write>() {
    let _: fn(&mut LogWriter<W>, &Block) -> io::Result<()> = LogWriter::<W>::block;
}
fn log_writer_finish<W: io::Write>() {
    let _: fn(LogWriter<W>) -> io::Result<()> = LogWriter::<W>::finish;
}

implements!(Format: Copy + Debug + Eq + Send + Sync);
const _: [Format; 2] = [Format::Binary, Format::JsonLines];

implements!(LogError: std::error::Error + Send + Sync + From<io::Error> + From<Fault>);
const _: fn(io::Error) -> LogError = LogError::Io;
const _: fn(String) -> LogError = LogError::NotALog;
const _: fn(u32) -> LogError = LogError::NewerVersion;
const _: fn(Fault) -> LogError = LogError::Wrong;

implements!(Fault: Clone + Eq + std::error::Error + Send + Sync);
fields! { Fault { height: u64, transaction: Option<usize>, code: &'static str, detail: String } }

implements!(CheckOptions: Copy + Debug + Default + Send + Sync);
fields! { CheckOptions { rounds: u32 } }

implements!(CheckReport: Clone + Debug + Eq + Send + Sync + Serialize);
fields! { CheckReport {
    bounds: Vec<String>,
    states: usize,
    outcomes: Vec<Outcome>,
    counterexample: Option<Counterexample>,
} }
const _: fn(&CheckReport) -> bool = CheckReport::passed;

const _: fn(&CheckOptions) -> CheckReport = proof::check;

implements!(Counterexample: Clone + Debug + Eq + Send + Sync + Serialize);
fields! { Counterexample { property: String, scenario: String } }

implements!(FuzzOptions: Clone + Send + Sync);
const _: fn(u32, u64) -> FuzzOptions = FuzzOptions::new;
fn fuzz_options_with_property<F: Fn(&Transition<'_>) -> bool + Send + Sync + 'static>() {
    let _: fn(FuzzOptions, &str, F) -> FuzzOptions = FuzzOptions::with_property;
}
fn fuzz_options_with_progress<F: Fn() + Send + Sync + 'static>() {
    let _: fn(FuzzOptions, F) -> FuzzOptions = FuzzOptions::with_progress;
}

implements!(FuzzReport: Clone + Debug + Eq + Send + Sync + Serialize);
fields! { FuzzReport {
    seed: u64,
    cases: u32,
    steps: u64,
    outcomes: BTreeMap<Outcome, u64>,
    refusals: BTreeMap<&'static str, u64>,
    counterexample: Option<Counterexample>,
} }

const _: fn(&FuzzOptions) -> FuzzReport = proof::fuzz;

implements!(Transition<'static>: Send + Sync);
fields! { Transition<'static> {
    before: &'static State,
    after: &'static State,
    now_ms: u64,
    sender: Address,
    action: &'static Action,
    result: Result<&'static [Event], &'static SimulatorError>,
} }

const _: fn() -> Vec<&'static str> = proof::properties;

const _: usize = scenario::MAX_BYTES;

implements!(ScenarioError: Clone + std::error::Error + Send + Sync);
literal! { ScenarioError::Unreadable { line: usize, message: String } }
literal! { ScenarioError::Failed {
    line: usize,
    expected: String,
    happened: String,
    ledger: Box<Simulator>,
} }

fn scenario_run<T: AsRef<[u8]>>() {
    let _: fn(T) -> Result<Simulator, ScenarioError> = scenario::run;
}

implements!(ValueError: Clone + Eq + std::error::Error + Send + Sync);

const _: fn(&str) -> Result<Amount, ValueError> = values::amount;

fn values_number<T: FromStr>() {
    let _: fn(&str) -> Result<T, ValueError> = values::number::<T>;
}

const _: fn(&str) -> Result<Move, ValueError> = values::gesture;

const _: fn(&str) -> Result<u64, ValueError> = values::duration_ms;

const _: fn(&str) -> Result<Vec<u8>, ValueError> = values::bytes;

const _: fn(&str) -> Result<Hash, ValueError> = values::hash;

const _: fn(&str) -> Result<Address, ValueError> = values::address;

implements!(StatedTerms: Copy + Debug + Default + Eq + Send + Sync);
fields! { StatedTerms {
    bond: Option<Amount>,
    wins: Option<u32>,
    rounds: Option<u32>,
    gestures: Option<u32>,
    commit_timeout_ms: Option<u64>,
    reveal_timeout_ms: Option<u64>,
    join_timeout_ms: Option<u64>,
    fee_bps: Option<u32>,
} }
const _: fn(&StatedTerms, Amount) -> Terms = StatedTerms::with_bet;

//! Keys, blocks, state and the simulator.

use std::convert::Infallible;
use std::fmt::Debug;
use std::io;
use std::ops::Deref;
use std::time::Duration;

use rps_contract::{
    Account, Action, Address, Amount, Commitment, Context, Event, ExecuteError, Game, GameId, Hash,
    Hint, Move, MoveCode, PublicKey, Refusal, Room, RoomId, RoundId, Salt, Signature,
    SignedTransaction, Store, Terms, Transaction, Write,
};
use rps_simulator::log::Format;
use rps_simulator::values::ValueError;
use rps_simulator::{
    BadTime, Block, Genesis, GenesisError, Head, Header, Key, PendingBlock, Receipt, SealedBlock,
    Simulator, SimulatorError, Snapshot, State, Verified, dry_run, verify_signatures,
};

use crate::Borsh;

implements!(Block: Clone + Debug + Eq + Send + Sync);
literal! { Block { header: Header, hash: Hash, transactions: Vec<SignedTransaction> } }
const _: usize = Block::MAX_TRANSACTIONS;

implements!(Head: Copy + Debug + Eq + Send + Sync + Borsh);
literal! { Head { chain_id: Hash, height: u64, hash: Hash, state_hash: Hash, time_ms: u64 } }

implements!(Header: Copy + Debug + Eq + Send + Sync + Borsh);
literal! { Header {
    height: u64,
    time_ms: u64,
    parent: Hash,
    transactions_hash: Hash,
    state_hash: Hash,
} }
const _: fn(&Header) -> Hash = Header::hash;

implements!(Genesis: Clone + Debug + Eq + Send + Sync);
const _: u32 = Genesis::VERSION;
const _: usize = Genesis::MAX_ACCOUNTS;
fn genesis_new<I: IntoIterator<Item = (Address, Amount)>>() {
    let _: fn(Hash, I) -> Result<Genesis, GenesisError> = Genesis::new;
}
const _: fn(&Genesis) -> Hash = Genesis::seed;
fn genesis_balances(it: &Genesis) -> impl ExactSizeIterator<Item = (Address, Amount)> {
    Genesis::balances(it)
}
const _: fn(&Genesis) -> Amount = Genesis::supply;
const _: fn(&Genesis) -> Hash = Genesis::chain_id;
const _: fn(&Genesis) -> Head = Genesis::head;

implements!(GenesisError: Clone + Eq + std::error::Error + Send + Sync);
const _: fn(Address) -> GenesisError = GenesisError::Duplicate;
const _: [GenesisError; 2] = [GenesisError::SupplyOverflow, GenesisError::TooManyAccounts];

implements!(Key: Clone + Debug + Send + Sync);
const _: u64 = Key::EXPIRY_MS;
const _: fn(&[u8; 32]) -> Key = Key::from_secret;
const _: fn(&str) -> Key = Key::named;
const _: fn(&str) -> Result<Key, ValueError> = Key::from_text;
fn key_to_text(it: &Key) -> impl Deref<Target = String> + use<> {
    Key::to_text(it)
}
const _: fn(&Key) -> &[u8; 32] = Key::secret;
const _: fn(&Key) -> PublicKey = Key::public_key;
const _: fn(&Key) -> Address = Key::address;
const _: fn(&Key, &str) -> Key = Key::derive;
const _: fn(&Key, Transaction) -> SignedTransaction = Key::sign;
const _: fn(&Key, Transaction, &[u8; 32]) -> SignedTransaction = Key::sign_distinctly;
const _: fn(&Key, &Context, u64, Action) -> Transaction = Key::draft;
const _: fn(&Key, &Context, u64, Action) -> SignedTransaction = Key::authorize;
fn key_commit<M: Into<MoveCode>>() {
    let _: fn(&Key, &RoundId, M, Hint) -> Commitment = Key::commit;
}
const _: fn(&Key, &RoundId, &Commitment) -> Option<(Move, Salt)> = Key::open;

fn any_dry_run<S: Store>() {
    let _: fn(&S, &Context, &Address, &Action) -> Result<Vec<Event>, ExecuteError<S::Error>> =
        dry_run::<S>;
}

implements!(BadTime: Clone + Eq + std::error::Error + Send + Sync);

implements!(PendingBlock: Clone + Debug + Send + Sync);
const _: fn(Head, u64) -> Result<PendingBlock, BadTime> = PendingBlock::new;
const _: fn(&PendingBlock) -> Context = PendingBlock::context;
const _: fn(&PendingBlock) -> &[Receipt] = PendingBlock::receipts;
fn pending_block_next_nonce<S: Store>() {
    let _: fn(&PendingBlock, &S, &Address) -> Result<u64, S::Error> = PendingBlock::next_nonce::<S>;
}
fn pending_block_push<S: Store>() {
    let _: for<'a> fn(
        &'a mut PendingBlock,
        &S,
        Verified,
    ) -> Result<&'a Receipt, ExecuteError<S::Error>> = PendingBlock::push::<S>;
}
const _: fn(PendingBlock) -> SealedBlock = PendingBlock::seal;

implements!(Receipt: Clone + Debug + Eq + Send + Sync);
fields! { Receipt { tx: Hash, sender: Address, events: Vec<Event> } }

implements!(SealedBlock: Clone + Debug + Send + Sync);
fields! { SealedBlock { block: Block, head: Head, receipts: Vec<Receipt>, writes: Vec<Write> } }

implements!(Simulator: Clone + Debug + Send + Sync);
fn simulator_new<'a, I: IntoIterator<Item = (&'a Key, Amount)>>() {
    let _: fn(I) -> Result<Simulator, SimulatorError> = Simulator::new;
}
const _: fn(Genesis) -> Simulator = Simulator::from_genesis;
const _: fn(&mut Simulator, &Key, Action) -> Result<Receipt, SimulatorError> = Simulator::send;
const _: fn(&Simulator, &Key, Action) -> SignedTransaction = Simulator::sign;
const _: fn(&mut Simulator, SignedTransaction) -> Result<Receipt, SimulatorError> =
    Simulator::submit;
const _: fn(&Simulator, &Key, &Action) -> Result<Vec<Event>, SimulatorError> = Simulator::dry_run;
const _: fn(&mut Simulator, Duration) -> Result<(), SimulatorError> = Simulator::advance;
const _: fn(&Simulator) -> Snapshot = Simulator::snapshot;
const _: fn(&mut Simulator, &Snapshot) = Simulator::revert;
const _: fn(&mut Simulator, &Key, Terms) -> Result<GameId, SimulatorError> = Simulator::create;
const _: fn(&mut Simulator, &Key, GameId) -> Result<Receipt, SimulatorError> = Simulator::join;
const _: fn(&mut Simulator, &Key, GameId, Move) -> Result<Receipt, SimulatorError> =
    Simulator::commit;
const _: fn(&mut Simulator, &Key, GameId) -> Result<Receipt, SimulatorError> = Simulator::reveal;
const _: fn(&Simulator, &Key) -> Amount = Simulator::balance;
const _: fn(&Simulator, GameId) -> Result<&Game, SimulatorError> = Simulator::game;
const _: fn(&Simulator) -> &State = Simulator::state;
const _: fn(&Simulator) -> Head = Simulator::head;
fn simulator_export<W: io::Write>() {
    let _: fn(&Simulator, W, Format) -> io::Result<()> = Simulator::export;
}

implements!(SimulatorError: Clone + Eq + std::error::Error + Send + Sync + From<Refusal>);
implements!(SimulatorError: From<GenesisError> + From<BadTime> + From<ExecuteError<Infallible>>);
const _: fn(Refusal) -> SimulatorError = SimulatorError::Refused;
const _: fn(GenesisError) -> SimulatorError = SimulatorError::Genesis;
const _: fn(BadTime) -> SimulatorError = SimulatorError::Time;
const _: SimulatorError = SimulatorError::Corrupt;
const _: fn(&SimulatorError) -> &'static str = SimulatorError::code;

implements!(Snapshot: Clone + Debug + Send + Sync);

implements!(State: Clone + Debug + Eq + Send + Sync + Store<Error = Infallible>);
const _: fn(&State, &Address) -> Account = State::account;
fn state_accounts(it: &State) -> impl Iterator<Item = (&Address, &Account)> {
    State::accounts(it)
}
const _: fn(&State, GameId) -> Option<&Game> = State::game;
fn state_games(it: &State) -> impl Iterator<Item = (GameId, &Game)> {
    State::games(it)
}
const _: fn(&State, RoomId) -> Option<&Room> = State::room;
fn state_rooms(it: &State) -> impl Iterator<Item = (RoomId, &Room)> {
    State::rooms(it)
}
const _: fn(&State) -> Amount = State::escrow;

implements!(Verified: Clone + Debug + Send + Sync);
const _: fn(SignedTransaction) -> Result<Verified, Refusal> = Verified::new;
const _: fn(Vec<SignedTransaction>) -> Vec<Result<Verified, Refusal>> = Verified::all;
const _: fn(&Verified) -> &SignedTransaction = Verified::signed;
const _: fn(&Verified) -> Hash = Verified::hash;
const _: fn(&Verified) -> Address = Verified::sender;

const _: fn(&[(PublicKey, &[u8], Signature)]) -> Vec<bool> = verify_signatures;

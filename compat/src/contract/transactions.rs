//! Transactions, and what comes of executing them.

use std::convert::Infallible;
use std::fmt::Debug;

use rps_contract::{
    Action, Address, Amount, Commitment, Context, Effects, Event, ExecuteError, GameId, Hash,
    MAX_TIME_MS, Move, MoveCode, Outcome, PhaseName, PublicKey, Reason, Refusal, RoomId, Salt,
    Score, Signature, SignedTransaction, Store, Terms, Transaction, Write, execute,
};
use utoipa::ToSchema;

use crate::{Borsh, Json};

implements!(Action: Clone + Debug + Eq + std::hash::Hash + Send + Sync + Json + Borsh + ToSchema);
literal! { Action::Transfer { to: Address, amount: Amount } }
literal! { Action::CreateGame { terms: Terms, opponent: Option<Address> } }
literal! { Action::JoinGame { game: GameId, terms: Terms } }
literal! { Action::CommitMove { game: GameId, round: u16, commitment: Commitment } }
literal! { Action::RevealMove { game: GameId, gesture: MoveCode, salt: Salt } }
literal! { Action::ClaimTimeout { game: GameId } }
literal! { Action::CancelGame { game: GameId } }
literal! { Action::CreateRoom { name: String, terms: Terms } }
literal! { Action::UpdateRoom { room: RoomId, terms: Terms } }
literal! { Action::CloseRoom { room: RoomId } }
literal! { Action::EnterRoom { room: RoomId, terms: Terms } }
const _: fn(&Action) -> Result<(), Refusal> = Action::check_form;

implements!(Event: Clone + Debug + Eq + Send + Sync + Json + Borsh + ToSchema);
literal! { Event::Transferred { from: Address, to: Address, amount: Amount } }
literal! { Event::GameCreated {
    game: GameId,
    player: Address,
    terms: Terms,
    invited: Option<Address>,
    room: Option<RoomId>,
    deadline_ms: Option<u64>,
} }
literal! { Event::GameJoined { game: GameId, player: Address } }
literal! { Event::Staked { game: GameId, player: Address, bet: Amount, bond: Amount } }
literal! { Event::RoundStarted { game: GameId, round: u16, deadline_ms: u64 } }
literal! { Event::MoveCommitted {
    game: GameId,
    round: u16,
    player: Address,
    commitment: Commitment,
} }
literal! { Event::RevealStarted { game: GameId, round: u16, deadline_ms: u64 } }
literal! { Event::MoveRevealed {
    game: GameId,
    round: u16,
    player: Address,
    gesture: Move,
    salt: Salt,
} }
literal! { Event::RoundJudged {
    game: GameId,
    round: u16,
    moves: [Move; 2],
    winner: Option<Address>,
    score: Score,
} }
literal! { Event::GameEnded { game: GameId, outcome: Outcome, winner: Option<Address> } }
literal! { Event::Paid { game: GameId, to: Address, amount: Amount, reason: Reason } }
literal! { Event::RoomCreated { room: RoomId, owner: Address, name: String, terms: Terms } }
literal! { Event::RoomUpdated { room: RoomId, terms: Terms } }
literal! { Event::RoomClosed { room: RoomId } }
const _: fn(&Event) -> Option<GameId> = Event::game;
const _: fn(&Event) -> Vec<(Address, i128)> = Event::balance_changes;

implements!(Reason: Copy + Debug + Eq + Send + Sync + Json + Borsh + ToSchema);
const _: fn(Reason) = |it| match it {
    Reason::Winnings
    | Reason::Fee
    | Reason::BetReturned
    | Reason::BondReturned
    | Reason::BondForfeited => {}
};

implements!(Context: Copy + Debug + Eq + Send + Sync);
literal! { Context { chain_id: Hash, now_ms: u64 } }

implements!(Effects: Clone + Debug + Eq + Send + Sync);
fields! { Effects { writes: Vec<Write>, events: Vec<Event> } }

implements!(ExecuteError<Infallible>: Clone + Eq + std::error::Error + Send + Sync + From<Refusal>);
const _: fn(Refusal) -> ExecuteError<Infallible> = ExecuteError::Refused;
const _: fn(Infallible) -> ExecuteError<Infallible> = ExecuteError::Store;
const _: ExecuteError<Infallible> = ExecuteError::Corrupt;
const _: fn(ExecuteError<Infallible>) = |it| match it {
    ExecuteError::Refused(..) | ExecuteError::Store(..) | ExecuteError::Corrupt => {}
};

fn any_execute<S: Store>() {
    let _: fn(&S, &Context, &Address, &Action) -> Result<Effects, ExecuteError<S::Error>> =
        execute::<S>;
}

implements!(Refusal: Clone + Eq + std::error::Error + Send + Sync);
implements!(&'static str: From<Refusal>);
implements!(&'static str: for<'a> From<&'a Refusal>);
literal! { Refusal::Malformed { reason: String } }
literal! { Refusal::WrongChain { expected: Hash, given: Hash } }
literal! { Refusal::Expired { expires_ms: u64, now_ms: u64 } }
literal! { Refusal::BadNonce { expected: u64, given: u64 } }
literal! { Refusal::InsufficientFunds { needed: Option<Amount>, held: Amount } }
literal! { Refusal::BadTerms { term: &'static str, given: String, allowed: &'static str } }
literal! { Refusal::NoSuchGame { game: GameId } }
literal! { Refusal::WrongPhase { game: GameId, phase: PhaseName, round: Option<u16> } }
literal! { Refusal::DeadlinePassed { deadline_ms: u64, now_ms: u64 } }
literal! { Refusal::NotInvited { game: GameId, invited: Address } }
literal! { Refusal::NotAPlayer { game: GameId } }
literal! { Refusal::BadMove { gestures: u32 } }
literal! { Refusal::DeadlineNotReached { deadline_ms: u64, now_ms: u64 } }
literal! { Refusal::NotCreator { game: GameId } }
literal! { Refusal::BadName { bytes: usize } }
literal! { Refusal::NoSuchRoom { room: RoomId } }
literal! { Refusal::NotOwner { room: RoomId } }
literal! { Refusal::RoomClosed { room: RoomId } }
const _: [Refusal; 8] = [
    Refusal::BadSignature,
    Refusal::ZeroAmount,
    Refusal::SelfPlay,
    Refusal::TermsMismatch,
    Refusal::AlreadyCommitted,
    Refusal::DuplicateCommitment,
    Refusal::AlreadyRevealed,
    Refusal::CommitmentMismatch,
];
const _: &[&str] = Refusal::CODES;
const _: fn(&Refusal) -> &'static str = Refusal::code;

const _: u64 = MAX_TIME_MS;

implements!(SignedTransaction: Clone + Debug + Eq + Send + Sync + Borsh);
literal! { SignedTransaction { transaction: Transaction, signature: Signature } }
const _: usize = SignedTransaction::MAX_BYTES;
const _: fn(&[u8]) -> Result<SignedTransaction, Refusal> = SignedTransaction::from_bytes;
const _: fn(&SignedTransaction) -> Vec<u8> = SignedTransaction::to_bytes;
const _: fn(&SignedTransaction) -> Hash = SignedTransaction::hash;

implements!(Transaction: Clone + Debug + Eq + Send + Sync + Borsh);
literal! { Transaction {
    chain_id: Hash,
    public_key: PublicKey,
    nonce: u64,
    expires_ms: u64,
    action: Action,
} }
const _: fn(&Transaction) -> Vec<u8> = Transaction::signing_message;
const _: fn(&Transaction) -> Result<(), Refusal> = Transaction::check_form;
const _: fn(&Transaction, &Context, u64) -> Result<(), Refusal> = Transaction::check_turn;

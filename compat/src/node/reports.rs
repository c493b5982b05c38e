//! What a ledger answers.

use std::fmt::{Debug, Display};
use std::io::Read;

use rps_contract::{
    Action, Address, Amount, Commitment, Event, GameId, Hash, Outcome, PhaseName, RoomId, Score,
    Seat, Terms,
};
use rps_node::reports::{
    AccountReport, Audit, BalanceChange, BlockList, BlockReport, BlockSummary, DryRun, EventList,
    EventRecord, Gain, GameList, GameReport, GameSummary, History, HistoryEntry, Leaderboard,
    RoomList, RoomReport, Standing, Status, TxReport,
};
use rps_node::{Clock, Error};
use rps_simulator::SealedBlock;
use rps_simulator::log::Replay;
use utoipa::ToSchema;

use crate::Json;

implements!(Gain: Copy + Debug + Default + Display + Ord + Send + Sync + Json + ToSchema);
const _: fn(i128) -> Gain = Gain;

implements!(Status: Clone + Debug + Eq + Send + Sync + Json + ToSchema);
fields! { Status {
    chain_id: Hash,
    height: u64,
    head: Hash,
    state_hash: Hash,
    time_ms: u64,
    clock: Clock,
    supply: Amount,
    escrow: Amount,
    games: u64,
    transactions: u64,
    faucet: Option<Address>,
} }

implements!(AccountReport: Clone + Debug + Eq + Send + Sync + Json + ToSchema);
fields! { AccountReport { address: Address, balance: Amount, nonce: u64, known: bool } }

implements!(GameSummary: Clone + Debug + Eq + Send + Sync + Json + ToSchema);
fields! { GameSummary {
    game: GameId,
    phase: PhaseName,
    pot: Amount,
    winner: Option<Address>,
    outcome: Option<Outcome>,
    round: u16,
    score: Score,
    deadline_ms: Option<u64>,
    terms: Terms,
    player1: Address,
    player2: Option<Address>,
    invited: Option<Address>,
    room: Option<RoomId>,
    joinable: bool,
    committed: [bool; 2],
    revealed: [bool; 2],
    commitments: [Option<Commitment>; 2],
    time_ms: u64,
} }
const _: fn(&GameSummary, Seat) -> Option<Address> = GameSummary::player;
const _: fn(&GameSummary, Address) -> Option<Seat> = GameSummary::seat_of;
const _: fn(&GameSummary, Address) -> bool = GameSummary::is_open_to;
const _: fn(&GameSummary) -> bool = GameSummary::is_overdue;
const _: fn(&GameSummary) -> Vec<Address> = GameSummary::awaited;

implements!(GameReport: Clone + Debug + Eq + Send + Sync + Json + ToSchema);
fields! { GameReport { summary: GameSummary, story: Vec<EventRecord> } }

implements!(EventRecord: Clone + Debug + Eq + Send + Sync + Json + ToSchema);
fields! { EventRecord { event: Event, height: u64, time_ms: u64, tx: Hash, sender: Address } }

implements!(RoomReport: Clone + Debug + Eq + Send + Sync + Json + ToSchema);
fields! { RoomReport {
    room: RoomId,
    name: String,
    owner: Address,
    terms: Terms,
    closed: bool,
    waiting_game: Option<GameId>,
} }

implements!(TxReport: Clone + Debug + Eq + Send + Sync + Json + ToSchema);
fields! { TxReport {
    tx: Hash,
    height: u64,
    time_ms: u64,
    sender: Address,
    nonce: u64,
    action: Action,
    events: Vec<Event>,
} }
const _: fn(&TxReport) -> Option<GameId> = TxReport::game;

implements!(DryRun: Clone + Debug + Eq + Send + Sync + Json + ToSchema);
fields! { DryRun { events: Vec<Event>, balance_changes: Vec<BalanceChange> } }

implements!(BalanceChange: Clone + Debug + Eq + Send + Sync + Json + ToSchema);
fields! { BalanceChange { address: Address, change: Gain } }

implements!(BlockReport: Clone + Debug + Eq + Send + Sync + Json + ToSchema);
fields! { BlockReport {
    height: u64,
    hash: Hash,
    time_ms: u64,
    parent: Option<Hash>,
    state_hash: Hash,
    transactions: Vec<TxReport>,
} }

implements!(BlockSummary: Clone + Debug + Eq + Send + Sync + Json + ToSchema);
fields! { BlockSummary { height: u64, hash: Hash, time_ms: u64, transactions: u64 } }

implements!(HistoryEntry: Clone + Debug + Eq + Send + Sync + Json + ToSchema);
fields! { HistoryEntry { transaction: TxReport, change: Gain, balance: Amount } }

implements!(Standing: Clone + Debug + Eq + Send + Sync + Json + ToSchema);
fields! { Standing { rank: u64, address: Address, wins: u64, losses: u64, draws: u64, net: Gain } }

implements!(Audit: Clone + Debug + Eq + Send + Sync + Json + ToSchema);
fields! { Audit {
    chain_id: Hash,
    height: u64,
    transactions: u64,
    head: Hash,
    state_hash: Hash,
    time_ms: u64,
} }
fn audit_of<R: Read, F: FnMut(&SealedBlock) -> Result<(), Error>>() {
    let _: fn(&mut Replay<R>, F) -> Result<Audit, Error> = Audit::of::<R>;
}
const _: fn(Audit, Option<u64>) -> Result<Audit, Error> = Audit::reaching;

implements!(EventList: Clone + Debug + Eq + Send + Sync + Json + ToSchema);
fields! { EventList { events: Vec<EventRecord>, next: u64 } }

implements!(GameList: Clone + Debug + Eq + Send + Sync + Json + ToSchema);
fields! { GameList { games: Vec<GameSummary>, next: Option<u64> } }

implements!(RoomList: Clone + Debug + Eq + Send + Sync + Json + ToSchema);
fields! { RoomList { rooms: Vec<RoomReport>, next: Option<u64> } }

implements!(BlockList: Clone + Debug + Eq + Send + Sync + Json + ToSchema);
fields! { BlockList { blocks: Vec<BlockSummary>, next: Option<u64> } }

implements!(History: Clone + Debug + Eq + Send + Sync + Json + ToSchema);
fields! { History { history: Vec<HistoryEntry>, next: Option<u64> } }

implements!(Leaderboard: Clone + Debug + Eq + Send + Sync + Json + ToSchema);
fields! { Leaderboard { leaderboard: Vec<Standing>, next: Option<u64> } }

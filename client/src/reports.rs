//! What a ledger reports. These types are the JSON of both `--json` and the HTTP routes.
//!
//! This file has the types. `build.rs` makes them from the contract's records, `rules.rs` asks the
//! contract about a game's summary, and `gain.rs` and `signed_head.rs` each have one more type.

mod build;
mod gain;
mod rules;
mod signed_head;

use rps_contract::{
    Action, Address, Amount, Commitment, Event, GameId, Hash, Outcome, PhaseName, RoomId, Score,
    Terms,
};
use serde::{Deserialize, Serialize};

use crate::Clock;

pub use gain::Gain;
pub(crate) use rules::Progress;
pub use signed_head::SignedHead;

/// The head, the time and the totals of a ledger.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Status {
    /// The hash of the genesis.
    pub chain_id: Hash,
    /// How many blocks there are.
    pub height: u64,
    /// The last block's hash.
    pub head: Hash,
    /// The last block's state hash.
    pub state_hash: Hash,
    /// The time now, which is never before the last block's.
    pub time_ms: u64,
    /// How that time moves.
    pub clock: Clock,
    /// All the coins that there are.
    pub supply: Amount,
    /// Bets and bonds held for unfinished games.
    pub escrow: Amount,
    /// Games ever created.
    pub games: u64,
    /// Transactions ever accepted.
    pub transactions: u64,
    /// The account that `fund` pays from.
    pub faucet: Option<Address>,
    /// The most that a node's faucet gives in one call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub faucet_amount: Option<Amount>,
    /// Why a node could not accept a transaction now, in words. What else it says may be stale.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trouble: Option<String>,
}

/// An account.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AccountReport {
    /// Its address.
    pub address: Address,
    /// What it can spend.
    pub balance: Amount,
    /// The nonce of its next transaction.
    pub nonce: u64,
    /// Whether it has ever sent or held anything.
    pub known: bool,
}

/// Where a game stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GameSummary {
    /// Its id.
    pub game: GameId,
    /// Its phase.
    pub phase: PhaseName,
    /// The bets in escrow now.
    pub pot: Amount,
    /// Who took the pot.
    pub winner: Option<Address>,
    /// How it ended.
    pub outcome: Option<Outcome>,
    /// The current or last round, from 1.
    pub round: u16,
    /// Rounds won by each player.
    pub score: Score,
    /// The last instant at which a player may act.
    pub deadline_ms: Option<u64>,
    /// What the players signed.
    pub terms: Terms,
    /// Who made it.
    pub player1: Address,
    /// Who joined it.
    pub player2: Option<Address>,
    /// The only account that may join.
    pub invited: Option<Address>,
    /// The room that opened it.
    pub room: Option<RoomId>,
    /// Whether it is waiting, and its offer has not ended.
    pub joinable: bool,
    /// Who has committed in the current or last round.
    pub committed: [bool; 2],
    /// Who has revealed in the current or last round.
    pub revealed: [bool; 2],
    /// The commitments of a round that is being played.
    pub commitments: [Option<Commitment>; 2],
    /// The ledger's time when this was read.
    pub time_ms: u64,
}

/// Where a game stands, and how it got there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GameReport {
    /// Where it stands.
    #[serde(flatten)]
    pub summary: GameSummary,
    /// Its events, the oldest first: each move, and each payment with its reason.
    pub story: Vec<EventRecord>,
}

/// An event, and the transaction that caused it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct EventRecord {
    /// What happened.
    #[serde(flatten)]
    pub event: Event,
    /// The block.
    pub height: u64,
    /// The block's time.
    pub time_ms: u64,
    /// The transaction.
    pub tx: Hash,
    /// Who signed it.
    pub sender: Address,
}

/// A room.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RoomReport {
    /// Its id.
    pub room: RoomId,
    /// Its name, as its owner wrote it.
    pub name: String,
    /// Who may change it, and takes its fees.
    pub owner: Address,
    /// The terms of the next game that it opens.
    pub terms: Terms,
    /// Whether it has been closed.
    pub closed: bool,
    /// The game that the next to enter would join.
    pub waiting_game: Option<GameId>,
}

/// An accepted transaction: its receipt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TxReport {
    /// Its hash.
    pub tx: Hash,
    /// Its block.
    pub height: u64,
    /// That block's time.
    pub time_ms: u64,
    /// Who signed it.
    pub sender: Address,
    /// How many of the sender's transactions came before it.
    pub nonce: u64,
    /// What it asked for.
    pub action: Action,
    /// What happened, in order.
    pub events: Vec<Event>,
}

/// What an action would do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DryRun {
    /// What would happen, in order.
    pub events: Vec<Event>,
    /// Each balance that would change.
    pub balance_changes: Vec<BalanceChange>,
}

/// A change to one balance.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct BalanceChange {
    /// Whose.
    pub address: Address,
    /// By how much.
    pub change: Gain,
}

/// A block.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct BlockReport {
    /// Its place in the chain.
    pub height: u64,
    /// Its hash. That of height 0 is the chain id.
    pub hash: Hash,
    /// Its time.
    pub time_ms: u64,
    /// The hash of the block before.
    pub parent: Option<Hash>,
    /// Its state hash.
    pub state_hash: Hash,
    /// Its transactions, in order.
    pub transactions: Vec<TxReport>,
}

/// A block, without its transactions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct BlockSummary {
    /// Its place in the chain.
    pub height: u64,
    /// Its hash.
    pub hash: Hash,
    /// Its time.
    pub time_ms: u64,
    /// How many it holds.
    pub transactions: u64,
}

/// A transaction, as it touched one account.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HistoryEntry {
    /// The transaction.
    #[serde(flatten)]
    pub transaction: TxReport,
    /// What it did to the account's balance.
    pub change: Gain,
    /// The balance after it.
    pub balance: Amount,
}

/// One player's results over finished games. Cancelled offers do not count.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Standing {
    /// Their place, from 1.
    pub rank: u64,
    /// Who.
    pub address: Address,
    /// Pots taken, by play or by forfeit.
    pub wins: u64,
    /// Pots that the opponent took.
    pub losses: u64,
    /// Games drawn or abandoned.
    pub draws: u64,
    /// What they were paid as a player, less what they staked.
    pub net: Gain,
}

/// Where a log ends.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Audit {
    /// The hash of its genesis.
    pub chain_id: Hash,
    /// How many blocks it holds.
    pub height: u64,
    /// How many transactions it holds.
    pub transactions: u64,
    /// The last block's hash.
    pub head: Hash,
    /// The last block's state hash.
    pub state_hash: Hash,
    /// The last block's time.
    pub time_ms: u64,
}

/// The events of some whole blocks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct EventList {
    /// The events, the oldest first.
    pub events: Vec<EventRecord>,
    /// The height to go on from.
    pub next: u64,
}

/// A page of games.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GameList {
    /// This page.
    pub games: Vec<GameSummary>,
    /// The cursor of the next page, if there is one.
    pub next: Option<u64>,
}

/// A page of open rooms.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RoomList {
    /// This page.
    pub rooms: Vec<RoomReport>,
    /// The cursor of the next page, if there is one.
    pub next: Option<u64>,
}

/// A page of blocks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct BlockList {
    /// This page.
    pub blocks: Vec<BlockSummary>,
    /// The cursor of the next page, if there is one.
    pub next: Option<u64>,
}

/// A page of an account's history.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct History {
    /// This page.
    pub history: Vec<HistoryEntry>,
    /// The cursor of the next page, if there is one.
    pub next: Option<u64>,
}

/// A page of the leaderboard.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Leaderboard {
    /// This page.
    pub leaderboard: Vec<Standing>,
    /// The cursor of the next page, if there is one.
    pub next: Option<u64>,
}

/// What starts with some bytes: at most 16 of each kind.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Matches {
    /// Addresses of accounts that the ledger knows.
    pub accounts: Vec<Address>,
    /// Hashes of transactions.
    pub transactions: Vec<Hash>,
    /// Hashes of blocks.
    pub blocks: Vec<Hash>,
}

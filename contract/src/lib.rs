//! The rules of rock-paper-scissors for a stake.
//!
//! Two players escrow equal bets, commit to hidden moves, then reveal them. The contract is one
//! pure function, [`execute`], of state, time, sender and [`Action`]. It reads through a [`Store`]
//! and returns [`Effects`] for the caller to keep or drop, so a [`Refusal`] cannot change anything.
//!
//! The crate is `no_std`, with `alloc`, so it has no files, network, clock, threads or randomness.
//! Only the `openapi` feature brings in `std`.
//!
//! To play a game in a test, use the `rps-simulator` crate, which adds keys, blocks and a store.
//!
//! ```
//! use rps_contract::{Move, Score, Seat, beats, judge, play_match};
//!
//! assert!(beats(Move::Rock, Move::Scissors));
//! assert_eq!(judge(Move::Rock, Move::Paper), Some(Seat::Two));
//! let rounds = [(Move::Rock, Move::Scissors), (Move::Paper, Move::Paper)];
//! assert_eq!(play_match(rounds), (Score([1, 0]), Some(Seat::One)));
//! ```
//!
//! # The source
//!
//! `execute` has the rules, with a file for each kind of action. It takes an `action` from a
//! `transaction`, and gives each `event` or a `refusal`. `state`, `game`, `terms` and `commitment`
//! are what it stores, and `views` reads a game as the Move contract does. The other files each
//! define simple values, such as `amount` and `moves`.

#![cfg_attr(not(any(test, feature = "openapi")), no_std)]

extern crate alloc;

mod action;
mod amount;
mod bytes;
mod commitment;
mod duration;
mod event;
mod execute;
mod game;
mod ids;
mod moves;
mod phase_name;
mod refusal;
mod state;
mod terms;
#[cfg(test)]
mod tests;
mod transaction;
mod views;

pub use action::Action;
pub use amount::Amount;
pub use bytes::{Address, Hash, Hint, PublicKey, Salt, Signature};
pub use commitment::{Commitment, RoundId, compute_hash, compute_text_hash};
pub use duration::{
    format_duration, format_duration_argument, format_time_between, format_whole_seconds,
};
pub use event::{Event, Reason};
pub use execute::{Context, Effects, ExecuteError, execute};
pub use game::{Game, Host, Match, Outcome, Phase};
pub use ids::{GameId, RoomId};
pub use moves::{Move, MoveCode, Score, Seat, beats, judge, play_match};
pub use phase_name::PhaseName;
pub use refusal::{Refusal, RefusalCode};
pub use state::{Account, Room, Store, Totals, Write};
pub use terms::Terms;
pub use transaction::{MAX_TIME_MS, SignedTransaction, Transaction};
pub use views::{CommitmentStatus, GamePlayers, GameState, RevealStatus};

//! Reading any rps ledger, and playing on it.
//!
//! A bot is its choice of move. The [`Player`] joins, commits, reveals when that is safe, claims
//! timeouts, outlasts outages, and resumes whatever games its key is in:
//!
//! ```no_run
//! use std::sync::Arc;
//!
//! use rps_client::contract::{Amount, Move};
//! use rps_client::{Key, Player, RemoteLedger, Seek, Turn};
//!
//! /// Plays what the opponent played last.
//! fn copycat(turn: &Turn) -> Move {
//!     turn.history.last().map_or(Move::Rock, |round| round.theirs)
//! }
//!
//! let node = Arc::new(RemoteLedger::new("http://127.0.0.1:7070")?);
//! let key = Key::from_text(&std::fs::read_to_string("bot.txt")?)?;
//! let mut bot = Player::new(node, key, copycat).seeking(Seek::offers(Amount::coins(5)));
//! let record = bot.run(|| false, |notice| println!("{notice:?}"))?;
//! println!("won {} of {}", record.wins, record.games());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A player needs only an [`Arena`]. Every [`Ledger`] is one, and so is a simulator behind a mutex,
//! on which a test can take one step at a time:
//!
//! ```
//! use std::sync::{Arc, Mutex};
//!
//! use rps_client::contract::{Amount, Move, Terms};
//! use rps_client::{Key, Player, Seek, Simulator, Turn};
//!
//! let (alice, bob) = (Key::named("alice"), Key::named("bob"));
//! let mut ledger = Simulator::new([(&alice, Amount(100)), (&bob, Amount(100))])?;
//! ledger.create(&alice, Terms::new(Amount(10)))?;
//! let ledger = Arc::new(Mutex::new(ledger));
//!
//! let mut host = Player::new(ledger.clone(), alice, |_: &Turn| Move::Rock);
//! let mut bot = Player::new(ledger, bob, |_: &Turn| Move::Paper).seeking(Seek::offers(Amount(10)));
//! while bot.record().games() == 0 {
//!     bot.step(&mut |_| ())?;
//!     host.step(&mut |_| ())?;
//! }
//! assert_eq!(bot.record().net.0, 10);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Read a ledger, or send one action | [`Ledger`], [`RemoteLedger`], [`reports`] |
//! | Know what a game needs next, and build that action | [`Next`], [`moves`] |
//! | Tell failures apart | [`Error::typed_code`] |
//! | Put events and terms into words | [`describe`] |
//!
//! The names above keep working in later releases. Any other may change.
//!
//! # The source
//!
//! `ledger` and `arena` are the two interfaces, and `remote` implements both over HTTP with the
//! request types in `bodies` and `query`. `player` plays on any arena, with the actions that
//! `moves` builds, and waits out each `outage`. `reports`, `record`, `error` and `describe` are
//! what they return and show. `simulation` is a test that runs the player against faulty nodes.

mod arena;
#[expect(missing_docs, reason = "doc comments there are the text of the OpenAPI description")]
pub mod bodies;
mod clock;
pub mod describe;
mod error;
mod ledger;
mod lock;
pub mod moves;
mod outage;
mod player;
mod query;
mod random;
mod record;
mod remote;
pub mod reports;
mod shortened;
#[cfg(test)]
mod simulation;
mod timer;

pub use arena::{Arena, View};
pub use clock::Clock;
pub use error::{Code, Error, ErrorKind, Problem};
pub use ledger::Ledger;
pub use moves::Next;
pub use outage::OutageTracker;
pub use player::{Chooser, Notice, Player, Round, Seek, Strategist, Turn};
pub use query::{GameFilter, Paging};
pub use random::random_bytes;
pub use record::Record;
pub use remote::RemoteLedger;
pub use remote::is_safe_to_repeat;
pub use rps_contract as contract;
pub use rps_simulator::{Key, Simulator, Strategy, Tally};
pub use shortened::Shortened;

/// How long an offer stands when a command or the page makes it. It must end, or someone
/// could join it and win by forfeit once its maker has gone.
pub const JOIN_TIMEOUT_MS: u64 = 600_000;

/// What the computer opponent plays, unless the user chooses a strategy.
pub const COMPUTER_STRATEGY: Strategy = Strategy::Markov;

//! A validator's node. CometBFT, here called the engine, orders transactions, and the node runs
//! them on its replica of the ledger.
//!
//! The two processes call each other:
//!
//! - **The engine calls the node** over the socket in `abci.rs`, and `application.rs` answers.
//!   `mempool.rs` is the application's copy of what the engine's mempool holds, and `awake.rs` says
//!   how long blocks must go on for refused transactions to expire.
//! - **The node calls the engine** through `engine.rs`. `replica.rs`, which is what the server
//!   uses, sends it clients' transactions, and `pending_batch.rs` follows those until each has a
//!   result. `monitor.rs` checks in the background that the validators can make blocks.
//!
//! `tracked.rs` joins the two: it passes the mempool's answers on to the clients that wait for
//! them.
//!
//! Both directions use a socket from `unix_socket.rs`. `access.rs` keeps everyone else away from
//! those, and all but the validators in `peers.rs` away from the engine.
//!
//! `setup.rs` writes a new validator's folder, and `home.rs` reads one, both through `files.rs`.
//! `app_state.rs` is our part of the genesis file in that folder.

mod abci;
mod access;
mod app_state;
mod application;
mod awake;
mod engine;
mod files;
mod home;
mod mempool;
mod monitor;
mod peers;
mod pending_batch;
mod replica;
mod setup;
mod tracked;
mod unix_socket;

pub use access::{ENGINE_SOCKET, restrict_validator};
pub(crate) use home::ValidatorHome;
pub(crate) use replica::Replica;
pub use setup::{ValidatorConfig, configure_validators};

//! The web page, rendered on the server for a node's visitors, a log, or a player and their guests.
//!
//! `server.rs` builds and runs the sites: the [`Page`] of `rps ui`, and a node's read-only
//! explorer. `host_guard.rs` protects the host's address, and `guests/` serves the guests' link.
//! `routes.rs` maps each path to a screen. Below them, `play/` handles forms and pending actions,
//! and `view/` renders the screens, which only read. `shared/` holds what all of those need.
//! Imports go only in that order. The HTML is in `node/templates`, and the scripts are in
//! `node/assets`.

mod guests;
mod host_guard;
mod play;
mod routes;
mod server;
mod shared;
mod view;

pub(crate) use server::explorer;
pub use server::{Page, PageSettings};
pub use shared::guests::{GuestRegistry, GuestSettings, NewGuest, TokenKind};
pub use shared::player::PagePlayer;

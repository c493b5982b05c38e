//! The web page, rendered on the server for a node's visitors, a log, or a player and their guests.
//!
//! `server.rs` builds and runs the sites: the [`Page`] of `rps ui`, which `host_guard.rs` protects,
//! and a node's read-only explorer. `routes.rs` maps each path to a screen and, if the screen has a
//! form, to the form handler. Below them, `play/` handles forms, pending actions and guests, and
//! `view/` renders the screens, which only read. `shared/` holds what both of those need. Imports
//! go only in that order. The HTML is in `node/templates`, and the scripts are in `node/assets`.

mod host_guard;
mod play;
mod routes;
mod server;
mod shared;
mod view;

pub use play::GuestRegistry;
pub use server::Page;
pub(crate) use server::explorer;
pub use shared::player::PagePlayer;

//! What both the screens and the form handler need.
//!
//! `site.rs` is the state that all visitors share, including the ledger monitor of `monitor.rs`.
//! `request.rs` is one request, and `visitor.rs` says who made it. A visitor who can play has a
//! `session.rs`, which holds their `player.rs` and their recent actions: `action.rs` says what a
//! form asks for, and `pending.rs` how far that has got. `form.rs` holds a form's fields and its
//! error. `accounts.rs` finds an account by name, and `bidi.rs` makes a name safe to show.
//! `guests.rs` is the interface to the host's guests, and `guest_limits.rs` limits what they do.

pub(super) mod accounts;
pub(super) mod action;
pub(super) mod bidi;
pub(super) mod form;
pub(super) mod guest_limits;
pub(super) mod guests;
pub(super) mod monitor;
pub(super) mod pending;
pub(super) mod player;
pub(super) mod request;
pub(super) mod session;
pub(super) mod site;
pub(super) mod visitor;

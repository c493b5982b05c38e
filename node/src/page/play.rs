//! Everything on the page that changes something: forms, pending actions and guests.
//!
//! `submit.rs` answers a posted form. `parse.rs` turns its fields into an action, and `start.rs`
//! starts that on a thread, unless the same action is already known. There `execute.rs` carries it
//! out at most once, and `explain.rs` puts any failure into the player's words.
//!
//! `guests.rs` is the interface to the host's list of guests. `guest_gate.rs` checks and identifies
//! each of their requests, `guest_limits.rs` limits what they do, and `guest_signup.rs` handles the
//! form on which a newcomer picks a nickname.

mod execute;
mod explain;
mod guest_gate;
mod guest_limits;
mod guest_signup;
mod guests;
mod parse;
mod start;
mod submit;

pub(super) use guest_gate::GuestGate;
pub use guests::GuestRegistry;
pub(super) use submit::handle_form;

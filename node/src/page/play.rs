//! Everything on the page that changes something: forms and their pending actions.
//!
//! `submit.rs` answers a posted form. `parse.rs` turns its fields into an action, and `start.rs`
//! starts that on a thread, unless the same action is already known. There `repeats.rs` looks for
//! it in the player's history, `execute.rs` carries it out, with `rematch.rs` for a rematch, and
//! `explain.rs` puts any failure into the player's words. `guest_signup.rs` handles the form on
//! which a newcomer picks a nickname.

mod execute;
mod explain;
mod guest_signup;
mod parse;
mod rematch;
mod repeats;
mod start;
mod submit;

pub(super) use submit::handle_form;

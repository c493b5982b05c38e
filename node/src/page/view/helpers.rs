//! The methods that templates call on `ctx`, their `RenderContext`.
//!
//! `visitor.rs` says who is looking, `games.rs` where their games stand, and `forms.rs` what goes
//! in a form. `text.rs` puts accounts, events and terms into words, and `time.rs` does so for
//! times.
//!
//! Templates pass their arguments by reference, so these methods take even `Copy` values that way.

mod forms;
mod games;
mod text;
mod time;
mod visitor;

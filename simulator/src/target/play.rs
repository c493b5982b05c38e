//! Playing one case on a target.
//!
//! `script` says what to do, and `case` does it. `history` holds what happened and whose turn it
//! is, and `score` counts the rounds. `closing` ends a case, and `property` says what the balances
//! must be then. `runner` holds the target, and what is known about it. `timeline` puts
//! steps into words.

pub(crate) mod case;
pub(crate) mod closing;
pub(crate) mod history;
pub(crate) mod property;
pub(crate) mod runner;
pub(crate) mod score;
pub(crate) mod script;
pub(crate) mod timeline;

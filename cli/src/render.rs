//! Games, lists, tables and plots, in words, JSON and CSV.
//!
//! `games.rs` puts games, events and accounts into words, `actions.rs` does so for what is signed,
//! and `hints.rs` suggests the next command.
//! `notices.rs` warns of trouble with the ledger, and `properties.rs` reports on the contract's
//! properties. `tables.rs` aligns columns, and `counts.rs` gives numbers their nouns. `listing.rs`
//! prints paged lists, to which `bot_names.rs` adds a league's names. `league.rs` shows a league's
//! results, and `plot.rs` draws SVG.

pub(crate) mod actions;
pub(crate) mod bot_names;
pub(crate) mod counts;
pub(crate) mod games;
pub(crate) mod hints;
pub(crate) mod league;
pub(crate) mod listing;
pub(crate) mod notices;
pub(crate) mod plot;
pub(crate) mod properties;
pub(crate) mod tables;

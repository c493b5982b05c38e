//! Games, lists, tables and plots, in words, JSON and CSV.

pub(crate) mod league;
pub(crate) mod listing;
pub(crate) mod plot;
pub(crate) mod games;

pub(crate) use games as present;

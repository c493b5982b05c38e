//! The API of `rps-node`.

mod ledgers;
mod reports;

//! The API of `rps-contract`.

mod games;
mod transactions;
mod values;

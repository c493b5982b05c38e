//! Runs a compiled Solidity contract as a [`Target`](rps_simulator::target::Target), on revm.
//!
//! This crate starts no compiler and touches no file. It is given what a compiler printed:
//!
//! ```no_run
//! use rps_evm::{Adapter, Build};
//! use rps_simulator::target::{SearchOptions, search};
//!
//! fn nobody_can_be_cheated(solc_output: &serde_json::Value) {
//!     let build = Build::from_solc_output(solc_output, "0.8.30".parse().unwrap()).unwrap();
//!     let contract = build.contracts().iter().find(|contract| contract.is_adapter()).unwrap();
//!     let adapter = Adapter::deploy(&build, contract).unwrap();
//!     let report = search(&mut adapter.target(), &SearchOptions::new(1)).unwrap();
//!     assert!(report.findings.is_empty());
//! }
//! ```
//!
//! The manual's page "The contract fuzzer" says what an adapter is.
//!
//! From the bottom up: `solidity` writes source text, and `compiled` reads a compiler's output.
//! `chain` runs one transaction, and `describe` puts its calls into words. `adapter` makes a target
//! of an adapter. `draft` writes an adapter for a game, and `foundry` a test for a finding.

mod adapter;
mod chain;
mod compiled;
mod describe;
mod draft;
mod foundry;
mod solidity;

pub use adapter::{Adapter, AdapterTarget};
pub use compiled::{Build, Contract, stand_in_source};
pub use draft::{DraftRecord, Drafted, UNFINISHED_MARK, draft_adapter, looks_like_a_game};
pub use foundry::foundry_test;
pub use solidity::SolcVersion;

/// Why a build or an adapter cannot be used. The message names the cause and the fix.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);
